//! Spreads work out in time, where refusing it for the rest of a minute would freeze a page.

use std::time::Duration;

use tokio::{
    sync::{Mutex, MutexGuard},
    time::{Instant, sleep_until},
};

/// How far work may run ahead of its pace.
const BURST: Duration = Duration::from_secs(1);

/// Holds the time at which all the work so far has been paid for. Turns come in the order of asking.
pub(crate) struct Pace(Mutex<Instant>);

pub(crate) struct PacePermit<'a>(MutexGuard<'a, Instant>);

impl Pace {
    pub fn new() -> Self {
        Self(Mutex::new(Instant::now()))
    }

    /// A turn that is dropped unspent costs nothing.
    pub async fn turn(&self) -> PacePermit<'_> {
        let paid_at = self.0.lock().await;
        if *paid_at > Instant::now() + BURST {
            sleep_until(*paid_at - BURST).await;
        }
        PacePermit(paid_at)
    }
}

impl PacePermit<'_> {
    pub fn spend(mut self, interval: Duration) {
        *self.0 = Instant::now().max(*self.0) + interval;
    }
}
