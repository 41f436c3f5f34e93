//! With Redis gone, the database gets no more than its bound.

use freshet_testkit::{Engine, Proxy, Site, eventually};
use serde_json::json;

use crate::support::{binary, cached, error_code, is_cached};

const LOOK_UP: &str = "query($handle: String!) { user(handle: $handle) { name } }";

#[tokio::test(flavor = "multi_thread")]
async fn the_excess_is_unavailable_and_never_reaches_the_database() {
    let site = Site::start(&binary(), Engine::Postgres).await;
    let database = Proxy::to(site.database().url()).await;
    let server = site.serve(&["--database-url", &database.url(), "--sql-concurrency", "2"]).await;
    cached(&server).await;
    site.redis().kill();
    eventually("the cache is given up", || async { !is_cached(&server).await }).await;
    let look_up = |handle: &'static str| {
        let reader = server.anonymous();
        tokio::spawn(async move { reader.request(LOOK_UP, json!({ "handle": handle })).await })
    };

    let mut admitted = Vec::new();
    for handle in ["first_in", "second_in"] {
        let gate = database.hold_request(handle.as_bytes());
        let request = look_up(handle);
        gate.reached().await;
        admitted.push((gate, request));
    }
    for excess in [(); 20].map(|()| look_up("one_too_many")) {
        assert_eq!(error_code(&excess.await.unwrap()), Some("UNAVAILABLE"));
    }
    assert_eq!(database.count(b"one_too_many"), 0);

    for (gate, request) in admitted {
        gate.release();
        assert_eq!(request.await.unwrap(), json!({ "data": { "user": null } }));
    }
    assert_eq!(look_up("one_too_many").await.unwrap(), json!({ "data": { "user": null } }));
}
