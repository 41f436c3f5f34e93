//! Decides whether this instance may use the cache.
//!
//! Invariant: the cache is used only by a request that arrived less than one lease after the *start*
//! of a complete drain. So one lease after a commit, every instance has drained it or reads SQL.
//! Counting from the drain's end would not do:
//!
//! 1. A drain reads the log, and then stalls.
//! 2. A writer commits, fails to drain, and answers after one lease.
//! 3. The stalled drain ends, and renews the lease without that change.

use std::{sync::Arc, time::Duration};

use parking_lot::RwLock;

use crate::store::Store;

/// The longest that a write which nobody waits for takes to show on every instance.
pub const LEASE: Duration = Duration::from_secs(1);
/// A little less, since the writer's clock may run faster than the reader's.
const TRUSTED: Duration = Duration::from_millis(990);

/// A time on a clock that goes on while the machine is suspended, as `Instant` does not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment(Duration);

impl Moment {
    pub fn now() -> Self {
        #[cfg(target_os = "linux")]
        let clock = rustix::time::ClockId::Boottime;
        #[cfg(not(target_os = "linux"))]
        let clock = rustix::time::ClockId::Monotonic;
        Self(rustix::time::clock_gettime(clock).try_into().unwrap_or_default())
    }

    pub fn elapsed(self) -> Duration {
        Self::now().0.saturating_sub(self.0)
    }
}

pub(crate) struct Lease(RwLock<Grant>);

struct Grant {
    drain_started: Moment,
    store: Option<Arc<Store>>,
    /// That of a process which caches by itself.
    own_epoch: Option<i64>,
}

impl Lease {
    pub fn new() -> Self {
        Self(RwLock::new(Grant { drain_started: Moment::now(), store: None, own_epoch: None }))
    }

    pub fn renew(&self, drain_started: Moment, store: Option<Arc<Store>>) {
        *self.0.write() = Grant { drain_started, store, own_epoch: None };
    }

    pub fn renew_alone(&self, drain_started: Moment, own_epoch: Option<i64>) {
        *self.0.write() = Grant { drain_started, store: None, own_epoch };
    }

    pub fn revoke(&self) {
        self.0.write().store = None;
    }

    /// The keys that a request which has already arrived may read.
    pub fn store(&self) -> Option<Arc<Store>> {
        let grant = self.0.read();
        grant
            .store
            .as_ref()
            .filter(|store| grant.drain_started.elapsed() < TRUSTED && !store.link.is_broken())
            .cloned()
    }

    pub fn epoch(&self) -> Option<i64> {
        let own = self.0.read().own_epoch;
        self.store().map(|store| store.epoch).or(own.filter(|_| self.age() < TRUSTED))
    }

    pub fn age(&self) -> Duration {
        self.0.read().drain_started.elapsed()
    }
}
