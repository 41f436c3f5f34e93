//! Sentinel, Cluster, TLS, passwords, and a Redis that cannot be identified.

use freshet_testkit::{
    Cluster, Database, Engine, Redis, Security, Sentinel, Server, Site, eventually,
};

use crate::checker::{INSTANCES, Product, Workload};
use crate::support::{article_field, binary, cached, is_cached, publish, retitle};

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_stale_through_a_sentinel_failover() {
    let security = Security::default().with_password();
    let sentinel = Sentinel::start(&security).await;
    let workload = workload_on(sentinel.url()).await;

    workload.endure("Sentinel failed over", sentinel.fail_over()).await;

    assert!(lookups(sentinel.primary().await).await > 0, "the new primary is unused");
    workload.finish().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_stale_through_a_slot_migration_and_a_cluster_failover() {
    let cluster = Cluster::start(&Security::default()).await;
    let workload = workload_on(cluster.url()).await;
    workload.progress().await;
    let primaries = cluster.primaries().await;
    for primary in &primaries {
        assert!(keys(primary).await > 0, "{} holds no key", primary.url());
    }

    // Each primary gives up every slot that is in use, so the busiest ones move too.
    let migrate = async {
        for (from, to) in [(0, 1), (2, 0), (1, 2)] {
            assert!(cluster.migrate_slots(primaries[from], primaries[to]).await > 0);
        }
    };
    workload.endure("slots migrated", migrate).await;
    workload.endure("a primary failed over", cluster.fail_over(primaries[0])).await;

    for primary in cluster.primaries().await {
        assert!(lookups(primary).await > 0, "{} is unused", primary.url());
    }
    workload.finish().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn one_redis_takes_tls_and_a_password() {
    let security = Security::default().with_tls().with_password();
    let redis = Redis::secured(&security).await;

    assert_caches_on(&redis.url(), &security).await;

    assert!(keys(&redis).await > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn sentinel_takes_tls_and_passwords() {
    let security = Security::default().with_tls().with_password();
    let sentinel = Sentinel::start(&security).await;

    assert_caches_on(&sentinel.url(), &security).await;

    assert!(keys(sentinel.primary().await).await > 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cluster_takes_tls_and_a_password() {
    let security = Security::default().with_tls().with_password();
    let cluster = Cluster::start(&security).await;

    assert_caches_on(&cluster.url(), &security).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_documented_user_signs_in_to_a_numbered_database() {
    let docs = include_str!("../../docs/deployment.md");
    let commands =
        docs.lines().find(|line| line.starts_with("+@read")).expect("the documented commands");
    // Before Redis 7, that category lacks the command.
    let commands = commands.replace("+@connection", "+@connection -select");
    let redis =
        Redis::configured(&format!("user freshet on >hunter22 ~freshet:* {commands}")).await;
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let url = redis.url().replace("://", "://freshet:hunter22@") + "/3";
    let server = site.serve(&["--redis-url", &url]).await;
    cached(&server).await;

    assert_shows_an_edit(&server).await;

    assert!(redis.command::<String>(&["CLIENT", "LIST"]).await.contains("user=freshet"));
    assert!(redis.info::<String>("db3").await.is_some());
    assert_eq!(keys(&redis).await, 0, "database 0 is in use");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_certificate_from_an_unknown_authority_is_refused() {
    let redis = Redis::secured(&Security::default().with_tls()).await;
    let stranger = Security::default().with_tls();
    let site = Site::new(&binary(), Database::start(Engine::Sqlite).await, redis)
        .with_env("SSL_CERT_FILE", stranger.authority());

    assert_runs_uncached(&site, &[], "certificate").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_wrong_password_costs_only_the_cache() {
    let redis = Redis::secured(&Security::default().with_password()).await;
    let wrong = redis.url().replace("://:", "://:swordfish");
    let site = Site::new(&binary(), Database::start(Engine::Sqlite).await, redis);

    let logs = assert_runs_uncached(&site, &["--redis-url", &wrong], "password").await;

    assert!(!logs.contains("swordfish"), "the password was logged:\n{logs}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_redis_that_hides_info_is_not_trusted() {
    for hiding in [r#"rename-command INFO """#, "user default on nopass ~* &* +@all -info"] {
        let redis = Redis::configured(hiding).await;
        let site = Site::new(&binary(), Database::start(Engine::Sqlite).await, redis);

        assert_runs_uncached(&site, &[], "hides info").await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_redis_without_a_replication_id_is_used_only_when_trusted() {
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let hosted = freshet_testkit::Proxy::to(site.redis().url()).await.hiding(b"master_replid");

    let logs =
        assert_runs_uncached(&site, &["--redis-url", &hosted.url()], "no master_replid").await;

    assert!(logs.contains("--trust-unidentified-redis") && !logs.contains("allow INFO"), "{logs}");
    cached(&site.serve(&["--redis-url", &hosted.url(), "--trust-unidentified-redis"]).await).await;
}

async fn workload_on(redis_url: String) -> Workload {
    let site = Site::start(&binary(), Engine::Postgres).await;
    Workload::start(
        site,
        Product::Community,
        [(); INSTANCES].map(|()| vec![format!("--redis-url={redis_url}")]),
    )
    .await
}

async fn assert_caches_on(redis_url: &str, security: &Security) {
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let site = site.with_env("SSL_CERT_FILE", security.authority());
    let server = site.serve(&["--redis-url", redis_url]).await;
    cached(&server).await;

    assert_shows_an_edit(&server).await;
}

/// Checks that an instance works without the cache and logs `reason`, in any case. Returns its log.
async fn assert_runs_uncached(site: &Site, flags: &[&str], reason: &str) -> String {
    let server = site.serve(flags).await;

    assert_shows_an_edit(&server).await;

    assert!(!is_cached(&server).await);
    eventually("the log says why", || async { server.logs().to_lowercase().contains(reason) })
        .await;
    server.logs()
}

async fn assert_shows_an_edit(server: &Server) {
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    assert_eq!(article_field(&server.anonymous(), &id, "title").await, "Ebb");

    retitle(&ada, &id, "Flood").await;

    assert_eq!(article_field(&server.anonymous(), &id, "title").await, "Flood");
}

async fn keys(redis: &Redis) -> u64 {
    redis.command(&["DBSIZE"]).await
}

/// How many reads it has answered with a key's value.
async fn lookups(redis: &Redis) -> u64 {
    redis.info("keyspace_hits").await.expect("a field of INFO")
}
