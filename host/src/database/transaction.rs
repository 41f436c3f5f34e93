//! One attempt at a write: a transaction in which each statement has a deadline.

use std::{sync::Arc, time::Duration};

use freshet_cache::{
    Pool,
    sql::{Intent, Timeouts, begin},
};
use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, ExecResult, QueryResult, RuntimeErr,
    Statement, prelude::async_trait,
};

use crate::{
    dialect,
    dialect::READ_ONLY,
    error::{Error, Result},
};

/// How long a statement waits for a lock before its write lets others go first. MySQL's least is a second.
pub const LOCK_TIMEOUT: Duration = Duration::from_millis(500);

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
        intent: Intent,
        deadline: Duration,
        work: impl FnOnce(Self) -> F,
    ) -> Result<T> {
        let timeouts =
            Timeouts { lock: Some(LOCK_TIMEOUT), statement: Some(deadline), idle: Some(deadline) };
        let inner = pool.in_time(begin(&pool.connection(), intent, timeouts)).await?;
        let tx = Self { inner: Arc::new(inner), pool: pool.clone() };
        let value = work(tx.clone()).await?;
        let dialect = dialect::of(pool.get_database_backend());
        if dialect.lets_some_write_to_replicas() && !freshet_cache::is_primary(&tx).await? {
            return Err(DbErr::Conn(RuntimeErr::Internal(READ_ONLY.to_owned())).into());
        }
        let inner = Arc::into_inner(tx.inner)
            .ok_or(DbErr::Custom("a transaction outlived its work".into()))?;
        pool.in_time(inner.commit()).await.map_err(Error::of_commit)?;
        Ok(value)
    }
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
