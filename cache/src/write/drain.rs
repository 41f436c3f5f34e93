//! The one task per instance that asks what has changed, clears what it affects, and renews the lease.

use std::{
    mem::{Discriminant, discriminant},
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use freshet_redis::Link;
use sea_orm::DbErr;
use tokio::time::{Instant, sleep, timeout};

use super::effects::Effects;
use crate::{
    engine::Engine,
    log,
    log::incarnation::prefix,
    process::{
        health::SILENT,
        lease::{LEASE, Moment},
    },
    rounds::Rounds,
    source::{Backlog, Epoch, LONGEST_BACKLOG, Owner, Report, Source},
    sql::{Intent, begin, witness},
    store::Store,
};

pub(crate) const INTERVAL: Duration = Duration::from_millis(LEASE.as_millis() as u64 / 4);
const RETRY_DELAY: Duration = Duration::from_millis(50);
/// Gives up on a silent connection. The lease has lapsed long before.
const READ_TIMEOUT: Duration = Duration::from_secs(4);
const BACKLOG_DIVISOR: usize = 20;
/// Keeps two instances with different Redis servers from taking the epoch in turns without pause.
const WAIT_AFTER_LOSS: Duration = Duration::from_secs(10 * LEASE.as_secs());

/// Why a drain did not complete.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the change log cannot be read: {0}")]
    Database(#[from] DbErr),
    #[error("{}", witness::NOT_PRIMARY)]
    NotPrimary,
    #[error(transparent)]
    Redis(#[from] freshet_redis::Error),
    #[error("{0}")]
    Unfollowed(String),
    #[error(
        "another Redis, time zone or database server holds the epoch; all instances must share one of each"
    )]
    Displaced,
    #[error("a new epoch has begun")]
    NewEpoch,
}

impl Fault {
    /// The same for faults that the log need not tell apart.
    fn kind(&self) -> (Discriminant<Self>, Option<String>) {
        let reason = if let Self::Unfollowed(reason) = self { Some(reason.clone()) } else { None };
        (discriminant(self), reason)
    }
}

/// What is to be cleared, and in which epoch.
pub(crate) struct Work {
    pub epoch: Epoch,
    pub server: String,
    pub incarnation: u64,
    /// `None` if only a new epoch can cover the changes.
    pub effects: Option<Effects>,
}

impl Work {
    /// More than `most` changes call for a new epoch.
    pub async fn read(
        engine: &Engine,
        source: &dyn Source,
        most: usize,
        follow_joins: bool,
    ) -> Result<Self, Fault> {
        let report = source.report(most, None).await;
        // A PostgreSQL standby refuses to read the log at all.
        if matches!(report, Err(DbErr::Query(_) | DbErr::Exec(_)) | Ok(Report::Unfollowed { .. }))
            && let Ok(None) = witness::ask(&engine.db).await
        {
            return Err(Fault::NotPrimary);
        }
        let work = Self::plan(engine, report?)?;
        if !follow_joins || !work.effects.as_ref().is_some_and(Effects::needs_joins) {
            return Ok(work);
        }
        // Most changes need no second query, so only now is a transaction worth its round trips.
        let snapshot = begin(&engine.db.connection(), Intent::Snapshot, log::TIMEOUTS).await?;
        let mut work = Self::plan(engine, source.report(most, Some(&snapshot)).await?)?;
        if let Some(effects) = work.effects.take() {
            work.effects = effects.follow_joins(engine, &snapshot).await?;
        }
        snapshot.commit().await?;
        Ok(work)
    }

    fn plan(engine: &Engine, report: Report) -> Result<Self, Fault> {
        let Backlog { server, incarnation, epoch, changes } = match report {
            Report::Backlog(backlog) => backlog,
            Report::NotPrimary => return Err(Fault::NotPrimary),
            Report::Unfollowed { incarnation, reason } => {
                incarnation.into_iter().for_each(|it| engine.health.note_incarnation(it));
                return Err(Fault::Unfollowed(reason));
            }
        };
        engine.health.note_incarnation(incarnation);
        let effects = changes.and_then(|mut changes| {
            engine.announced_changes.remove_from(epoch.id, &mut changes);
            Effects::of(engine, &changes)
        });
        Ok(Self { epoch, server, incarnation, effects })
    }
}

/// The epoch that this instance last drained in.
struct KnownEpoch {
    id: i64,
    identity: String,
    /// Until then another instance may still hold a lease on the epoch before.
    settled_at: Instant,
    lost_at: Option<Instant>,
}

struct Drain {
    engine: Arc<Engine>,
    source: Arc<dyn Source>,
    known: Option<KnownEpoch>,
    server: Option<String>,
    /// Set while Redis hides its identity, so that it is not asked again for every write.
    anonymous_since: Option<Instant>,
    /// The longest backlog that the next read takes on.
    most_changes: usize,
}

/// Drains when a writer asks and four times a lease. It tells writers when they may answer.
pub(crate) async fn run(
    engine: Arc<Engine>,
    source: Arc<dyn Source>,
    mut writers: Rounds<Instant>,
) {
    let mut drain = Drain {
        engine,
        source,
        known: None,
        server: None,
        anonymous_since: None,
        most_changes: LONGEST_BACKLOG,
    };
    let mut last_fault = None;
    loop {
        // Only writers who committed before the log is read may share this drain.
        writers.begin();
        match drain.once().await {
            Ok(settled_at) => {
                drain.engine.health.note_primary();
                writers.finish(&settled_at);
                if last_fault.take().is_some() {
                    tracing::info!("changes are being followed again");
                }
            }
            Err(Fault::NewEpoch) => continue,
            Err(fault) => {
                let outcome = drain.suffer(&fault);
                if last_fault.replace(fault.kind()) != last_fault {
                    tracing::warn!("{outcome}: {fault}");
                }
                sleep(RETRY_DELAY).await;
            }
        }
        // Most of a guest's writers settle nothing, so a live query hears of them only from these drains.
        let is_watched =
            drain.engine.is_watched.swap(false, Relaxed) && drain.engine.catalog.is_guest;
        let _ = timeout(if is_watched { INTERVAL / 3 } else { INTERVAL }, writers.wanted()).await;
    }
}

impl Drain {
    async fn once(&mut self) -> Result<Instant, Fault> {
        let engine = self.engine.clone();
        let link = self.connect().await;
        let started = Moment::now();
        let Work { epoch, server, incarnation, effects } =
            self.read(matches!(link, Ok(Some(_)))).await?;
        if self.server.replace(server.clone()).is_some_and(|former| former != server) {
            tracing::info!("another database server answers now, or it has restarted");
            engine.db.leave_former_server();
        }

        // Even an instance without its Redis does this, so that the log stays short.
        let Some(effects) = effects else {
            tracing::info!("starting a new epoch, since anything may have changed");
            self.source.begin_epoch(epoch.id, None).await?;
            return Err(Fault::NewEpoch);
        };
        let link = link?;
        let identity = engine.identity(incarnation, link.as_ref());
        if epoch.identity != identity {
            return Err(self.claim(&epoch, &identity, link).await);
        }
        let settled_at = self.enter(&epoch);

        let store = link.map(|link| engine.store(link, epoch.id, server));
        let changes = effects.changes.clone();
        if let Some(store) = &store {
            effects.apply(&engine, store).await?;
            store.link.confirm().await?;
        }
        // Such a Redis may lose these clears unseen. Within a lease every instance has made them for
        // itself, so each will notice that, even if this one is dead by then.
        let grace = store.as_ref().filter(|it| !it.link.is_identified()).map(|_| LEASE);
        self.source.note_cleared(epoch.id, &changes, grace);
        engine.lease.renew(started, store);
        Ok(settled_at)
    }

    /// After a read that has run out of time, the next takes on less. Without that, on a busy machine:
    ///
    /// 1. An outside statement logs 30,000 changes.
    /// 2. Reading the first 20,000 takes too long, so the drain never learns that there are more.
    /// 3. It tries the same again, for ever, and no epoch begins.
    async fn read(&mut self, follow_joins: bool) -> Result<Work, Fault> {
        let (engine, started) = (&self.engine, Instant::now());
        let reading = Work::read(engine, &*self.source, self.most_changes, follow_joins);
        let work = engine.db.within(READ_TIMEOUT, reading).await;
        if work.is_ok() {
            self.most_changes = LONGEST_BACKLOG;
        } else if started.elapsed() >= READ_TIMEOUT {
            self.most_changes = self.most_changes.div_ceil(BACKLOG_DIVISOR);
        }
        work
    }

    /// Notes a fault, and says what it means for requests.
    fn suffer(&mut self, fault: &Fault) -> &'static str {
        let Engine { health, db, lease, .. } = &*self.engine;
        match fault {
            Fault::Database(_) => health.note_problem(SILENT),
            Fault::NotPrimary => {
                health.note_problem(witness::NOT_PRIMARY);
                lease.revoke();
                // The address may lead to the new primary by now, where the open connections do not.
                db.reconnect();
                self.known = None;
            }
            _ => {
                health.note_primary();
                return "serving from the database";
            }
        }
        "not ready"
    }

    /// `None` if this instance runs without Redis.
    async fn connect(&mut self) -> Result<Option<Link>, freshet_redis::Error> {
        let Some(redis) = &self.engine.redis else { return Ok(None) };
        if self.anonymous_since.is_some_and(|since| since.elapsed() < WAIT_AFTER_LOSS) {
            return Ok(None);
        }
        match redis.connect().await {
            Err(error @ (freshet_redis::Error::Anonymous | freshet_redis::Error::Unidentified)) => {
                if self.anonymous_since.replace(Instant::now()).is_none() {
                    tracing::warn!("running uncached: {error}");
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
        let known = self.known.take().filter(|known| known.id == epoch.id);
        let settled_at = known.map_or_else(|| Instant::now() + LEASE, |known| known.settled_at);
        let identity = epoch.identity.clone();
        self.known = Some(KnownEpoch { id: epoch.id, identity, settled_at, lost_at: None });
        settled_at
    }

    async fn claim(&mut self, epoch: &Epoch, identity: &str, link: Option<Link>) -> Fault {
        let Engine { db, redis, .. } = &*self.engine;
        if let Some(known) = self.known.as_mut().filter(|known| known.identity == identity) {
            let lost_at = known.lost_at.get_or_insert_with(|| {
                // The other instance may know of a failover that these connections have not shown yet.
                link.iter().for_each(Link::close);
                db.reconnect();
                Instant::now()
            });
            if lost_at.elapsed() < WAIT_AFTER_LOSS {
                return Fault::Displaced;
            }
        }
        self.known = None;
        let redis_address =
            redis.as_ref().filter(|_| link.is_some()).map_or("", |redis| redis.address());
        let begun =
            self.source.begin_epoch(epoch.id, Some(Owner { identity, redis_address })).await;
        begun.map_or_else(Fault::Database, |()| Fault::NewEpoch)
    }
}

impl Engine {
    /// The one that readers have, if it is the same, since only readers of one store share a batch.
    fn store(&self, link: Link, epoch: i64, server: String) -> Arc<Store> {
        let is_same = |store: &Arc<Store>| {
            (store.epoch, &store.server, store.link.identity()) == (epoch, &server, link.identity())
        };
        let current = self.lease.store().filter(is_same);
        current.unwrap_or_else(|| Arc::new(Store::new(self.catalog.clone(), link, epoch, server)))
    }

    /// Instances share an epoch only if this is the same.
    pub fn identity(&self, incarnation: u64, link: Option<&Link>) -> String {
        match link {
            Some(link) => format!("{}{} {}", prefix(incarnation), link.identity(), self.variant),
            None => format!("{}none", prefix(incarnation)),
        }
    }
}
