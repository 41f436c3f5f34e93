//! A copy of a database is a site of its own, and so is a database that has gone back in time.

use freshet_testkit::{Database, Engine, Redis, Server, Site, eventually, on_every_database};
use serde_json::json;

use crate::support::{article_field, binary, cached, error_code, publish, retitle};
use crate::views::{await_a_flush, record_views, view_count};

on_every_database!(a_copy_shares_nothing_with_its_original, a_restore_in_place_needs_no_command);

async fn a_copy_shares_nothing_with_its_original(engine: Engine) {
    let site = Site::start(&binary(), engine).await;
    let production = site.serve(&[]).await;
    let ada = production.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    let copy = site.database().copy().await;
    let staging = site.serve(&["--database-url", &copy.url()]).await;
    tokio::join!(cached(&production), cached(&staging));

    retitle(&staging.client(ada.token()), &id, "Staged").await;
    let ben = staging.sign_up("ben").await;
    assert_eq!(article_field(&ben, &id, "title").await, "Staged");
    record_views(&ada, &id, 5).await;
    record_views(&ben, &id, 2).await;

    assert_eq!(article_field(&ada, &id, "title").await, "Ebb");
    let intruder = production.client(ben.token()).request("{ viewer { id } }", json!({})).await;
    assert_eq!(error_code(&intruder), Some("UNAUTHENTICATED"));
    tokio::join!(await_a_flush(&production, &ada), await_a_flush(&staging, &ben));
    assert_eq!([view_count(&production, &id).await, view_count(&staging, &id).await], [5, 2]);
}

async fn a_restore_in_place_needs_no_command(engine: Engine) {
    let site = Site::start(&binary(), engine).await;
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    let backup = site.database().dump().await;
    retitle(&ada, &id, "Lost").await;
    assert_cached_title(&server, &id, "Lost").await;

    site.database().restore(&backup).await;

    assert_cached_title(&server, &id, "Ebb").await;
    retitle(&ada, &id, "Flood").await;
    assert_eq!(article_field(&ada, &id, "title").await, "Flood");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_is_put_back_between_two_runs_needs_no_command() {
    let site = Site::start(&binary(), Engine::Sqlite).await;
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    let backup = site.database().dump().await;
    retitle(&ada, &id, "Lost").await;
    assert_cached_title(&server, &id, "Lost").await;
    server.kill();

    let file = site.database().url().replace("sqlite://", "");
    std::fs::write(&file, backup.0).unwrap();
    for leftover in ["-wal", "-shm"] {
        std::fs::remove_file(file.clone() + leftover).unwrap();
    }

    assert_eq!(article_field(&site.serve(&[]).await.anonymous(), &id, "title").await, "Ebb");
}

/// The server outlives the crash of one of its processes, and so keeps its name.
#[tokio::test(flavor = "multi_thread")]
async fn a_crash_that_empties_the_log_starts_a_new_epoch() {
    let site =
        Site::new(&binary(), Database::dedicated(Engine::Postgres).await, Redis::start().await);
    let server = site.serve(&[]).await;
    let id = publish(&server.sign_up("ada").await, "Ebb").await;
    assert_cached_title(&server, &id, "Ebb").await;

    server.pause();
    site.database().execute("UPDATE articles SET title = 'Flood'").await;
    let crash = "COPY (SELECT) TO PROGRAM 'kill -9 $PPID'";
    assert!(
        !site.database().tool("psql", &["--command", crash]).output().unwrap().status.success()
    );
    server.resume();

    assert_cached_title(&server, &id, "Flood").await;
}

async fn assert_cached_title(server: &Server, id: &str, title: &str) {
    let query = format!(r#"{{ article(id: "{id}") {{ title }} }}"#);
    let shows = || async {
        server.anonymous().request(&query, json!({})).await["data"]["article"]["title"] == title
    };
    eventually(&format!("the title is {title}"), shows).await;
    server.ready().await;
    cached(server).await;
    assert_eq!(article_field(&server.anonymous(), id, "title").await, title);
}
