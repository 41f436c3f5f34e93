//! A post as the old blog has it, before any of the site's rules.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use xxhash_rust::xxh3::xxh3_128;

use crate::{calendar::Millis, text::body::Format};

#[derive(Default, Serialize, Deserialize)]
pub struct Post {
    pub origin: Origin,
    /// Where it begins in its file.
    pub line: u64,
    pub title: String,
    pub body: String,
    pub format: Format,
    /// Those that it should be found by, the best first.
    pub slugs: Vec<(String, Claim)>,
    pub authors: Vec<Person>,
    pub tags: Vec<String>,
    pub visibility: Visibility,
    pub date: Option<Millis>,
    pub updated_at: Option<Millis>,
    pub excerpt: Option<String>,
    pub cover_url: Option<String>,
    pub canonical_url: Option<String>,
    pub meta: Map<String, Value>,
    pub comments: Vec<Remark>,
    pub comments_closed: bool,
    /// A standing page, such as About.
    pub is_page: bool,
    pub is_pinned: bool,
    /// Each address in it whose file was found beside its own.
    pub files: Vec<(String, PathBuf)>,
}

/// Who could read a post on the old blog. Of several findings, the greatest holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Visibility {
    /// Everyone, from its date on.
    Public,
    /// The source does not settle it.
    Doubtful(Doubt),
    /// Whoever had its address.
    Unlisted,
    /// Nobody any longer.
    Expired,
    /// Nobody, because of its place or of a setting.
    NotBuilt,
    /// Only some readers, or not all of it.
    Restricted,
    #[default]
    Draft,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    /// A plugin keeps its rules outside the export.
    Plugin,
    /// A template decides what is shown.
    Template,
    /// It depends on the generator, its version or its code.
    Generator,
    /// Its own settings or its section's cannot be read as they are.
    Unreadable,
}

impl Visibility {
    /// The greatest of the findings whose condition holds.
    pub fn strictest(findings: impl IntoIterator<Item = (bool, Self)>) -> Self {
        let found = findings.into_iter().filter_map(|(holds, it)| holds.then_some(it));
        found.max().unwrap_or(Self::Public)
    }

    /// The report's words for why a post that was not marked as a draft is one now.
    pub fn reason(self) -> Option<&'static str> {
        Some(match self {
            Self::Public | Self::Draft => return None,
            Self::Doubtful(Doubt::Plugin) => {
                "posts that a membership plugin may have closed, now drafts; see --drafts"
            }
            Self::Doubtful(Doubt::Template) => {
                "posts of which a template may have hidden a part, now drafts; see --drafts"
            }
            Self::Doubtful(Doubt::Generator) => {
                "posts that the generator may not have published, now drafts; see --drafts"
            }
            Self::Doubtful(Doubt::Unreadable) => {
                "posts whose settings cannot be read as they are, now drafts; see --drafts"
            }
            Self::Unlisted => "posts that were in no list, now drafts",
            Self::Expired => "posts that have expired, now drafts",
            Self::NotBuilt => "posts that the generator did not publish, now drafts",
            Self::Restricted => "posts that were not open to everyone, now drafts",
        })
    }
}

/// How strong a post's right to a slug is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Claim {
    /// The old blog may have had this address too.
    Guessed,
    Former,
    Current,
    /// The old blog served it at this very address.
    Permalink,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Person {
    pub origin: Origin,
    pub name: String,
    /// What to make a handle of, if not the name.
    pub login: Option<String>,
    pub bio: Option<String>,
    pub avatar_url: Option<String>,
}

/// A comment on a post.
#[derive(Serialize, Deserialize)]
pub struct Remark {
    pub origin: Origin,
    pub answers: Option<Origin>,
    pub author: Person,
    pub markdown: String,
    pub date: Option<Millis>,
}

/// A hash of what identifies a thing in the old blog. It is stored, so that a second import knows it.
/// The parts that a reader makes it of must therefore never change.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin(u128);

impl Origin {
    pub fn of(parts: &[&str]) -> Self {
        Self(xxh3_128(parts.join("\0").as_bytes()))
    }

    pub fn parse(stored: &str) -> Option<Self> {
        u128::from_str_radix(stored, 16).ok().map(Self)
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
