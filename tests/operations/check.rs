//! `freshet check` finds what is wrong and nothing else, and `reset-cache` forgets what is cached.

use std::cell::Cell;

use freshet_testkit::{Engine, Server, Site, eventually, on_every_database};
use sea_orm::{ConnectionTrait, TransactionTrait};
use serde_json::json;

use crate::support::{ADA, BEN, COMMUNITY, assert_complains, community, site_with};

on_every_database!(check_finds_each_kind_of_fault_and_mends_it, live_writes_raise_no_false_alarm);

const PAGE: &str = r#"{
    user(id: "User:2") { name followingCount }
    article(id: "Article:1") { likeCount comments { nodes { replyCount } } }
    articles { nodes { title } }
    tag(name: "sea") { articleCount }
    search(query: "deltas") { totalCount }
}"#;

/// Leaves Ben's old name in the cache, as restoring the database would.
async fn rename_ben_unseen(site: &Site, server: &Server) {
    let is_warm = || async {
        let before = server.metric(r#"freshet_requests_total{outcome="memo"}"#).await;
        server.anonymous().data(r#"{ user(id: "User:2") { name } }"#, json!({})).await;
        server.metric(r#"freshet_requests_total{outcome="memo"}"#).await > before
    };
    eventually("Ben is cached", is_warm).await;
    let connection = site.database().connect().await;
    let tx = connection.begin().await.unwrap();
    tx.execute_unprepared("UPDATE users SET name = 'Benedict' WHERE id = 2").await.unwrap();
    tx.execute_unprepared("DELETE FROM freshet_changes").await.unwrap();
    tx.commit().await.unwrap();
}

async fn check_finds_each_kind_of_fault_and_mends_it(engine: Engine) {
    let site = site_with(engine, COMMUNITY).await;
    for outside_write in [
        "UPDATE articles SET like_count = 9 WHERE id = 1",
        "UPDATE comments SET reply_count = 0 WHERE id = 1",
        "UPDATE users SET follower_count = 5 WHERE id = 1",
        "DELETE FROM tags WHERE name = 'sea'",
        "DELETE FROM published_tally",
        "UPDATE articles SET body = 'They end in deltas.' WHERE title = 'Rivers'",
        // Or the server would index that.
        "DELETE FROM pending_changes WHERE NOT is_imported",
    ] {
        site.database().execute(outside_write).await;
    }
    let server = site.serve(&[]).await;
    rename_ben_unseen(&site, &server).await;

    let output = site.run(&["check"]).await;

    assert_complains(&output, "freshet check --repair");
    let report = String::from_utf8(output.stdout).unwrap();
    for fault in [
        "stale in the cache: user",
        "wrong count: articles 1",
        "wrong count: comments 1",
        "wrong count: users 1",
        "wrong count: tags 'sea'",
        "wrong count: all published articles",
        "outdated search index: article 9007199254740993",
    ] {
        assert!(report.contains(fault), "no `{fault}` in:\n{report}");
    }

    site.stdout(&["check", "--repair"]).await;

    let mended = json!({
        "user": { "name": "Benedict", "followingCount": 1 },
        "article": { "likeCount": 1, "comments": { "nodes": [{ "replyCount": 3 }] } },
        "articles": { "nodes": [{ "title": "Rivers" }, { "title": "Tides" }] },
        "tag": { "articleCount": 1 },
        "search": { "totalCount": 1 },
    });
    assert_eq!(server.anonymous().data(PAGE, json!({})).await, mended);
    assert!(site.stdout(&["check"]).await.ends_with(": 0 wrong.\n"));
}

async fn live_writes_raise_no_false_alarm(engine: Engine) {
    let site = site_with(engine, COMMUNITY).await;
    let server = site.serve(&[]).await;
    let is_checking = Cell::new(true);
    let checking = async {
        for _ in 0..3 {
            let output = site.run(&["check"]).await;
            assert!(output.status.success(), "{output:?}");
        }
        is_checking.set(false);
    };
    let alternate = async |token, fields: [&str; 2]| {
        for field in fields.iter().cycle().take_while(|_| is_checking.get()) {
            let mutation = format!("mutation {{ {field} {{ __typename }} }}");
            server.client(token).data(&mutation, json!({})).await;
            server.client(token).data(PAGE, json!({})).await;
        }
    };

    tokio::join!(
        checking,
        alternate(BEN, [r#"unlikeArticle(id: "Article:1")"#, r#"likeArticle(id: "Article:1")"#]),
        alternate(BEN, [r#"unfollowUser(id: "User:1")"#, r#"followUser(id: "User:1")"#]),
        alternate(
            ADA,
            [r#"publishArticle(id: "Article:3")"#, r#"unpublishArticle(id: "Article:3")"#]
        ),
        alternate(
            ADA,
            [
                r#"updateArticle(input: { id: "Article:1", title: "Ebb" })"#,
                r#"updateArticle(input: { id: "Article:1", title: "Flood" })"#,
            ]
        ),
    );
}

#[tokio::test]
async fn reset_cache_abandons_what_is_cached() {
    let site = community().await;
    let server = site.serve(&[]).await;
    let name = async || server.anonymous().data(PAGE, json!({})).await["user"]["name"].take();
    rename_ben_unseen(&site, &server).await;
    assert_complains(&site.run(&["check"]).await, "wrong");

    site.stdout(&["reset-cache"]).await;

    assert_eq!(name().await, "Benedict");
}
