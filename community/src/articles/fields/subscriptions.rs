use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, SUBSCRIPTION, Shape};
use freshet_host::{Error, Result};
use futures_util::stream;

use super::finding::ARTICLE;
use crate::{
    api::{EventStream, SchemaBuilder, Shared, Subscribing, event_stream},
    app::Event,
    articles::{
        cached::{ArticleCache, ArticleCounts, ArticleSummary},
        state::NO_ARTICLE,
    },
    id::NodeKind,
    validation,
};

pub fn define(schema: &mut SchemaBuilder, articles: &'static ArticleCache) {
    let mut subscription = schema.extend(SUBSCRIPTION);
    subscription
        .field("articlePublished", "Each newly published article.")
        .takes(Arg::new("tag", "Only articles with this tag."))
        .subscribe(ARTICLE, move |cx, tag| published(cx, articles, tag));
    subscription
        .field("articleChanged", "After each edit or change of counts; close ones may merge. Ends with null if it is withdrawn.")
        .takes(Arg::new("id", "An article that the subscriber can see."))
        .subscribe(ARTICLE.nullable(), move |cx, id| changed(cx, articles, id));
}

async fn published(
    cx: Subscribing,
    articles: &'static ArticleCache,
    tag: Option<String>,
) -> Result<impl EventStream<Arc<ArticleSummary>>> {
    let tag = tag.as_deref().map(validation::tag).transpose();
    let tag = tag.map_err(|_| Error::invalid("tag", "must have 1 to 50 characters"))?;
    let pick = move |event| match event {
        Event::Published { article_id, .. } => Some((article_id, tag.clone())),
        _ => None,
    };
    event_stream(cx, pick, move |cx: Shared, (id, tag): (i64, Option<String>)| async move {
        let is_wanted = |it: &Arc<ArticleSummary>| {
            it.published_at.is_some() && tag.is_none_or(|tag| it.tags.contains(&tag))
        };
        Ok(articles.find_one(&cx, id).await?.filter(is_wanted))
    })
    .await
}

async fn changed(
    cx: Subscribing,
    articles: &'static ArticleCache,
    id: ID,
) -> Result<impl EventStream<Option<Arc<ArticleSummary>>>> {
    let (id, changes) = (NodeKind::Article.number(&id).ok_or(NO_ARTICLE)?, cx.changes());
    let seen = state_of(&*cx.read().await?, articles, id).await?.ok_or(NO_ARTICLE)?;
    Ok(stream::try_unfold(Some((changes, seen)), move |watching| async move {
        let Some((mut changes, seen)) = watching else { return Ok(None) };
        loop {
            let cx = changes.next().await?;
            return Ok(Some(match state_of(&cx, articles, id).await? {
                Some(now) if now == seen => continue,
                Some(now)
                    if now.summary.published_at.is_some()
                        || seen.summary.published_at.is_none() =>
                {
                    ((cx, Some(now.summary.clone())), Some((changes, now)))
                }
                _ => ((cx, None), None),
            }));
        }
    }))
}

/// What `articleChanged` compares.
#[derive(PartialEq)]
struct State {
    summary: Arc<ArticleSummary>,
    counts: Option<Arc<ArticleCounts>>,
}

async fn state_of(cx: &Shared, articles: &ArticleCache, id: i64) -> Result<Option<State>> {
    let (summary, counts) =
        tokio::join!(articles.find_one(cx, id), cx.loader().load(articles.counts, &id));
    Ok(summary?.zip(Some(counts?)).map(|(summary, counts)| State { summary, counts }))
}
