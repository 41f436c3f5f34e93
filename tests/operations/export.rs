//! `freshet export` is the backup, and the way from one database to another.

use freshet_testkit::{Engine, Server, on_every_database};
use serde_json::json;

use crate::support::{ADA, BEN, COMMUNITY, assert_complains, community, empty_site, site_with};

on_every_database!(a_live_site_moves_to_any_database_unchanged);

async fn a_live_site_moves_to_any_database_unchanged(engine: Engine) {
    let old_site = community().await;
    let old_server = old_site.serve(&[]).await;
    let cleo = old_server.sign_up("cleo").await;
    let additions = r#"mutation {
        createArticle(input: { title: "Fog", body: "Grey.", idempotencyKey: "fog" }) { article { id } }
        addComment(input: { articleId: "Article:1", body: "First!" }) { comment { id } }
        updateProfile(input: { bio: "" }) { user { id } }
    }"#;
    let added = cleo.data(additions, json!({})).await;
    let withdrawal = r#"mutation { deleteComment(id: "Comment:2") { deletedId } }"#;
    old_server.client(BEN).data(withdrawal, json!({})).await;
    // Enough random keys to tell the order of bytes from that of a collation.
    old_site.stdout(&[&["token"][..], &["mia"; 40]].concat()).await;
    let backup = old_site.stdout(&["export"]).await;

    let site = site_with(engine, &backup).await;

    assert_eq!(site.stdout(&["export"]).await, backup);
    let server = site.serve(&[]).await;
    let sign_in = r#"mutation($password: String!) {
        signIn(input: { handle: "cleo", password: $password }) { viewer { user { id } } }
    }"#;
    let session = server.anonymous().data(sign_in, json!({ "password": Server::PASSWORD })).await;
    assert_eq!(session["signIn"]["viewer"]["user"]["id"], "User:71");
    let repeated = server.client(cleo.token()).data(additions, json!({})).await;
    assert_eq!(repeated["createArticle"], added["createArticle"], "the key was kept");
    assert_eq!(repeated["addComment"]["comment"]["id"], "Comment:42");
    let create =
        r#"mutation { createArticle(input: { title: "Hail", body: "" }) { article { id } } }"#;
    let created = server.client(ADA).data(create, json!({})).await;
    assert_eq!(created["createArticle"]["article"]["id"], "Article:9007199254740995");
    let dan = server.sign_up("dan").await.data("{ viewer { user { id } } }", json!({})).await;
    assert_eq!(dan["viewer"]["user"]["id"], "User:72");
}

#[tokio::test]
async fn a_failed_export_spares_the_last_backup() {
    let site = community().await;
    let backup = site.folder().join("backup.jsonl.gz");
    let export = ["export", "--output", backup.to_str().unwrap()];
    site.stdout(&export).await;

    site.database().execute("DROP TABLE follows").await;
    assert_complains(&site.run(&export).await, "follows");

    let restored = empty_site(Engine::Sqlite).await;
    restored.stdout(&["import", backup.to_str().unwrap()]).await;
    assert_eq!(restored.stdout(&["export"]).await, COMMUNITY);
}
