//! The state that one instance's tasks and loaders share.

use std::{sync::Arc, time::Duration};

use freshet_redis::Redis;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use crate::{
    Catalog, Error, Options, Pool, Result,
    process::{Copies, announcements::Announcements},
    read::{flight::InFlight, trace::Counters},
    sql::{Dialect, inspect},
    write::{
        health::Health,
        install::not_installed,
        lease::Lease,
        log::Log,
        sweeper::Sweeper,
        tracking::{self, Tracked},
    },
};

/// How long a read waits for its turn at the database.
const PATIENCE: Duration = Duration::from_secs(1);

pub(crate) struct Engine {
    pub catalog: Arc<Catalog>,
    pub tables: Vec<Tracked>,
    pub fingerprint: String,
    pub variant: String,

    pub db: Pool,
    pub dialect: Dialect,
    pub log: Log,
    pub redis: Option<Redis>,

    pub lease: Lease,
    pub sweeper: Sweeper,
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
        catalog.installed_fingerprint(&db, &log, &tables).await?.ok_or_else(not_installed)?;
        Ok(Self {
            catalog: Arc::new(catalog.clone()),
            fingerprint: catalog.fingerprint(&tables, &dialect),
            variant: catalog.variant(),
            tables,
            db,
            dialect,
            log,
            redis: options.redis,
            lease: Lease::new(),
            sweeper: Sweeper::default(),
            health: Health::default(),
            announcements: Announcements::new(),
            copies: (options.copy_bytes > 0).then(|| Copies::new(options.copy_bytes)),
            in_flight: InFlight::default(),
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
