//! One attempt at a write: a transaction in which each statement has a deadline.

use std::{sync::Arc, time::Duration};

use freshet_cache::Pool;
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, ExecResult, IsolationLevel,
    QueryResult, RuntimeErr, SqliteTransactionMode, Statement, TransactionOptions,
    TransactionTrait, prelude::async_trait,
};

use super::failure::{Failure, READ_ONLY};
use crate::error::{Error, Result};

/// How long a statement waits for a lock before its write lets others go first. MySQL's least is a second.
pub const POSTGRES_LOCK_TIMEOUT: &str = "500ms";

/// A transaction, owned so that the closure that uses it can run again. Each of its statements sees
/// what others have committed.
#[derive(Clone)]
pub struct Tx {
    inner: Arc<DatabaseTransaction>,
    pool: Pool,
}

impl Tx {
    pub(super) async fn run<T, F: Future<Output = Result<T>>>(
        pool: &Pool,
        deadline: Duration,
        work: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        let backend = pool.get_database_backend();
        let level = (backend == DbBackend::MySql).then_some(IsolationLevel::ReadCommitted);
        let tx =
            Self { inner: Arc::new(pool.in_time(begin(pool, level)).await?), pool: pool.clone() };
        if backend == DbBackend::Postgres {
            // For this transaction alone, since a pooler lends the session to others. With the last two
            // the server lets go of our locks when we can no longer reach it.
            let milliseconds = deadline.as_millis().min(i32::MAX as u128);
            tx.execute_unprepared(&format!(
                "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{POSTGRES_LOCK_TIMEOUT}'; \
                 SET LOCAL statement_timeout = {milliseconds}; SET LOCAL idle_in_transaction_session_timeout = {milliseconds}"
            ))
            .await?;
        }
        let value = work(tx.clone()).await?;
        // MySQL lets an administrator write to a replica.
        if backend == DbBackend::MySql && !freshet_cache::is_primary(&tx).await? {
            return Err(DbErr::Conn(RuntimeErr::Internal(READ_ONLY.to_owned())).into());
        }
        let inner = Arc::into_inner(tx.inner)
            .ok_or(DbErr::Custom("a transaction outlived its work".into()))?;
        pool.in_time(inner.commit()).await.map_err(Self::failed_commit)?;
        Ok(value)
    }

    /// A commit whose answer never came may have happened.
    pub fn failed_commit(error: DbErr) -> Error {
        let was_sent = !matches!(error, DbErr::ConnectionAcquire(_));
        match Failure::of(&error) {
            Failure::Outage if was_sent => Error::from(error).after_possible_commit(),
            _ => error.into(),
        }
    }
}

pub(super) async fn begin(
    pool: &Pool,
    level: Option<IsolationLevel>,
) -> Result<DatabaseTransaction, DbErr> {
    let options = TransactionOptions {
        isolation_level: level.filter(|_| pool.get_database_backend() != DbBackend::Sqlite),
        access_mode: None,
        // A transaction that reads first could not take the write lock later.
        sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
    };
    pool.connection().begin_with_options(options).await
}

#[async_trait::async_trait]
impl ConnectionTrait for Tx {
    fn get_database_backend(&self) -> DbBackend {
        self.inner.get_database_backend()
    }

    async fn execute_raw(&self, statement: Statement) -> Result<ExecResult, DbErr> {
        self.pool.in_time(self.inner.execute_raw(statement)).await
    }

    async fn execute_unprepared(&self, sql: &str) -> Result<ExecResult, DbErr> {
        self.pool.in_time(self.inner.execute_unprepared(sql)).await
    }

    async fn query_one_raw(&self, statement: Statement) -> Result<Option<QueryResult>, DbErr> {
        self.pool.in_time(self.inner.query_one_raw(statement)).await
    }

    async fn query_all_raw(&self, statement: Statement) -> Result<Vec<QueryResult>, DbErr> {
        self.pool.in_time(self.inner.query_all_raw(statement)).await
    }
}
