//! Connects to the database, and runs transactions that behave alike on each kind.

pub mod migrate;
mod url;

use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::anyhow;
use sea_orm::{
    ConnectOptions, ConnectionTrait, DatabaseConnection, DatabaseTransaction, DbBackend, DbErr,
    IsolationLevel, RuntimeErr, SqliteTransactionMode, Statement, TransactionOptions,
    TransactionTrait, Value,
    metric::Info,
    sqlx::{self, sqlite::SqliteJournalMode},
};
use tokio::{sync::Semaphore, time::timeout};

use crate::error::{Error, Result};
pub use url::DatabaseUrl;

const CONCURRENT_WRITERS: usize = 8;
/// For draining and sweeping the change log and for background work, whatever the load.
const SPARE_CONNECTIONS: usize = 4;
const PATIENCE: Duration = Duration::from_secs(5);
const ATTEMPTS: usize = 6;

pub struct Database {
    connection: DatabaseConnection,
    writers: Semaphore,
    statements: Arc<AtomicU64>,
}

/// A transaction, owned so that the closure that uses it can run again.
#[derive(Clone)]
pub struct Tx(Arc<DatabaseTransaction>);

impl Deref for Tx {
    type Target = DatabaseTransaction;

    fn deref(&self) -> &DatabaseTransaction {
        &self.0
    }
}

impl Database {
    pub async fn connect(url: &DatabaseUrl, readers: usize) -> anyhow::Result<Self> {
        // SQLite has one writer, and a queue here is fairer than its busy handler.
        let writers = if url.backend() == DbBackend::Sqlite { 1 } else { CONCURRENT_WRITERS };
        let mut options = ConnectOptions::new(url.expose());
        options
            .max_connections((readers + writers + SPARE_CONNECTIONS).try_into()?)
            .acquire_timeout(PATIENCE)
            .test_before_acquire_if_idle_for(Duration::from_secs(1))
            .sqlx_logging(false)
            .map_sqlx_sqlite_opts(|it| {
                it.create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .busy_timeout(PATIENCE)
            });

        let mut connection = open(options).await.map_err(|error| {
            let cause = match sqlx_error(&error) {
                Some(sqlx::Error::PoolTimedOut) | None => "nothing answers there".to_owned(),
                Some(cause) => cause.to_string(),
            };
            anyhow!("cannot connect to the database at {url}: {cause}; start it, or correct --database-url")
        })?;
        let statements = Arc::<AtomicU64>::default();
        let counter = statements.clone();
        connection.set_metric_callback(move |Info { statement, elapsed, .. }| {
            counter.fetch_add(1, Relaxed);
            // The values of other statements may be drafts or the hashes of passwords.
            if statement.sql.starts_with("SELECT") {
                tracing::trace!(target: "freshet::sql", statement = statement.to_string(), ?elapsed);
            }
        });
        Ok(Self { connection, writers: Semaphore::new(writers), statements })
    }

    pub fn connection(&self) -> &DatabaseConnection {
        &self.connection
    }

    pub fn backend(&self) -> DbBackend {
        self.connection.get_database_backend()
    }

    pub fn statements(&self) -> u64 {
        self.statements.load(Relaxed)
    }

    /// The random name that the database was given when it was created.
    pub async fn site_name(&self) -> Result<String, DbErr> {
        let row = self
            .connection
            .query_one_raw(statement(&self.connection, "SELECT name FROM site", []))
            .await?;
        row.ok_or_else(|| DbErr::RecordNotFound("the site's name".into()))?.try_get_by_index(0)
    }

    /// Commits what `work` does, or nothing. It runs again if the database picks it to end a deadlock.
    pub async fn transaction<T, F: Future<Output = Result<T>>>(
        &self,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        self.attempt(|| async {
            let transaction = Arc::new(self.begin().await?);
            let value = work(Tx(transaction.clone())).await?;
            let transaction = Arc::into_inner(transaction)
                .ok_or(DbErr::Custom("a transaction outlived its work".into()))?;
            transaction.commit().await?;
            Ok(value)
        })
        .await
    }

    /// Runs a write when it has its turn, and again after a deadlock.
    pub async fn attempt<T, F: Future<Output = Result<T>>>(
        &self,
        write: impl Fn() -> F,
    ) -> Result<T> {
        let _turn = timeout(PATIENCE, self.writers.acquire()).await.map_err(|_| Error::BUSY)?;
        for _ in 0..ATTEMPTS {
            match write().await {
                Err(error) if error.database_cause().is_some_and(is_contention) => {}
                outcome => return outcome,
            }
        }
        Err(Error::BUSY)
    }

    /// A transaction that will write. Each statement in it sees what others have committed.
    pub async fn begin(&self) -> Result<DatabaseTransaction, DbErr> {
        let options = TransactionOptions {
            isolation_level: (self.backend() == DbBackend::MySql)
                .then_some(IsolationLevel::ReadCommitted),
            access_mode: None,
            // A transaction that reads first could not take the write lock later.
            sqlite_transaction_mode: Some(SqliteTransactionMode::Immediate),
        };
        self.connection.begin_with_options(options).await
    }

    /// A transaction that reads one state throughout, and blocks no writer.
    pub async fn snapshot(&self) -> Result<DatabaseTransaction, DbErr> {
        let level = (self.backend() != DbBackend::Sqlite).then_some(IsolationLevel::RepeatableRead);
        self.connection.begin_with_config(level, None).await
    }
}

/// SQLite does not wait for its lock while another instance is switching a new file to WAL.
async fn open(options: ConnectOptions) -> Result<DatabaseConnection, DbErr> {
    for _ in 1..ATTEMPTS {
        match sea_orm::Database::connect(options.clone()).await {
            Err(error) if is_contention(&error) => {
                tokio::time::sleep(Duration::from_millis(100)).await
            }
            outcome => return outcome,
        }
    }
    sea_orm::Database::connect(options).await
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

fn sqlx_error(error: &DbErr) -> Option<&sqlx::Error> {
    match error {
        DbErr::Conn(RuntimeErr::SqlxError(cause))
        | DbErr::Exec(RuntimeErr::SqlxError(cause))
        | DbErr::Query(RuntimeErr::SqlxError(cause)) => Some(cause),
        _ => None,
    }
}

/// A deadlock in PostgreSQL or MySQL, or SQLite's `BUSY`. The transaction has been rolled back.
fn is_contention(error: &DbErr) -> bool {
    let code =
        sqlx_error(error).and_then(sqlx::Error::as_database_error).and_then(|error| error.code());
    matches!(code.as_deref(), Some("40P01" | "40001" | "5"))
}

/// Whether the connection broke or the server is going down, as opposed to refusing a statement.
pub fn is_outage(error: &DbErr) -> bool {
    match sqlx_error(error) {
        Some(sqlx::Error::Database(error)) => {
            error.code().is_some_and(|code| code.starts_with("57P") || code.starts_with("08"))
        }
        cause => matches!(cause, Some(sqlx::Error::Io(_))),
    }
}
