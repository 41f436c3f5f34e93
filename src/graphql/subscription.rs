use async_graphql::{Context, ID, Subscription};
use futures_util::{Stream, StreamExt, stream};

use super::{
    id::Kind,
    scope::{Scope, Scoped},
    types::{Ahead, Article, Comment, FeedItem, Nullable},
};
use crate::{
    cached::ArticleCounts,
    domain::{articles, comments, events::Event, rules},
    error::{Error, Result},
};

/// The socket closes after this error, so that the client knows to fetch again.
const LOST: Error =
    Error::Unavailable("events may have been lost; fetch again, and subscribe anew");

pub struct Subscription;

/// Live updates over `graphql-transport-ws`. If events may have been lost, the socket is closed.
#[Subscription]
impl Subscription {
    /// Each newly published article.
    async fn article_published(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "Only articles with this tag.")] tag: Option<String>,
    ) -> Result<impl Stream<Item = Result<Scoped<Article>>> + use<>> {
        let tag = tag
            .map(|tag| {
                rules::tag(&tag).map_err(|_| Error::invalid("tag", "must have 1 to 50 characters"))
            })
            .transpose()?;
        let pick = move |event| match event {
            Event::Published { article_id, .. } => Some((article_id, tag.clone())),
            _ => None,
        };
        events(ctx, pick, |scope, (id, tag)| async move {
            let has_tag = |article: &Article| tag.is_none_or(|tag| article.row.tags.contains(&tag));
            Ok(Article::load_published(&scope, id).await?.filter(has_tag))
        })
        .await
    }

    /// After each edit or change of counts; close ones may merge. Ends with null if it is withdrawn.
    async fn article_changed(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "An article that the subscriber can see.")] id: ID,
    ) -> Result<impl Stream<Item = Nullable<Scoped<Article>>> + use<>> {
        let (scope, id) =
            (Scope::of(ctx).clone(), Kind::Article.number(&id).ok_or(articles::NOT_FOUND)?);
        let (pulse, seen) = (
            scope.app().events.pulse(),
            State::load(&scope, id).await?.ok_or(articles::NOT_FOUND)?,
        );
        Ok(stream::unfold(Some((scope, pulse, seen)), move |watching| async move {
            let (scope, mut pulse, seen) = watching?;
            loop {
                pulse.changed().await.ok()?;
                let Some(loader) = pulse.borrow_and_update().clone() else { continue };
                let current = async {
                    let scope = scope.for_event(loader).await?;
                    Ok(State::load(&scope, id).await?.map(|state| (scope, state)))
                };
                return Some(match current.await {
                    Ok(Some((_, now)))
                        if (&now.article.row, now.counts) == (&seen.article.row, seen.counts) =>
                    {
                        continue;
                    }
                    Ok(Some((latest, now)))
                        if now.article.is_published() || !seen.article.is_published() =>
                    {
                        (Some(Ok(Scoped(latest, now.article.clone()))), Some((scope, pulse, now)))
                    }
                    Ok(_) => (None, None),
                    Err(error) => (Some(Err(error)), None),
                });
            }
        }))
    }

    /// Each new comment or reply on an article.
    async fn comment_added(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A published article.")] article_id: ID,
    ) -> Result<impl Stream<Item = Result<Scoped<Comment>>> + use<>> {
        let watched = Kind::Article.number(&article_id).ok_or(comments::NO_ARTICLE)?;
        let pick = move |event| match event {
            Event::Commented { article_id, comment_id, .. } if article_id == watched => {
                Some(comment_id)
            }
            _ => None,
        };
        let comments = events(ctx, pick, |scope, id| async move {
            Ok(Comment::load(&scope, id).await?.filter(Comment::is_public))
        })
        .await?;
        Article::load(Scope::of(ctx), watched, Ahead::default())
            .await?
            .ok_or(comments::NO_ARTICLE)?;
        Ok(comments)
    }

    /// Each new item of the viewer's feed. Needs a token.
    async fn feed_item_added(
        &self,
        ctx: &Context<'_>,
    ) -> Result<impl Stream<Item = Result<Scoped<FeedItem>>> + use<>> {
        let viewer_id = Scope::of(ctx).signed_in_viewer()?;
        let pick = |event| match event {
            Event::Published { article_id, author_id } => Some((author_id, article_id, 0)),
            Event::Reposted { article_id, reposter_id } => {
                Some((reposter_id, article_id, reposter_id))
            }
            Event::Commented { .. } => None,
        };
        events(ctx, pick, move |scope, (actor_id, article_id, reposter_id)| async move {
            if scope.loader.load(scope.rows().follow, &(viewer_id, actor_id)).await?.is_none() {
                return Ok(None);
            }
            Ok(FeedItem::load_many(&scope, &[(article_id, reposter_id)], Ahead::default())
                .await?
                .pop()
                .flatten())
        })
        .await
    }
}

/// What `articleChanged` compares.
struct State {
    article: Article,
    counts: ArticleCounts,
}

impl State {
    async fn load(scope: &Scope, id: i64) -> Result<Option<Self>> {
        let Some(article) = Article::load(scope, id, Ahead::default()).await? else {
            return Ok(None);
        };
        Ok(Some(Self { counts: article.counts(scope).await?, article }))
    }
}

/// Gives what `load` makes, as the subscriber, of each event that `pick` takes something from.
async fn events<K, T, F, P, L>(
    ctx: &Context<'_>,
    pick: P,
    load: L,
) -> Result<impl Stream<Item = Result<Scoped<T>>> + use<K, T, F, P, L>>
where
    K: Send,
    T: Send,
    F: Future<Output = Result<Option<T>>> + Send,
    P: Fn(Event) -> Option<K> + Send,
    L: Fn(Scope, K) -> F + Copy + Send,
{
    let subscriber = Scope::of(ctx).clone();
    let receiver = subscriber.app().events.subscribe(subscriber.app().db.pool()).await?;
    let deliveries = stream::unfold(receiver, |mut receiver| async {
        Some((receiver.recv().await.ok().flatten(), receiver))
    });
    Ok(deliveries.filter_map(move |delivery| {
        let picked = delivery
            .ok_or(LOST)
            .map(|(event, loader)| pick(event).map(|key| (subscriber.clone(), key, loader)));
        async move {
            let resolving = async move {
                let Some((subscriber, key, loader)) = picked? else { return Ok(None) };
                let scope = subscriber.for_event(loader).await?;
                Ok(load(scope.clone(), key).await?.map(|value| Scoped(scope, value)))
            };
            resolving.await.transpose()
        }
    }))
}
