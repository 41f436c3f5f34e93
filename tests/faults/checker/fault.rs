//! What breaks, and how.

use std::ops::Range;
use std::time::{Duration, Instant};

use freshet_testkit::{Database, Engine, Proxy, Redis, Site, eventually};
use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::time::sleep;

use super::fleet::INSTANCES;
use super::workload::Workload;
use crate::support::{binary, count_rows};

/// How many milliseconds a fault lasts: always more than a lease, so that leases run out.
const LENGTH: Range<u64> = 1_300..2_500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Flushed,
    ScriptsFlushed,
    Paused,
    CutOffFromOne,
    SilentToOne,
    Stuttering,
    Evicting,
    Full,
    RestartedFromSnapshot,
    FailedOver,
    FailedOverAndBack,
    InstancePaused,
    InstanceKilled,
    DatabaseRestarted,
}

impl Fault {
    pub const ALL: [Self; 14] = [
        Self::Flushed,
        Self::ScriptsFlushed,
        Self::Paused,
        Self::CutOffFromOne,
        Self::SilentToOne,
        Self::Stuttering,
        Self::Evicting,
        Self::Full,
        Self::RestartedFromSnapshot,
        Self::FailedOver,
        Self::FailedOverAndBack,
        Self::InstancePaused,
        Self::InstanceKilled,
        Self::DatabaseRestarted,
    ];

    /// Whether its outcome turns on the database's locks, transactions or recovery.
    pub fn involves_the_database(self) -> bool {
        matches!(
            self,
            Self::RestartedFromSnapshot
                | Self::InstancePaused
                | Self::InstanceKilled
                | Self::DatabaseRestarted
        )
    }

    fn name(self) -> &'static str {
        match self {
            Self::Flushed => "Redis flushed",
            Self::ScriptsFlushed => "Redis's scripts flushed",
            Self::Paused => "Redis paused",
            Self::CutOffFromOne => "Redis cut off from one instance",
            Self::SilentToOne => "Redis silent to one instance",
            Self::Stuttering => "Redis slow to one instance after another",
            Self::Evicting => "Redis evicting under allkeys-lru",
            Self::Full => "Redis full under noeviction",
            Self::RestartedFromSnapshot => "Redis dead, then restarted from an old snapshot",
            Self::FailedOver => "Redis failed over to a replica that lags",
            Self::FailedOverAndBack => "Redis demoted, resynced and promoted, sockets open",
            Self::InstancePaused => "an instance stopped and resumed",
            Self::InstanceKilled => "an instance killed between commit and clear",
            Self::DatabaseRestarted => "the database crashed and restarted",
        }
    }
}

/// A workload in which each instance has its own link to Redis, and the database its own server.
pub struct Stage {
    pub workload: Workload,
    links: Vec<Proxy>,
    /// The Redis that the last failover promoted. Before any, the site's own is in use.
    promoted: Option<Redis>,
}

impl Stage {
    pub async fn start(engine: Engine) -> Self {
        let site = Site::new(&binary(), Database::dedicated(engine).await, Redis::start().await);
        let links = join_all((0..INSTANCES).map(|_| Proxy::to(site.redis().url()))).await;
        let links: Vec<_> = links.into_iter().map(Proxy::unrecorded).collect();
        let workload = Workload::start(site, std::array::from_fn(|slot| links[slot].url())).await;
        Self { workload, links, promoted: None }
    }

    /// Inflicts `fault`, mends it, and waits until the cache is in use again.
    pub async fn suffer(&mut self, fault: Fault, rng: &mut StdRng) {
        let mut promoted = None;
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
                Fault::FailedOver => promoted = Some(self.fail_over().await),
                Fault::FailedOverAndBack => self.fail_over_and_back().await,
                Fault::InstancePaused => self.pause_instance(slot, length, rng).await,
                Fault::InstanceKilled => self.kill_between_commit_and_clear(slot).await,
                Fault::DatabaseRestarted => self.restart_database(length).await,
            }
        };
        self.workload.endure(fault.name(), inflict).await;
        self.promoted = promoted.or(self.promoted.take());
    }

    fn redis(&self) -> &Redis {
        self.promoted.as_ref().unwrap_or(self.workload.fleet().site.redis())
    }

    async fn configure(&self, settings: &[&str]) {
        self.redis().command::<()>(&[&["CONFIG", "SET"], settings].concat()).await;
    }

    async fn repeat(&self, command: &[&str], length: Duration) {
        const TIMES: u32 = 10;
        for _ in 0..TIMES {
            self.redis().command::<()>(command).await;
            sleep(length / TIMES).await;
        }
    }

    async fn pause_redis(&self, length: Duration) {
        self.redis().pause();
        sleep(length).await;
        self.redis().resume();
    }

    async fn break_link(&self, slot: usize, how: fn(&Proxy), length: Duration) {
        how(&self.links[slot]);
        sleep(length).await;
        self.links[slot].restore();
    }

    /// Delays too short to count as an outage let one instance's fill land after another's clear.
    async fn stutter(&self, length: Duration, rng: &mut StdRng) {
        let start = Instant::now();
        while start.elapsed() < 2 * length {
            let delay = Duration::from_millis(rng.random_range(20..150));
            self.break_link(rng.random_range(0..INSTANCES), Proxy::silence, delay).await;
        }
    }

    /// Ballast pushes the keys out. With one sample, even those in constant use are at risk.
    async fn evict(&self, length: Duration) {
        const BALLAST_BYTES: u64 = 16 * 1024;
        let redis = self.redis();
        let figure = async |field| redis.info::<u64>(field).await.expect("a field of INFO");
        let evicted_before = figure("evicted_keys").await;
        let limit = (figure("used_memory").await + 16 * BALLAST_BYTES).to_string();
        self.configure(&["maxmemory-policy", "allkeys-lru", "maxmemory-samples", "1"]).await;
        self.configure(&["maxmemory", &limit]).await;

        let start = Instant::now();
        for serial in 0.. {
            // Redis refuses the ballast when clients' buffers alone exceed the limit.
            let add = format!("redis.pcall('SETRANGE', KEYS[1], {BALLAST_BYTES}, 'x')");
            redis.command::<()>(&["EVAL", &add, "1", &format!("ballast:{serial}")]).await;
            if start.elapsed() > length && figure("evicted_keys").await > evicted_before {
                break;
            }
            sleep(Duration::from_millis(10)).await;
        }
        self.configure(&["maxmemory", "0"]).await;
    }

    /// Redis now accepts `DEL` and refuses whatever would store something.
    async fn fill_up(&self, length: Duration) {
        self.configure(&["maxmemory-policy", "noeviction"]).await;
        self.configure(&["maxmemory", "1"]).await;
        sleep(length).await;
        self.configure(&["maxmemory", "0"]).await;
    }

    async fn restart_from_snapshot(&self, length: Duration) {
        let snapshot = self.redis().snapshot().await;
        self.workload.progress().await;
        self.redis().kill();
        sleep(length).await;
        self.redis().restart_from(&snapshot).await;
    }

    /// Promotes a replica that has missed the latest clears.
    async fn lagging_successor(&self) -> Redis {
        let replica = Redis::start().await;
        let replication = Proxy::to(self.redis().url()).await.unrecorded();
        replica.replicate(replication.url()).await;
        // A first replica changes the primary's identity. It must get keys from after that.
        self.workload.progress().await;
        replication.silence();
        self.workload.progress().await;
        replica.promote().await;
        replica
    }

    /// No lease runs out here: the successor answers at once, with old data.
    async fn fail_over(&self) -> Redis {
        let successor = self.lagging_successor().await;
        for link in &self.links {
            link.redirect(successor.url());
        }
        self.redis().kill();
        successor
    }

    /// The data goes back in time behind connections that never close.
    async fn fail_over_and_back(&self) {
        let successor = self.lagging_successor().await;
        self.redis().replicate(successor.url()).await;
        self.redis().promote().await;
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
        let database = fleet.site.database().connect().await;
        let kill = async |committed: String| {
            self.links.iter().for_each(Proxy::silence);
            let sql = format!("SELECT id FROM users WHERE {committed}");
            eventually("the write commits", || async { count_rows(&database, &sql).await == 1 })
                .await;
            victim.health.fail();
            victim.server.kill();
            // A cut discards what the victim had sent.
            self.links[slot].cut();
            self.links.iter().for_each(Proxy::restore);
        };
        self.workload.interrupt_a_write(slot, kill).await;
        fleet.replace(slot).await;
    }

    async fn restart_database(&self, length: Duration) {
        let fleet = self.workload.fleet();
        fleet.database_health.fail();
        fleet.site.database().kill();
        sleep(length).await;
        fleet.site.database().restart().await;
        for instance in fleet.instances() {
            eventually("an instance is ready again", || instance.server.is_ready()).await;
        }
        fleet.database_health.recover();
    }
}
