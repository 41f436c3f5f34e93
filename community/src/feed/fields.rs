use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{SUBSCRIPTION, Shape, Type};
use freshet_host::Result;

use super::cached::{FeedCache, FeedKey};
use crate::{
    api::{
        DateTime, EventStream, Finder, Found, ID_DESCRIPTION, SchemaBuilder, Shared, Subscribing,
        event_stream,
    },
    app::Event,
    articles::{ARTICLE, ArticleCache, ArticleSummary},
    calendar::Millis,
    follows::FollowCache,
    users::{USER, UserCache, UserProfile, VIEWER, Viewer},
};

const FEED_ITEM: Type<FeedItem> = Type::named("FeedItem");

struct FeedItem {
    article: Arc<ArticleSummary>,
    reposter: Option<Arc<UserProfile>>,
    at: Millis,
}

/// All that the items of a feed are made from.
#[derive(Clone, Copy)]
pub struct FeedSources {
    pub feed: &'static FeedCache,
    pub follows: &'static FollowCache,
    pub articles: &'static ArticleCache,
    pub users: &'static UserCache,
}

pub fn define(schema: &mut SchemaBuilder, sources: FeedSources) {
    let mut item = schema.define(
        FEED_ITEM,
        "One publication or one repost, so an article can be in a feed more than once.",
    );
    item.field("id", ID_DESCRIPTION).computed(|it| {
        ID(format!("FeedItem:{}:{}", it.article.id, it.reposter.as_ref().map_or(0, |user| user.id)))
    });
    item.field("article", "What was published or reposted.")
        .child(ARTICLE, |it| it.article.clone());
    item.field("repostedBy", "Null when the item is the publication itself.")
        .child(USER.nullable(), |it| it.reposter.clone());
    item.field("at", "When the article was published or reposted.")
        .computed(|it| DateTime::from(it.at));

    let items = &Finder::new(FEED_ITEM, move |cx, keys| sources.find(cx, keys));
    schema.extend(VIEWER).field("feed", "What those whom the viewer follows published or reposted: by `at`, article id, then reposter's id (0 for none), descending.")
        .nullable()
        .paged(items, move |cx: Shared, it: Arc<Viewer>, (), page| async move { sources.feed.page(cx.loader(), it.user_id, &page).await
        });
    schema
        .extend(SUBSCRIPTION)
        .field("feedItemAdded", "Each new item of the viewer's feed. Needs a token.")
        .subscribe(FEED_ITEM, move |cx, ()| sources.added(cx));
}

impl FeedSources {
    async fn find(self, cx: Shared, keys: Arc<[FeedKey]>) -> Found<FeedItem> {
        let reposts: Vec<_> = keys.iter().copied().filter(|(_, reposter)| *reposter != 0).collect();
        let (articles, reposters, times) = tokio::join!(
            self.articles.find(cx.clone(), keys.iter().map(|(article, _)| *article).collect()),
            self.users.find(cx.clone(), reposts.iter().map(|(_, reposter)| *reposter).collect()),
            cx.loader().load_many(self.feed.reposted_at, &reposts),
        );
        let mut reposts = reposters?.into_iter().zip(times?);
        let item = |(&(_, reposter_id), article): (&FeedKey, Option<Arc<ArticleSummary>>)| {
            let repost = (reposter_id != 0).then(|| reposts.next()).flatten();
            let published_at = article.as_ref()?.published_at?;
            let (reposter, at) = match repost {
                Some((reposter, at)) => (Some(reposter?), *at?),
                None => (None, published_at),
            };
            Some(Arc::new(FeedItem { article: article?, reposter, at }))
        };
        Ok(keys.iter().zip(articles?).map(item).collect())
    }

    async fn added(self, cx: Subscribing) -> Result<impl EventStream<Arc<FeedItem>>> {
        let viewer_id = cx.read().await?.signed_in()?.user_id;
        let pick = |event| match event {
            Event::Published { article_id, author_id } => Some((author_id, (article_id, 0))),
            Event::Reposted { article_id, reposter_id } => {
                Some((reposter_id, (article_id, reposter_id)))
            }
            Event::Commented { .. } | Event::Notified { .. } => None,
        };
        event_stream(cx, pick, move |cx, (actor_id, key)| async move {
            match cx.loader().load(self.follows.follows.pairs, &(viewer_id, actor_id)).await? {
                Some(_) => Ok(self.find(cx.clone(), [key].into()).await?.pop().flatten()),
                None => Ok(None),
            }
        })
        .await
    }
}
