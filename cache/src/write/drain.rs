//! The one task per instance that reads the change log, clears what it affects, and renews the lease.

use std::{sync::Arc, time::Duration};

use freshet_redis::Link;
use sea_orm::{AccessMode, DbBackend, DbErr, IsolationLevel, TransactionTrait};
use tokio::time::{Instant, sleep, timeout};

use super::{
    effects::Effects,
    lease::{LEASE, Moment},
    log::{Backlog, Change, Epoch, Succession},
};
use crate::{engine::Engine, rounds::Rounds, store::Store};

const INTERVAL: Duration = Duration::from_millis(LEASE.as_millis() as u64 / 4);
const RETRY_DELAY: Duration = Duration::from_millis(50);
/// Gives up on a silent connection. The lease has lapsed long before.
const READ_TIMEOUT: Duration = Duration::from_secs(5);
/// Keeps two instances with different Redis servers from taking the epoch in turns without pause.
const WAIT_AFTER_LOSS: Duration = Duration::from_secs(10 * LEASE.as_secs());
const NO_REDIS: &str = "none";

/// Why a drain did not complete.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the change log cannot be read: {0}")]
    Database(#[from] DbErr),
    #[error(transparent)]
    Redis(#[from] freshet_redis::Error),
    #[error(
        "the database has the triggers of other declarations; migrate it, or upgrade this instance"
    )]
    OtherDeclarations,
    #[error(
        "another Redis or time zone holds the epoch; all instances must share one Redis and one set of settings"
    )]
    Displaced,
    #[error("a new epoch has begun")]
    NewEpoch,
}

/// What is to be cleared, and in which epoch.
pub(crate) struct Work {
    pub epoch: Epoch,
    pub changes: Vec<Change>,
    /// `None` if only a new epoch can cover the changes.
    pub effects: Option<Effects>,
}

impl Work {
    pub async fn read(engine: &Engine, follow_joins: bool) -> Result<Self, Fault> {
        let work = Self::plan(engine, engine.log.read(&engine.db).await?)?;
        if !follow_joins || !work.effects.as_ref().is_some_and(Effects::needs_joins) {
            return Ok(work);
        }
        // Most changes need no second query, so only now is a transaction worth its round trips.
        let has_levels = engine.dialect.backend != DbBackend::Sqlite;
        let (level, access) =
            has_levels.then_some((IsolationLevel::RepeatableRead, AccessMode::ReadOnly)).unzip();
        let snapshot = engine.db.begin_with_config(level, access).await?;
        let mut work = Self::plan(engine, engine.log.read(&snapshot).await?)?;
        if let Some(effects) = work.effects.take() {
            work.effects = effects.follow_joins(engine, &snapshot).await?;
        }
        snapshot.commit().await?;
        Ok(work)
    }

    fn plan(engine: &Engine, Backlog { epoch, changes }: Backlog) -> Result<Self, Fault> {
        *engine.database_answered.lock() = Some(Instant::now());
        if epoch.fingerprint != engine.fingerprint {
            return Err(Fault::OtherDeclarations);
        }
        let Some(mut changes) = changes else {
            return Ok(Self { epoch, changes: Vec::new(), effects: None });
        };
        engine.sweeper.forget_drained(&mut changes);
        Ok(Self { epoch, effects: Effects::of(engine, &changes), changes })
    }
}

/// The epoch that this instance last drained in.
struct Tenure {
    epoch: i64,
    identity: String,
    /// Until then another instance may still hold a lease on the epoch before.
    settled_at: Instant,
    lost_at: Option<Instant>,
}

struct Drain {
    engine: Arc<Engine>,
    tenure: Option<Tenure>,
    /// Set while Redis hides its identity, so that it is not asked again for every write.
    anonymous_since: Option<Instant>,
}

/// Drains when a writer asks and four times a lease. It tells writers when they may answer.
pub(crate) async fn run(engine: Arc<Engine>, mut writers: Rounds<Instant>) {
    let mut drain = Drain { engine, tenure: None, anonymous_since: None };
    let mut last_fault = None;
    loop {
        // Only writers who committed before the log is read may share this drain.
        writers.begin();
        let outcome = drain.once().await;
        if !matches!(outcome, Err(Fault::NewEpoch)) {
            drain.engine.ready_at.get_or_init(|| Instant::now() + LEASE);
        }
        match outcome {
            Ok(settled_at) => {
                writers.finish(&settled_at);
                if last_fault.take().is_some() {
                    tracing::info!("the change log is being drained again");
                }
            }
            Err(Fault::NewEpoch) => continue,
            Err(fault) => {
                if matches!(fault, Fault::Database(_)) {
                    *drain.engine.database_answered.lock() = None;
                }
                if last_fault.replace(std::mem::discriminant(&fault)) != last_fault {
                    tracing::warn!("serving from the database: {fault}");
                }
                sleep(RETRY_DELAY).await;
            }
        }
        let _ = timeout(INTERVAL, writers.wanted()).await;
    }
}

impl Drain {
    async fn once(&mut self) -> Result<Instant, Fault> {
        let engine = self.engine.clone();
        let link = self.connect().await;
        let started = Moment::now();
        let reading = timeout(READ_TIMEOUT, Work::read(&engine, matches!(link, Ok(Some(_)))));
        let Work { epoch, changes, effects } =
            reading.await.map_err(|_| DbErr::Custom("no answer".into()))??;

        // Even an instance without its Redis does this, so that the log stays short.
        let Some(effects) = effects else {
            tracing::info!("starting a new epoch, as that is quicker than draining the changes");
            engine
                .log
                .begin_epoch(&engine.db, Some(Succession { ending: epoch.id, redis: None }))
                .await?;
            return Err(Fault::NewEpoch);
        };
        let link = link?;
        if epoch.identity != engine.identity(link.as_ref()) {
            return Err(self.claim(&epoch, link).await);
        }
        let settled_at = self.enter(&epoch);

        let store = link.map(|link| Arc::new(Store::new(engine.catalog.clone(), link, epoch.id)));
        if let Some(store) = &store {
            effects.apply(store).await?;
        }
        engine.lease.renew(started, store);
        engine.sweeper.add(&changes);
        Ok(settled_at)
    }

    /// `None` if this instance runs without Redis.
    async fn connect(&mut self) -> Result<Option<Link>, freshet_redis::Error> {
        let Some(redis) = &self.engine.redis else { return Ok(None) };
        if self.anonymous_since.is_some_and(|since| since.elapsed() < WAIT_AFTER_LOSS) {
            return Ok(None);
        }
        match redis.connect().await {
            Err(error @ freshet_redis::Error::Anonymous) => {
                if self.anonymous_since.replace(Instant::now()).is_none() {
                    tracing::warn!("running uncached: {error}; allow INFO for this user");
                }
                Ok(None)
            }
            connected => connected.map(Some),
        }
    }

    /// Returns the time before which no writer may answer. Answering sooner would not do:
    ///
    /// 1. This instance starts epoch B, and drains its writer's change there.
    /// 2. Another instance, whose lease is on epoch A, serves the old row from A's keys.
    fn enter(&mut self, epoch: &Epoch) -> Instant {
        let known = self.tenure.take().filter(|tenure| tenure.epoch == epoch.id);
        let settled_at = known.map_or_else(|| Instant::now() + LEASE, |tenure| tenure.settled_at);
        self.tenure = Some(Tenure {
            epoch: epoch.id,
            identity: epoch.identity.clone(),
            settled_at,
            lost_at: None,
        });
        settled_at
    }

    async fn claim(&mut self, epoch: &Epoch, link: Option<Link>) -> Fault {
        let Engine { log, db, redis, .. } = &*self.engine;
        let identity = self.engine.identity(link.as_ref());
        if let Some(tenure) = self.tenure.as_mut().filter(|tenure| tenure.identity == identity) {
            let lost_at = tenure.lost_at.get_or_insert_with(|| {
                // The other instance may know of a failover that this link has not shown yet.
                link.iter().for_each(Link::close);
                Instant::now()
            });
            if lost_at.elapsed() < WAIT_AFTER_LOSS {
                return Fault::Displaced;
            }
        }
        self.tenure = None;
        let address = redis.as_ref().filter(|_| link.is_some()).map_or("", |redis| redis.address());
        let succession = Succession { ending: epoch.id, redis: Some((&identity, address)) };
        log.begin_epoch(db, Some(succession))
            .await
            .map_or_else(Fault::Database, |()| Fault::NewEpoch)
    }
}

impl Engine {
    /// Instances share an epoch only if this is the same.
    pub fn identity(&self, link: Option<&Link>) -> String {
        link.map_or_else(
            || NO_REDIS.to_owned(),
            |link| format!("{} {}", link.identity(), self.variant),
        )
    }
}
