//! Reads the JSON export of Ghost 4 to 6, which is a dump of its tables.

use std::{path::Path, sync::LazyLock};

use anyhow::{Context, Result, anyhow};
use foldhash::HashMap;
use jiff::tz::TimeZone;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    Blog, dates, ghost_cards, links,
    post::{Claim, Origin, Person, Post, Visibility},
};
use crate::{
    calendar,
    calendar::Millis,
    settings::SiteSettings,
    text::body::Format,
    transfer::{input::Input, values::without_position},
};

/// The tables are held in memory, since a post's tags and authors come after all the posts.
const LONGEST_FILE: usize = 2 << 30;
const SITE: &str = "__GHOST_URL__";
/// Columns of `posts_meta`, and their names in `meta`.
const META: [(&str, &str); 10] = [
    ("meta_title", "metaTitle"),
    ("meta_description", "metaDescription"),
    ("og_title", "ogTitle"),
    ("og_description", "ogDescription"),
    ("og_image", "ogImage"),
    ("twitter_title", "twitterTitle"),
    ("twitter_description", "twitterDescription"),
    ("twitter_image", "twitterImage"),
    ("feature_image_alt", "coverAlt"),
    ("feature_image_caption", "coverCaption"),
];

/// Ghost reads both `{"db": [{"data": …}]}` and what is inside it.
#[derive(Deserialize)]
struct Export {
    #[serde(default)]
    db: Vec<Export>,
    data: Option<Tables>,
}

#[derive(Deserialize)]
struct Tables {
    posts: Vec<Row>,
    #[serde(default)]
    posts_meta: Vec<Row>,
    #[serde(default)]
    posts_authors: Vec<Row>,
    #[serde(default)]
    posts_tags: Vec<Row>,
    #[serde(default)]
    users: Vec<Row>,
    #[serde(default)]
    tags: Vec<Row>,
    #[serde(default)]
    settings: Vec<Row>,
}

/// Columns differ in type between versions and databases, so each is taken as text.
#[derive(Deserialize)]
#[serde(from = "Map<String, Value>")]
struct Row(HashMap<String, String>);

/// The other tables, by what a post finds them by.
struct Related<'a> {
    users: HashMap<&'a str, &'a Row>,
    meta: HashMap<&'a str, &'a Row>,
    authors: HashMap<&'a str, Vec<&'a Row>>,
    tags: HashMap<&'a str, Vec<&'a Row>>,
}

pub fn read(path: &Path, blog: &mut Blog) -> Result<()> {
    let input = Input::open(path)?;
    let position = input.position();
    position.allow(LONGEST_FILE);
    let export: Export = serde_json::from_reader(input).map_err(|error| {
        anyhow!("line {}: it is not a Ghost export: {}", position.line(), without_position(&error))
    })?;
    let tables = export.data.or_else(|| export.db.into_iter().next()?.data);
    let tables = tables.context("line 1: it is not a Ghost export: it has no `data`")?;

    let privacy = tables.settings.iter().find(|setting| setting.text("key") == "is_private");
    if privacy.is_none() && !tables.settings.is_empty() {
        blog.report
            .warn("The export does not say if the site had a password. If so, give --drafts all.");
    }
    let is_private = privacy.is_some_and(|setting| setting.is("value"));
    let users = by(&tables.users, "id");
    let related = Related {
        meta: by(&tables.posts_meta, "post_id"),
        authors: join(&tables.posts_authors, "author_id", &users),
        tags: join(&tables.posts_tags, "tag_id", &by(&tables.tags, "id")),
        users,
    };
    blog.site = site(&by(&tables.settings, "key"), blog.settings.site_root());
    for row in &tables.posts {
        let post = post(row, &related, is_private, blog);
        blog.add(post)?;
    }
    Ok(())
}

fn site(settings: &HashMap<&str, &Row>, root: &str) -> Option<SiteSettings> {
    let first = |keys: &[&str]| {
        keys.iter().find_map(|key| Some(settings.get(key)?.get("value")?.replace(SITE, root)))
    };
    Some(SiteSettings {
        name: first(&["title"])?,
        description: first(&["description"]),
        logo_url: first(&["icon", "logo"]),
        language: first(&["locale", "lang"]).unwrap_or_else(|| SiteSettings::default().language),
        menu: Vec::new(),
    })
}

fn post(row: &Row, related: &Related, is_private: bool, blog: &mut Blog) -> Post {
    let (id, root) = (row.text("id"), blog.settings.site_root().to_owned());
    let with_site = |text: &str| text.replace(SITE, &root);
    let extra = related.meta.get(id).copied().unwrap_or(row);
    let meta = META.iter().filter_map(|(column, name)| {
        Some((name.to_string(), with_site(extra.get(column)?).into()))
    });
    let featured = row.is("featured").then(|| ("featured".to_owned(), true.into()));
    let authors = related.authors.get(id).cloned().filter(|authors| !authors.is_empty());
    let authors = authors
        .unwrap_or_else(|| Vec::from_iter(related.users.get(row.text("author_id")).copied()));

    let is_open = row.get("visibility").is_none_or(|it| it.eq_ignore_ascii_case("public"))
        && !(is_private || extra.is("email_only"));
    let visibility = match &*row.text("status").to_lowercase() {
        "published" | "scheduled" if is_open => Visibility::Public,
        "published" | "scheduled" | "sent" => Visibility::Restricted,
        _ => Visibility::Draft,
    };
    // It is often a credit that the picture's licence asks for. At the start of the body, it stands under the cover.
    let caption = extra.get("feature_image_caption").filter(|_| row.get("feature_image").is_some());
    let caption = caption.map(|it| format!("<figure><figcaption>{it}</figcaption></figure>"));
    let body = with_site(&(caption.unwrap_or_default() + &body(row, visibility, blog)));
    Post {
        origin: Origin::of(&["ghost", id, row.get("uuid").unwrap_or(row.text("slug"))]),
        line: 1,
        title: row.text("title").to_owned(),
        body: links::with_host(&body, blog.settings.site_url.as_ref()),
        format: Format::Html,
        slugs: vec![(row.text("slug").to_owned(), Claim::Current)],
        authors: authors.into_iter().map(|user| person(user, with_site)).collect(),
        tags: tags(related.tags.get(id).map_or(&[], Vec::as_slice), blog),
        visibility,
        date: row.time("published_at").or_else(|| row.time("created_at")),
        updated_at: row.time("updated_at"),
        excerpt: row.get("custom_excerpt").map(str::to_owned),
        cover_url: row.get("feature_image").map(with_site),
        canonical_url: row.get("canonical_url").map(with_site),
        meta: meta.chain(featured).collect(),
        is_page: row.text("type") == "page" || row.is("page"),
        is_pinned: row.is("featured"),
        ..Post::default()
    }
}

fn body(row: &Row, visibility: Visibility, blog: &mut Blog) -> String {
    let slug = row.text("slug");
    if ["codeinjection_head", "codeinjection_foot"].iter().any(|it| row.get(it).is_some()) {
        blog.report.left_out("injected code", slug);
    }
    let Some(html) = row.get("html") else {
        blog.report.changed("posts without HTML, taken as their plain text", slug);
        let paragraph = |text| format!("<p>{}</p>", html_escape::encode_text(text));
        return row.text("plaintext").split_terminator("\n\n").map(paragraph).collect();
    };
    if html.contains(SITE) && blog.settings.site_url.is_none() && blog.settings.media.is_none() {
        blog.report
            .changed("posts whose own links and images now lack a host; see --site-url", slug);
    }
    let open = for_visitors(html);
    let kept = if open.len() == html.len() {
        html
    } else if visibility == Visibility::Public {
        blog.report.left_out("members' parts of public posts", slug);
        &open
    } else {
        blog.report.changed(
            "drafts with members' parts, which anyone will see once you publish them",
            slug,
        );
        html
    };
    let ghost_cards::Standalone { html, had_sign_up_form } = ghost_cards::standalone(kept);
    if had_sign_up_form {
        blog.report.left_out("sign-up forms", slug);
    }
    html
}

/// Ghost shows a gated card to a visitor only if the card says so.
fn for_visitors(html: &str) -> String {
    static GATED: LazyLock<Regex> = LazyLock::new(|| {
        let card = r#"(?xs) <!--\s*kg-gated-block:begin
            (?: (?<open> [^>]*? \bnonMember:["']?true ) | ) .*? (?: kg-gated-block:end\s*--> | \z )"#;
        Regex::new(card).expect("a pattern")
    });
    let shown = |card: &Captures| card.name("open").map_or("", |_| &card[0]).to_owned();
    GATED.replace_all(html, shown).into_owned()
}

fn tags(rows: &[&Row], blog: &mut Blog) -> Vec<String> {
    let mut names = Vec::new();
    for tag in rows {
        match tag.text("name") {
            name if name.starts_with('#') || tag.text("visibility") == "internal" => {
                blog.report.left_out("internal tags", name);
            }
            name => names.push(name.to_owned()),
        }
    }
    names
}

fn person(user: &Row, with_site: impl Fn(&str) -> String) -> Person {
    // The address of a Gravatar is a hash of the email address.
    let avatar = user.get("profile_image").filter(|it| !it.contains("gravatar.com/"));
    Person {
        origin: Origin::of(&["ghost", user.text("id"), user.text("slug")]),
        name: user.text("name").to_owned(),
        login: user.get("slug").map(str::to_owned),
        bio: user.get("bio").map(str::to_owned),
        avatar_url: avatar.map(with_site),
    }
}

fn by<'a>(rows: &'a [Row], column: &str) -> HashMap<&'a str, &'a Row> {
    rows.iter().filter_map(|row| Some((row.get(column)?, row))).collect()
}

/// For each post, the `targets` that a junction table gives it, in their order.
fn join<'a>(
    links: &'a [Row],
    column: &str,
    targets: &HashMap<&str, &'a Row>,
) -> HashMap<&'a str, Vec<&'a Row>> {
    let mut links: Vec<_> = links.iter().collect();
    let place = |link: &Row| link.text("sort_order").parse().unwrap_or(f64::INFINITY);
    links.sort_by(|a, b| place(a).total_cmp(&place(b)));
    let mut joined = HashMap::<_, Vec<_>>::default();
    for link in links {
        joined.entry(link.text("post_id")).or_default().extend(targets.get(link.text(column)));
    }
    joined
}

impl From<Map<String, Value>> for Row {
    fn from(columns: Map<String, Value>) -> Self {
        let text = |(name, value): (String, Value)| match value {
            // The editor's own forms of the body, which are larger than its HTML.
            _ if name == "lexical" || name == "mobiledoc" => None,
            Value::String(text) => (!text.is_empty()).then_some((name, text)),
            Value::Null => None,
            other => Some((name, other.to_string())),
        };
        Self(columns.into_iter().filter_map(text).collect())
    }
}

impl Row {
    fn get(&self, column: &str) -> Option<&str> {
        self.0.get(column).map(String::as_str)
    }

    fn text(&self, column: &str) -> &str {
        self.get(column).unwrap_or_default()
    }

    fn is(&self, column: &str) -> bool {
        matches!(&*self.text(column).to_lowercase(), "1" | "1.0" | "true")
    }

    /// Ghost keeps times in UTC, and accepts them as milliseconds too.
    fn time(&self, column: &str) -> Option<Millis> {
        let text = self.get(column)?;
        let spelled = text.parse().map(calendar::format_instant);
        dates::parse(spelled.as_deref().unwrap_or(text), &TimeZone::UTC)
    }
}
