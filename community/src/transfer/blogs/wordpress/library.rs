//! What posts refer to.

use foldhash::HashMap;
use html_escape::{decode_html_entities, encode_double_quoted_attribute};

use super::{
    access::Access,
    fields::{given, meta, plain},
    xml::Element,
};
use crate::{
    settings::SiteSettings,
    transfer::blogs::post::{Origin, Person},
};

/// What posts refer to, which may come after them.
#[derive(Default)]
pub struct Library {
    pub is_wxr: bool,
    pub site: String,
    pub settings: SiteSettings,
    pub has_name: bool,
    /// By their logins.
    pub authors: HashMap<String, Person>,
    pub logins_by_id: HashMap<String, String>,
    pub attachments: HashMap<String, Attachment>,
    /// The ids of each post's own images.
    pub images: HashMap<String, Vec<String>>,
    pub shared_blocks: HashMap<String, String>,
    pub access: Access,
}

pub struct Attachment {
    pub url: String,
    pub figure: String,
}

impl Library {
    pub fn add(&mut self, element: &Element) {
        self.is_wxr |= element.name.starts_with("wp:") || !element.get("wp:post_id").is_empty();
        self.access.learn(element);
        match (&*element.name, element.get("wp:post_type")) {
            ("link", _) => self.site = element.text.trim().to_owned(),
            ("title", _) => (self.settings.name, self.has_name) = (plain(&element.text), true),
            ("description", _) => {
                self.settings.description = given(&plain(&element.text)).map(str::to_owned)
            }
            ("language", _) => self.settings.language = element.text.trim().to_owned(),
            ("wp:author", _) => {
                let login = element.get("wp:author_login");
                let name = given(element.get("wp:author_display_name")).unwrap_or(login);
                let author =
                    Person { name: decode_html_entities(name).into(), ..self.author(login) };
                self.authors.insert(login.to_owned(), author);
                self.logins_by_id.insert(element.get("wp:author_id").to_owned(), login.to_owned());
            }
            ("item", "attachment") => self.add_attachment(element),
            ("item", "wp_block")
                if element.get("wp:status") == "publish"
                    && element.get("wp:post_password").is_empty() =>
            {
                let html = element.get("content:encoded").to_owned();
                self.shared_blocks.insert(element.get("wp:post_id").to_owned(), html);
            }
            _ => {}
        }
    }

    pub fn add_attachment(&mut self, item: &Element) {
        let (id, url) = (item.get("wp:post_id"), item.get("wp:attachment_url"));
        let alt = meta(item, "_wp_attachment_image_alt").next().unwrap_or_default();
        let [src, alt] = [url, alt].map(encode_double_quoted_attribute);
        let caption =
            given(item.get("excerpt:encoded")).map(|it| format!("<figcaption>{it}</figcaption>"));
        let figure = format!(
            r#"<figure><img src="{src}" alt="{alt}">{}</figure>"#,
            caption.unwrap_or_default()
        );
        self.attachments.insert(id.to_owned(), Attachment { url: url.to_owned(), figure });

        let extension = url.rsplit('.').next().unwrap_or_default().to_lowercase();
        if ["avif", "gif", "jpeg", "jpg", "png", "webp"].contains(&&*extension) {
            self.images
                .entry(item.get("wp:post_parent").to_owned())
                .or_default()
                .push(id.to_owned());
        }
    }

    pub fn images_of(&self, post_id: &str) -> impl Iterator<Item = &str> {
        self.images.get(post_id).into_iter().flatten().map(String::as_str)
    }

    pub fn author(&self, login: &str) -> Person {
        // WordPress itself drops such signs from a login before it looks for it.
        let login = login.trim_matches(['<', '>']);
        self.authors.get(login).cloned().unwrap_or_else(|| Person {
            origin: Origin::of(&["wordpress", &self.site, login]),
            name: login.to_owned(),
            login: Some(login.to_owned()),
            ..Person::default()
        })
    }

    pub fn commenter(&self, comment: &Element) -> Person {
        let id = given(comment.get("wp:comment_user_id")).filter(|id| *id != "0");
        if let Some(login) = id.and_then(|id| self.logins_by_id.get(id)) {
            return self.author(login);
        }
        let (name, email) =
            (comment.get("wp:comment_author"), comment.get("wp:comment_author_email"));
        let origin = Origin::of(&["wordpress guest", &self.site, name, &email.to_lowercase()]);
        Person { origin, name: decode_html_entities(name).into(), ..Person::default() }
    }
}
