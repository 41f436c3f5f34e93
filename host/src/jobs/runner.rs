//! Runs each job in a task of its own, and starts it again after a failure or a panic.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use freshet_cache::Cache;
use futures_util::{FutureExt, future::BoxFuture};
use tokio::{task::JoinSet, time::sleep};

use super::resumable::Resumable;
use crate::{database::Database, error::Result};

const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// The owner of an instance's background work. The jobs end when it is dropped.
#[derive(Default)]
pub struct Jobs(JoinSet<()>);

impl Jobs {
    /// Runs `job` now, and again `pause` after each run has ended. `name` completes "could not …" in the log.
    pub fn every<S: Clone + Send + Sync + 'static>(
        &mut self,
        pause: Duration,
        name: &'static str,
        state: &S,
        job: impl Fn(&S) -> BoxFuture<'_, Result<()>> + Send + Sync + 'static,
    ) {
        let state = state.clone();
        self.0.spawn(async move {
            loop {
                if !succeeds(name, Box::pin(async { job(&state).await })).await {
                    sleep(PAUSE_AFTER_FAILURE).await;
                }
                sleep(pause).await;
            }
        });
    }

    /// For a job that does its own waiting.
    pub fn keep_running<S: Clone + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        state: &S,
        job: impl Fn(&S) -> BoxFuture<'_, ()> + Send + Sync + 'static,
    ) {
        self.every(Duration::ZERO, name, state, move |state| Box::pin(job(state).map(Ok)));
    }

    /// Looks for waiting work of one kind after each `pause`, and finishes it.
    pub fn resume<W: Resumable>(
        &mut self,
        pause: Duration,
        name: &'static str,
        db: &Arc<Database>,
        cache: &Cache,
    ) {
        self.every(pause, name, &(db.clone(), cache.clone()), |(db, cache)| {
            Box::pin(async move {
                for work in W::waiting(db).await? {
                    work.finish(db, cache).await?;
                }
                Ok(())
            })
        });
    }

    /// Ends the jobs, and waits until they have let go of what they held.
    pub async fn stop(mut self) {
        self.0.shutdown().await;
    }
}

/// A job keeps its progress in the database, so a panic leaves nothing that its next run could trip over.
async fn succeeds(name: &str, run: BoxFuture<'_, Result<()>>) -> bool {
    match AssertUnwindSafe(run).catch_unwind().await {
        Ok(Ok(())) => return true,
        Ok(Err(error)) => {
            let cause = error.database_cause().map(tracing::field::display);
            tracing::warn!(%error, cause, "could not {name}");
        }
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or_else(|| panic.downcast_ref().copied());
            tracing::error!(cause, "could not {name}: the job has panicked, and will start again");
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use tokio::sync::mpsc;

    use super::*;
    use crate::Error;

    #[tokio::test]
    async fn a_job_starts_again_after_a_panic_and_after_a_failure() {
        let (mut jobs, (successes, mut succeeded)) = (Jobs::default(), mpsc::channel(1));
        let state = Arc::new((AtomicUsize::new(0), successes));
        jobs.every(Duration::ZERO, "count", &state, |state| {
            Box::pin(async move {
                let (runs, successes) = &**state;
                match runs.fetch_add(1, Relaxed) {
                    0 => panic!("in the first run"),
                    1 => Err(Error::BUSY),
                    run => successes.send(run).await.map_err(|_| Error::BUSY),
                }
            })
        });
        drop(state);

        assert_eq!(succeeded.recv().await, Some(2));
    }

    #[tokio::test]
    async fn stopped_jobs_have_let_go_of_their_state() {
        let (mut jobs, state) = (Jobs::default(), Arc::new(()));
        jobs.keep_running("wait", &state, |_| Box::pin(std::future::pending()));
        assert_eq!(Arc::strong_count(&state), 2);

        jobs.stop().await;

        assert_eq!(Arc::strong_count(&state), 1);
    }
}
