use async_graphql::{Context, ID, Object};

use super::{
    Payload,
    articles::{ArticlePayload, act_on},
};
use crate::{
    domain::relations::{self, NO_USER, Reaction},
    error::Result,
    graphql::{
        id::Kind,
        scope::Scope,
        types::{User, Viewer, nullable},
    },
};

struct FollowPayload {
    viewer_id: i64,
    target_id: i64,
}

/// The result of following or unfollowing.
#[Object]
impl FollowPayload {
    /// The other user, with their new counts.
    async fn user(&self, ctx: &Context<'_>) -> Result<User> {
        User::load(Scope::of(ctx), self.target_id).await?.ok_or(NO_USER)
    }

    /// The caller, with their new feed.
    async fn viewer(&self) -> Viewer {
        Viewer(self.viewer_id)
    }
}

#[derive(Default)]
pub struct Relations;

#[Object]
impl Relations {
    /// Likes a published article.
    async fn like_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] id: ID,
    ) -> Payload<ArticlePayload> {
        react(ctx, &id, Reaction::Like, true).await
    }

    /// Takes back the caller's like.
    async fn unlike_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] id: ID,
    ) -> Payload<ArticlePayload> {
        react(ctx, &id, Reaction::Like, false).await
    }

    /// Adds a published article to the caller's bookmarks.
    async fn bookmark_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] id: ID,
    ) -> Payload<ArticlePayload> {
        react(ctx, &id, Reaction::Bookmark, true).await
    }

    /// Removes an article from the caller's bookmarks.
    async fn unbookmark_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] id: ID,
    ) -> Payload<ArticlePayload> {
        react(ctx, &id, Reaction::Bookmark, false).await
    }

    /// Puts a published article in the feeds of the caller's followers.
    async fn repost_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] id: ID,
    ) -> Payload<ArticlePayload> {
        react(ctx, &id, Reaction::Repost, true).await
    }

    /// Takes back the caller's repost.
    async fn unrepost_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] id: ID,
    ) -> Payload<ArticlePayload> {
        react(ctx, &id, Reaction::Repost, false).await
    }

    /// Adds a user's publications and reposts to the caller's feed.
    async fn follow_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Another user.")] id: ID,
    ) -> Payload<FollowPayload> {
        follow(Scope::of(ctx), &id, true).await
    }

    /// Removes a user's publications and reposts from the caller's feed.
    async fn unfollow_user(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Another user.")] id: ID,
    ) -> Payload<FollowPayload> {
        follow(Scope::of(ctx), &id, false).await
    }
}

async fn react(
    ctx: &Context<'_>,
    id: &str,
    reaction: Reaction,
    wanted: bool,
) -> Payload<ArticlePayload> {
    act_on(ctx, id, |app, caller, id| relations::react(app, caller, reaction, id, wanted)).await
}

async fn follow(scope: &Scope, id: &str, wanted: bool) -> Payload<FollowPayload> {
    nullable(async {
        let (caller, target_id) = (scope.writer().await?, Kind::User.number(id).ok_or(NO_USER)?);
        relations::follow(scope.app(), caller, target_id, wanted).await?;
        Ok(scope.payload(FollowPayload { viewer_id: caller.user_id, target_id }).await)
    })
    .await
}
