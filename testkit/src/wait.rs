//! Waiting for a condition.

use std::time::{Duration, Instant};

/// How long anything may take. It only turns a hang into a failure, so it suits a loaded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// Polls `condition` until it holds.
///
/// # Panics
///
/// After a minute, with "gave up waiting until" and `what`.
pub async fn eventually<F>(what: &str, mut condition: impl FnMut() -> F)
where
    F: Future<Output = bool>,
{
    let mut backoff = Backoff::new();
    while !condition().await {
        assert!(backoff.pause().await, "gave up waiting until {what}");
    }
}

/// The pauses of one polling loop.
pub(crate) struct Backoff {
    deadline: Instant,
    next: Duration,
}

impl Backoff {
    pub(crate) fn new() -> Self {
        Self { deadline: Instant::now() + PATIENCE, next: FIRST_PAUSE }
    }

    /// Pauses, and tells whether there is time for another attempt.
    pub(crate) async fn pause(&mut self) -> bool {
        tokio::time::sleep(self.next).await;
        self.next = LONGEST_PAUSE.min(self.next * 2);
        Instant::now() < self.deadline
    }
}
