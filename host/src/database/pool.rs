//! Opens a pool of connections, and sees that it works.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, bail};
use freshet_cache::Pool;
use sea_orm::{ConnectionTrait, DatabaseConnection, DbErr, Statement, metric::Info};

use super::DatabaseUrl;
use crate::dialect::{Failure, Purpose, sqlx_error};

/// For draining and sweeping the change log and for background work, whatever the load.
const SPARE_CONNECTIONS: usize = 4;

pub async fn open(
    url: &DatabaseUrl,
    purpose: Purpose,
    writers: usize,
    statements: Arc<Statements>,
) -> Result<Pool> {
    let readers = if let Purpose::Serving { readers, .. } = purpose { readers } else { 0 };
    let size = (readers + writers + SPARE_CONNECTIONS).try_into()?;
    let open = url.dialect().opener(url.expose(), size, purpose);
    let open = open.map_err(|error| anyhow!("--database-url is not valid: {error}"))?;
    let (dialect, counted) = (url.dialect(), statements.clone());
    let pool = Pool::new(purpose.deadline(), move || observed(open(), counted.clone()));
    let pool = pool.interrupting_with(move |db, statement, deadline| {
        let (statements, started) = (statements.clone(), Instant::now());
        Box::pin(async move {
            let rows = dialect.select_interruptibly(&db, &statement, deadline).await;
            statements.observe(&statement, started.elapsed());
            rows
        })
    });

    greet(&pool).await.map_err(|error| {
        let cause = match sqlx_error(&error) {
            Some(sqlx::Error::PoolTimedOut) | None => "nothing answers there".to_owned(),
            Some(cause) => cause.to_string(),
        };
        anyhow!(
            "cannot connect to the database at {url}: {cause}; start it, or correct --database-url"
        )
    })?;
    if url.dialect().loses_statements(&pool).await {
        bail!(Failure::PoolerLosesStatements.problem().unwrap_or_default());
    }
    Ok(pool)
}

fn observed(mut connection: DatabaseConnection, statements: Arc<Statements>) -> DatabaseConnection {
    connection.set_metric_callback(move |Info { statement, elapsed, .. }| {
        statements.observe(statement, *elapsed);
    });
    connection
}

/// Counts and logs what runs.
#[derive(Default)]
pub struct Statements {
    pub count: AtomicU64,
    pub hides_values: AtomicBool,
}

impl Statements {
    fn observe(&self, statement: &Statement, elapsed: Duration) {
        self.count.fetch_add(1, Relaxed);
        // The values of other statements may be drafts or the hashes of passwords. A query's deadline may be a comment.
        if statement.sql.starts_with("SELECT") || statement.sql.starts_with("/*") {
            let text = || {
                if self.hides_values.load(Relaxed) {
                    statement.sql.clone()
                } else {
                    statement.to_string()
                }
            };
            tracing::trace!(target: "freshet::sql", statement = text(), ?elapsed);
        }
    }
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
