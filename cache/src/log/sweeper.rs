//! Deletes the log rows that have been cleared and announced, without making writers wait for that.

use std::time::Duration;

use foldhash::HashSet;
use freshet_redis::Link;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Change, Log};
use crate::{Pool, process::lease::LEASE};

/// Lets one delete serve many drains.
const GATHERING: Duration = Duration::from_millis(40);
const ROWS_BETWEEN_VACUUMS: usize = 4000;

#[derive(Default)]
pub(crate) struct Sweeper {
    drained: Mutex<Drained>,
    has_work: Notify,
}

#[derive(Default)]
struct Drained {
    epoch: i64,
    ids: HashSet<i64>,
    /// How long they must stay in the log.
    grace: Option<Duration>,
}

impl Sweeper {
    pub fn forget_drained(&self, epoch: i64, changes: &mut Vec<Change>) {
        let drained = self.drained.lock();
        changes.retain(|change| drained.epoch != epoch || !drained.ids.contains(&change.id));
    }

    pub fn add(&self, epoch: i64, changes: &[Change], cleared_through: Option<&Link>) {
        if changes.is_empty() {
            return;
        }
        let mut drained = self.drained.lock();
        if drained.epoch != epoch {
            *drained = Drained { epoch, ..Drained::default() };
        }
        drained.ids.extend(changes.iter().map(|change| change.id));
        // Such a Redis may lose these clears unseen. Within a lease every instance has made them for
        // itself, so each will notice that, even if this one is dead by then.
        drained.grace = cleared_through.filter(|link| !link.is_identified()).map(|_| LEASE);
        self.has_work.notify_one();
    }

    pub async fn run(&self, log: &Log, pool: &Pool) {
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

            let mut swept = log.delete(pool, epoch, &ids).await;
            dead_rows += ids.len();
            // Rows that a failed delete left behind are drained again, and so come back here.
            self.drained.lock().ids.retain(|id| ids.binary_search(id).is_err());
            if swept.is_ok() && dead_rows >= ROWS_BETWEEN_VACUUMS {
                dead_rows = 0;
                swept = log.vacuum(pool).await;
            }
            if let Err(error) = swept {
                tracing::warn!(%error, "could not delete drained changes");
            }
        }
    }
}
