//! SQLite.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use sea_orm::{
    DatabaseConnection, DbErr, QueryResult, RuntimeErr, Statement, Values,
    prelude::async_trait::async_trait,
};
use sea_query_sqlx::SqlxValues;
use sqlx::{
    AssertSqlSafe, ConnectOptions,
    error::DatabaseError,
    sqlite::{SqliteConnectOptions, SqliteError, SqliteJournalMode},
};

use super::{
    failure::Failure,
    interface::Dialect,
    pooling::{Opener, PATIENCE, Purpose, pool_options},
};

/// Of its virtual machine, between two looks at the clock: well under a millisecond.
const INSTRUCTIONS: i32 = 10_000;

pub struct Sqlite;

#[async_trait]
impl Dialect for Sqlite {
    fn opener(&self, url: &str, size: u32, purpose: Purpose) -> sqlx::Result<Opener> {
        let options = url.parse::<SqliteConnectOptions>()?.disable_statement_logging();
        let options = match purpose {
            Purpose::Reading => options.read_only(true),
            _ => options.create_if_missing(true).journal_mode(SqliteJournalMode::Wal),
        };
        let options = options.busy_timeout(PATIENCE);
        Ok(Box::new(move || {
            pool_options::<sqlx::Sqlite>(size)
                .max_lifetime(None)
                .connect_lazy_with(options.clone())
                .into()
        }))
    }

    fn diagnose(&self, refusal: &dyn DatabaseError) -> Option<Failure> {
        let code = refusal.try_downcast_ref::<SqliteError>()?.code()?;
        // The low byte is the primary code.
        Some(match code.parse::<u32>().ok()? & 0xff {
            5 | 6 => Failure::Locked,
            8 => Failure::ReadOnly,
            _ => Failure::Other,
        })
    }

    async fn select_interruptibly(
        &self,
        db: &DatabaseConnection,
        statement: &Statement,
        deadline: Duration,
    ) -> Result<Vec<QueryResult>, DbErr> {
        let cause = |error: sqlx::Error| RuntimeErr::SqlxError(error.into());
        let acquiring = db.get_sqlite_connection_pool().acquire();
        let mut connection = acquiring.await.map_err(|error| DbErr::Conn(cause(error)))?;
        // The handler stays with the connection, and must let later statements run however this call ends.
        let end = Arc::new(Instant::now() + deadline);
        let while_running = Arc::downgrade(&end);
        let may_go_on = move || while_running.upgrade().is_none_or(|end| Instant::now() < *end);
        let selecting = async {
            connection.lock_handle().await?.set_progress_handler(INSTRUCTIONS, may_go_on);
            let values = SqlxValues(statement.values.clone().unwrap_or(Values(Vec::new())));
            let query = sqlx::query_with(AssertSqlSafe(statement.sql.as_str()), values);
            query.fetch_all(&mut *connection).await
        };
        let rows = selecting.await.map_err(|error| DbErr::Query(cause(error)))?;
        Ok(rows.into_iter().map(QueryResult::from).collect())
    }

    fn has_one_writer(&self) -> bool {
        true
    }

    fn taking_migration_lock(&self) -> Option<String> {
        None
    }
}
