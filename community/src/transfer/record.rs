//! The import and export format. Released files must always load, so fields are only ever added.

use std::io::Write;

use freshet_host::Result;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_ignored::Path;

pub use super::values::{Id, Time};
use super::{
    people::{ApiKey, ModerationEntry, Notification, Report, Suspension},
    values::without_position,
};
use crate::{access::Role, app::HidingCause, settings::SiteSettings, text::body::Format};

/// The types, in the order in which they can be loaded.
pub const TYPES: [&str; 17] = [
    "user",
    "article",
    "comment",
    "like",
    "bookmark",
    "repost",
    "follow",
    "session",
    "idempotencyKey",
    "block",
    "apiKey",
    "notification",
    "report",
    "moderationEntry",
    "site",
    "imagePath",
    "image",
];

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Record {
    User(User),
    Article(Box<Article>),
    Comment(Comment),
    Like(Reaction),
    Bookmark(Reaction),
    Repost(Reaction),
    Follow(Follow),
    Session(Session),
    IdempotencyKey(IdempotencyKey),
    Block(Follow),
    ApiKey(ApiKey),
    Notification(Notification),
    Report(Report),
    ModerationEntry(ModerationEntry),
    Site(SiteSettings),
    ImagePath(ImagePath),
    Image(ImageFile),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub id: Id,
    pub handle: String,
    pub name: String,
    pub created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bio: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub avatar_url: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub moderator: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// For the roles that `moderator` cannot say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outside_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspension: Option<Suspension>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Article {
    pub id: Id,
    pub author: Id,
    pub title: String,
    pub body: String,
    #[serde(default)]
    pub tags: Vec<String>,
    /// Null for a draft; in the future for a scheduled article.
    pub published_at: Option<Time>,
    #[serde(default)]
    pub views: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cover_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_slugs: Vec<String>,
    /// Whether it had a made slug before `slug` was chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub once_numbered: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
    #[serde(default, skip_serializing_if = "Format::is_markdown")]
    pub body_format: Format,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub canonical_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meta: Option<serde_json::Map<String, serde_json::Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_published_at: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden_by: Vec<HidingCause>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub comments_closed: bool,
    #[serde(default, skip_serializing_if = "Kind::is_post")]
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned_at: Option<Time>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Kind {
    #[default]
    #[serde(alias = "post", alias = "Post")]
    Post,
    #[serde(alias = "page", alias = "Page")]
    Page,
}

impl Kind {
    pub fn of(is_page: bool) -> Self {
        if is_page { Self::Page } else { Self::Post }
    }

    pub fn is_post(&self) -> bool {
        *self == Self::Post
    }
}

/// One width of an image.
#[derive(Serialize, Deserialize)]
pub struct ImageFile {
    pub name: String,
    /// In Base64.
    pub data: String,
}

/// Where an article's image was on the old blog.
#[derive(Serialize, Deserialize)]
pub struct ImagePath {
    pub path: String,
    pub article: Id,
    pub image: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    pub id: Id,
    pub article: Id,
    /// Null for a deleted comment that stays for its replies.
    #[serde(deserialize_with = "Option::deserialize")]
    pub author: Option<Id>,
    pub parent: Option<Id>,
    pub body: String,
    pub created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<Time>,
    /// Omitted, it is the parent. Null says that the answered comment is gone.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub reply_to: Option<Option<Id>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hidden_by: Vec<HidingCause>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reaction {
    pub user: Id,
    pub article: Id,
    pub created_at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Follow {
    pub user: Id,
    pub target: Id,
    pub created_at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub user: Id,
    pub token_hash: String,
    pub expires_at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IdempotencyKey {
    pub user: Id,
    pub key_hash: String,
    pub input_hash: String,
    pub result: Id,
    pub created_at: Time,
}

impl Record {
    /// Reads one line, and gives `unknown` the name of each field that it ignores.
    pub fn parse(line: &str, unknown: impl FnMut(String)) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct TypeOnly {
            r#type: String,
        }
        if !line.starts_with('{') {
            return Err("it is not a JSON object".into());
        }
        let TypeOnly { r#type: name } =
            serde_json::from_str(line).map_err(explain::<TypeOnly>(line))?;
        let index = TYPES.iter().position(|known| known.eq_ignore_ascii_case(&name));
        let index = index.ok_or_else(|| format!("`type` must be one of {}", TYPES.join(", ")))?;
        Self::parse_as(index, line, unknown)
    }

    pub fn parse_as(index: usize, line: &str, unknown: impl FnMut(String)) -> Result<Self, String> {
        match TYPES[index] {
            "user" => read(line, unknown).map(Self::User),
            "article" => read(line, unknown).map(Self::Article),
            "comment" => read(line, unknown).map(Self::Comment),
            "like" => read(line, unknown).map(Self::Like),
            "bookmark" => read(line, unknown).map(Self::Bookmark),
            "repost" => read(line, unknown).map(Self::Repost),
            "follow" => read(line, unknown).map(Self::Follow),
            "session" => read(line, unknown).map(Self::Session),
            "idempotencyKey" => read(line, unknown).map(Self::IdempotencyKey),
            "block" => read(line, unknown).map(Self::Block),
            "apiKey" => read(line, unknown).map(Self::ApiKey),
            "notification" => read(line, unknown).map(Self::Notification),
            "report" => read(line, unknown).map(Self::Report),
            "moderationEntry" => read(line, unknown).map(Self::ModerationEntry),
            "site" => read(line, unknown).map(Self::Site),
            "imagePath" => read(line, unknown).map(Self::ImagePath),
            _ => read(line, unknown).map(Self::Image),
        }
    }

    /// Its place in [`TYPES`].
    pub fn type_index(&self) -> usize {
        match self {
            Self::User(_) => 0,
            Self::Article(_) => 1,
            Self::Comment(_) => 2,
            Self::Like(_) => 3,
            Self::Bookmark(_) => 4,
            Self::Repost(_) => 5,
            Self::Follow(_) => 6,
            Self::Session(_) => 7,
            Self::IdempotencyKey(_) => 8,
            Self::Block(_) => 9,
            Self::ApiKey(_) => 10,
            Self::Notification(_) => 11,
            Self::Report(_) => 12,
            Self::ModerationEntry(_) => 13,
            Self::Site(_) => 14,
            Self::ImagePath(_) => 15,
            Self::Image(_) => 16,
        }
    }

    pub fn write(&self, output: &mut impl Write) -> std::io::Result<()> {
        serde_json::to_writer(&mut *output, self)?;
        output.write_all(b"\n")
    }
}

fn read<T: DeserializeOwned>(line: &str, mut unknown: impl FnMut(String)) -> Result<T, String> {
    let note = |path: Path| match path {
        Path::Map { key, .. } if key != "type" => unknown(key),
        _ => {}
    };
    serde_ignored::deserialize(&mut serde_json::Deserializer::from_str(line), note)
        .map_err(explain::<T>(line))
}

/// Following the path costs time, so it is done only to explain a failure.
fn explain<T: DeserializeOwned>(line: &str) -> impl FnOnce(serde_json::Error) -> String {
    move |error| {
        let cause = without_position(&error);
        if error.is_eof() {
            return cause;
        }
        let json = &mut serde_json::Deserializer::from_str(line);
        let path = serde_path_to_error::deserialize::<_, T>(json).err();
        let path = path.map(|it| it.path().to_string()).filter(|it| error.is_data() && it != ".");
        let field = path.map(|path| format!("`{path}`: ")).unwrap_or_default();
        format!("{field}{cause} (column {})", error.column())
    }
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<Id>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index};

    use super::*;

    const LINE: &str = r#"{"type":"comment","id":9,"article":1,"author":null,"parent":3,"body":"é\n","createdAt":"2016-01-31T08:00:00.000Z","replyTo":null}"#;

    fn written(record: &Record) -> String {
        let mut line = Vec::new();
        record.write(&mut line).unwrap();
        String::from_utf8(line).unwrap().trim_end().to_owned()
    }

    #[test]
    fn a_fault_names_its_field() {
        assert_eq!(written(&Record::parse(LINE, drop).unwrap()), LINE);
        let refusal = |line: &str| Record::parse(line, drop).err().unwrap();
        assert_eq!(
            refusal(&LINE.replace(":9,", ":0,")),
            "`id`: must be a positive 64-bit integer (column 24)"
        );
        assert_eq!(refusal(&LINE[..40]), "it is cut short");
    }

    #[test]
    fn an_id_may_be_text_or_a_decimal_that_is_exact() {
        let with = |id: &str| Record::parse(&LINE.replace(":9,", &format!(":{id},")), drop);
        for id in [r#""9""#, "9.0", "0.9e1"] {
            assert_eq!(written(&with(id).unwrap()), LINE);
        }
        for id in ["9.5", "9007199254740993.0", r#""nine""#, "-9.0", "[9]"] {
            assert!(with(id).is_err(), "{id}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_line_is_refused_or_means_what_it_writes(at: Index, cut in 0..6_usize, noise in "[-0-9a-z\"{}:,\\\\ ]{0,3}") {
            let mut line: Vec<_> = LINE.chars().collect();
            let at = at.index(line.len());
            line.splice(at..(at + cut).min(line.len()), noise.chars());
            if let Ok(record) = Record::parse(&line.into_iter().collect::<String>(), drop) {
                prop_assert_eq!(written(&Record::parse(&written(&record), drop).unwrap()), written(&record));
            }
        }
    }
}
