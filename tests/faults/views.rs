//! Views are counted in batches. A fault may lose the last batch, but never counts one twice.

use freshet_testkit::{Client, Engine, Gate, Proxy, Server, Site, eventually};
use serde_json::json;

use crate::support::{article_field, binary, cached, publish};

const VIEWS: u64 = 7;

/// The first statement of a flush, which PostgreSQL has yet to prepare when an instance is new.
const FLUSH: &[u8] = br#"INSERT INTO "view_batches""#;

#[tokio::test(flavor = "multi_thread")]
async fn sigterm_flushes_views() {
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let server = site.serve(&[]).await;
    let id = publish(&server.sign_up("ada").await, "Ebb").await;
    cached(&server).await;
    record_views(&server.anonymous(), &id, VIEWS).await;

    server.terminate();

    assert!(server.exited().await.success());
    site.redis().kill();
    let successor = site.serve(&["--redis-url", "off"]).await;
    assert_eq!(view_count(&successor, &id).await, VIEWS);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_old_snapshot_does_not_bring_counted_views_back() {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let database = Proxy::to(site.database().url()).await;
    let server = site.serve(&["--database-url", &database.url()]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    cached(&server).await;

    // One snapshot has the views as they were recorded, and one has them in mid-flush.
    let flush = database.hold_request(FLUSH);
    record_views(&ada, &id, VIEWS).await;
    let recorded = site.redis().snapshot().await;
    flush.reached().await;
    let flushing = site.redis().snapshot().await;
    flush.release();
    eventually("the views show", || async { view_count(&server, &id).await == VIEWS }).await;

    for snapshot in [recorded, flushing] {
        site.redis().restart_from(&snapshot).await;
        await_a_flush(&server, &ada).await;
        assert_eq!(view_count(&server, &id).await, VIEWS);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flush_that_is_killed_before_its_commit_counts_once() {
    assert_eq!(count_after_a_kill(Proxy::hold_request).await, VIEWS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flush_that_is_killed_after_its_commit_counts_once() {
    assert_eq!(count_after_a_kill(Proxy::hold_reply).await, VIEWS);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_replication_id_loses_no_view_and_leaves_no_key() {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let database = Proxy::to(site.database().url()).await;
    let server = site.serve(&["--database-url", &database.url()]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    cached(&server).await;
    let flush = database.hold_request(FLUSH);
    record_views(&ada, &id, 1).await;
    flush.reached().await;
    record_views(&ada, &id, VIEWS - 1).await;

    freshet_testkit::Redis::start().await.replicate(site.redis().url()).await;
    flush.release();

    eventually("the views show", || async { view_count(&server, &id).await == VIEWS }).await;
    let keys = || site.redis().command::<Vec<String>>(&["KEYS", "*views}*"]);
    eventually("their keys are gone", || async { keys().await.is_empty() }).await;
}

/// Records views, kills their instance where `hold` stops the flush's commit, and returns the
/// count that its successor arrives at.
async fn count_after_a_kill(hold: fn(&Proxy, &[u8]) -> Gate) -> u64 {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let database = Proxy::to(site.database().url()).await;
    let victim = site.serve(&["--database-url", &database.url()]).await;
    let ada = victim.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    cached(&victim).await;

    let flush = database.hold_request(FLUSH);
    record_views(&ada, &id, VIEWS).await;
    flush.reached().await;
    let commit = hold(&database, b"COMMIT");
    flush.release();
    commit.reached().await;
    victim.kill();
    database.cut();

    let successor = site.serve(&[]).await;
    await_a_flush(&successor, &successor.client(ada.token())).await;
    view_count(&successor, &id).await
}

pub async fn record_views(reader: &Client, id: &str, count: u64) {
    for _ in 0..count {
        reader
            .data("mutation($id: ID!) { recordView(id: $id) { success } }", json!({ "id": id }))
            .await;
    }
}

pub async fn view_count(server: &Server, id: &str) -> u64 {
    article_field(&server.anonymous(), id, "viewCount").await.as_u64().expect("a count")
}

/// Waits until a view of a new article shows. Whatever else was waiting has then been counted too.
pub async fn await_a_flush(server: &Server, author: &Client) {
    let marker = publish(author, "Marker").await;
    cached(server).await;
    record_views(author, &marker, 1).await;
    eventually("a later view shows", || async { view_count(server, &marker).await > 0 }).await;
}
