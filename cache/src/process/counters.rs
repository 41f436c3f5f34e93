//! Counts the reads that each layer has answered.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use serde::Serialize;

/// The layer that answered a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// A copy in this process.
    Process,
    /// Redis, with no help from the database.
    Redis,
    /// The database, to fill or repair Redis or to do without it.
    Sql,
}

#[derive(Default)]
pub(crate) struct Counters([AtomicU64; 3]);

impl Counters {
    pub fn add(&self, origin: Origin, reads: usize) {
        if reads > 0 {
            self.0[origin as usize].fetch_add(reads as u64, Relaxed);
        }
    }

    pub fn totals(&self) -> [(Origin, u64); 3] {
        [Origin::Process, Origin::Redis, Origin::Sql]
            .map(|origin| (origin, self.0[origin as usize].load(Relaxed)))
    }
}
