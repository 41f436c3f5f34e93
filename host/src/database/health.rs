//! Finds out whether writes work, for `/health/ready`.

use std::time::Duration;

use sea_orm::ConnectionTrait;
use tokio::time::timeout;

use super::{handle::Database, transaction::Tx};
use crate::{dialect::Failure, error::Result};

/// How often an instance that has had no failure checks that it could write.
const PROBE_INTERVAL: Duration = Duration::from_secs(10);

const PROBE_PAUSE: Duration = Duration::from_millis(500);

impl Database {
    /// Why writes fail, if they do.
    pub fn write_problem(&self) -> Option<&'static str> {
        *self.write_problem.lock()
    }

    /// Tries a write of its own now and then, and after any has failed. A caller's failure alone must
    /// not count, or one bad request could take every instance out of service.
    ///
    /// It runs until it is dropped. `write` is as for [`probe`](Self::probe).
    pub async fn watch_writes<F: Future<Output = Result<()>>>(&self, write: impl Fn(Tx) -> F) {
        loop {
            let cause = self.probe(&write).await.err().and_then(|it| it.database_cause().cloned());
            let problem = cause.as_ref().and_then(|cause| Failure::of(cause).problem());
            match (std::mem::replace(&mut *self.write_problem.lock(), problem), problem, cause) {
                (None, Some(problem), Some(cause)) => {
                    tracing::warn!(%cause, "not ready: {problem}")
                }
                (Some(_), None, _) => tracing::info!("writes work again"),
                _ => {}
            }
            tokio::time::sleep(PROBE_PAUSE).await;
            if problem.is_none() {
                let _ = timeout(PROBE_INTERVAL, self.write_failed.notified()).await;
            }
        }
    }

    /// Tries a write that waits for nobody, and rolls it back with all that its triggers have logged.
    pub async fn probe<F: Future<Output = Result<()>>>(
        &self,
        write: impl FnOnce(Tx) -> F,
    ) -> Result<()> {
        self.once(|tx| async move {
            tx.execute_unprepared("SAVEPOINT probe").await?;
            write(tx.clone()).await?;
            tx.execute_unprepared("ROLLBACK TO SAVEPOINT probe").await?;
            Ok(())
        })
        .await
    }
}
