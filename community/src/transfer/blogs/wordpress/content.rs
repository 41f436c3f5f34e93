//! Makes of a stored body the HTML that WordPress shows: shortcodes, embeds and shared blocks.

use std::sync::LazyLock;

use foldhash::HashMap;
use html_escape::{decode_html_entities, encode_double_quoted_attribute};
use regex::{Captures, Regex};
use serde::Deserialize;

use super::{
    access,
    fields::{attributes, meta},
    library::Library,
    listings, paragraphs,
    paragraphs::VERBATIM,
    xml::Element,
};
use crate::{
    transfer::blogs::{embeds, post::Visibility, report::Report},
    validation,
};

macro_rules! patterns {
    ($($name:ident = $pattern:expr;)*) => {
        $(static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new(&$pattern).expect("a pattern"));)*
    };
}

patterns! {
    EMPTY_BLOCK = r#"<!-- wp:([\w/-]+) (?:\{"ref":(\d+)\} |\{[^<>]*\} )?/-->"#;
    BLOCK_MARK = r"(?s)<!--\s+/?wp:.*?-->\n?";
    CAPTION = r"(?s)\[(?:wp_)?caption\b([^\[\]]*)\](.*?)\[/(?:wp_)?caption\]";
    PICTURE = r"(?s)^\s*((?:<a\b[^>]*>\s*)?<img\b[^>]*>(?:\s*</a>)?)?(.*)";
    SHORTCODE = format!(r"{VERBATIM}|\[(\[[^\[\]]+\])\]|\[(/?[a-z][\w-]*)([ =][^\[\]]*)?\]");
    ADDRESS = r#"https?://[^\s<>"']+"#;
    LONE_ADDRESS = format!(r#"{VERBATIM}|(?m)^[ \t]*(https?://[^\s<>"]+)[ \t]*$"#);
}

pub struct Content {
    pub html: String,
    /// As far as the body's own blocks and shortcodes decide.
    pub visibility: Visibility,
}

struct Renderer<'a> {
    item: &'a Element,
    library: &'a Library,
    report: &'a mut Report,
    /// How many bytes galleries and shared blocks may still add.
    room: usize,
}

#[derive(Deserialize)]
struct Footnote {
    id: String,
    content: String,
}

impl Content {
    pub fn of(item: &Element, library: &Library, report: &mut Report) -> Self {
        let mut renderer =
            Renderer { item, library, report, room: 4 * validation::LONGEST_ARTICLE };
        let stored = item.get("content:encoded");
        let html = EMPTY_BLOCK.replace_all(stored, |block: &Captures| renderer.block(block));
        let html = listings::to_html(&html);
        let visibility = access::of_body(&html);
        // A block's settings never reach the page, and may hold an address for a form's mail.
        let html = BLOCK_MARK.replace_all(&html, "");
        let html = CAPTION.replace_all(&html, caption);
        let html = SHORTCODE.replace_all(&html, |found: &Captures| renderer.shortcode(found));
        let html = LONE_ADDRESS.replace_all(&html, |found: &Captures| match found.get(1) {
            Some(address) => embeds::of(&decode_html_entities(address.as_str())),
            None => found[0].to_owned(),
        });
        // The block editor writes its own paragraphs.
        let has_blocks = stored.contains("<!-- wp:");
        Self {
            html: if has_blocks { html.into_owned() } else { paragraphs::add(&html) },
            visibility,
        }
    }
}

impl Renderer<'_> {
    fn block(&mut self, block: &Captures) -> String {
        let shared = block.get(2).and_then(|id| self.library.shared_blocks.get(id.as_str()));
        let html = match (&block[1], shared) {
            ("block", Some(shared)) => self.within_room(shared).map(str::to_owned),
            (name, _) if access::is_gate(name) => Some(block[0].to_owned()),
            ("footnotes", _) if self.room > 0 => {
                let footnotes = self.footnotes().unwrap_or_default();
                self.within_room(&footnotes).map(str::to_owned)
            }
            _ => None,
        };
        html.unwrap_or_else(|| {
            self.report.left_out("blocks that WordPress fills on display", &block[1]);
            String::new()
        })
    }

    fn footnotes(&self) -> Option<String> {
        let notes: Vec<Footnote> =
            serde_json::from_str(meta(self.item, "footnotes").next()?).ok()?;
        let note = |Footnote { id, content }: &Footnote| {
            let id = encode_double_quoted_attribute(id);
            format!(r##"<li id="{id}">{content} <a href="#{id}-link">↩</a></li>"##)
        };
        Some(format!(
            r#"<ol class="footnotes">{}</ol>"#,
            notes.iter().map(note).collect::<String>()
        ))
    }

    fn shortcode(&mut self, found: &Captures) -> String {
        let Some(name) = found.get(2).map(|name| name.as_str()) else {
            // Either code, or a shortcode in double brackets, which stands for itself.
            return found.get(1).map_or(&found[0], |escaped| escaped.as_str()).to_owned();
        };
        let rest = found.get(3).map_or("", |rest| rest.as_str());
        match (name, ADDRESS.find(rest).map(|address| address.as_str())) {
            ("gallery", _) => self.gallery(&attributes(rest)),
            ("audio" | "video", Some(address)) => format!(r#"<{name} src="{address}"></{name}>"#),
            ("youtube" | "vimeo", Some(address)) => format!("\n{address}\n"),
            ("embed" | "/embed", _) => "\n".to_owned(),
            ("/audio" | "/video" | "/contact-form" | "contact-field", _) => String::new(),
            ("contact-form" | "contact-form-7", _) => {
                self.report.left_out("contact forms", self.item.get("title"));
                String::new()
            }
            _ => {
                // Otherwise it is more likely prose, such as [sic].
                if name.contains(['/', '_', '-']) || rest.contains('=') {
                    self.report.changed("unknown shortcodes, kept as text", name);
                }
                found[0].to_owned()
            }
        }
    }

    fn gallery(&mut self, attributes: &HashMap<&str, &str>) -> String {
        let library = self.library;
        let ids: Vec<&str> = match attributes.get("ids").or(attributes.get("include")) {
            _ if self.room == 0 => Vec::new(),
            Some(ids) => ids.split(',').map(str::trim).collect(),
            None => library.images_of(self.item.get("wp:post_id")).collect(),
        };
        let images = ids.iter().filter_map(|id| library.attachments.get(*id));
        let figures: String = images.map_while(|image| self.within_room(&image.figure)).collect();
        if figures.is_empty() {
            self.report
                .left_out("galleries whose images are not in the file", self.item.get("title"));
        }
        figures
    }

    fn within_room<'h>(&mut self, html: &'h str) -> Option<&'h str> {
        self.room = self.room.saturating_sub(html.len().max(100));
        (self.room > 0).then_some(html)
    }
}

fn caption(found: &Captures) -> String {
    let attributes = attributes(&found[1]);
    let parts = PICTURE.captures(&found[2]);
    let part =
        |at| parts.as_ref().and_then(|parts| parts.get(at)).map_or("", |it| it.as_str().trim());
    let align = encode_double_quoted_attribute(attributes.get("align").unwrap_or(&"alignnone"));
    let (picture, text) = (part(1), attributes.get("caption").copied().unwrap_or(part(2)));
    format!(r#"<figure class="{align}">{picture}<figcaption>{text}</figcaption></figure>"#)
}
