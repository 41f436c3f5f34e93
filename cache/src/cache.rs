//! The handle that an application holds.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use sea_orm::DatabaseConnection;
use tokio::{
    task::JoinSet,
    time::{Instant, sleep_until, timeout},
};

use crate::{
    Catalog, Loader, Pool, Result, Trace,
    engine::{Engine, Options},
    log::reporter::LogReporter,
    process::{counters::Origin, lease::LEASE},
    rounds::{self, NextRound},
    source::Source,
    write::{
        drain,
        follower::{self, Position},
        solitary,
    },
};

/// One instance's cache. Clones share it, and its background tasks end with the last of them.
#[derive(Clone)]
pub struct Cache(Arc<Running>);

struct Running {
    engine: Arc<Engine>,
    /// `None` if the process caches by itself, so that each request sees every commit.
    drains: Option<NextRound<Instant>>,
    catch_ups: NextRound<Option<Position>>,
    _tasks: JoinSet<()>,
}

/// How a [`Cache`] is doing, for health checks and metrics.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The database answers as a primary, and the first lease is over, so writes do not wait for it.
    pub ready: bool,
    /// Why it is not ready, in words fit for a health check.
    pub problem: Option<&'static str>,
    /// The same on all instances of one database, and never on a copy of it. Put it in Redis keys of
    /// your own. It changes when the database restarts, fails over, is restored or is migrated.
    pub incarnation: Option<u64>,
    /// The epoch whose keys reads use, or `None` while they go to the database. A new one starts empty.
    pub epoch: Option<i64>,
    /// The time since the last complete drain began. Past [`LEASE`], reads go to the database.
    pub drain_lag: Duration,
    /// How many rows, pages and results have come from each place.
    pub loads: [(Origin, u64); 3],
}

impl Cache {
    /// Checks the declarations against the database, and starts to drain its change log. A Redis that
    /// is down is no error: reads use the database until it is back.
    pub async fn connect(
        catalog: &Catalog,
        db: DatabaseConnection,
        options: Options,
    ) -> Result<Self> {
        Self::with_pool(catalog, db.into(), options).await
    }

    /// Like [`connect`](Self::connect), and recovers by itself when connections go silent for good or
    /// stay with a primary that has been demoted.
    pub async fn with_pool(catalog: &Catalog, pool: Pool, options: Options) -> Result<Self> {
        let catalog = Arc::new(catalog.clone());
        let (source, renderer) =
            LogReporter::open(&catalog, &pool, &options.installing_advice).await?;
        Ok(Self::draining(Engine::new(catalog, pool, renderer, options), Arc::new(source)).await)
    }

    pub(crate) async fn draining(engine: Engine, source: Arc<dyn Source>) -> Self {
        let engine = Arc::new(engine);
        let (drains, writers) = rounds::channel();
        let (catch_ups, readers) = rounds::channel();
        let mut tasks = JoinSet::new();
        tasks.spawn(drain::run(engine.clone(), source.clone(), writers));
        tasks.spawn(async move { source.tend().await });
        tasks.spawn(follower::follow(engine.clone(), readers));

        // The first drain brings the lease, so that the first read is cached.
        if !engine.takes_over {
            let _ = timeout(LEASE, drains.wait()).await;
        }
        Self(Arc::new(Running { engine, drains: Some(drains), catch_ups, _tasks: tasks }))
    }

    pub(crate) fn solitary(engine: Engine, source: Arc<dyn Source>) -> Self {
        let (engine, (catch_ups, readers)) = (Arc::new(engine), rounds::channel());
        let mut tasks = JoinSet::new();
        tasks.spawn(solitary::run(engine.clone(), source.clone(), readers));
        tasks.spawn(async move { source.tend().await });
        Self(Arc::new(Running { engine, drains: None, catch_ups, _tasks: tasks }))
    }

    pub(crate) fn passing_through(engine: Engine) -> Self {
        let (engine, (catch_ups, _)) = (Arc::new(engine), rounds::channel());
        Self(Arc::new(Running { engine, drains: None, catch_ups, _tasks: JoinSet::new() }))
    }

    /// Makes the loader for one request. It shows every write that has settled by now, and need not
    /// show later ones, so make another after writing.
    pub async fn loader(&self) -> Loader {
        self.open(None, self.0.engine.copies.is_some()).await
    }

    /// Like [`loader`](Self::loader), and notes in `trace` where each of its reads came from.
    pub async fn traced_loader(&self, trace: &Trace) -> Loader {
        self.open(Some(trace.clone()), self.0.engine.copies.is_some()).await
    }

    /// Like [`loader`](Self::loader), and can tell what has changed even if the process keeps no copies.
    /// While such loaders are being made, a guest looks for changes three times as often.
    pub async fn watching_loader(&self) -> Loader {
        self.0.engine.is_watched.store(true, Relaxed);
        self.open(None, true).await
    }

    async fn open(&self, trace: Option<Trace>, follows: bool) -> Loader {
        let Running { engine, drains, catch_ups, .. } = &*self.0;
        // The lease comes first. The drain that renewed it has then announced before the stream is read.
        let mut store = engine.lease.store();
        // Only the stream tells which generations a guest's keys are in.
        let has_generations = engine.homes.is_some();
        let mut position = None;
        if drains.is_none() && follows {
            position = catch_ups.wait().await.flatten();
        } else if let Some(leased) = store.as_ref().filter(|_| follows || has_generations) {
            let is_leased = |it: &Position| it.store.iter().all(|it| it.epoch == leased.epoch);
            position = catch_ups.wait().await.flatten().filter(is_leased);
            trace.iter().for_each(Trace::count_round_trip);
        }
        if has_generations {
            store = position.as_ref().and_then(|position| position.store.clone());
        }
        Loader::new(engine.clone(), store, position.map(|position| position.round), trace)
    }

    /// Waits until everything that has been committed shows in every new loader, on every instance.
    ///
    /// Call it after each write, and before you answer, even if the write failed or changed nothing:
    /// it may have committed after all, or have met another's write that has not settled. This takes
    /// a millisecond or so, and one [`LEASE`] when Redis or the database is at fault.
    pub async fn settle(&self) {
        let Some(drains) = &self.0.drains else { return };
        let drained = async {
            match drains.wait().await {
                // The timer would round a past time up to its next millisecond.
                Some(settled_at) if settled_at <= Instant::now() => {}
                Some(settled_at) => sleep_until(settled_at).await,
                None => std::future::pending().await,
            }
        };
        // After one lease, each instance has either drained the change or stopped using the cache.
        let _ = timeout(LEASE, drained).await;
    }

    /// Reports without waiting for Redis or the database.
    pub fn status(&self) -> Status {
        let engine = &self.0.engine;
        let problem = engine.health.problem();
        Status {
            ready: problem.is_none(),
            problem,
            incarnation: engine.health.incarnation(),
            epoch: engine.lease.epoch(),
            drain_lag: engine.lease.age(),
            loads: engine.counters.totals(),
        }
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cache").field(&self.status()).finish()
    }
}
