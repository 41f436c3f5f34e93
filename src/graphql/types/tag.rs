use async_graphql::{Context, ID, Object};
use freshet_cache::PageArgs;

use super::{Article, Articles};
use crate::{
    domain::rules,
    error::Result,
    graphql::{id, scope::Scope},
};

pub struct Tag(pub String);

impl Tag {
    /// `None` unless a published article has the tag.
    pub async fn load(scope: &Scope, name: &str) -> Result<Option<Self>> {
        let Ok(tag) = rules::tag(name).map(Self) else { return Ok(None) };
        Ok((tag.count(scope).await? > 0).then_some(tag))
    }

    async fn count(&self, scope: &Scope) -> Result<i32> {
        Ok(scope.loader.load(scope.rows().tag, &self.0).await?.map_or(0, |tag| tag.article_count))
    }
}

/// A topic that articles are filed under.
#[Object]
impl Tag {
    /// Differs from the id of every other object, of any type.
    pub async fn id(&self) -> ID {
        id::of_tag(&self.0)
    }

    /// Lower case, without spaces: `c++`, `3.2-beer`, `缓存`.
    async fn name(&self) -> &str {
        &self.0
    }

    /// How many published articles have it.
    async fn article_count(&self, ctx: &Context<'_>) -> Result<i32> {
        self.count(Scope::of(ctx)).await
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
        Article::list(ctx, Scope::of(ctx).lists().by_tag, &self.0, &args).await
    }
}
