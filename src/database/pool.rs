//! The settings of connections to each kind of database.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::{Result, anyhow, bail};
use freshet_cache::Pool;
use sea_orm::{ConnectionTrait, DatabaseConnection, DbBackend, DbErr, RuntimeErr, metric::Info};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, Executor, PgPool,
    mysql::MySqlConnectOptions,
    pool::PoolOptions,
    postgres::PgConnectOptions,
    sqlite::{SqliteConnectOptions, SqliteJournalMode},
};

use super::{
    DatabaseUrl,
    failure::{self, Failure},
};

/// For draining and sweeping the change log and for background work, whatever the load.
const SPARE_CONNECTIONS: usize = 4;
const PATIENCE: Duration = Duration::from_secs(5);
/// So that an instance follows its address even while the server that it led to still answers.
const LIFETIME: Duration = Duration::from_secs(120);
const PING_AFTER: Duration = Duration::from_secs(1);
/// MySQL allows 16,382 prepared statements over all its connections.
const MYSQL_STATEMENTS_KEPT: usize = 48;
/// Each size of a batch is a statement of its own, and one that is dropped must be planned again.
const POSTGRES_STATEMENTS_KEPT: usize = 300;
/// With this in its address, a pool keeps the number of statements that was asked for.
const STATEMENTS_KEPT: &str = "statement-cache-capacity=";
/// Other modes pad text, make empty text null, or refuse to compare with a date that a table holds. A trigger
/// keeps the mode that it was made in.
const MYSQL_MODE: &str = "SET SESSION sql_mode = \
    'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION,PIPES_AS_CONCAT'";
/// A server's own defaults could show uncommitted rows, keep an old snapshot open, or cut results short.
const MYSQL_SESSION: &str = "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ; \
    SET SESSION autocommit = 1, completion_type = 'NO_CHAIN', time_zone = '+00:00', sql_auto_is_null = 0, \
    sql_safe_updates = 0, sql_select_limit = 18446744073709551615";

#[derive(Clone, Copy)]
pub enum Purpose {
    Serving {
        readers: usize,
        deadline: Duration,
    },
    /// A person is there to stop it, and one statement may have a whole table to get through.
    Command,
    /// A command that must leave a SQLite file just as it is.
    Reading,
}

impl Purpose {
    pub(super) fn deadline(self) -> Duration {
        match self {
            Self::Serving { deadline, .. } => deadline,
            Self::Command | Self::Reading => Duration::from_secs(86_400),
        }
    }
}

type Open = Box<dyn Fn() -> DatabaseConnection + Send + Sync>;

pub(super) async fn open(
    url: &DatabaseUrl,
    purpose: Purpose,
    writers: usize,
    statements: Arc<AtomicU64>,
) -> Result<Pool> {
    let readers = if let Purpose::Serving { readers, .. } = purpose { readers } else { 0 };
    let size = (readers + writers + SPARE_CONNECTIONS).try_into()?;
    let open = match url.backend() {
        DbBackend::Postgres => postgres(url, size),
        DbBackend::MySql => mysql(url, size, purpose),
        _ => sqlite(url, size, purpose),
    };
    let open = open.map_err(|error| anyhow!("--database-url is not valid: {error}"))?;
    let pool = Pool::new(purpose.deadline(), move || observed(open(), statements.clone()));

    greet(&pool).await.map_err(|error| {
        let cause = match failure::sqlx_error(&error) {
            Some(sqlx::Error::PoolTimedOut) | None => "nothing answers there".to_owned(),
            Some(cause) => cause.to_string(),
        };
        anyhow!(
            "cannot connect to the database at {url}: {cause}; start it, or correct --database-url"
        )
    })?;
    if url.backend() == DbBackend::Postgres
        && loses_statements(pool.connection().get_postgres_connection_pool()).await
    {
        bail!(Failure::PoolerLosesStatements.problem().unwrap_or_default());
    }
    Ok(pool)
}

fn postgres(url: &DatabaseUrl, size: u32) -> sqlx::Result<Open> {
    // PgBouncer refuses the parameter. A statement that reads a float as text sets it for itself.
    let options = url.expose().parse::<PgConnectOptions>()?.extra_float_digits(None);
    let mut options = options.disable_statement_logging();
    if !url.expose().contains(STATEMENTS_KEPT) {
        options = options.statement_cache_capacity(POSTGRES_STATEMENTS_KEPT);
    }
    Ok(Box::new(move || {
        pool_options::<sqlx::Postgres>(size).connect_lazy_with(options.clone()).into()
    }))
}

fn mysql(url: &DatabaseUrl, size: u32, purpose: Purpose) -> sqlx::Result<Open> {
    let mut options = url.expose().parse::<MySqlConnectOptions>()?.disable_statement_logging();
    if !url.expose().contains(STATEMENTS_KEPT) {
        options = options.statement_cache_capacity(MYSQL_STATEMENTS_KEPT);
    }
    Ok(Box::new(move || {
        let mut pool = pool_options::<sqlx::MySql>(size);
        let mut settings = format!("{MYSQL_MODE}; {MYSQL_SESSION}");
        if let Purpose::Serving { deadline, .. } = purpose {
            // With `wait_timeout` the server lets go of our locks when we can no longer reach it. It ends
            // idle connections too, so the pool closes those first.
            let silence = deadline.max(2 * PATIENCE);
            settings +=
                &format!(", innodb_lock_wait_timeout = 1, wait_timeout = {}", silence.as_secs());
            pool = pool.idle_timeout(silence / 3);
        }
        let pool = pool.after_connect(move |connection, _| {
            let settings = AssertSqlSafe(settings.clone());
            Box::pin(async move { connection.execute(settings).await.map(drop) })
        });
        pool.connect_lazy_with(options.clone()).into()
    }))
}

fn sqlite(url: &DatabaseUrl, size: u32, purpose: Purpose) -> sqlx::Result<Open> {
    let options = url.expose().parse::<SqliteConnectOptions>()?.disable_statement_logging();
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

fn pool_options<D: sqlx::Database>(size: u32) -> PoolOptions<D> {
    PoolOptions::<D>::new()
        .max_connections(size)
        .acquire_timeout(PATIENCE)
        .max_lifetime(LIFETIME)
        .test_before_acquire(false)
        .before_acquire(|connection, usage| {
            Box::pin(
                async move { Ok(usage.idle_for < PING_AFTER || connection.ping().await.is_ok()) },
            )
        })
}

fn observed(mut connection: DatabaseConnection, statements: Arc<AtomicU64>) -> DatabaseConnection {
    connection.set_metric_callback(move |Info { statement, elapsed, .. }| {
        statements.fetch_add(1, Relaxed);
        // The values of other statements may be drafts or the hashes of passwords.
        if statement.sql.starts_with("SELECT") {
            tracing::trace!(target: "freshet::sql", statement = statement.to_string(), ?elapsed);
        }
    });
    connection
}

/// SQLite does not wait for its lock while another instance is switching a new file to WAL.
async fn greet(pool: &Pool) -> Result<(), DbErr> {
    for _ in 0..10 {
        match pool.execute_unprepared("SELECT 1").await {
            Err(error) if Failure::of(&error) == Failure::Locked => {
                tokio::time::sleep(Duration::from_millis(100)).await
            }
            outcome => return outcome.map(drop),
        }
    }
    pool.execute_unprepared("SELECT 1").await.map(drop)
}

/// Prepares a statement, has a second client occupy the pooler's connection, and runs it again. Left
/// to chance, that would fail some requests under load and none in a trial.
async fn loses_statements(pool: &PgPool) -> bool {
    let trial = async {
        let (mut first, mut second) = (pool.acquire().await?, pool.acquire().await?);
        for _ in 0..4 {
            sqlx::query("SELECT 'prepared'").execute(&mut *first).await?;
            let occupying = second.begin().await?;
            sqlx::query("SELECT 'prepared'").execute(&mut *first).await?;
            occupying.rollback().await?;
            std::mem::swap(&mut first, &mut second);
        }
        Ok::<_, sqlx::Error>(())
    };
    let Ok(Err(error)) = tokio::time::timeout(PATIENCE, trial).await else { return false };
    Failure::of(&DbErr::Exec(RuntimeErr::SqlxError(error.into()))) == Failure::PoolerLosesStatements
}
