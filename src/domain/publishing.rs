//! Publishes, schedules and withdraws articles, and keeps the counts of published ones.

use std::collections::BTreeMap;

use freshet_entity::{article, tag, user};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, DerivePartialModel, EntityTrait, ExprTrait, QueryFilter, QuerySelect,
    sea_query::{LockBehavior, LockType, OnConflict},
};

use super::{add, articles, events::Event, sessions::Caller};
use crate::{
    app::App,
    calendar::{self, Millis},
    database::{Row, Tx},
    error::Result,
};

const SCHEDULED_AT_ONCE: u32 = 100;

/// The columns that decide where an article shows and counts.
#[derive(Clone, DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
pub(super) struct Standing {
    pub id: i64,
    pub author_id: i64,
    pub tags: String,
    pub published_at: Option<Millis>,
    pub scheduled_at: Option<Millis>,
    pub version: i32,
}

/// Every write that concerns an article takes this lock first, so such writes cannot deadlock.
pub(super) async fn lock(tx: &Tx, id: i64) -> Result<Option<Standing>> {
    Ok(article::Entity::find_by_id(id).lock_exclusive().into_partial_model().one(tx).await?)
}

/// Without `at`, an article that is already published stays as it is.
pub async fn publish(app: &App, caller: &Caller, id: i64, at: Option<Millis>) -> Result<()> {
    move_to(app, caller, id, |before| {
        let now = calendar::now();
        match at.or(before.published_at).unwrap_or(now) {
            future if at.is_some() && future > now => (None, Some(future)),
            past => (Some(past), None),
        }
    })
    .await
}

pub async fn unpublish(app: &App, caller: &Caller, id: i64) -> Result<()> {
    move_to(app, caller, id, |_| (None, None)).await
}

/// `times` gives the new `published_at` and `scheduled_at`.
async fn move_to(
    app: &App,
    caller: &Caller,
    id: i64,
    times: impl Fn(&Standing) -> (Option<Millis>, Option<Millis>),
) -> Result<()> {
    let times = &times;
    app.write(Row::Article(id), |tx| async move {
        let before = articles::lock_own(&tx, caller, id).await?;
        let (published_at, scheduled_at) = times(&before);
        if (published_at, scheduled_at) == (before.published_at, before.scheduled_at) {
            return Ok(());
        }
        let changes = article::ActiveModel {
            published_at: Set(published_at),
            scheduled_at: Set(scheduled_at),
            ..Default::default()
        };
        articles::revise(&tx, id, changes).await?;
        recount(&tx, Some(&before), Some(&Standing { published_at, ..before.clone() })).await
    })
    .await
}

/// Publishes the articles whose time has come. Every instance does this, and the lock lets one succeed.
pub async fn release_due(app: &App) -> Result<()> {
    let scheduled =
        app.cache.loader().await.ids(app.cached.lists.scheduled, &(), SCHEDULED_AT_ONCE).await?;
    let now = calendar::now();
    let due: Vec<_> = scheduled.into_iter().take_while(|(at, _)| *at <= now).collect();
    for &(_, id) in &due {
        app.db.transaction(Row::None, |tx| async move { release(&tx, id, now).await }).await?;
    }
    if !due.is_empty() {
        app.cache.settle().await;
    }
    Ok(())
}

async fn release(tx: &Tx, id: i64, now: Millis) -> Result<()> {
    // One that is locked must not hold up the others, and is tried again shortly.
    let free = article::Entity::find_by_id(id)
        .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    let Some(before) = free.into_partial_model::<Standing>().one(tx).await? else { return Ok(()) };
    let Some(at) = before.scheduled_at.filter(|at| *at <= now) else { return Ok(()) };
    let published = article::ActiveModel {
        published_at: Set(Some(at)),
        scheduled_at: Set(None),
        ..Default::default()
    };
    article::Entity::update_many()
        .set(published)
        .filter(article::Column::Id.eq(id))
        .exec(tx)
        .await?;
    recount(tx, Some(&before), Some(&Standing { published_at: Some(at), ..before.clone() })).await
}

/// Moves the counts from one state of an article to the next, and tells subscribers of a publication.
pub(super) async fn recount(
    tx: &Tx,
    before: Option<&Standing>,
    after: Option<&Standing>,
) -> Result<()> {
    let [before, after] =
        [before, after].map(|standing| standing.filter(|it| it.published_at.is_some()));
    if let (None, Some(published)) = (before, after) {
        Event::Published { article_id: published.id, author_id: published.author_id }
            .record(tx)
            .await?;
    }
    if let (Some(standing), None) | (None, Some(standing)) = (before, after) {
        let change = if after.is_some() { 1 } else { -1 };
        add::<user::Entity>(
            tx,
            user::Column::ArticleCount,
            change,
            user::Column::Id.eq(standing.author_id),
        )
        .await?;
    }
    count_tags(tx, before.map(|it| (it, -1)).into_iter().chain(after.map(|it| (it, 1)))).await
}

/// Makes drafts of one author's locked articles.
pub(super) async fn withdraw(tx: &Tx, articles: &[Standing]) -> Result<()> {
    let draft = article::ActiveModel {
        published_at: Set(None),
        scheduled_at: Set(None),
        ..Default::default()
    };
    let shown = articles.iter().filter(|it| it.published_at.or(it.scheduled_at).is_some());
    let shown = article::Column::Id.is_in(shown.map(|it| it.id));
    article::Entity::update_many().set(draft).filter(shown).exec(tx).await?;
    uncount(tx, articles).await
}

/// Takes one author's articles out of the counts.
pub(super) async fn uncount(tx: &Tx, articles: &[Standing]) -> Result<()> {
    let published: Vec<_> =
        articles.iter().filter(|it| it.published_at.is_some()).map(|it| (it, -1)).collect();
    if let Some((first, _)) = published.first() {
        let (change, author) = (-(published.len() as i32), user::Column::Id.eq(first.author_id));
        add::<user::Entity>(tx, user::Column::ArticleCount, change, author).await?;
    }
    count_tags(tx, published).await
}

async fn count_tags(tx: &Tx, changes: impl IntoIterator<Item = (&Standing, i32)>) -> Result<()> {
    // In the order of their names, so that two publications cannot deadlock.
    let mut by_tag = BTreeMap::<String, i32>::new();
    for (standing, change) in changes {
        for name in serde_json::from_str::<Vec<String>>(&standing.tags).unwrap_or_default() {
            *by_tag.entry(name).or_default() += change;
        }
    }
    for (name, change) in by_tag.into_iter().filter(|(_, change)| *change != 0) {
        let mut or_add = OnConflict::column(tag::Column::Name);
        or_add.value(tag::Column::ArticleCount, tag::Column::ArticleCount.into_expr().add(change));
        let row = tag::ActiveModel { name: Set(name), article_count: Set(Ord::max(change, 0)) };
        tag::Entity::insert(row).on_conflict(or_add).exec_without_returning(tx).await?;
    }
    Ok(())
}
