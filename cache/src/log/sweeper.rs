//! Deletes the log rows that have been cleared and announced, without making writers wait for that.

use std::time::Duration;

use foldhash::HashSet;
use parking_lot::Mutex;
use sea_orm::DbErr;
use tokio::sync::Notify;

/// Lets one delete serve many drains.
const GATHERING: Duration = Duration::from_millis(40);
const ROWS_BETWEEN_VACUUMS: u64 = 4000;

/// Holds the ids of a log's rows from their drain to their deletion.
#[derive(Debug, Default)]
pub struct Sweeper {
    drained: Mutex<Drained>,
    has_work: Notify,
}

#[derive(Debug, Default)]
struct Drained {
    epoch: i64,
    ids: HashSet<i64>,
    /// How long they must stay in the log.
    grace: Option<Duration>,
}

impl Sweeper {
    /// Removes the rows that only wait for their deletion.
    pub fn forget_drained<T>(&self, epoch: i64, rows: &mut Vec<T>, id: impl Fn(&T) -> i64) {
        let drained = self.drained.lock();
        rows.retain(|row| drained.epoch != epoch || !drained.ids.contains(&id(row)));
    }

    /// Has these deleted, no sooner than after `grace`.
    pub fn add(&self, epoch: i64, ids: &[i64], grace: Option<Duration>) {
        if ids.is_empty() {
            return;
        }
        let mut drained = self.drained.lock();
        if drained.epoch != epoch {
            *drained = Drained { epoch, ..Drained::default() };
        }
        drained.ids.extend(ids);
        drained.grace = grace;
        self.has_work.notify_one();
    }

    /// Sweeps without end. `delete` is given an epoch, in any other of which the ids may be those of other
    /// changes, and says how many rows it has deleted.
    pub async fn run<D, V>(&self, delete: impl Fn(i64, Vec<i64>) -> D, vacuum: impl Fn() -> V)
    where
        D: Future<Output = Result<u64, DbErr>>,
        V: Future<Output = Result<(), DbErr>>,
    {
        let mut dead_rows = 0;
        loop {
            self.has_work.notified().await;
            tokio::time::sleep(GATHERING).await;
            let (epoch, mut ids, grace) = {
                let drained = self.drained.lock();
                (drained.epoch, drained.ids.iter().copied().collect::<Vec<_>>(), drained.grace)
            };
            // In one order, two instances' deletes cannot deadlock.
            ids.sort_unstable();
            if let Some(grace) = grace {
                tokio::time::sleep(grace).await;
            }

            let mut swept = delete(epoch, ids.clone()).await.map(|rows| dead_rows += rows);
            // Rows that a failed delete left behind are drained again, and so come back here.
            self.drained.lock().ids.retain(|id| ids.binary_search(id).is_err());
            if swept.is_ok() && dead_rows >= ROWS_BETWEEN_VACUUMS {
                dead_rows = 0;
                swept = vacuum().await;
            }
            if let Err(error) = swept {
                tracing::warn!(%error, "could not delete drained changes");
            }
        }
    }
}
