//! The state that one instance's tasks and loaders share.

use std::{sync::Arc, time::Duration};

use freshet_redis::Redis;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use crate::{
    Catalog, Error, Pool, Result,
    log::{
        Log,
        announced::AnnouncedChanges,
        install::{INSTALLING_ADVICE, not_installed},
        sweeper::Sweeper,
    },
    process::{
        announcements::Announcements, copies::Copies, counters::Counters, flight::InFlight,
        health::Health, lease::Lease,
    },
    sql::{Dialect, inspect},
    tracking::{self, Tracked},
};

/// How long a read waits for its turn at the database.
const PATIENCE: Duration = Duration::from_secs(1);

/// How a [`Cache`](crate::Cache) runs. By default it has no Redis, so every read goes to the database.
#[derive(Clone, Debug)]
pub struct Options {
    redis: Option<Redis>,
    copy_bytes: usize,
    sql_concurrency: usize,
    installing_advice: String,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            redis: None,
            copy_bytes: 32 << 20,
            sql_concurrency: 8,
            installing_advice: INSTALLING_ADVICE.to_owned(),
        }
    }
}

impl Options {
    /// Caches in this Redis. Every instance on one database must use the same one.
    #[must_use]
    pub fn redis(self, redis: Redis) -> Self {
        Self { redis: Some(redis), ..self }
    }

    /// Bounds the copies of rows and pages that are kept in the process: 32 MiB by default. With 0 the
    /// process keeps nothing, and neither does a [`Memo`](crate::Memo).
    #[must_use]
    pub fn copy_bytes(self, copy_bytes: usize) -> Self {
        Self { copy_bytes, ..self }
    }

    /// Bounds the reads that run SQL at once: 8 by default. Others wait a second and then fail with
    /// [`Error::Overloaded`](crate::Error::Overloaded). Keep it two below the size of the connection
    /// pool, so that the change log can always be drained.
    #[must_use]
    pub fn sql_concurrency(self, reads: usize) -> Self {
        Self { sql_concurrency: reads.max(1), ..self }
    }

    /// Names the command that calls [`Catalog::install`], so that errors and the log can advise it.
    #[must_use]
    pub fn installing_command(self, command: &str) -> Self {
        Self { installing_advice: format!("run `{command}`"), ..self }
    }
}

pub(crate) struct Engine {
    pub catalog: Arc<Catalog>,
    pub tables: Vec<Tracked>,
    pub fingerprint: String,
    pub variant: String,
    pub installing_advice: String,

    pub db: Pool,
    pub dialect: Dialect,
    pub log: Log,
    pub redis: Option<Redis>,

    pub lease: Lease,
    pub sweeper: Sweeper,
    pub announced_changes: AnnouncedChanges,
    pub health: Health,

    pub announcements: Announcements,
    pub copies: Option<Copies>,
    pub in_flight: InFlight,
    pub counters: Counters,
    turns: Semaphore,
}

impl Engine {
    pub async fn new(catalog: &Catalog, db: Pool, options: Options) -> Result<Self> {
        catalog.validate()?;
        let tables = tracking::track(catalog);
        let dialect = inspect::verify(&db, catalog, &tables).await?;
        let log = Log::new(catalog, dialect.backend);
        let installed = catalog.installed_fingerprint(&db, &log, &tables).await?;
        installed.ok_or_else(|| not_installed(&options.installing_advice))?;
        Ok(Self {
            catalog: Arc::new(catalog.clone()),
            fingerprint: catalog.fingerprint(&tables, &dialect),
            variant: catalog.variant(),
            installing_advice: options.installing_advice,
            tables,
            db,
            dialect,
            log,
            redis: options.redis,
            lease: Lease::new(),
            sweeper: Sweeper::default(),
            announced_changes: AnnouncedChanges::default(),
            health: Health::default(),
            announcements: Announcements::new(),
            copies: (options.copy_bytes > 0).then(|| Copies::new(options.copy_bytes)),
            in_flight: InFlight::new(catalog),
            counters: Counters::default(),
            turns: Semaphore::new(options.sql_concurrency),
        })
    }

    /// Bounds the reads that reach the database, which matters most when Redis is gone.
    pub async fn turn(&self) -> Result<SemaphorePermit<'_>> {
        timeout(PATIENCE, self.turns.acquire())
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or(Error::Overloaded)
    }
}
