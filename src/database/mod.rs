//! Connects to the database, and runs writes that behave alike on each kind.
//!
//! - `url` and `pool` open connections.
//! - `turns` decides which write goes next, and `transaction` runs it.
//! - `breaks` keeps a long job from shutting out SQLite's other writers.
//! - `script` changes another application's tables without holding it up.
//! - `failure` reads each database's errors, and `replication` recognises a replica that takes writes.
//! - `occupants` says whose the database is, `migrate` brings the tables up to date, and `hosted_api` keeps
//!   them private.

mod breaks;
mod failure;
mod hosted_api;
pub mod migrate;
pub mod occupants;
mod pool;
pub mod queue;
mod replication;
mod script;
mod transaction;
mod turns;
mod url;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use freshet_cache::Pool;
use freshet_entity::tag;
use parking_lot::Mutex;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, EntityTrait, IntoActiveModel,
    IsolationLevel, Statement, TransactionTrait, Value,
};
use tokio::{sync::Notify, time::timeout};

use crate::error::{Error, Result};
use breaks::Breaks;
pub use failure::{Failure, failure_of_query};
pub use hosted_api::HOSTED_API_ROLES;
pub use pool::Purpose;
pub use replication::is_replicating;
pub use script::{LOCK_TIMEOUT, impatiently};
pub use transaction::{POSTGRES_LOCK_TIMEOUT, Tx};
pub use turns::Row;
use turns::Turns;
pub use url::DatabaseUrl;

/// How often an instance that has had no failure checks that it could write.
const PROBE_INTERVAL: Duration = Duration::from_secs(10);
const PROBE_PAUSE: Duration = Duration::from_millis(500);

pub struct Database {
    pool: Pool,
    deadline: Duration,
    turns: Turns,
    breaks: Option<Breaks>,
    statements: Arc<AtomicU64>,
    write_failed: Notify,
    write_problem: Mutex<Option<&'static str>>,
}

impl Database {
    pub async fn connect(url: &DatabaseUrl, purpose: Purpose) -> anyhow::Result<Self> {
        let (turns, statements) = (Turns::new(url.backend()), Arc::<AtomicU64>::default());
        Ok(Self {
            pool: pool::open(url, purpose, turns.count(), statements.clone()).await?,
            deadline: purpose.deadline(),
            turns,
            breaks: (url.backend() == DbBackend::Sqlite).then(Breaks::new),
            statements,
            write_failed: Notify::new(),
            write_problem: Mutex::new(None),
        })
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub fn backend(&self) -> DbBackend {
        self.pool.get_database_backend()
    }

    pub fn statements(&self) -> u64 {
        self.statements.load(Relaxed)
    }

    /// Commits what `work` does, or nothing. `row` is the one that it is likeliest to wait for.
    pub async fn transaction<T, F: Future<Output = Result<T>>>(
        &self,
        row: Row,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        self.attempt(row, |_| self.once(&work)).await
    }

    /// A [`transaction`](Self::transaction) that is one of a long job's many.
    pub async fn step<T, F: Future<Output = Result<T>>>(
        &self,
        row: Row,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        let step = self.transaction(row, work);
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
        Tx::run(&self.pool, self.deadline, work).await
    }

    /// Runs a write when it has its turn, and again for as long as the database says that it may be.
    /// `write` is told whether it is being repeated.
    pub async fn attempt<T, F: Future<Output = Result<T>>>(
        &self,
        row: Row,
        write: impl Fn(bool) -> F,
    ) -> Result<T> {
        let (mut place, mut is_repeat) = (self.turns.queue_for(row).await?, false);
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

    /// Why writes fail, if they do.
    pub fn write_problem(&self) -> Option<&'static str> {
        *self.write_problem.lock()
    }

    /// Tries a write of its own now and then, and after any has failed. A caller's failure alone must
    /// not count, or one bad request could take every instance out of service.
    pub async fn watch_writes(&self) {
        loop {
            let cause = self.probe().await.err().and_then(|it| it.database_cause().cloned());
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

    /// Adds a row, which runs the triggers and waits for nobody, since no tag has a space. It is rolled
    /// back with what the triggers logged. Deleting it would be a change, and clear what is cached of tags.
    async fn probe(&self) -> Result<()> {
        let name = &format!("probe {:x}", rand::random::<u64>());
        let write = |tx: Tx| async move {
            let row = tag::Model { name: name.clone(), article_count: 0 };
            tx.execute_unprepared("SAVEPOINT probe").await?;
            tag::Entity::insert(row.into_active_model()).exec_without_returning(&tx).await?;
            tx.execute_unprepared("ROLLBACK TO SAVEPOINT probe").await?;
            Ok::<_, Error>(())
        };
        self.once(write).await
    }

    /// A transaction for a command's long work, whose statements have no deadline.
    pub async fn begin(&self) -> anyhow::Result<DatabaseTransaction> {
        anyhow::ensure!(freshet_cache::is_primary(&self.pool).await?, failure::READ_ONLY);
        Ok(transaction::begin(&self.pool, Some(IsolationLevel::ReadCommitted)).await?)
    }

    /// A transaction that reads one state throughout, and blocks no writer.
    pub async fn snapshot(&self) -> Result<DatabaseTransaction, DbErr> {
        let level = (self.backend() != DbBackend::Sqlite).then_some(IsolationLevel::RepeatableRead);
        self.pool.connection().begin_with_config(level, None).await
    }
}

/// A statement whose text has `?` for each value, on any database.
pub fn statement(
    db: &impl ConnectionTrait,
    sql: &str,
    values: impl IntoIterator<Item = Value>,
) -> Statement {
    let backend = db.get_database_backend();
    let numbered =
        |(at, part): (usize, &str)| if at == 0 { part.to_owned() } else { format!("${at}{part}") };
    let sql = if backend == DbBackend::Postgres {
        sql.split('?').enumerate().map(numbered).collect()
    } else {
        sql.to_owned()
    };
    Statement::from_sql_and_values(backend, sql, values)
}

/// The first column of a query, which is text.
pub async fn texts(db: &impl ConnectionTrait, sql: &str) -> Result<Vec<String>, DbErr> {
    first_column(db, Statement::from_string(db.get_database_backend(), sql)).await
}

pub async fn first_column(
    db: &impl ConnectionTrait,
    query: Statement,
) -> Result<Vec<String>, DbErr> {
    db.query_all_raw(query).await?.iter().map(|row| row.try_get_by_index(0)).collect()
}
