//! Publishes, schedules and withdraws articles.

use freshet_entity::article;
use freshet_host::{Error, LockKey, Result, Tx};
use sea_orm::{
    ActiveValue::Set,
    ColumnTrait, EntityTrait, QueryFilter, QuerySelect,
    sea_query::{LockBehavior, LockType},
};

use super::{
    cached::ArticleCache,
    changes,
    counts::{count_for_author, count_tags, uncount},
    hiding::hide_if_author_is,
    state::{PublicationState, lock_author, lock_for, revise, update_unversioned},
};
use crate::{
    access::{Caller, Right},
    app::{App, Event, lock_key, lock_rows},
    calendar,
    calendar::Millis,
    search_index,
};

const SCHEDULED_AT_ONCE: u32 = 100;

/// Without `at`, an article that is already published stays as it is.
pub async fn publish(app: &App, caller: &Caller, id: i64, at: Option<Millis>) -> Result<()> {
    caller.may_write_articles(&app.policy)?;
    move_to(app, caller, id, "publishArticle", |before| {
        let now = calendar::now();
        match at.or(before.public_date()).unwrap_or(now) {
            future if at.is_some() && future > now => (None, Some(future)),
            past => (Some(past), None),
        }
    })
    .await
}

pub async fn unpublish(app: &App, caller: &Caller, id: i64) -> Result<()> {
    move_to(app, caller, id, "unpublishArticle", |_| (None, None)).await
}

/// `times` gives the new public date and `scheduled_at`.
async fn move_to(
    app: &App,
    caller: &Caller,
    id: i64,
    action: &str,
    times: impl Fn(&PublicationState) -> (Option<Millis>, Option<Millis>),
) -> Result<()> {
    let times = &times;
    app.write(lock_key::article(id), |tx| async move {
        let before = lock_for(&tx, caller, id, (Right::Edit, action)).await?;
        if before.is_hidden() {
            return Err(Error::Forbidden("the article is hidden, until a moderator restores it"));
        }
        let (date, scheduled_at) = times(&before);
        if (date, scheduled_at) == (before.public_date(), before.scheduled_at) {
            return Ok(());
        }
        let after = before.dated(date);
        let changes = article::ActiveModel {
            scheduled_at: Set(scheduled_at),
            first_published_at: Set(before.first_date()),
            ..after.date_columns()
        };
        lock_author(&tx, before.author_id).await?;
        revise(&tx, id, changes).await?;
        recount(&tx, Some(&before), Some(&after)).await
    })
    .await
}

/// Publishes the articles whose time has come. Every instance does this, and the lock lets one succeed.
pub async fn release_due(app: &App, articles: &ArticleCache) -> Result<()> {
    let scheduled =
        app.cache.loader().await.ids(articles.scheduled, &(), SCHEDULED_AT_ONCE).await?;
    let now = calendar::now();
    let due: Vec<_> = scheduled.into_iter().take_while(|(at, _)| *at <= now).collect();
    for &(_, id) in &due {
        app.db.transaction(LockKey::None, |tx| async move { release(&tx, id, now).await }).await?;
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
    let Some(before) = free.into_partial_model::<PublicationState>().one(tx).await? else {
        return Ok(());
    };
    let Some(at) = before.scheduled_at.filter(|at| *at <= now) else { return Ok(()) };
    lock_author(tx, before.author_id).await?;
    let after = before.dated(Some(at));
    let published = article::ActiveModel { scheduled_at: Set(None), ..after.date_columns() };
    update_unversioned(tx, id, published).await?;
    recount(tx, Some(&before), Some(&after)).await
}

/// Moves the counts from one state of an article to the next, and tells those who follow it.
pub async fn recount(
    tx: &Tx,
    before: Option<&PublicationState>,
    after: Option<&PublicationState>,
) -> Result<()> {
    let (id, existed) = (before.or(after).map(|it| it.id), before.is_some());
    if let Some(page) = after.filter(|it| it.page_published_at.is_some())
        && before.is_none_or(|it| it.page_published_at.is_none())
    {
        lock_rows(tx, "users", &[page.author_id]).await?;
        hide_if_author_is(tx, page).await?;
    }
    let [before, after] = [before, after].map(|state| state.filter(|it| it.published_at.is_some()));
    let authored = match (before, after) {
        (None, Some(_)) => 1,
        (Some(_), None) => -1,
        _ => 0,
    };
    if let Some(state) = before.or(after).filter(|_| authored != 0) {
        count_for_author(tx, state.author_id, authored).await?;
    }
    // An outside writer's edit of a draft is no pending change, so nothing else would index it.
    if let Some(published) = after.filter(|_| existed && authored == 1) {
        search_index::refresh(tx, &[published.id]).await?;
    }
    count_tags(tx, before.map(|it| (it, -1)).into_iter().chain(after.map(|it| (it, 1)))).await?;
    if let (None, Some(published)) = (before, after)
        && !hide_if_author_is(tx, published).await?
    {
        Event::Published { article_id: published.id, author_id: published.author_id }
            .record(tx)
            .await?;
    }
    changes::place_own(tx, id).await
}

/// Makes drafts of one author's locked articles.
pub async fn withdraw(tx: &Tx, articles: &[PublicationState]) -> Result<()> {
    let Some(first) = articles.first() else { return Ok(()) };
    lock_author(tx, first.author_id).await?;
    let draft = article::ActiveModel {
        published_at: Set(None),
        page_published_at: Set(None),
        scheduled_at: Set(None),
        hidden_by: Set(0),
        hidden_published_at: Set(None),
        ..Default::default()
    };
    let shown = articles
        .iter()
        .filter(|it| it.public_date().or(it.scheduled_at).is_some() || it.is_hidden());
    let shown = article::Column::Id.is_in(shown.map(|it| it.id));
    article::Entity::update_many().set(draft).filter(shown).exec(tx).await?;
    uncount(tx, articles).await
}
