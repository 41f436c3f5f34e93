//! Other tests pass in vain if the kit's faults do not bite, so these check that they do.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use freshet_testkit::{
    Cluster, Database, Engine, Proxy, Redis, Security, Sentinel, eventually, on_every_database,
};
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, AsyncTypedCommands, RedisResult};
use sea_orm::{ConnectionTrait, Statement};

on_every_database!(each_database_starts_empty);

async fn each_database_starts_empty(engine: Engine) {
    let (first, second) = tokio::join!(Database::start(engine), Database::start(engine));
    first.execute("CREATE TABLE notes (id INT)").await;
    second.execute("CREATE TABLE notes (id INT)").await;

    first.execute("INSERT INTO notes VALUES (1)").await;

    assert_eq!(count_notes(&first).await, 1);
    assert_eq!(count_notes(&second).await, 0);
}

#[tokio::test]
async fn commits_survive_a_crash() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let database = Database::dedicated(engine).await;
        database.execute("CREATE TABLE notes (id INT)").await;
        database.execute("INSERT INTO notes VALUES (1)").await;

        database.restart().await;

        assert_eq!(count_notes(&database).await, 1, "on {engine:?}");
    }
}

#[tokio::test]
async fn a_proxy_can_read_what_goes_to_a_database() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let database = Database::start(engine).await;
        let proxy = Proxy::to(database.url()).await;
        let connection = sea_orm::Database::connect(proxy.url()).await.unwrap();

        connection.execute_unprepared("SELECT 4242").await.unwrap();

        assert_eq!(proxy.count(b"SELECT 4242"), 1, "on {engine:?}");
    }
}

#[tokio::test]
async fn redis_restarts_from_a_snapshot_or_empty() {
    let redis = Redis::start().await;
    redis.command::<()>(&["SET", "tide", "low"]).await;
    let snapshot = redis.snapshot().await;
    redis.command::<()>(&["SET", "tide", "high"]).await;

    redis.restart_from(&snapshot).await;
    assert_eq!(tide(&redis).await.as_deref(), Some("low"));

    redis.restart().await;
    assert_eq!(tide(&redis).await, None);
}

#[tokio::test]
async fn a_held_request_stalls_only_its_connection() {
    let redis = Redis::start().await;
    let proxy = Proxy::to(redis.url()).await;
    let gate = proxy.hold_request(b"high");
    let mut writer = connect(&proxy).await.unwrap();
    let write = tokio::spawn(async move { writer.set("tide", "high").await });

    gate.reached().await;
    let mut reader = connect(&proxy).await.unwrap();
    assert_eq!(reader.get("tide").await.unwrap(), None);

    gate.release();
    write.await.unwrap().unwrap();
    assert_eq!(tide(&redis).await.as_deref(), Some("high"));
}

#[tokio::test]
async fn a_held_reply_belongs_to_a_command_that_ran() {
    let redis = Redis::start().await;
    let proxy = Proxy::to(redis.url()).await;
    let gate = proxy.hold_reply(b"high");
    let mut writer = connect(&proxy).await.unwrap();
    let write = tokio::spawn(async move { writer.set("tide", "high").await });

    gate.reached().await;
    assert_eq!(tide(&redis).await.as_deref(), Some("high"));
    assert!(!write.is_finished());

    gate.release();
    write.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_silence_delays_and_a_cut_closes() {
    let redis = Redis::start().await;
    let proxy = Proxy::to(redis.url()).await;
    let mut connection = connect(&proxy).await.unwrap();
    let mut writer = connection.clone();

    proxy.silence();
    let write = tokio::spawn(async move { writer.set("tide", "high").await });
    eventually("the write is sent", || async { proxy.count(b"high") == 1 }).await;
    assert_eq!(tide(&redis).await, None);
    proxy.restore();
    write.await.unwrap().unwrap();

    proxy.cut();
    proxy.restore();
    assert!(connection.get("tide").await.is_err());
    assert!(connect(&proxy).await.unwrap().exists("tide").await.unwrap());
}

#[tokio::test]
async fn sentinel_promotes_the_replica() {
    let sentinel = Sentinel::start(&Security::default().with_password().with_tls()).await;
    let before = sentinel.primary().await.url();

    sentinel.fail_over().await;

    assert_ne!(sentinel.primary().await.url(), before);
}

#[tokio::test]
async fn a_cluster_moves_slots_and_fails_over() {
    let cluster = Cluster::start(&Security::default().with_password().with_tls()).await;
    let primaries = cluster.primaries().await;
    // The tag `b` hashes to slot 3300, which the first primary starts with.
    primaries[0].command::<()>(&["SET", "{b}tide", "low"]).await;

    assert_eq!(cluster.migrate_slots(primaries[0], primaries[1]).await, 1);
    cluster.fail_over(primaries[0]).await;

    assert_eq!(primaries[1].command::<String>(&["GET", "{b}tide"]).await, "low");
}

/// Runs itself as a child, which starts a Redis and is then killed.
#[tokio::test]
async fn a_killed_test_leaves_nothing_behind() {
    const IS_CHILD: &str = "FRESHET_TEST_IS_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        let redis = Redis::start().await;
        let (_, folder): (String, String) = redis.command(&["CONFIG", "GET", "dir"]).await;
        let port: u16 = redis.info("tcp_port").await.unwrap();
        redis.pause();
        eprintln!("{port} {folder}");
        // This returns only if the parent dies first.
        std::io::stdin().read_line(&mut String::new()).unwrap();
        return;
    }

    let mut child = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "a_killed_test_leaves_nothing_behind", "--nocapture"])
        .env(IS_CHILD, "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let line = lines.next().unwrap().unwrap();
    let (port, folder) = line.split_once(' ').unwrap();
    let is_listening = || TcpStream::connect(format!("127.0.0.1:{port}")).is_ok();
    assert!(is_listening() && Path::new(folder).exists());

    child.kill().unwrap();
    child.wait().unwrap();

    eventually("Redis and its folder are gone", || async {
        !is_listening() && !Path::new(folder).exists()
    })
    .await;
}

async fn count_notes(database: &Database) -> usize {
    let connection = database.connect().await;
    let select = Statement::from_string(connection.get_database_backend(), "SELECT id FROM notes");
    connection.query_all_raw(select).await.unwrap().len()
}

async fn tide(redis: &Redis) -> Option<String> {
    redis.command(&["GET", "tide"]).await
}

async fn connect(proxy: &Proxy) -> RedisResult<MultiplexedConnection> {
    let patient =
        AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
    redis::Client::open(proxy.url())?.get_multiplexed_async_connection_with_config(&patient).await
}
