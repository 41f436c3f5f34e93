//! A workload whose servers and links can be broken, and the faults of its instances.

use std::ops::Range;
use std::time::Duration;

use freshet_testkit::{Database, Engine, Proxy, Redis, Site, eventually};
use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::sleep;

use super::fault::Fault;
use super::fleet::{INSTANCES, Product};
use super::workload::Workload;
use crate::support::{binary, count_rows};

/// How many milliseconds a fault lasts: always more than a lease, so that leases run out.
const LENGTH: Range<u64> = 1_300..2_500;

pub const STATEMENT_TIMEOUT: Duration = Duration::from_secs(5);

/// A stage takes all the time that it is given. With six on two cores, a drain can outlast its lease.
static STAGES_AT_ONCE: Semaphore = Semaphore::const_new(3);

/// Each instance has its own links to Redis and to the database, which has its own server.
pub struct Stage {
    pub workload: Workload,
    pub engine: Engine,
    pub redis_links: Vec<Proxy>,
    /// None for SQLite.
    pub database_links: Vec<Proxy>,
    /// What the last failovers promoted. Before any, the site's own are in use.
    pub promoted_redis: Option<Redis>,
    pub promoted_database: Option<Database>,
    _turn: SemaphorePermit<'static>,
}

impl Stage {
    /// Unless Redis `is_identified`, its links hide its replication id, and the instances trust it.
    pub async fn start(engine: Engine, product: Product, is_identified: bool) -> Self {
        let turn = STAGES_AT_ONCE.acquire().await.expect("it is never closed");
        let site = Site::new(&binary(), Database::dedicated(engine).await, Redis::start().await);
        let links = async |url: String, count| {
            let links = join_all((0..count).map(|_| Proxy::to(&url))).await;
            links.into_iter().map(Proxy::unrecorded).collect::<Vec<_>>()
        };
        let mut redis_links = links(site.redis().url(), INSTANCES).await;
        let database_links =
            links(site.database().url(), if engine == Engine::Sqlite { 0 } else { INSTANCES })
                .await;
        if !is_identified {
            redis_links = redis_links.into_iter().map(|it| it.hiding(b"master_replid")).collect();
        }
        let flags = std::array::from_fn(|slot| {
            let mut flags = vec![
                format!("--redis-url={}", redis_links[slot].url()),
                format!("--statement-timeout={}", STATEMENT_TIMEOUT.as_secs()),
            ];
            flags.extend(database_links.get(slot).map(|it| format!("--database-url={}", it.url())));
            flags.extend((!is_identified).then(|| "--trust-unidentified-redis".to_owned()));
            flags
        });
        let workload = Workload::start(site, product, flags).await;
        Self {
            workload,
            engine,
            redis_links,
            database_links,
            promoted_redis: None,
            promoted_database: None,
            _turn: turn,
        }
    }

    /// Inflicts `fault`, mends it, and waits until the cache is in use again.
    pub async fn suffer(&mut self, fault: Fault, rng: &mut StdRng) {
        let (mut redis, mut database) = (None, None);
        let inflict = async {
            let length = Duration::from_millis(rng.random_range(LENGTH));
            let slot = rng.random_range(0..INSTANCES);
            // These draws depend on timing, and must not shift those of later faults.
            let rng = &mut StdRng::from_rng(rng);
            match fault {
                Fault::Flushed => self.repeat(&["FLUSHALL"], length).await,
                Fault::ScriptsFlushed => self.repeat(&["SCRIPT", "FLUSH"], length).await,
                Fault::Paused => self.pause_redis(length).await,
                Fault::CutOffFromOne => self.break_link(slot, Proxy::cut, length).await,
                Fault::SilentToOne => self.break_link(slot, Proxy::silence, length).await,
                Fault::Stuttering => self.stutter(length, rng).await,
                Fault::Evicting => self.evict(length).await,
                Fault::Full => self.fill_up(length).await,
                Fault::RestartedFromSnapshot => self.restart_from_snapshot(length).await,
                Fault::FailedOver => redis = Some(self.fail_over().await),
                Fault::FailedOverAndBack => self.fail_over_and_back().await,
                Fault::InstancePaused => self.pause_instance(slot, length, rng).await,
                Fault::InstanceKilled => self.kill_between_commit_and_clear(slot).await,
                Fault::DatabaseRestarted => self.restart_database(length).await,
                Fault::FillsDelayed => self.delay_fills(rng).await,
                Fault::SwitchedOver => database = Some(self.switch_over(slot, length).await),
                Fault::OnLaggingReplica => self.visit_lagging_replica(slot, length).await,
                Fault::ConnectionsSilent => self.abandon_connections().await,
                Fault::RowLocked => self.lock_a_row(length).await,
                Fault::DatabaseCopied => self.serve_a_copy(length).await,
                Fault::StreamsCut => self.cut_streams(length).await,
                Fault::StopSpanned => self.span_a_stop(slot, length).await,
                Fault::CommitsDelayed => self.delay_commits(length).await,
            }
        };
        self.workload.endure(fault.name(), inflict).await;
        self.promoted_redis = redis.or(self.promoted_redis.take());
        self.promoted_database = database.or(self.promoted_database.take());
    }

    /// It wakes to requests that began after mutations which it has not heard of.
    async fn pause_instance(&self, slot: usize, length: Duration, rng: &mut StdRng) {
        let instance = self.workload.fleet().instance(slot);
        instance.health.fail();
        instance.server.pause();
        let ask = async {
            sleep(length * 3 / 4).await;
            self.workload.interrogate(slot, 10, rng).await;
        };
        let resume = async {
            sleep(length).await;
            instance.server.resume();
        };
        tokio::join!(ask, resume);
        instance.health.recover();
    }

    /// Every link is silent from before the commit until the kill, so nobody can have cleared.
    async fn kill_between_commit_and_clear(&self, slot: usize) {
        let fleet = self.workload.fleet();
        let victim = fleet.instance(slot);
        let database = self.database().connect().await;
        let kill = async |committed: String| {
            self.redis_links.iter().for_each(Proxy::silence);
            let sql = format!("SELECT id FROM users WHERE {committed}");
            eventually("the write commits", || async { count_rows(&database, &sql).await == 1 })
                .await;
            victim.health.fail();
            victim.server.kill();
            // A cut discards what the victim had sent.
            self.redis_links[slot].cut();
            self.redis_links.iter().for_each(Proxy::restore);
        };
        self.workload.interrupt_a_write(slot, kill).await;
        fleet.replace(slot).await;
    }
}
