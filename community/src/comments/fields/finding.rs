//! Finds comments. Who may see one is decided here, once.

use std::sync::Arc;

use freshet_entity::comment;
use freshet_graphql::{Keyed, Type};
use freshet_host::Result;

use crate::{
    access::Right,
    api::{Finder, Found, Shared},
    articles::ArticleSummary,
    comments::{cached::CommentCache, hiding},
};

pub const COMMENT: Type<Comment> = Type::named("Comment");

pub struct Comment {
    pub row: Arc<comment::Model>,
    pub article: Arc<ArticleSummary>,
}

impl Keyed for Comment {
    type Key = i64;

    /// One that has been blanked must not lead to its stored HTML.
    fn key(&self) -> i64 {
        if self.row.author_id.is_some() { self.row.id } else { 0 }
    }
}

impl CommentCache {
    pub fn finder(&'static self) -> Finder<i64, Comment> {
        Finder::new(COMMENT, move |cx, ids| self.find(cx, ids))
    }

    pub async fn find(&self, cx: Shared, ids: Arc<[i64]>) -> Found<Comment> {
        let rows = cx.loader().load_many(self.row, &ids).await?;
        let article_ids = rows.iter().flatten().map(|row| row.article_id).collect();
        let mut articles = self.articles.find(cx.clone(), article_ids).await?.into_iter();
        let comment = |row: Option<Arc<comment::Model>>| {
            let (row, article) = (row?, articles.next()??);
            Some(Arc::new(Comment {
                row: hiding::as_seen(row, || cx.viewer_may(|it| it.role.has(Right::Hide)))?,
                article,
            }))
        };
        Ok(rows.into_iter().map(comment).collect())
    }

    pub async fn find_one(&self, cx: &Shared, id: i64) -> Result<Option<Arc<Comment>>> {
        Ok(self.find(cx.clone(), [id].into()).await?.pop().flatten())
    }
}
