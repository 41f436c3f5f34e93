//! Starting, stopping and replacing instances.

use std::sync::Arc;

use freshet_testkit::{Database, Engine, Proxy, Redis, Site, eventually, on_every_database};
use futures_util::future::join_all;

use crate::checker::{INSTANCES, Product, Workload};
use crate::support::{article_field, binary, cached, count_rows, publish, retitle};

on_every_database!(instances_that_start_together_migrate_once);

async fn instances_that_start_together_migrate_once(engine: Engine) {
    let site = Site::start(&binary(), engine).await;

    let servers = join_all([(); 4].map(|()| site.serve(&[]))).await;

    // Each run of the first migration adds a row here.
    assert_eq!(count_rows(&site.database().connect().await, "SELECT 1 FROM site").await, 1);
    let ada = servers[0].sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    for server in &servers {
        cached(server).await;
        assert_eq!(article_field(&server.anonymous(), &id, "title").await, "Ebb");
    }
    retitle(&ada, &id, "Flood").await;
    for server in &servers {
        assert_eq!(article_field(&server.anonymous(), &id, "title").await, "Flood");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_instance_outwaits_a_long_migration_on_sqlite() {
    use sea_orm::{ConnectionTrait, TransactionTrait};
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let database = site.database().connect().await;
    let migration = database.begin().await.unwrap();
    migration.execute_unprepared("CREATE TABLE busy (id INT)").await.unwrap();
    let mut command = tokio::process::Command::new(binary());
    command.args(["migrate", "--database-url", &site.database().url()]).kill_on_drop(true);
    let mut waiter = command.stderr(std::process::Stdio::piped()).spawn().unwrap();

    let mut log = tokio::io::BufReader::new(waiter.stderr.take().unwrap());
    let mut line = String::new();
    tokio::io::AsyncBufReadExt::read_line(&mut log, &mut line).await.unwrap();
    assert!(line.contains("waiting for another writer"), "{line}");
    migration.commit().await.unwrap();

    assert!(waiter.wait().await.unwrap().success());
}

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_finishes_a_running_mutation() {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let database = Proxy::to(site.database().url()).await;
    let leaving = site.serve(&["--database-url", &database.url()]).await;
    let staying = site.serve(&[]).await;
    let ada = leaving.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    assert_eq!(article_field(&staying.anonymous(), &id, "title").await, "Ebb");

    let gate = database.hold_request(b"Flood");
    let terminate = async {
        gate.reached().await;
        leaving.terminate();
        eventually("it is shutting down", || async { !leaving.is_ready().await }).await;
        gate.release();
    };
    tokio::join!(retitle(&ada, &id, "Flood"), terminate);

    assert_eq!(article_field(&staying.anonymous(), &id, "title").await, "Flood");
    assert!(leaving.exited().await.success());
}

#[tokio::test(flavor = "multi_thread")]
async fn readiness_follows_the_database_and_not_redis() {
    let database = Database::dedicated(Engine::Postgres).await;
    let site = Site::new(&binary(), database, Redis::start().await);
    site.redis().kill();
    let server = site.serve(&[]).await;

    site.database().kill();
    eventually("it is not ready", || async { !server.is_ready().await }).await;

    site.database().restart().await;
    eventually("it is ready again", || server.is_ready()).await;
    let id = publish(&server.sign_up("ada").await, "Ebb").await;
    assert_eq!(article_field(&server.anonymous(), &id, "title").await, "Ebb");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rolling_restart_fails_no_request_and_serves_nothing_stale() {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let workload = Workload::start(site, Product::Community, Default::default()).await;

    let roll = async {
        for slot in 0..INSTANCES {
            let old = workload.fleet().replace(slot).await;
            // As behind a load balancer, no request is still on its way when the signal comes.
            eventually("its requests have ended", || async { Arc::strong_count(&old) == 1 }).await;
            old.server.terminate();
            assert!(old.server.exited().await.success());
        }
    };
    workload.endure("a rolling restart", roll).await;

    workload.finish().await;
}
