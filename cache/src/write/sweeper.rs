//! Deletes the log rows that have been cleared and announced, without making writers wait for that.

use std::{sync::Arc, time::Duration};

use foldhash::HashSet;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::log::Change;
use crate::engine::Engine;

/// Lets one delete serve many drains. Meanwhile other instances may clear the same changes again.
const GATHERING: Duration = Duration::from_millis(10);
const ROWS_BETWEEN_VACUUMS: usize = 4000;

#[derive(Default)]
pub(crate) struct Sweeper {
    drained: Mutex<HashSet<i64>>,
    has_work: Notify,
}

impl Sweeper {
    pub fn forget_drained(&self, changes: &mut Vec<Change>) {
        let drained = self.drained.lock();
        changes.retain(|change| !drained.contains(&change.id));
    }

    pub fn add(&self, changes: &[Change]) {
        if !changes.is_empty() {
            self.drained.lock().extend(changes.iter().map(|change| change.id));
            self.has_work.notify_one();
        }
    }
}

pub(crate) async fn run(engine: Arc<Engine>) {
    let Engine { sweeper, log, db, .. } = &*engine;
    let mut dead_rows = 0;
    loop {
        sweeper.has_work.notified().await;
        tokio::time::sleep(GATHERING).await;
        let mut ids: Vec<_> = sweeper.drained.lock().iter().copied().collect();
        // In one order, two instances' deletes cannot deadlock.
        ids.sort_unstable();

        let mut swept = log.delete(db, &ids).await;
        dead_rows += ids.len();
        // Rows that a failed delete left behind are drained again, and so come back here.
        sweeper.drained.lock().retain(|id| ids.binary_search(id).is_err());
        if swept.is_ok() && dead_rows >= ROWS_BETWEEN_VACUUMS {
            dead_rows = 0;
            swept = log.vacuum(db).await;
        }
        if let Err(error) = swept {
            tracing::warn!(%error, "could not delete drained changes");
        }
    }
}
