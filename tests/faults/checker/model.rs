//! All that one writer can change: an author, their articles, and what others did with them.

use std::collections::BTreeMap;

use super::cast::FANS;

pub const TAGS: [&str; 2] = ["ebb", "flood"];

/// One state of an author.
#[derive(Clone, Debug, Default)]
pub struct Author {
    /// How many changes led here. Texts carry it, so that none is ever written twice.
    pub version: u64,
    /// The version that last set the name.
    pub named: u64,
    pub followed_by: [bool; FANS],
    pub is_moderator: bool,
    /// A suspension also hides their articles, and puts their handle in place of their name.
    pub is_suspended: bool,
    pub revoked_keys: usize,
    /// By row id.
    pub articles: BTreeMap<u64, Article>,
}

#[derive(Clone, Debug, Default)]
pub struct Article {
    /// The version that last set the title and body.
    pub edited: u64,
    /// An index into [`TAGS`].
    pub tag: usize,
    /// In milliseconds. `None` for a draft.
    pub published_at: Option<i64>,
    pub liked_by: [bool; FANS],
    pub reposted: bool,
    pub hidden_by_admin: bool,
    pub hidden_by_suspension: bool,
}

impl Author {
    pub fn role(&self) -> &'static str {
        if self.is_moderator { "MODERATOR" } else { "MEMBER" }
    }

    /// The public articles, each with its row id and the time of its publication.
    pub fn published(&self) -> impl Iterator<Item = (u64, i64, &Article)> {
        let public = self.articles.iter().filter(|(_, article)| article.is_public());
        public.filter_map(|(&id, article)| Some((id, article.published_at?, article)))
    }
}

impl Article {
    pub fn is_public(&self) -> bool {
        self.published_at.is_some() && !self.hidden_by_admin && !self.hidden_by_suspension
    }

    pub fn heat(&self) -> i64 {
        self.liked_by.into_iter().chain([self.reposted]).map(i64::from).sum()
    }
}

/// The name, title or body that `version` wrote.
pub fn text(version: u64) -> String {
    format!("Version {version}")
}

pub fn article_id(row_id: u64) -> String {
    format!("Article:{row_id}")
}
