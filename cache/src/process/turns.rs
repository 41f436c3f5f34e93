//! Bounds the reads that reach the database, and keeps most of them free of queries that may be slow.

use std::time::Duration;

use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use crate::{Error, Result};

/// How long a read waits for its turn.
const PATIENCE: Duration = Duration::from_secs(1);
/// One that may be slow waits longer, since it waits behind its like.
const PATIENCE_IF_SLOW: Duration = Duration::from_secs(5);

/// How much of its table a statement may have to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Effort {
    /// An index finds its rows.
    Indexed,
    /// The rows of a few values of an anchor. Such statements and those below take half of the turns at most.
    Pinned,
    /// All of it. These take a quarter, so that a flood of them leaves turns to the tenants' own filters.
    Unpinned,
}

/// A semaphore for each [`Effort`]. A statement needs its own and those before it.
pub(crate) struct Turns([Semaphore; 3]);

pub(crate) type Permits<'a> = [Option<SemaphorePermit<'a>>; 3];

impl Turns {
    pub fn new(reads: usize) -> Self {
        Self([1, 2, 4].map(|share| Semaphore::new(reads.div_ceil(share))))
    }

    pub async fn take(&self, effort: Effort) -> Result<Permits<'_>> {
        let taking = async {
            let mut permits = [None, None, None];
            for at in (0..=effort as usize).rev() {
                permits[at] = self.0[at].acquire().await.ok();
            }
            permits
        };
        let patience = if effort == Effort::Indexed { PATIENCE } else { PATIENCE_IF_SLOW };
        timeout(patience, taking).await.map_err(|_| Error::Overloaded)
    }
}
