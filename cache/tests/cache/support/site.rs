//! A database and a Redis, and the instances of an application that use them.

use std::time::Instant;

use freshet_cache::{Cache, Catalog, LEASE, Loader, Options};
use freshet_testkit::{Database, Engine, Proxy, Redis, eventually};
use sea_orm::{ConnectionTrait, DatabaseConnection, EntityTrait, Schema, Statement};

use super::tap::{Hold, LOG, Tap};

pub const CLAIM: &str = include_str!("../../../src/store/claim.lua");
pub const CLEAR: &str = include_str!("../../../src/store/clear.lua");
pub const WINDOW: &str = include_str!("../../../src/store/window.lua");
/// What a proxy sees of the call of [`CLEAR`] that also announces.
pub const ANNOUNCE: &[u8] = b"\r\nannounce\r\n";

/// What a proxy sees of a call of this script.
pub fn call_of(script: &str) -> Vec<u8> {
    redis::Script::new(script).get_hash().into()
}

/// Where an instance may keep things.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layers {
    CopiesAndRedis,
    RedisOnly,
    SqlOnly,
}

pub struct Site {
    /// An outside writer's connection, which no tap watches.
    pub db: DatabaseConnection,
    pub redis: Redis,
    pub database: Database,
}

pub struct Instance {
    pub cache: Cache,
    pub sql: Tap,
    /// Its own way to Redis.
    pub link: Proxy,
}

impl Site {
    pub async fn start(engine: Engine) -> Self {
        let (database, redis) = tokio::join!(Database::start(engine), Redis::start());
        // So that each call of these crosses a proxy exactly once.
        for script in [CLAIM, CLEAR] {
            redis.command::<String>(&["SCRIPT", "LOAD", script]).await;
        }
        Self { db: database.connect().await, redis, database }
    }

    pub async fn create(&self, entity: impl EntityTrait) {
        let table = Schema::new(self.db.get_database_backend()).create_table_from_entity(entity);
        self.db.execute(&table).await.unwrap();
    }

    pub async fn execute(&self, sql: &str) {
        self.db.execute_unprepared(sql).await.unwrap();
    }

    pub async fn number(&self, sql: &str) -> i64 {
        let statement = Statement::from_string(self.db.get_database_backend(), sql);
        self.db.query_one_raw(statement).await.unwrap().unwrap().try_get_by_index(0).unwrap()
    }

    /// Starts an instance, and waits out its first lease, after which `settle` is quick.
    pub async fn instance(&self, catalog: &Catalog, layers: Layers) -> Instance {
        let (mut db, link) = (self.database.connect().await, Proxy::to(self.redis.url()).await);
        let sql = Tap::on(&mut db);
        let redis = freshet_cache::Redis::open(&link.url()).unwrap();
        let options = Options::default().sql_concurrency(Instance::SQL_CONCURRENCY);
        let options = match layers {
            Layers::CopiesAndRedis => options.redis(redis),
            Layers::RedisOnly => options.redis(redis).copy_bytes(0),
            Layers::SqlOnly => options,
        };
        let cache = Box::pin(Cache::connect(catalog, db, options)).await.unwrap();
        eventually("the instance is ready", || async { cache.status().ready }).await;
        Instance { cache, sql, link }
    }

    /// Runs a Lua script with `key` set to each key in Redis that matches `pattern`, and gives the
    /// results. Keys are not text, so they cannot be passed to [`Redis::command`].
    pub async fn for_keys(&self, pattern: &str, script: &str) -> Vec<i64> {
        let script = format!(
            "local results = {{}} \
             for at, key in ipairs(redis.call('KEYS', ARGV[1])) do \
             results[at] = (function() {script} end)() end return results"
        );
        self.redis.command(&["EVAL", &script, "0", pattern]).await
    }
}

impl Instance {
    pub const SQL_CONCURRENCY: usize = 4;

    /// A loader that uses Redis. On a busy machine a lease may lapse at any time.
    pub async fn cached_loader(&self) -> Loader {
        loop {
            eventually("the instance has a lease", || async { self.epoch().is_some() }).await;
            let loader = self.cache.loader().await;
            if self.epoch().is_some() {
                return loader;
            }
        }
    }

    /// Asserts that `trial` holds. A stall of the machine can end a lease or make Redis late, and then the cache
    /// rightly does more work. So a failure counts unless there was time for that, and only then is it tried again.
    pub async fn assert_unless_stalled(&self, claim: &str, trial: impl AsyncFn() -> bool) {
        self.cache.settle().await;
        eventually(claim, || async {
            self.cached_loader().await;
            let (lag, began) = (self.cache.status().drain_lag, Instant::now());
            let holds = trial().await;
            let has_stalled = lag > LEASE / 2 || began.elapsed() > LEASE / 4;
            assert!(holds || has_stalled, "it is not true that {claim}");
            holds
        })
        .await;
    }

    pub fn epoch(&self) -> Option<i64> {
        self.cache.status().epoch
    }

    /// Repeats `read` until it needs no SQL, and gives that answer.
    pub async fn warm<T>(&self, read: impl AsyncFn(&Loader) -> T) -> T {
        for _ in 0..100 {
            let (loader, before) = (self.cached_loader().await, self.sql.reads());
            let answer = read(&loader).await;
            if self.sql.reads() == before {
                return answer;
            }
        }
        panic!("the read is never cached");
    }

    /// Stalls the next drain, just after it has read the log.
    pub async fn stall_drain(&self) -> Hold {
        self.sql.hold_after(LOG).reached().await
    }
}
