use freshet_cache::{Catalog, List};
use freshet_entity::{article, bookmark, like, repost};

use crate::app::{Relation, latest};

pub struct ReactionCache {
    pub likes: Relation,
    pub bookmarks: Relation,
    pub reposts: Relation,
    pub likers: List<i64, i64>,
    pub liked: List<i64, i64>,
    pub bookmarked: List<i64, i64>,
}

impl ReactionCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use article::Column as Article;
        use bookmark::Column as Bookmark;
        use like::Column as Like;
        use repost::Column as Repost;
        Self {
            likes: Relation::declare::<like::Model>(
                catalog,
                "like",
                [Like::UserId, Like::ArticleId],
            ),
            bookmarks: Relation::declare::<bookmark::Model>(
                catalog,
                "bookmark",
                [Bookmark::UserId, Bookmark::ArticleId],
            ),
            reposts: Relation::declare::<repost::Model>(
                catalog,
                "repost",
                [Repost::UserId, Repost::ArticleId],
            ),
            likers: latest(catalog.list("likers"), Like::ArticleId, Like::CreatedAt, Like::UserId)
                .declare(),
            liked: latest(catalog.list("liked"), Like::UserId, Like::CreatedAt, Like::ArticleId)
                .join(Like::ArticleId, Article::Id)
                .where_not_null(Article::PublishedAt)
                .declare(),
            bookmarked: latest(
                catalog.list("bookmarked"),
                Bookmark::UserId,
                Bookmark::CreatedAt,
                Bookmark::ArticleId,
            )
            .join(Bookmark::ArticleId, Article::Id)
            .where_not_null(Article::PublishedAt)
            .declare(),
        }
    }
}
