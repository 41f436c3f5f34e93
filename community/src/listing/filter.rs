//! What a list of articles can be narrowed by.

use std::collections::BTreeSet;

use freshet_cache::{sql, sql::Sql};
use serde::Serialize;

use crate::calendar::Millis;

/// Every part must hold.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Filter {
    pub tags: BTreeSet<String>,
    pub author_id: Option<i64>,
    pub from: Option<Millis>,
    pub before: Option<Millis>,
}

impl Filter {
    /// What no article passes.
    pub fn nothing() -> Self {
        Self { from: Some(0), before: Some(0), ..Self::default() }
    }

    /// Part of its list's name, and so of cursors, which is why it is spelt out. It is empty for no filter.
    pub fn name(&self) -> String {
        let Self { tags, author_id, from, before } = self;
        match *self == Self::default() {
            true => String::new(),
            false => serde_json::json!([tags, author_id, from, before]).to_string(),
        }
    }

    /// SQL over `articles`, for a search's own statement.
    pub fn condition(&self) -> Sql {
        let has_tag = |tag| {
            sql!(
                "EXISTS (SELECT 1 FROM article_tags other_tag \
                 WHERE other_tag.article_id = articles.id AND other_tag.tag = " {tag} ")"
            )
        };
        let tests = [
            Some(sql!("articles.published_at IS NOT NULL")),
            self.from.map(|from| sql!("articles.published_at >= " {from})),
            self.before.map(|before| sql!("articles.published_at < " {before})),
            self.author_id.map(|id| sql!("articles.author_id = " {id})),
        ];
        Sql::all_of(tests.into_iter().flatten().chain(self.tags.iter().map(has_tag)))
    }
}
