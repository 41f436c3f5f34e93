//! Metrics, logs and readiness say what is really happening.

use freshet_testkit::{Engine, Proxy, eventually};
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{ADA, COMMUNITY, TITLE, community, post, request, site_with, tides};

#[tokio::test]
async fn metrics_count_operations_under_labels_that_no_caller_chooses() {
    let server = community().await.serve(&[]).await;
    let count = async |outcome| {
        server.metric(&format!(r#"freshet_requests_total{{outcome="{outcome}"}}"#)).await
    };

    server.anonymous().request("query Chosen { chosen }", json!({})).await;
    server.client("fr_chosen").request(TITLE, json!({})).await;
    server.client(ADA).data("mutation Chosen { signOut { success } }", json!({})).await;
    assert_eq!(server.metric("freshet_request_duration_seconds_count").await, 3.0);
    for outcome in ["refused", "unauthenticated", "mutation"] {
        assert_eq!(count(outcome).await, 1.0, "{outcome}");
    }
    eventually("a repeated query is remembered", || async {
        server.anonymous().data(TITLE, json!({})).await;
        count("memo").await > 0.0
    })
    .await;

    assert!(server.metric(r#"freshet_cache_loads_total{layer="sql"}"#).await > 0.0);
    assert!(server.metric("freshet_sql_statements_total").await > 0.0);
    assert!(server.metric("freshet_drain_lag_seconds").await > 0.0);
    let page =
        request(&server, Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    assert!(!page.to_lowercase().contains("chosen"), "{page}");
}

#[tokio::test]
async fn a_request_id_ties_a_response_to_its_log_line() {
    let server = community().await.serve(&["--log-format=json", "--log=info,freshet=debug"]).await;

    for (offered, is_kept) in [("from-the-proxy", true), ("not \"plain\"", false)] {
        let call = post(&server, &json!({ "query": TITLE })).header("x-request-id", offered);
        let response = call.send().await.unwrap();

        let id = response.headers()["x-request-id"].to_str().unwrap();
        assert_eq!(id == offered, is_kept);
        let is_about_it =
            |line: Value| line["fields"]["id"] == id && line["fields"]["status"] == 200;
        let is_logged = || async { server.logs().lines().flat_map(str::parse).any(is_about_it) };
        eventually("the request is logged", is_logged).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unreachable_redis_costs_only_speed() {
    let site = community().await;
    let link = Proxy::to(site.redis().url()).await;
    link.cut();

    let server = site.serve(&["--redis-url", &link.url()]).await;

    assert_eq!(server.anonymous().request(TITLE, json!({})).await, tides());
    server.sign_up("cleo").await;
    assert_eq!(server.metric("freshet_cache_in_use").await, 0.0);
    let is_counted = || async { server.metric("freshet_uncached_seconds_total").await > 0.0 };
    eventually("the time without a cache is counted", is_counted).await;
    link.restore();
    let is_cached = || async { server.metric("freshet_cache_in_use").await == 1.0 };
    eventually("the cache is in use", is_cached).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_instance_without_its_database_is_live_but_not_ready() {
    let site = site_with(Engine::Postgres, COMMUNITY).await;
    let link = Proxy::to(site.database().url()).await;
    let server = site.serve(&["--database-url", &link.url()]).await;

    link.cut();

    eventually("it is not ready", || async { !server.is_ready().await }).await;
    assert_eq!(request(&server, Method::GET, "/health/live").send().await.unwrap().status(), 200);
    link.restore();
    eventually("it is ready again", || server.is_ready()).await;
    assert_eq!(server.anonymous().request(TITLE, json!({})).await, tides());
}
