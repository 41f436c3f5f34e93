//! The one task per instance that reads the change log, clears what it affects, and renews the lease.

use std::{sync::Arc, time::Duration};

use freshet_redis::Link;
use sea_orm::{DbErr, IsolationLevel};
use tokio::time::{Instant, sleep, timeout};

use super::effects::Effects;
use crate::{
    engine::Engine,
    log::{self, Backlog, Change, Epoch, LONGEST_BACKLOG, Owner, incarnation::Inspection},
    process::lease::{LEASE, Moment},
    rounds::Rounds,
    sql::witness,
    store::Store,
};

const INTERVAL: Duration = Duration::from_millis(LEASE.as_millis() as u64 / 4);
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
    /// This and the next hold the advice on how to install the triggers.
    #[error(
        "the database has the triggers of other declarations; if this instance is the newer, {0}"
    )]
    OtherDeclarations(String),
    #[error("some of the cache's triggers are missing or disabled; {0}")]
    TriggersMissing(String),
    #[error(
        "another Redis, time zone or database server holds the epoch; all instances must share one of each"
    )]
    Displaced,
    #[error("a new epoch has begun")]
    NewEpoch,
}

/// What is to be cleared, and in which epoch.
pub(crate) struct Work {
    pub epoch: Epoch,
    pub server: String,
    pub changes: Vec<Change>,
    /// `None` if only a new epoch can cover the changes.
    pub effects: Option<Effects>,
}

impl Work {
    /// More than `most` changes call for a new epoch.
    pub async fn read(engine: &Engine, most: usize, follow_joins: bool) -> Result<Self, Fault> {
        let work = match engine.log.read(&engine.db, most).await {
            Ok(backlog) => Self::plan(engine, backlog)?,
            Err(error) => return Err(explain(engine, error).await),
        };
        if !follow_joins || !work.effects.as_ref().is_some_and(Effects::needs_joins) {
            return Ok(work);
        }
        // Most changes need no second query, so only now is a transaction worth its round trips.
        let snapshot = log::begin(&engine.db, IsolationLevel::RepeatableRead).await?;
        let mut work = Self::plan(engine, engine.log.read(&snapshot, most).await?)?;
        if let Some(effects) = work.effects.take() {
            work.effects = effects.follow_joins(engine, &snapshot).await?;
        }
        snapshot.commit().await?;
        Ok(work)
    }

    fn plan(engine: &Engine, Backlog { epoch, server, changes }: Backlog) -> Result<Self, Fault> {
        let server = server.ok_or(Fault::NotPrimary)?;
        if epoch.fingerprint != engine.fingerprint {
            return Err(Fault::OtherDeclarations(engine.installing_advice.clone()));
        }
        let Some(mut changes) = changes else {
            return Ok(Self { epoch, server, changes: Vec::new(), effects: None });
        };
        engine.sweeper.forget_drained(epoch.id, &mut changes);
        engine.announced_changes.remove_from(epoch.id, &mut changes);
        Ok(Self { epoch, server, effects: Effects::of(engine, &changes), changes })
    }
}

/// A PostgreSQL standby refuses to read the log at all, and another release's log may lack a table.
async fn explain(engine: &Engine, error: DbErr) -> Fault {
    if let DbErr::Query(_) = error {
        if let Ok(None) = witness::ask(&engine.db).await {
            return Fault::NotPrimary;
        }
        if engine
            .log
            .fingerprint(&engine.db)
            .await
            .is_ok_and(|it| it.as_ref() != Some(&engine.fingerprint))
        {
            return Fault::OtherDeclarations(engine.installing_advice.clone());
        }
    }
    Fault::Database(error)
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
    known: Option<KnownEpoch>,
    inspection: Option<Inspection>,
    server: Option<String>,
    /// Set while Redis hides its identity, so that it is not asked again for every write.
    anonymous_since: Option<Instant>,
    /// The longest backlog that the next read takes on.
    most_changes: usize,
}

/// Drains when a writer asks and four times a lease. It tells writers when they may answer.
pub(crate) async fn run(engine: Arc<Engine>, mut writers: Rounds<Instant>) {
    let mut drain = Drain {
        engine,
        known: None,
        inspection: None,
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
                    tracing::info!("the change log is being drained again");
                }
            }
            Err(Fault::NewEpoch) => continue,
            Err(fault) => {
                let outcome = drain.suffer(&fault);
                if last_fault.replace(std::mem::discriminant(&fault)) != last_fault {
                    tracing::warn!("{outcome}: {fault}");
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
        let Work { epoch, server, changes, effects } =
            self.read(matches!(link, Ok(Some(_)))).await?;
        let incarnation = self.identify(&server, &epoch).await?;

        // Even an instance without its Redis does this, so that the log stays short.
        let Some(effects) = effects else {
            tracing::info!("starting a new epoch, as that is quicker than draining the changes");
            engine.log.begin_epoch(&engine.db, epoch.id, None).await?;
            return Err(Fault::NewEpoch);
        };
        let link = link?;
        let identity = engine.identity(incarnation, link.as_ref());
        if epoch.identity != identity {
            return Err(self.claim(&epoch, &identity, link).await);
        }
        let settled_at = self.enter(&epoch);

        let store = link.map(|link| engine.store(link, epoch.id, server));
        if let Some(store) = &store {
            effects.apply(store, &changes).await?;
            store.link.confirm().await?;
        }
        engine.sweeper.add(epoch.id, &changes, store.as_ref().map(|store| &store.link));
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
        let reading = Work::read(engine, self.most_changes, follow_joins);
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
            Fault::Database(_) => health.note_problem("the database does not answer"),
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

    /// Names the database that `server` holds.
    async fn identify(&mut self, server: &str, epoch: &Epoch) -> Result<u64, Fault> {
        let Engine { db, catalog, tables, health, installing_advice, .. } = &*self.engine;
        if self.server.replace(server.to_owned()).is_some_and(|former| former != server) {
            tracing::info!("another database server answers now, or it has restarted");
            db.reconnect();
        }
        // An instance that has looked more lately may be why the epoch differs.
        let agrees = |it: &Inspection| epoch.identity.starts_with(&prefix(it.incarnation(server)));
        // A guest looks each time, since `settle` must also cover what only this shows.
        let is_fresh = |it: &Inspection| catalog.guest.is_none() && !it.is_due() && agrees(it);
        let inspection = match self.inspection.take().filter(is_fresh) {
            Some(inspection) => inspection,
            None => db.within(READ_TIMEOUT, Inspection::take(db, catalog, tables)).await?,
        };
        let inspection = self.inspection.insert(inspection);
        let incarnation = inspection.incarnation(server);
        health.note_incarnation(incarnation);
        if !inspection.has_all_triggers {
            return Err(Fault::TriggersMissing(installing_advice.clone()));
        }
        Ok(incarnation)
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
        let Engine { log, db, redis, .. } = &*self.engine;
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
        log.begin_epoch(db, epoch.id, Some(Owner { identity, redis_address }))
            .await
            .map_or_else(Fault::Database, |()| Fault::NewEpoch)
    }
}

/// The start of the identity of each epoch on this database.
pub(crate) fn prefix(incarnation: u64) -> String {
    format!("{incarnation:016x} ")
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
