//! The faults of Redis, and of the links to it.

use std::time::{Duration, Instant};

use freshet_testkit::{Proxy, Redis};
use rand::RngExt;
use rand::rngs::StdRng;
use tokio::time::sleep;

use super::fleet::INSTANCES;
use super::stage::Stage;

const STORE_ROWS: &str = include_str!("../../../cache/src/store/swap.lua");

impl Stage {
    fn redis(&self) -> &Redis {
        self.promoted_redis.as_ref().unwrap_or(self.workload.fleet().site.redis())
    }

    async fn configure(&self, settings: &[&str]) {
        self.redis().command::<()>(&[&["CONFIG", "SET"], settings].concat()).await;
    }

    pub async fn repeat(&self, command: &[&str], length: Duration) {
        const TIMES: u32 = 10;
        for _ in 0..TIMES {
            self.redis().command::<()>(command).await;
            sleep(length / TIMES).await;
        }
    }

    pub async fn pause_redis(&self, length: Duration) {
        self.redis().pause();
        sleep(length).await;
        self.redis().resume();
    }

    pub async fn break_link(&self, slot: usize, how: fn(&Proxy), length: Duration) {
        how(&self.redis_links[slot]);
        sleep(length).await;
        self.redis_links[slot].restore();
    }

    /// Delays too short to count as an outage let one instance's fill land after another's clear.
    pub async fn stutter(&self, length: Duration, rng: &mut StdRng) {
        let start = Instant::now();
        while start.elapsed() < 2 * length {
            let delay = Duration::from_millis(rng.random_range(20..150));
            self.break_link(rng.random_range(0..INSTANCES), Proxy::silence, delay).await;
        }
    }

    /// Ballast pushes the keys out. With one sample, even those in constant use are at risk.
    pub async fn evict(&self, length: Duration) {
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
    pub async fn fill_up(&self, length: Duration) {
        self.configure(&["maxmemory-policy", "noeviction"]).await;
        self.configure(&["maxmemory", "1"]).await;
        sleep(length).await;
        self.configure(&["maxmemory", "0"]).await;
    }

    pub async fn restart_from_snapshot(&self, length: Duration) {
        let snapshot = self.redis().snapshot().await;
        self.workload.progress().await;
        self.redis().kill();
        sleep(length).await;
        self.going_back(self.redis().restart_from(&snapshot)).await;
    }

    async fn going_back(&self, step: impl Future<Output = ()>) {
        self.workload.report().redis_went_back = Some(Instant::now());
        step.await;
        self.workload.report().redis_went_back = Some(Instant::now());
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
    pub async fn fail_over(&self) -> Redis {
        let successor = self.lagging_successor().await;
        self.going_back(async {
            self.redis_links.iter().for_each(|it| it.redirect(successor.url()))
        })
        .await;
        self.redis().kill();
        successor
    }

    /// The data goes back in time behind connections that never close.
    pub async fn fail_over_and_back(&self) {
        let successor = self.lagging_successor().await;
        self.going_back(self.redis().replicate(successor.url())).await;
        self.redis().promote().await;
    }

    /// After a flush, whatever one instance has selected reaches Redis long after the next writes.
    pub async fn delay_fills(&self, rng: &mut StdRng) {
        let fill = redis::Script::new(STORE_ROWS);
        for _ in 0..12 {
            let (link, delay) =
                (&self.redis_links[rng.random_range(0..INSTANCES)], Duration::from_millis(200));
            link.delay(fill.get_hash().as_bytes(), delay);
            self.redis().command::<()>(&["FLUSHALL"]).await;
            sleep(2 * delay).await;
            link.delay(b"", Duration::ZERO);
        }
    }
}
