//! The handle through which a server or a command reads and writes.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use freshet_cache::{
    Pool,
    sql::{Intent, Timeouts, begin},
};
use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr};
use tokio::sync::Notify;

use super::{
    breaks::Breaks,
    pool,
    transaction::Tx,
    url::DatabaseUrl,
    write_queue::{LockKey, WriteQueue},
};
use crate::{
    dialect,
    dialect::{Failure, Purpose, READ_ONLY},
    error::Result,
};

/// A database and its connections.
pub struct Database {
    pool: Pool,
    deadline: Duration,
    writes: WriteQueue,
    breaks: Option<Breaks>,
    statements: Arc<pool::Statements>,
    pub(super) write_failed: Notify,
    pub(super) write_problem: Mutex<Option<&'static str>>,
}

impl Database {
    /// Fails with a remedy if nothing answers there.
    pub async fn connect(url: &DatabaseUrl, purpose: Purpose) -> anyhow::Result<Self> {
        let has_one_writer = url.dialect().has_one_writer();
        let (writes, statements) =
            (WriteQueue::new(has_one_writer), Arc::<pool::Statements>::default());
        Ok(Self {
            pool: pool::open(url, purpose, writes.count(), statements.clone()).await?,
            deadline: purpose.deadline(),
            writes,
            breaks: has_one_writer.then(Breaks::new),
            statements,
            write_failed: Notify::new(),
            write_problem: Mutex::new(None),
        })
    }

    /// For reads, each of which has a deadline.
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Its kind.
    pub fn backend(&self) -> DbBackend {
        self.pool.get_database_backend()
    }

    /// How many statements have run.
    pub fn statements(&self) -> u64 {
        self.statements.count.load(Relaxed)
    }

    /// From now on no statement is logged with its values, for some of them are secrets.
    pub fn hide_values(&self) {
        self.statements.hides_values.store(true, Relaxed);
    }

    /// Whether it takes writes and is known to replicate from another server, as a MySQL replica can.
    pub async fn is_replicating(&self) -> Result<bool, DbErr> {
        dialect::of(self.backend()).is_replicating(&self.pool).await
    }

    /// Closes its connections, once those that are in use have come back.
    pub async fn close(&self) -> Result<(), DbErr> {
        self.pool.connection().close().await
    }

    /// Commits what `work` does, or nothing. `lock` names the row that it is likeliest to wait for.
    pub async fn transaction<T, F: Future<Output = Result<T>>>(
        &self,
        lock: LockKey,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        self.attempt(lock, |_| self.once(&work)).await
    }

    /// A [`transaction`](Self::transaction) that may rely on what it has not found.
    pub async fn serializable<T, F: Future<Output = Result<T>>>(
        &self,
        lock: LockKey,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        self.attempt(lock, |_| Tx::run(&self.pool, Intent::SerializableWrite, self.deadline, &work))
            .await
    }

    /// A [`transaction`](Self::transaction) that is one of a long job's many.
    pub async fn step<T, F: Future<Output = Result<T>>>(
        &self,
        lock: LockKey,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        let step = self.transaction(lock, work);
        match &self.breaks {
            Some(breaks) => breaks.around(step).await,
            None => step.await,
        }
    }

    /// One try at a transaction, for a write that has its turn.
    pub async fn once<T, F: Future<Output = Result<T>>>(
        &self,
        work: impl FnOnce(Tx) -> F,
    ) -> Result<T> {
        Tx::run(&self.pool, Intent::Write, self.deadline, work).await
    }

    /// Runs a write when it has its turn, and again for as long as the database says that it may be.
    /// `write` is told whether it is being repeated.
    pub async fn attempt<T, F: Future<Output = Result<T>>>(
        &self,
        lock: LockKey,
        write: impl Fn(bool) -> F,
    ) -> Result<T> {
        let (mut place, mut is_repeat) = (self.writes.queue_for(lock).await?, false);
        loop {
            let turn = place.turn().await?;
            let error = match write(std::mem::replace(&mut is_repeat, true)).await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            drop(turn);
            match error.database_cause().map(Failure::of) {
                Some(Failure::Conflict | Failure::NotSent) => {}
                Some(Failure::Locked) => place.note_blocked(),
                None | Some(Failure::Constraint) => return Err(error),
                Some(failure) => {
                    if failure == Failure::ReadOnly {
                        self.pool.reconnect();
                    }
                    self.write_failed.notify_one();
                    return Err(error);
                }
            }
        }
    }

    /// A transaction for a command's long work, whose statements have no deadline.
    pub async fn begin(&self) -> anyhow::Result<DatabaseTransaction> {
        anyhow::ensure!(freshet_cache::is_primary(&self.pool).await?, READ_ONLY);
        Ok(begin(&self.pool.connection(), Intent::Write, Timeouts::default()).await?)
    }

    /// A transaction that reads one state throughout, and blocks no writer.
    pub async fn snapshot(&self) -> Result<DatabaseTransaction, DbErr> {
        begin(&self.pool.connection(), Intent::Snapshot, Timeouts::default()).await
    }
}
