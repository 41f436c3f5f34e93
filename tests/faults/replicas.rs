//! An instance that is not on the primary says so, answers nothing, and harms no other.

use freshet_testkit::{Database, Engine, Proxy, Redis, Server, Site, eventually};
use serde_json::json;

use crate::support::{
    article_field, binary, cached, error_code, on_database_servers, publish, retitle,
};

on_database_servers!(
    an_instance_on_a_replica_waits_for_its_promotion,
    a_demoted_primary_is_left_and_returned_to,
    a_failover_that_lost_commits_needs_no_command,
);

async fn dedicated_site(engine: Engine) -> Site {
    Site::new(&binary(), Database::dedicated(engine).await, Redis::start().await)
}

async fn an_instance_on_a_replica_waits_for_its_promotion(engine: Engine) {
    let site = dedicated_site(engine).await;
    let healthy = site.serve(&[]).await;
    let ada = healthy.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    let replica = site.database().replica().await;
    replica.lag().await;
    let mistaken = site.launch(&["--database-url", &replica.url()]).await;
    mistaken.unready("read-only").await;

    retitle(&ada, &id, "Flood").await;

    assert_refuses(&mistaken, ada.token(), &id).await;
    assert_eq!(article_field(&ada, &id, "title").await, "Flood");
    assert!(mistaken.logs().contains("address of the primary"), "{}", mistaken.logs());
    replica.promote().await;
    mistaken.ready().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mysql_replica_that_takes_writes_is_refused() {
    let site = dedicated_site(Engine::Mysql).await;
    site.stdout(&["migrate"]).await;
    let replica = site.database().replica().await;
    replica.set_read_only(false).await;
    let url = replica.url();

    for command in ["serve", "migrate"] {
        let output = site.run(&[command, "--database-url", &url]).await;
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(complaint.contains("replicates from another server"), "{complaint}");
        assert!(!output.status.success());
    }

    site.stdout(&["migrate", "--database-url", &url, "--replicating-primary"]).await;
    replica.promote().await;
    site.serve(&["--database-url", &url]).await.sign_up("ada").await;
}

async fn a_demoted_primary_is_left_and_returned_to(engine: Engine) {
    let site = dedicated_site(engine).await;
    let server = site.serve(&[]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;

    site.database().demote().await;

    server.unready("read-only").await;
    assert_refuses(&server, ada.token(), &id).await;
    site.database().set_read_only(false).await;
    server.ready().await;
    cached(&server).await;
    assert_eq!(article_field(&ada, &id, "title").await, "Ebb");
    retitle(&ada, &id, "Flood").await;
}

async fn a_failover_that_lost_commits_needs_no_command(engine: Engine) {
    let site = dedicated_site(engine).await;
    let address = Proxy::to(site.database().url()).await;
    let server = site.serve(&["--database-url", &address.url()]).await;
    let ada = server.sign_up("ada").await;
    let id = publish(&ada, "Ebb").await;
    let replica = site.database().replica().await;
    replica.lag().await;
    replica.promote().await;
    retitle(&ada, &id, "Lost").await;
    assert_eq!(article_field(&ada, &id, "title").await, "Lost");

    site.database().kill();
    address.redirect(replica.url());

    let query = format!(r#"{{ article(id: "{id}") {{ title }} }}"#);
    let shows_the_truth =
        || async { ada.request(&query, json!({})).await["data"]["article"]["title"] == "Ebb" };
    eventually("the lost title is gone", shows_the_truth).await;
    cached(&server).await;
    assert_eq!(article_field(&ada, &id, "title").await, "Ebb");
}

async fn assert_refuses(server: &Server, token: &str, id: &str) {
    let sign_up = r#"mutation { signUp(input: { handle: "ben", name: "Ben", password: "long enough" }) { token } }"#;
    for (client, document) in [
        (server.anonymous(), &format!(r#"{{ article(id: "{id}") {{ title }} }}"#)[..]),
        (server.anonymous(), r#"{ search(query: "ebb") { totalCount } }"#),
        (server.anonymous(), sign_up),
        (server.client(token), "{ viewer { id } }"),
    ] {
        let reply = client.request(document, json!({})).await;
        assert_eq!(error_code(&reply), Some("UNAVAILABLE"), "{document}: {reply}");
    }
}
