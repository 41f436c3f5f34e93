//! Counts views in Redis, and adds them to the articles in batches.
//!
//! Invariant: a batch is added in the transaction that records its id, so it is added once, however
//! many instances flush it and wherever one of them is killed. The keys carry Redis's identity, so that
//! an old snapshot cannot bring back views that were already added.

use std::collections::BTreeMap;

use freshet_entity::{article, view_batch};
use freshet_redis::{Call, Link, Redis, script};
use parking_lot::Mutex;
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, ExprTrait, IntoActiveModel, QueryFilter,
    sea_query::{CaseStatement, Expr},
};
use xxhash_rust::xxh3::xxh3_64;

use crate::{calendar, database::Database, error::Result};

const ARTICLES_PER_STATEMENT: usize = 200;

/// Views by article, in the order that their rows are locked.
type Counts = BTreeMap<i64, i64>;

pub struct Views {
    redis: Option<Redis>,
    site: String,
    /// Those that Redis could not take.
    local: Mutex<Counts>,
    /// A local batch that has not been confirmed yet.
    unconfirmed: tokio::sync::Mutex<Option<(i64, Counts)>>,
}

impl Views {
    pub fn new(redis: Option<Redis>, site: String) -> Self {
        Self { redis, site, local: Mutex::default(), unconfirmed: tokio::sync::Mutex::default() }
    }

    pub async fn record(&self, article_id: i64) {
        if !self.count_in_redis(article_id).await {
            *self.local.lock().entry(article_id).or_default() += 1;
        }
    }

    /// A command that was cut off may have run, and a view is better lost than counted twice.
    async fn count_in_redis(&self, article_id: i64) -> bool {
        let Some(link) = self.link() else { return false };
        let [counting, _] = self.keys(&link);
        match link.send::<i64>(Call::command("HINCRBY", &[counting]).arg(article_id).arg(1)).await {
            Err(freshet_redis::Error::NotSent) => false,
            Err(freshet_redis::Error::Failed(error)) => error.code().is_none(),
            _ => true,
        }
    }

    pub async fn flush(&self, db: &Database) -> Result<()> {
        let mut unconfirmed = self.unconfirmed.lock().await;
        let (batch, counts) = unconfirmed
            .get_or_insert_with(|| (rand::random(), std::mem::take(&mut self.local.lock())));
        add_once(db, *batch, counts).await?;
        *unconfirmed = None;

        let Some(link) = self.link() else { return Ok(()) };
        let keys = self.keys(&link);
        let mut done = String::new();
        // The first batch may be one that a killed instance left behind, and the second is then current.
        for _ in 0..2 {
            let take = script!("views.lua", &keys).arg(&done).arg(rand::random::<i64>());
            let Ok(Some((batch, counts))) = link.send::<Option<(i64, Counts)>>(take).await else {
                return Ok(());
            };
            add_once(db, batch, &counts).await?;
            done = batch.to_string();
        }
        let _ = link.send::<()>(script!("views.lua", &keys).arg(done).arg("")).await;
        Ok(())
    }

    fn link(&self) -> Option<Link> {
        self.redis.as_ref()?.link()
    }

    /// The views that are being counted, and those that are being flushed.
    fn keys(&self, link: &Link) -> [String; 2] {
        let identity = xxh3_64(link.identity().as_bytes());
        ["counting", "flushing"]
            .map(|stage| format!("freshet:{}:{{views}}:{identity:x}:{stage}", self.site))
    }
}

async fn add_once(db: &Database, batch: i64, counts: &Counts) -> Result<()> {
    if counts.is_empty() {
        return Ok(());
    }
    let added = db.transaction(|tx| async move {
        let row = view_batch::Model { id: batch, created_at: calendar::now() };
        view_batch::Entity::insert(row.into_active_model()).exec_without_returning(&*tx).await?;
        add(&tx, &counts.iter().collect::<Vec<_>>()).await
    });
    added.await.or_else(|error| if error.is_duplicate() { Ok(()) } else { Err(error) })
}

async fn add(tx: &DatabaseTransaction, counts: &[(&i64, &i64)]) -> Result<()> {
    use article::Column::{Id, ViewCount};
    for counts in counts.chunks(ARTICLES_PER_STATEMENT) {
        let views = counts
            .iter()
            .fold(CaseStatement::new(), |case, (id, views)| case.case(Id.eq(**id), **views));
        let update = article::Entity::update_many()
            .col_expr(ViewCount, ViewCount.into_expr().add(Expr::Case(Box::new(views))));
        update.filter(Id.is_in(counts.iter().map(|(id, _)| **id))).exec(tx).await?;
    }
    Ok(())
}
