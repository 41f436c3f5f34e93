use async_graphql::{ID, Object};

use super::{Ahead, Article, User};
use crate::{
    cached::FeedKey,
    calendar::Millis,
    error::Result,
    graphql::{
        reuse::{Part, Reusable},
        scalars::DateTime,
        scope::Scope,
    },
};

pub struct FeedItem {
    key: FeedKey,
    article: Article,
    reposter: Option<User>,
    at: Millis,
}

impl FeedItem {
    pub async fn load_many(
        scope: &Scope,
        keys: &[FeedKey],
        ahead: Ahead,
    ) -> Result<Vec<Option<Self>>> {
        let ids: Vec<_> = keys.iter().map(|(article, _)| *article).collect();
        let reposts: Vec<_> = keys.iter().copied().filter(is_repost).collect();
        let (articles, reposters, times) = tokio::join!(
            Article::load_many(scope, &ids, ahead),
            User::load_each(scope, keys.iter().map(|key| is_repost(key).then_some(key.1))),
            scope.loader.load_many(scope.rows().reposted_at, &reposts),
        );
        let mut times = times?.into_iter();
        let item = |((&key, article), reposter): ((&FeedKey, Option<Article>), Option<User>)| {
            let reposted_at =
                is_repost(&key).then(|| times.next().flatten().filter(|_| reposter.is_some()));
            let published_at = article.as_ref()?.row.published_at?;
            let at = reposted_at.map_or(Some(published_at), |at| at.as_deref().copied())?;
            Some(Self { key, article: article?, reposter, at })
        };
        Ok(keys.iter().zip(articles?).zip(reposters?).map(item).collect())
    }
}

fn is_repost((_, reposter): &FeedKey) -> bool {
    *reposter != 0
}

impl Reusable for FeedItem {
    fn identity(&self) -> [i64; 3] {
        [self.key.0, self.key.1, self.at]
    }

    async fn reread(&self, scope: &Scope) -> Result<()> {
        if let Some(reposter) = &self.reposter {
            reposter.reread(scope).await?;
        }
        self.article.reread(scope).await
    }
}

/// One publication or one repost, so an article can be in a feed more than once.
#[Object]
impl FeedItem {
    /// Differs from the id of every other object, of any type.
    async fn id(&self) -> ID {
        let (article, reposter) = self.key;
        ID(format!("FeedItem:{article}:{reposter}"))
    }

    /// What was published or reposted.
    async fn article(&self) -> Part<Article> {
        Part(self.article.clone())
    }

    /// Null when the item is the publication itself.
    async fn reposted_by(&self) -> Option<Part<User>> {
        self.reposter.clone().map(Part)
    }

    /// When the article was published or reposted.
    async fn at(&self) -> DateTime {
        self.at.into()
    }
}
