use freshet_cache::{Catalog, List, Rows};
use freshet_entity::{article, comment};
use sea_orm::DerivePartialModel;

use crate::{app::latest, articles::ArticleCache, text::body::Html};

pub struct CommentCache {
    pub row: Rows<i64, comment::Model>,
    pub html: Rows<i64, String>,
    pub oldest: List<i64, i64>,
    pub newest: List<i64, i64>,
    pub replies: List<i64, i64>,
    pub by_author: List<i64, i64>,
    /// A comment is visible where its article is.
    pub articles: &'static ArticleCache,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "comment::Entity")]
struct CommentBody {
    id: i64,
    body: String,
}

impl CommentCache {
    pub fn declare(catalog: &mut Catalog, articles: &'static ArticleCache) -> Self {
        use article::Column as Article;
        use comment::Column as Comment;
        let html = |it: CommentBody| Html::of_comment(it.id, &it.body);
        Self {
            row: catalog.rows("comment", [Comment::Id]),
            html: catalog.computed_rows("rendered_comment", [Comment::Id], html),
            oldest: catalog
                .list("oldest_comments")
                .partition_by(Comment::ArticleId)
                .where_null(Comment::ParentId)
                .where_eq(Comment::Unlisted, false)
                .asc(Comment::CreatedAt)
                .asc(Comment::Id)
                .declare(),
            newest: latest(
                catalog.list("newest_comments"),
                Comment::ArticleId,
                Comment::CreatedAt,
                Comment::Id,
            )
            .where_null(Comment::ParentId)
            .where_eq(Comment::Unlisted, false)
            .declare(),
            replies: catalog
                .list("replies")
                .partition_by(Comment::ParentId)
                .where_not_null(Comment::ParentId)
                .where_eq(Comment::Unlisted, false)
                .asc(Comment::CreatedAt)
                .asc(Comment::Id)
                .declare(),
            by_author: latest(
                catalog.list("author_comments"),
                Comment::AuthorId,
                Comment::CreatedAt,
                Comment::Id,
            )
            .where_not_null(Comment::AuthorId)
            .where_eq(Comment::HiddenBy, 0)
            .join(Comment::ArticleId, Article::Id)
            .where_not_null(Article::PublishedAt)
            .declare(),
            articles,
        }
    }
}
