//! Makes long jobs leave SQLite's write lock alone now and then.
//!
//! That lock has no queue: whoever finds it taken sleeps, and tries again. A job that begins each step
//! as the last one ends would shut out other programs, and the cache, which has to write its epoch.

use std::time::Duration;

use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};

const SHIFT: Duration = Duration::from_millis(500);
/// SQLite's busy handler sleeps for 100 ms at most, so each writer that waits tries during a break.
const BREAK: Duration = Duration::from_millis(120);

/// Shared by all of an instance's jobs, or one would work through another's break.
pub struct Breaks(Mutex<Shift>);

struct Shift {
    began: Instant,
    last_step_ended: Instant,
}

impl Breaks {
    pub fn new() -> Self {
        let now = Instant::now();
        Self(Mutex::new(Shift { began: now, last_step_ended: now }))
    }

    /// Runs `step`, after a break if one is due. Time with nothing to do counts as a break.
    pub async fn around<T>(&self, step: impl Future<Output = T>) -> T {
        let mut shift = self.0.lock().await;
        if shift.began.elapsed() >= SHIFT {
            sleep_until(shift.last_step_ended + BREAK).await;
            shift.began = Instant::now();
        }
        let outcome = step.await;
        shift.last_step_ended = Instant::now();
        outcome
    }
}

#[cfg(test)]
mod tests {
    use freshet_testkit::Engine;
    use tokio::time::sleep;

    use super::{Duration, Instant, SHIFT};
    use crate::{Database, LockKey, Purpose, Tx};

    #[tokio::test]
    async fn two_jobs_leave_the_lock_free_for_longer_than_another_writer_sleeps() {
        let file = freshet_testkit::Database::start(Engine::Sqlite).await;
        let db = Database::connect(&file.url().parse().unwrap(), Purpose::Command).await.unwrap();
        let hold_the_lock = |_: Tx| async {
            let taken = Instant::now();
            sleep(SHIFT).await;
            Ok((taken, Instant::now()))
        };
        let step = async || db.step(LockKey::None, hold_the_lock).await.unwrap();
        let job = async || [step().await, step().await];

        let mut held = <[_; 2]>::from(tokio::join!(job(), job())).concat();

        held.sort();
        let free = held.windows(2).map(|pair| pair[1].0 - pair[0].1).min().unwrap();
        assert!(free > Duration::from_millis(100), "it was free for {free:?}");
    }
}
