use async_graphql::{Context, ID, Object};
use freshet_cache::{PageArgs, graphql::Connection};

use super::{Ahead, Article, Articles, FeedItem, Nullable, User, nullable};
use crate::{
    domain::{browsing, sessions},
    error::Result,
    graphql::{reuse::Part, scope::Scope},
};

/// The signed-in user's id.
pub struct Viewer(pub i64);

/// What only the signed-in caller may see.
#[Object]
impl Viewer {
    /// Differs from the id of every other object, the viewer's `user` included.
    async fn id(&self) -> ID {
        ID(format!("Viewer:{}", self.0))
    }

    /// The caller as others see them.
    async fn user(&self, ctx: &Context<'_>) -> Result<Part<User>> {
        User::load(Scope::of(ctx), self.0).await?.map(Part).ok_or(sessions::REVOKED)
    }

    /// What those whom the viewer follows published or reposted: by `at`, article id, then reposter's id (0 for none), descending.
    async fn feed(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Nullable<Connection<Part<FeedItem>>> {
        let scope = Scope::of(ctx);
        nullable(async {
            let args = PageArgs { first, after, last, before, skip };
            let page = browsing::feed(scope.app(), &scope.loader, self.0, &args).await?;
            let items = FeedItem::load_many(scope, &page.ids(), Ahead::of(ctx)).await?;
            Ok(Connection::new(&scope.loader, page, items.into_iter().map(|item| item.map(Part))))
        })
        .await
    }

    /// Draft and scheduled articles, last edited first.
    async fn drafts(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Articles> {
        let args = PageArgs { first, after, last, before, skip };
        Article::list(ctx, Scope::of(ctx).lists().drafts, &self.0, &args).await
    }

    /// Last bookmarked first, then by article id descending.
    async fn bookmarks(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Articles> {
        let args = PageArgs { first, after, last, before, skip };
        Article::list(ctx, Scope::of(ctx).lists().bookmarked, &self.0, &args).await
    }
}
