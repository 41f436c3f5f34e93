use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object};
use freshet_cache::{List, PageArgs, graphql::Connection};

use super::{Article, Articles, Users};
use crate::{
    cached::{UserCounts, UserProfile},
    domain::relations::Relation,
    error::Result,
    graphql::{
        id::Kind,
        reuse::{Flag, Part, Reusable},
        scalars::DateTime,
        scope::Scope,
    },
};

#[derive(Clone)]
pub struct User(Arc<UserProfile>);

/// What a user may do.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum Role {
    /// May change and delete what they wrote.
    Member,
    /// May also delete anyone's articles and comments.
    Moderator,
}

impl User {
    pub async fn load(scope: &Scope, id: i64) -> Result<Option<Self>> {
        Ok(scope.loader.load(scope.rows().user, &id).await?.map(Self))
    }

    /// Loads the user for each id that there is, in order.
    pub async fn load_each(
        scope: &Scope,
        ids: impl Iterator<Item = Option<i64>> + Clone,
    ) -> Result<Vec<Option<Self>>> {
        let wanted: Vec<_> = ids.clone().flatten().collect();
        let mut rows = scope.loader.load_many(scope.rows().user, &wanted).await?.into_iter();
        Ok(ids.map(|id| id.and_then(|_| rows.next()?).map(Self)).collect())
    }

    pub async fn list(
        ctx: &Context<'_>,
        list: List<i64, i64>,
        owner: i64,
        args: &PageArgs,
    ) -> Result<Users> {
        let scope = Scope::of(ctx);
        let page = scope.loader.page(list, &owner, args).await?;
        let rows = scope.loader.load_many(scope.rows().user, &page.ids()).await?;
        let nodes = rows.into_iter().map(|row| row.map(Self).map(Part));
        Ok(Connection::new(&scope.loader, page, nodes))
    }

    async fn counts(&self, ctx: &Context<'_>) -> Result<UserCounts> {
        let scope = Scope::of(ctx);
        Ok(scope
            .loader
            .load(scope.rows().user_counts, &self.0.id)
            .await?
            .map_or_else(Default::default, |counts| *counts))
    }
}

impl Reusable for User {
    fn identity(&self) -> [i64; 3] {
        [self.0.id, 0, 0]
    }

    async fn reread(&self, scope: &Scope) -> Result<()> {
        Self::load(scope, self.0.id).await.map(drop)
    }
}

/// A member of the site.
#[Object]
impl User {
    /// Differs from the id of every other object, of any type.
    pub async fn id(&self) -> ID {
        Kind::User.id(self.0.id)
    }

    /// The name to sign in with: 2 to 30 of a-z, 0-9 and _.
    async fn handle(&self) -> &str {
        &self.0.handle
    }

    /// The name to show.
    async fn name(&self) -> &str {
        &self.0.name
    }

    /// Plain text about the user.
    async fn bio(&self, ctx: &Context<'_>) -> Option<Result<&str>> {
        self.0.bio.as_deref().map(|bio| Scope::of(ctx).long_text(bio))
    }

    /// The http or https address of a picture.
    async fn avatar_url(&self) -> Option<&str> {
        self.0.avatar_url.as_deref()
    }

    /// What the user may do.
    async fn role(&self) -> Role {
        if self.0.moderator { Role::Moderator } else { Role::Member }
    }

    /// When the user signed up.
    async fn created_at(&self) -> DateTime {
        self.0.created_at.into()
    }

    /// How many published articles the user has.
    async fn article_count(&self, ctx: &Context<'_>) -> Result<i32> {
        Ok(self.counts(ctx).await?.article_count)
    }

    /// How many users follow this one.
    async fn follower_count(&self, ctx: &Context<'_>) -> Result<i32> {
        Ok(self.counts(ctx).await?.follower_count)
    }

    /// How many users this one follows.
    async fn following_count(&self, ctx: &Context<'_>) -> Result<i32> {
        Ok(self.counts(ctx).await?.following_count)
    }

    /// Whether the viewer follows this user. Like every viewer field, false without a token.
    async fn viewer_is_following(&self) -> Flag {
        Flag::Has(Relation::Follow, self.0.id)
    }

    /// Published articles, newest first.
    async fn articles(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Articles> {
        let args = PageArgs { first, after, last, before, skip };
        Article::list(ctx, Scope::of(ctx).lists().by_author, &self.0.id, &args).await
    }

    /// Last liked first, then by article id descending.
    async fn liked_articles(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Articles> {
        let args = PageArgs { first, after, last, before, skip };
        Article::list(ctx, Scope::of(ctx).lists().liked, &self.0.id, &args).await
    }

    /// Those who follow this user: latest first, then by user id descending.
    async fn followers(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Users> {
        let args = PageArgs { first, after, last, before, skip };
        Self::list(ctx, Scope::of(ctx).lists().followers, self.0.id, &args).await
    }

    /// Those whom this user follows: latest first, then by user id descending.
    async fn following(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Users> {
        let args = PageArgs { first, after, last, before, skip };
        Self::list(ctx, Scope::of(ctx).lists().following, self.0.id, &args).await
    }
}
