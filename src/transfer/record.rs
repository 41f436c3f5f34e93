//! The import and export format. Released files must always load, so fields are only ever added.

use std::io::Write;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::calendar::{self, Millis};

/// The types, in the order in which they can be loaded.
pub const TYPES: [&str; 9] = [
    "user",
    "article",
    "comment",
    "like",
    "bookmark",
    "repost",
    "follow",
    "session",
    "idempotencyKey",
];

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Record {
    User(User),
    Article(Article),
    Comment(Comment),
    Like(Reaction),
    Bookmark(Reaction),
    Repost(Reaction),
    Follow(Follow),
    Session(Session),
    IdempotencyKey(IdempotencyKey),
}

#[derive(Serialize, Deserialize)]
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
}

#[derive(Serialize, Deserialize)]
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
}

#[derive(Serialize, Deserialize)]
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

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Id(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time(pub Millis);

impl Record {
    /// Reads one line, and returns its type's place in [`TYPES`] too. Unknown fields are ignored.
    pub fn parse(line: &str) -> Result<(usize, Self), String> {
        #[derive(Deserialize)]
        struct Head {
            r#type: String,
        }
        if !line.starts_with('{') {
            return Err("it is not a JSON object".into());
        }
        let Head { r#type: name } = read(line)?;
        let index = TYPES.iter().position(|known| known.eq_ignore_ascii_case(&name));
        let index = index.ok_or_else(|| format!("`type` must be one of {}", TYPES.join(", ")))?;
        Ok((index, Self::parse_as(index, line)?))
    }

    pub fn parse_as(index: usize, line: &str) -> Result<Self, String> {
        match TYPES[index] {
            "user" => read(line).map(Self::User),
            "article" => read(line).map(Self::Article),
            "comment" => read(line).map(Self::Comment),
            "like" => read(line).map(Self::Like),
            "bookmark" => read(line).map(Self::Bookmark),
            "repost" => read(line).map(Self::Repost),
            "follow" => read(line).map(Self::Follow),
            "session" => read(line).map(Self::Session),
            _ => read(line).map(Self::IdempotencyKey),
        }
    }

    pub fn write(&self, output: &mut impl Write) -> std::io::Result<()> {
        serde_json::to_writer(&mut *output, self)?;
        output.write_all(b"\n")
    }
}

fn read<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, String> {
    // Following the path costs time, so it is done only to explain a failure.
    serde_json::from_str(line).map_err(|error| {
        if error.is_eof() {
            return "it is cut short".to_owned();
        }
        let path =
            serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(line))
                .err()
                .map(|it| it.path().to_string());
        let field = path
            .filter(|path| error.is_data() && path != ".")
            .map(|path| format!("`{path}`: "))
            .unwrap_or_default();
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&cause[..], |(cause, _)| cause);
        format!("{field}{cause:.200} (column {})", error.column())
    })
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Option<Id>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        i64::deserialize(deserializer)
            .ok()
            .filter(|id| *id > 0)
            .map(Self)
            .ok_or_else(|| D::Error::custom("must be a positive 64-bit integer"))
    }
}

impl std::str::FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        calendar::parse_instant(text).map(Self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.trim().parse().map_err(D::Error::custom)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&calendar::format_instant(self.0))
    }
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
        assert_eq!(written(&Record::parse(LINE).unwrap().1), LINE);
        let refusal = |line: &str| Record::parse(line).err().unwrap();
        assert_eq!(
            refusal(&LINE.replace(":9,", ":0,")),
            "`id`: must be a positive 64-bit integer (column 24)"
        );
        assert_eq!(refusal(&LINE[..40]), "it is cut short");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_damaged_line_is_refused_or_means_what_it_writes(at: Index, cut in 0..6_usize, noise in "[-0-9a-z\"{}:,\\\\ ]{0,3}") {
            let mut line: Vec<_> = LINE.chars().collect();
            let at = at.index(line.len());
            line.splice(at..(at + cut).min(line.len()), noise.chars());
            if let Ok((_, record)) = Record::parse(&line.into_iter().collect::<String>()) {
                prop_assert_eq!(written(&Record::parse(&written(&record)).unwrap().1), written(&record));
            }
        }
    }
}
