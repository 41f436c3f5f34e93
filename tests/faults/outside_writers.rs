//! Writes that bypass the server show within one lease.
//!
//! The sleeps here are the promise itself: a read that starts a lease after the commit must show it,
//! however slow the machine is.

use std::time::{Duration, Instant};

use freshet_testkit::{Client, Database, Engine, Redis, Site, eventually, on_every_database};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::support::{
    LEASE, article_field, binary, cached, count_rows, publish, retitle, row_id, setting,
};

on_every_database!(
    each_statement_shows_in_rows_and_lists,
    search_follows_an_outside_edit,
    a_huge_statement_does_not_stall_reads
);

async fn each_statement_shows_in_rows_and_lists(engine: Engine) {
    let site = Site::start(&binary(), engine).await;
    let server = site.serve(&[]).await;
    let (ada, ben) = (server.sign_up("ada").await, server.sign_up("ben").await);
    let ada_id = user_id(&ada).await;
    let follow = "mutation($id: ID!) { followUser(id: $id) { __typename } }";
    ben.data(follow, json!({ "id": ada_id })).await;
    let ebb = publish(&ada, "Ebb").await;
    cached(&server).await;
    assert_eq!(titles(&ben).await, ["Ebb"]);
    assert_eq!(article_field(&ben, "Article:500", "title").await, Value::Null);
    let write = async |sql: &str| {
        site.database().execute(sql).await;
        sleep(LEASE).await;
    };

    write(&format!(
        "INSERT INTO articles (id, author_id, title, body, published_at)
         VALUES (500, {}, 'Neap', 'Low.', 1000)",
        row_id(&ada_id),
    ))
    .await;
    assert_eq!(titles(&ben).await, ["Ebb", "Neap"]);
    assert_eq!(article_field(&ben, "Article:500", "excerpt").await, "Low.");
    assert_eq!(article_field(&ben, "Article:500", "bodyHtml").await, "<p>Low.</p>\n");

    write("UPDATE articles SET title = 'Spring', body = '*High.*' WHERE id = 500").await;
    assert_eq!(titles(&ben).await, ["Ebb", "Spring"]);
    assert_eq!(article_field(&ben, "Article:500", "excerpt").await, "High.");
    assert_eq!(article_field(&ben, "Article:500", "bodyHtml").await, "<p><em>High.</em></p>\n");

    write(&format!("UPDATE articles SET published_at = 999 WHERE id = {}", row_id(&ebb))).await;
    assert_eq!(titles(&ben).await, ["Spring", "Ebb"]);

    write("UPDATE articles SET published_at = NULL WHERE id = 500").await;
    assert_eq!(titles(&ben).await, ["Ebb"]);
    assert_eq!(article_field(&ben, &ebb, "title").await, "Ebb");

    write(&format!("DELETE FROM articles WHERE id = {}", row_id(&ebb))).await;
    assert_eq!(titles(&ben).await, [""; 0]);
    assert_eq!(article_field(&ben, &ebb, "title").await, Value::Null);
}

async fn search_follows_an_outside_edit(engine: Engine) {
    let site = Site::start(&binary(), engine).await;
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let ebb = publish(&ada, "Ebb").await;
    let found = async || {
        let query = r#"{ old: search(query: "ebb") { totalCount } new: search(query: "flood") { totalCount } }"#;
        let data = ada.data(query, json!({})).await;
        ["old", "new"].map(|word| data[word]["totalCount"].clone())
    };
    let set = async |field: &str| {
        ada.data(&format!(r#"mutation {{ {field}(id: "{ebb}") {{ __typename }} }}"#), json!({}))
            .await
    };
    assert_eq!(found().await, [1, 0]);

    site.database().execute("UPDATE articles SET title = 'Flood', body = ''").await;
    eventually("the new word finds it", || async { found().await == [0, 1] }).await;

    set("unpublishArticle").await;
    site.database().execute("UPDATE articles SET title = 'Ebb'").await;
    set("publishArticle").await;
    assert_eq!(found().await, [1, 0]);
}

/// It has its own server, since the statement empties the cache of every site there.
#[tokio::test(flavor = "multi_thread")]
async fn truncate_shows_though_mysql_runs_no_trigger_for_it() {
    let site = Site::new(&binary(), Database::dedicated(Engine::Mysql).await, Redis::start().await);
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let ebb = publish(&ada, "Ebb").await;
    ada.data("mutation($id: ID!) { likeArticle(id: $id) { __typename } }", json!({ "id": ebb }))
        .await;
    cached(&server).await;
    assert_eq!(article_field(&ada, &ebb, "viewerHasLiked").await, true);

    site.database().execute("TRUNCATE likes").await;
    sleep(LEASE).await;

    assert_eq!(article_field(&ada, &ebb, "viewerHasLiked").await, false);
    cached(&server).await;
    assert_eq!(article_field(&ada, &ebb, "viewerHasLiked").await, false);
}

async fn a_huge_statement_does_not_stall_reads(engine: Engine) {
    // Even the default is more than a drain takes on.
    let rows = setting("FRESHET_CHECK_ROWS").unwrap_or(30_000);
    let site = Site::start(&binary(), engine).await;
    site.stdout(&["migrate"]).await;
    site.database().execute(insert_users(rows)).await;
    let server = site.serve(&[]).await;
    let reader = server.anonymous();
    cached(&server).await;
    assert_eq!(name_of(&reader, rows).await, "Before");

    let mut longest_read = Duration::ZERO;
    let keep_reading = async {
        loop {
            let start = Instant::now();
            name_of(&reader, 1).await;
            longest_read = longest_read.max(start.elapsed());
            sleep(Duration::from_millis(10)).await;
        }
    };
    let write = async {
        site.database().execute("UPDATE users SET name = 'After'").await;
        let committed = Instant::now();
        sleep(LEASE).await;
        assert_eq!(name_of(&reader, 1).await, "After");
        assert_eq!(name_of(&reader, rows).await, "After");
        log_is_empty(&site).await;
        cached(&server).await;
        committed.elapsed()
    };
    let recovery = tokio::select! {
        recovery = write => recovery,
        never = keep_reading => never,
    };

    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    assert_eq!(article_field(&reader, &id, "title").await, "Ebb");
    retitle(&ada, &id, "Flood").await;
    assert_eq!(article_field(&reader, &id, "title").await, "Flood");
    println!(
        "One UPDATE of {rows} rows on {engine:?}: the longest read took {longest_read:.2?}, \
         and the cache was in use {recovery:.2?} after the commit."
    );
}

/// Makes `user_1` to `user_{count}` from a product of digits, which every database can do.
fn insert_users(count: u64) -> String {
    let digits: Vec<_> = (0..10).map(|digit| format!("SELECT {digit} AS digit")).collect();
    let places = 0..=count.saturating_sub(1).max(1).ilog10();
    let tables = places.clone().map(|place| format!("({}) d{place}", digits.join(" UNION ALL ")));
    let terms = places.map(|place| format!("d{place}.digit * {}", 10_u64.pow(place)));
    format!(
        "INSERT INTO users (handle, name)
         SELECT CONCAT('user_', n), 'Before' FROM (SELECT 1 + {} AS n FROM {}) numbers
         WHERE n <= {count}",
        terms.collect::<Vec<_>>().join(" + "),
        tables.collect::<Vec<_>>().join(", "),
    )
}

async fn log_is_empty(site: &Site) {
    let database = site.database().connect().await;
    let sql = "SELECT 1 FROM freshet_changes LIMIT 1";
    eventually("the change log is empty", || async { count_rows(&database, sql).await == 0 }).await;
}

async fn user_id(member: &Client) -> String {
    let data = member.data("{ viewer { user { id } } }", json!({})).await;
    data["viewer"]["user"]["id"].as_str().expect("an id").to_owned()
}

async fn name_of(reader: &Client, user: u64) -> Value {
    let query = "query($handle: String!) { user(handle: $handle) { name } }";
    reader.data(query, json!({ "handle": format!("user_{user}") })).await["user"]["name"].clone()
}

/// The titles on the front page. Ada's own list, the feed of her `follower` and all three totals
/// must agree with it.
async fn titles(follower: &Client) -> Vec<String> {
    let query = r#"{
        articles { totalCount nodes { title } }
        user(handle: "ada") { articles { totalCount nodes { title } } }
        viewer { feed { totalCount nodes { article { title } } } }
    }"#;
    let data = follower.data(query, json!({})).await;
    let nodes = data["articles"]["nodes"].as_array().expect("a page");
    let items: Vec<_> = nodes.iter().map(|article| json!({ "article": article })).collect();
    assert_eq!(data["articles"]["totalCount"], nodes.len());
    assert_eq!(data["user"]["articles"], data["articles"]);
    assert_eq!(data["viewer"]["feed"], json!({ "totalCount": nodes.len(), "nodes": items }));
    nodes.iter().map(|node| node["title"].as_str().expect("a title").to_owned()).collect()
}
