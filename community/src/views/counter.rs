//! Counts views in Redis, and adds them to the articles in batches.
//!
//! Invariant: a batch is added in the transaction that records its id, so it is added once, however
//! many instances flush it, wherever one is killed, and even if an old snapshot of Redis brings it back.
//!
//! The keys name the database and the Redis. So a copy of the database has views of its own, and new
//! views never join a batch that came back. When either name changes, each instance empties the old keys.

use std::collections::{BTreeMap, BTreeSet};

use freshet_entity::{article, deferred_views, view_batch};
use freshet_host::{Database, LockKey, Result, Tx};
use freshet_redis::{Link, script};
use parking_lot::Mutex;
use sea_orm::{
    ColumnTrait, EntityTrait, ExprTrait, IntoActiveModel, QueryFilter, QuerySelect,
    sea_query::{CaseStatement, Expr, LockBehavior, LockType},
};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{app::App, calendar};

const ARTICLES_PER_STATEMENT: usize = 200;

/// Views by article.
type Counts = BTreeMap<i64, i64>;

#[derive(Default)]
pub struct ViewCounter {
    /// The names of the keys that may hold views.
    names: Mutex<BTreeSet<u64>>,
    /// Those that Redis could not take.
    local: Mutex<Counts>,
    /// A local batch that has not been confirmed yet.
    unconfirmed: tokio::sync::Mutex<Option<(i64, Counts)>>,
}

impl ViewCounter {
    pub async fn record(&self, app: &App, article_id: i64) {
        if !self.count_in_redis(app, article_id).await {
            *self.local.lock().entry(article_id).or_default() += 1;
        }
    }

    /// A command that was cut off may have run, and a view is better lost than counted twice.
    async fn count_in_redis(&self, app: &App, article_id: i64) -> bool {
        let Some((link, name)) = self.link(app) else { return false };
        let [counting, _] = keys(name);
        let count = script!("count.lua", &[counting]).arg(article_id).arg(rand::random::<i64>());
        match link.send::<i64>(count).await {
            Err(freshet_redis::Error::NotSent) => false,
            Err(freshet_redis::Error::Failed(error)) => error.code().is_none(),
            _ => true,
        }
    }

    pub async fn flush(&self, app: &App) -> Result<()> {
        let db = &*app.db;
        let mut unconfirmed = self.unconfirmed.lock().await;
        let (batch, counts) = unconfirmed
            .get_or_insert_with(|| (rand::random(), std::mem::take(&mut self.local.lock())));
        if !counts.is_empty() || deferred_views::Entity::find().one(db.pool()).await?.is_some() {
            add_once(db, *batch, counts).await?;
        }
        *unconfirmed = None;

        let Some((link, current)) = self.link(app) else { return Ok(()) };
        let names = self.names.lock().clone();
        for name in names {
            if flush_keys(db, &link, &keys(name)).await? && name != current {
                self.names.lock().remove(&name);
            }
        }
        Ok(())
    }

    fn link(&self, app: &App) -> Option<(Link, u64)> {
        let link = app.redis.as_ref()?.link()?;
        let name = xxh3_64_with_seed(link.identity().as_bytes(), app.cache.status().incarnation?);
        self.names.lock().insert(name);
        Some((link, name))
    }
}

/// The views that are being counted, and those that are being flushed.
fn keys(name: u64) -> [String; 2] {
    ["counting", "flushing"].map(|stage| format!("freshet:{{views}}:{name:x}:{stage}"))
}

/// Returns whether the keys were found empty.
async fn flush_keys(db: &Database, link: &Link, keys: &[String; 2]) -> Result<bool> {
    let mut done = String::new();
    // The first batch may be one that a killed instance left behind, and the second is then current.
    for wants_another in [true, true, false] {
        let take = script!("take.lua", keys).arg(&done).arg(wants_another);
        match link.send::<Option<(i64, Counts)>>(take).await {
            Ok(Some((batch, counts))) => {
                add_once(db, batch, &counts).await?;
                done = batch.to_string();
            }
            Ok(None) => return Ok(done.is_empty()),
            Err(_) => break,
        }
    }
    Ok(false)
}

async fn add_once(db: &Database, batch: i64, counts: &Counts) -> Result<()> {
    let added = db.transaction(LockKey::None, |tx| async move {
        let row = view_batch::Model { id: batch, created_at: calendar::now() };
        view_batch::Entity::insert(row.into_active_model()).exec_without_returning(&tx).await?;
        let mut counts = counts.clone();
        for deferred in take_deferred(&tx).await? {
            *counts.entry(deferred.article_id).or_default() += deferred.views;
        }
        for counts in Vec::from_iter(counts).chunks(ARTICLES_PER_STATEMENT) {
            add(&tx, counts.iter().copied().collect()).await?;
        }
        Ok(())
    });
    added.await.or_else(|error| if error.is_duplicate() { Ok(()) } else { Err(error) })
}

async fn take_deferred(tx: &Tx) -> Result<Vec<deferred_views::Model>> {
    let free = deferred_views::Entity::find()
        .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    let rows = free.all(tx).await?;
    for row in &rows {
        deferred_views::Entity::delete_by_id(row.id).exec(tx).await?;
    }
    Ok(rows)
}

/// Waiting for one article's lock would hold up every writer of the others, so its views are deferred.
async fn add(tx: &Tx, mut counts: Counts) -> Result<()> {
    use article::Column::{Id, ViewCount};
    let among = |counts: &Counts| {
        article::Entity::find().select_only().column(Id).filter(Id.is_in(counts.keys().copied()))
    };
    let free = among(&counts).lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
    let free: Vec<i64> = free.into_tuple().all(tx).await?;
    if !free.is_empty() {
        let views = free.iter().fold(CaseStatement::new(), |case, id| {
            case.case(Id.eq(*id), counts.remove(id).unwrap_or_default())
        });
        let update = article::Entity::update_many()
            .col_expr(ViewCount, ViewCount.into_expr().add(Expr::Case(Box::new(views))));
        update.filter(Id.is_in(free)).exec(tx).await?;
    }
    if !counts.is_empty() {
        // The rest are locked, or have been deleted.
        for article_id in among(&counts).into_tuple().all(tx).await? {
            let row = deferred_views::Model {
                id: rand::random(),
                article_id,
                views: counts[&article_id],
            };
            deferred_views::Entity::insert(row.into_active_model())
                .exec_without_returning(tx)
                .await?;
        }
    }
    Ok(())
}
