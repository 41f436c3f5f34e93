//! The objects that fields lead to, and how each is found. Who may see one is decided here, once.

use std::sync::Arc;

use freshet_entity::comment;
use freshet_graphql::{Interface, Keyed, Type};

use super::backend::{Finder, Shared};
use crate::{
    cached::{ArticleSummary, FeedKey, UserProfile},
    calendar::Millis,
    domain::{permissions::Right, rules},
    error::Result,
    people::moderation::hiding,
};

pub const NODE: Interface = Interface::named("Node");
pub const ARTICLE: Type<ArticleSummary> = Type::named("Article");
pub const COMMENT: Type<Comment> = Type::named("Comment");
pub const FEED_ITEM: Type<FeedItem> = Type::named("FeedItem");
pub const TAG: Type<Tag> = Type::named("Tag");
pub const USER: Type<UserProfile> = Type::named("User");
pub const VIEWER: Type<Viewer> = Type::named("Viewer");

pub struct Comment {
    pub row: Arc<comment::Model>,
    pub article: Arc<ArticleSummary>,
}

pub struct FeedItem {
    pub article: Arc<ArticleSummary>,
    pub reposter: Option<Arc<UserProfile>>,
    pub at: Millis,
}

pub struct Tag(pub String);

/// The signed-in user's id.
pub struct Viewer(pub i64);

type Found<T> = Result<Vec<Option<Arc<T>>>>;

pub fn articles() -> Finder<i64, ArticleSummary> {
    Finder::new(ARTICLE, find_articles)
}

pub fn comments() -> Finder<i64, Comment> {
    Finder::new(COMMENT, find_comments)
}

pub fn feed_items() -> Finder<FeedKey, FeedItem> {
    Finder::new(FEED_ITEM, find_feed_items)
}

pub fn users() -> Finder<i64, UserProfile> {
    Finder::new(USER, find_users)
}

/// For the names in a list of tags, which are known to be in use.
pub fn listed_tags() -> Finder<String, Tag> {
    Finder::new(TAG, async |_, names: Arc<[String]>| {
        Ok(names.iter().map(|name| Some(Arc::new(Tag(name.clone())))).collect())
    })
}

pub async fn find_articles(cx: Shared, ids: Arc<[i64]>) -> Found<ArticleSummary> {
    let rows = cx.loader().load_many(cx.declared().rows.article, &ids).await?;
    let is_visible = |it: &Arc<ArticleSummary>| {
        it.published_at.is_some()
            || cx.viewer_may(|viewer| viewer.may_see(it.author_id, it.is_hidden()))
    };
    Ok(rows.into_iter().map(|row| row.filter(is_visible)).collect())
}

/// The same for everyone, so not even an author's own draft.
pub async fn find_published(cx: Shared, ids: Arc<[i64]>) -> Found<ArticleSummary> {
    let rows = cx.loader().load_many(cx.declared().rows.article, &ids).await?;
    Ok(rows.into_iter().map(|row| row.filter(|it| it.published_at.is_some())).collect())
}

/// A comment is visible where its article is.
pub async fn find_comments(cx: Shared, ids: Arc<[i64]>) -> Found<Comment> {
    let rows = cx.loader().load_many(cx.declared().rows.comment, &ids).await?;
    let article_ids = rows.iter().flatten().map(|row| row.article_id).collect();
    let mut articles = find_articles(cx.clone(), article_ids).await?.into_iter();
    let comment = |row: Option<Arc<comment::Model>>| {
        let (row, article) = (row?, articles.next()??);
        Some(Arc::new(Comment {
            row: hiding::as_seen(row, || cx.viewer_may(|it| it.role.has(Right::Hide)))?,
            article,
        }))
    };
    Ok(rows.into_iter().map(comment).collect())
}

pub async fn find_users(cx: Shared, ids: Arc<[i64]>) -> Found<UserProfile> {
    let rows = cx.loader().load_many(cx.declared().rows.user, &ids).await?;
    let as_seen = |user: Arc<UserProfile>| {
        let is_whole = !user.content_hidden || cx.viewer_may(|it| it.may_see(user.id, true));
        if is_whole { user } else { Arc::new(hiding::blank_profile(&user)) }
    };
    Ok(rows.into_iter().map(|row| row.map(as_seen)).collect())
}

/// A tag exists while a published article has it. Its name may be in any letter case.
pub async fn find_tags(cx: Shared, names: Arc<[String]>) -> Found<Tag> {
    let names: Vec<_> = names.iter().map(|name| rules::tag(name).ok()).collect();
    let valid: Vec<_> = names.iter().flatten().cloned().collect();
    let mut rows = cx.loader().load_many(cx.declared().rows.tag, &valid).await?.into_iter();
    let mut in_use =
        |name| rows.next()?.filter(|it| it.article_count > 0).map(|_| Arc::new(Tag(name)));
    Ok(names.into_iter().map(|name| in_use(name?)).collect())
}

pub async fn find_feed_items(cx: Shared, keys: Arc<[FeedKey]>) -> Found<FeedItem> {
    let reposts: Vec<_> = keys.iter().copied().filter(|(_, reposter)| *reposter != 0).collect();
    let (articles, reposters, times) = tokio::join!(
        find_articles(cx.clone(), keys.iter().map(|(article, _)| *article).collect()),
        find_users(cx.clone(), reposts.iter().map(|(_, reposter)| *reposter).collect()),
        cx.loader().load_many(cx.declared().rows.reposted_at, &reposts),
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

/// Finds one object with a function that finds many.
pub async fn find_one<K, T, F: Future<Output = Found<T>>>(
    find: impl FnOnce(Shared, Arc<[K]>) -> F,
    cx: &Shared,
    key: K,
) -> Result<Option<Arc<T>>> {
    Ok(find(cx.clone(), [key].into()).await?.pop().flatten())
}

impl Keyed for ArticleSummary {
    type Key = i64;

    fn key(&self) -> i64 {
        self.id
    }
}

impl Keyed for Comment {
    type Key = i64;

    /// One that has been blanked must not lead to its stored HTML.
    fn key(&self) -> i64 {
        if self.row.author_id.is_some() { self.row.id } else { 0 }
    }
}

impl Keyed for Tag {
    type Key = String;

    fn key(&self) -> String {
        self.0.clone()
    }
}

impl Keyed for UserProfile {
    type Key = i64;

    fn key(&self) -> i64 {
        self.id
    }
}
