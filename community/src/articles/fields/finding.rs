//! Finds articles. Who may see one is decided here, once.

use std::sync::Arc;

use freshet_graphql::{Keyed, Type};
use freshet_host::Result;

use crate::{
    api::{Finder, Found, Shared},
    articles::cached::{ArticleCache, ArticleSummary},
};

pub const ARTICLE: Type<ArticleSummary> = Type::named("Article");

impl Keyed for ArticleSummary {
    type Key = i64;

    fn key(&self) -> i64 {
        self.id
    }
}

impl ArticleCache {
    pub fn finder(&'static self) -> Finder<i64, ArticleSummary> {
        Finder::new(ARTICLE, move |cx, ids| self.find(cx, ids))
    }

    pub async fn find(&self, cx: Shared, ids: Arc<[i64]>) -> Found<ArticleSummary> {
        let rows = cx.loader().load_many(self.summary, &ids).await?;
        let is_visible = |it: &Arc<ArticleSummary>| {
            it.is_public() || cx.viewer_may(|viewer| viewer.may_see(it.author_id, it.is_hidden()))
        };
        Ok(rows.into_iter().map(|row| row.filter(is_visible)).collect())
    }

    /// The same for everyone, so not even an author's own draft.
    pub async fn find_published(&self, cx: Shared, ids: Arc<[i64]>) -> Found<ArticleSummary> {
        let rows = cx.loader().load_many(self.summary, &ids).await?;
        Ok(rows.into_iter().map(|row| row.filter(|it| it.is_public())).collect())
    }

    pub async fn find_one(&self, cx: &Shared, id: i64) -> Result<Option<Arc<ArticleSummary>>> {
        Ok(self.find(cx.clone(), [id].into()).await?.pop().flatten())
    }
}
