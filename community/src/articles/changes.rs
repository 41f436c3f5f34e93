//! Puts the changes of public articles in one order, which a reader can follow without missing any.
//!
//! A trigger notes each change as *pending*, whoever writes it. Here it then gets its *place*, under
//! a lock that is held until the commit. A number that the trigger took would not do:
//!
//! 1. An edit takes number 7, and its transaction goes on.
//! 2. Another takes 8 and commits, and a reader moves past 8.
//! 3. The first commits, behind the reader.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use freshet_cache::Loader;
use freshet_entity::{article, article_change, change_mark, pending_change};
use freshet_host::{Database, Error, LockKey, Progress, Result, Resumable, Tx};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, ExprTrait, IntoActiveModel, QueryFilter,
    QueryOrder, QuerySelect, sea_query::OnConflict,
};

use super::{
    cached::{ArticleCache, ChangeCursor, ChangePage},
    state::is_public,
};
use crate::{app::dequeue, calendar, search_index};

pub const LATEST: &str = "latest";
const CHANGES_AT_ONCE: u64 = 400;
const DEFAULT_SIZE: i32 = 20;
const LARGEST_SIZE: u64 = 100;
/// Places follow the clock, so that a cursor is behind those of a restored or imported database too.
const PLACES_PER_MILLISECOND: i64 = 1000;

pub struct Changes {
    pub article_ids: Vec<i64>,
    pub cursor: String,
    pub has_more: bool,
}

pub async fn page(
    articles: &ArticleCache,
    loader: &Loader,
    after: Option<&str>,
    first: Option<i32>,
) -> Result<Changes> {
    let size = u64::try_from(first.unwrap_or(DEFAULT_SIZE)).ok().filter(|it| *it <= LARGEST_SIZE);
    let size = size.ok_or_else(|| Error::invalid("first", "must be from 0 to 100"))?;
    let refusal = || Error::invalid("after", "is not a cursor of `articleChanges`");
    let after = after.map(|text| read_cursor(text).ok_or_else(refusal)).transpose()?;
    let arguments = (after, size);
    let page = loader.call(articles.changes, &arguments, async |db| find(&db, after, size).await);
    let (article_ids, (place, began), has_more) = &*page.await?;
    let cursor = BASE64_URL_SAFE_NO_PAD.encode(format!("changes {place} {began}"));
    Ok(Changes { article_ids: article_ids.clone(), cursor, has_more: *has_more })
}

fn read_cursor(text: &str) -> Option<ChangeCursor> {
    let text = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(text).ok()?).ok()?;
    let (place, began) = text.strip_prefix("changes ")?.split_once(' ')?;
    Some((place.parse().ok()?, began.parse().ok()?))
}

/// A reader is not told of articles that had gone before they began.
async fn find(
    db: &impl ConnectionTrait,
    after: Option<ChangeCursor>,
    size: u64,
) -> Result<ChangePage> {
    use article_change::{Column, Entity};
    let (place, began) = match after {
        Some(cursor) => cursor,
        None => (0, mark(db, LATEST).await?.unwrap_or(0)),
    };
    let matters = Column::IsPublic.eq(true).or(Column::Place.gt(began));
    let later = Entity::find().filter(Column::Place.gt(place)).filter(matters);
    let mut changes = later.order_by_asc(Column::Place).limit(size + 1).all(db).await?;
    let has_more = changes.len() as u64 > size;
    changes.truncate(size as usize);

    let place = changes.last().map_or(place, |last| last.place);
    // Readers who have caught up then hold the same cursor, and so share one cached answer.
    let furthest = Ord::max(place, began);
    let cursor = (if has_more { place } else { furthest }, furthest);
    Ok((changes.iter().map(|change| change.article_id).collect(), cursor, has_more))
}

/// Places the changes to these articles. Call it late in their transaction, for the lock's sake.
pub async fn place_own(tx: &Tx, article_ids: impl IntoIterator<Item = i64>) -> Result<()> {
    let own = pending_change::Column::ArticleId.is_in(article_ids);
    let own = pending_change::Entity::find().filter(own).limit(CHANGES_AT_ONCE).all(tx).await?;
    if own.is_empty() {
        return Ok(());
    }
    place(tx, lock_mark(tx, LATEST).await?, &own).await
}

/// The changes that outside writers and imports have left without a place.
pub struct PendingChanges;

impl Resumable for PendingChanges {
    async fn waiting(db: &Database) -> Result<Vec<Self>> {
        Ok(Vec::from_iter(first_pending(db.pool()).await?.first().map(|_| Self)))
    }

    /// An article is indexed first, since a cached search looks at it only once, when its change has a place.
    async fn step(&self, db: &Database) -> Result<Progress> {
        let seen = &first_pending(db.pool()).await?;
        if seen.is_empty() {
            return Ok(Progress::Done);
        }
        let written =
            Vec::from_iter(seen.iter().filter(|it| !it.is_imported).map(|it| it.article_id));
        search_index::reindex_each(db, search_index::outdated_among(db.pool(), &written).await?)
            .await?;
        let step = |tx: Tx| async move {
            let latest = lock_mark(&tx, LATEST).await?;
            // Another instance may have placed some, and a later change may not be indexed yet.
            let mut pending = first_pending(&tx).await?;
            pending.retain(|it| seen.contains(it));
            place(&tx, latest, &pending).await
        };
        db.step(LockKey::None, step).await.map(|()| Progress::Unfinished)
    }
}

async fn first_pending(db: &impl ConnectionTrait) -> Result<Vec<pending_change::Model>, DbErr> {
    use pending_change::{Column, Entity};
    let in_order = Entity::find().order_by_asc(Column::ArticleId).order_by_asc(Column::Nonce);
    in_order.limit(CHANGES_AT_ONCE).all(db).await
}

async fn place(tx: &Tx, latest: i64, pending: &[pending_change::Model]) -> Result<()> {
    use article_change::{Column, Entity, Model};
    if pending.is_empty() {
        return Ok(());
    }
    let mut only_imported = BTreeMap::new();
    for change in pending {
        *only_imported.entry(change.article_id).or_insert(true) &= change.is_imported;
    }
    let public = article::Entity::find()
        .filter(article::Column::Id.is_in(only_imported.keys().copied()))
        .filter(is_public());
    let public: Vec<i64> =
        public.select_only().column(article::Column::Id).into_tuple().all(tx).await?;

    let mut place = Ord::max(latest, calendar::now() * PLACES_PER_MILLISECOND);
    let changes = only_imported.into_iter().map(|(article_id, is_imported)| {
        place += 1;
        let is_public = public.contains(&article_id);
        Model { article_id, place, is_public, is_imported }.into_active_model()
    });
    let mut or_move = OnConflict::column(Column::ArticleId);
    or_move.update_columns([Column::Place, Column::IsPublic, Column::IsImported]);
    Entity::insert_many(changes).on_conflict(or_move).exec_without_returning(tx).await?;
    set_mark(tx, LATEST, place).await?;
    forget(tx, pending).await
}

/// Deletes exactly these, since another change of the same article may have committed meanwhile.
async fn forget(tx: &Tx, placed: &[pending_change::Model]) -> Result<()> {
    let keys = placed
        .iter()
        .map(|it| format!("(article_id = {} AND nonce = {})", it.article_id, it.nonce));
    dequeue(tx, "pending_changes", "article_id, nonce", keys.collect()).await
}

/// Says that an import has just added these, so that no webhook is sent for each.
pub async fn note_imported(db: &impl ConnectionTrait, article_ids: Vec<i64>) -> Result<(), DbErr> {
    use pending_change::{Column, Entity};
    let update = Entity::update_many().col_expr(Column::IsImported, true.into());
    update.filter(Column::ArticleId.is_in(article_ids)).exec(db).await.map(drop)
}

pub async fn mark(db: &impl ConnectionTrait, name: &str) -> Result<Option<i64>> {
    Ok(change_mark::Entity::find_by_id(name).one(db).await?.map(|mark| mark.place))
}

pub async fn lock_mark(tx: &Tx, name: &str) -> Result<i64> {
    let mark = change_mark::Entity::find_by_id(name).lock_exclusive().one(tx).await?;
    Ok(mark.map_or(0, |mark| mark.place))
}

pub async fn set_mark(tx: &Tx, name: &str, place: i64) -> Result<()> {
    use change_mark::{Column, Entity, Model};
    let mut or_move = OnConflict::column(Column::Name);
    or_move.update_column(Column::Place);
    let mark = Model { name: name.to_owned(), place }.into_active_model();
    Entity::insert(mark).on_conflict(or_move).exec_without_returning(tx).await?;
    Ok(())
}
