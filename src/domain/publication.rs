//! Where an article shows and counts: its lock, its versions, and the counts of published ones.

use std::collections::BTreeMap;

use freshet_entity::{article, tag, user};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, DbBackend, DerivePartialModel, EntityTrait,
    ExprTrait, QueryFilter, QuerySelect, sea_query::OnConflict,
};

use super::{changes, permissions::Right, removal, sessions::Caller, updates::add};
use crate::{
    app::events::Event,
    calendar::{self, Millis},
    database::Tx,
    error::{Error, Result},
    finding::search::index,
    id::Kind,
    people::moderation::{log, suspension},
};

pub const NO_ARTICLE: Error = Error::not_found("id", "article");

/// The columns that decide where an article shows and counts.
#[derive(Clone, Default, DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
pub struct PublicationState {
    pub id: i64,
    pub author_id: i64,
    pub tags: String,
    pub published_at: Option<Millis>,
    pub scheduled_at: Option<Millis>,
    pub first_published_at: Option<Millis>,
    pub version: i32,
    pub hidden_by: i32,
    pub hidden_published_at: Option<Millis>,
    pub comments_closed: bool,
}

impl PublicationState {
    /// The earliest date that it has been public under.
    pub fn first_date(&self) -> Option<Millis> {
        self.first_published_at.into_iter().chain(self.published_at).min()
    }

    pub fn is_hidden(&self) -> bool {
        self.published_at.is_none() && self.hidden_published_at.is_some()
    }
}

/// Every write that concerns an article takes this lock first, so such writes cannot deadlock.
pub async fn lock(tx: &Tx, id: i64) -> Result<Option<PublicationState>> {
    Ok(article::Entity::find_by_id(id).lock_exclusive().into_partial_model().one(tx).await?)
}

/// Call it before writing an article's `published_at`. Without it, on MySQL:
///
/// 1. That write checks the foreign key, which takes a shared lock on the author.
/// 2. Someone else's update of the author waits for that lock.
/// 3. The count of their articles waits behind that update, which the database then fails.
pub async fn lock_author(tx: &Tx, author_id: i64) -> Result<()> {
    match tx.get_database_backend() {
        DbBackend::MySql => removal::lock(tx, "users", &[author_id]).await,
        _ => Ok(()),
    }
}

/// Applies an author's change, which makes a new version.
pub(super) async fn revise(tx: &Tx, id: i64, changes: article::ActiveModel) -> Result<()> {
    let update = article::Entity::update_many()
        .set(article::ActiveModel { updated_at: Set(calendar::now()), ..changes });
    let next_version = article::Column::Version.into_expr().add(1);
    update
        .col_expr(article::Column::Version, next_version)
        .filter(article::Column::Id.eq(id))
        .exec(tx)
        .await?;
    Ok(())
}

pub async fn lock_visible(tx: &Tx, caller: &Caller, id: i64) -> Result<Option<PublicationState>> {
    let is_visible = |it: &PublicationState| {
        it.published_at.is_some() || caller.may_see(it.author_id, it.is_hidden())
    };
    Ok(lock(tx, id).await?.filter(is_visible))
}

/// For the article's author, or for one who has `right`. Then `action` goes in the moderators' log.
pub async fn lock_for(
    tx: &Tx,
    caller: &Caller,
    id: i64,
    (right, action): (Right, &str),
) -> Result<PublicationState> {
    let state = lock_visible(tx, caller, id).await?.ok_or(NO_ARTICLE)?;
    if state.author_id != caller.user_id {
        caller.role.require(right)?;
        log::record(tx, Some(caller), action, Kind::Article.id(id), None).await?;
    }
    Ok(state)
}

/// Moves the counts from one state of an article to the next, and tells those who follow it.
pub(super) async fn recount(
    tx: &Tx,
    before: Option<&PublicationState>,
    after: Option<&PublicationState>,
) -> Result<()> {
    let (id, existed) = (before.or(after).map(|it| it.id), before.is_some());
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
        index::refresh(tx, &[published.id]).await?;
    }
    count_tags(tx, before.map(|it| (it, -1)).into_iter().chain(after.map(|it| (it, 1)))).await?;
    if let (None, Some(published)) = (before, after)
        && !suspension::hide_if_author_is(tx, published).await?
    {
        Event::Published { article_id: published.id, author_id: published.author_id }
            .record(tx)
            .await?;
    }
    changes::place_own(tx, id).await
}

/// Makes drafts of one author's locked articles.
pub(super) async fn withdraw(tx: &Tx, articles: &[PublicationState]) -> Result<()> {
    let Some(first) = articles.first() else { return Ok(()) };
    lock_author(tx, first.author_id).await?;
    let draft = article::ActiveModel {
        published_at: Set(None),
        scheduled_at: Set(None),
        hidden_by: Set(0),
        hidden_published_at: Set(None),
        ..Default::default()
    };
    let shown = articles
        .iter()
        .filter(|it| it.published_at.or(it.scheduled_at).is_some() || it.is_hidden());
    let shown = article::Column::Id.is_in(shown.map(|it| it.id));
    article::Entity::update_many().set(draft).filter(shown).exec(tx).await?;
    uncount(tx, articles).await
}

/// Takes one author's articles out of the counts.
pub async fn uncount(tx: &Tx, articles: &[PublicationState]) -> Result<()> {
    count_each(tx, articles, -1).await
}

/// Adds `change` to the counts for each of one author's articles that is published.
pub async fn count_each(tx: &Tx, articles: &[PublicationState], change: i32) -> Result<()> {
    let published: Vec<_> =
        articles.iter().filter(|it| it.published_at.is_some()).map(|it| (it, change)).collect();
    if let Some((first, _)) = published.first() {
        count_for_author(tx, first.author_id, change * published.len() as i32).await?;
    }
    count_tags(tx, published).await?;
    changes::place_own(tx, articles.iter().map(|it| it.id)).await
}

/// This takes the author's lock.
async fn count_for_author(tx: &Tx, author_id: i64, change: i32) -> Result<()> {
    let author = user::Column::Id.eq(author_id);
    Ok(add::<user::Entity>(tx, user::Column::ArticleCount, change, author).await.map(drop)?)
}

async fn count_tags(
    tx: &Tx,
    changes: impl IntoIterator<Item = (&PublicationState, i32)>,
) -> Result<()> {
    // In the order of their names, so that two publications cannot deadlock.
    let mut by_tag = BTreeMap::<String, i32>::new();
    for (state, change) in changes {
        for name in serde_json::from_str::<Vec<String>>(&state.tags).unwrap_or_default() {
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
