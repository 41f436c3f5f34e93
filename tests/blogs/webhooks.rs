//! A receiver's answers are heeded as the Standard Webhooks specification says.

use std::time::{Duration, Instant};

use axum::http::{StatusCode, header::RETRY_AFTER};
use base64::{Engine as _, prelude::BASE64_STANDARD};
use freshet_testkit::{Engine, Server, eventually, on_every_database};
use serde_json::json;
use tokio::time::sleep;

use crate::{
    receiver::Receiver,
    support::{edit, mutate, publish, site},
};

on_every_database!(retry_after_holds_back_every_message_on_every_instance);

async fn until_logged(servers: &[&Server], words: &str) {
    eventually(words, || async { servers.iter().any(|it| it.logs().contains(words)) }).await;
}

#[tokio::test]
async fn a_slow_receiver_holds_up_nothing_and_gets_no_copy() {
    let (site, mut receiver) = (site(Engine::Sqlite).await, Receiver::start().await);
    let server = site.serve(&receiver.flags()).await;
    let ada = server.sign_up("ada").await;
    let first = publish(&ada, json!({})).await;
    let slow = receiver.next().await;
    let least_patience = sleep(Duration::from_secs(15));

    mutate(&ada, &format!(r#"likeArticle(id: "{first}")"#)).await;
    let second = publish(&ada, json!({})).await;
    assert_eq!(receiver.next().await.accept()["data"]["id"], second);
    least_patience.await;
    slow.accept();

    let count = "SELECT CAST(COUNT(*) AS TEXT) FROM outbox";
    eventually("the outbox is empty", || async { site.database().ask(count).await == "0" }).await;
    assert!(receiver.arrived().is_none());
}

#[tokio::test]
async fn a_message_that_fails_comes_again_with_its_id() {
    let (site, mut receiver) = (site(Engine::Sqlite).await, Receiver::start().await);
    let server = site.serve(&receiver.flags()).await;
    let article = publish(&server.sign_up("ada").await, json!({})).await;
    let failed = receiver.next().await;
    let id = failed.id.clone();

    failed.answer(StatusCode::NOT_FOUND);

    let again = receiver.next().await;
    assert_eq!(again.id, id);
    assert_eq!(
        (&again.body["type"], &again.body["data"]["id"]),
        (&json!("article.changed"), &json!(article))
    );
}

/// The wait is longer than the delay that a failure brings anyway.
async fn retry_after_holds_back_every_message_on_every_instance(engine: Engine) {
    let (site, mut receiver) = (site(engine).await, Receiver::start().await);
    let (here, there) = (site.serve(&receiver.flags()).await, site.serve(&receiver.flags()).await);
    let ada = here.sign_up("ada").await;
    let first = publish(&ada, json!({})).await;
    let (refused, refused_at) = (receiver.next().await, Instant::now());

    refused.answer((StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, "8")]));
    until_logged(&[&here, &there], "all messages will wait").await;
    edit(&ada, &first, json!({ "title": "Ebb" })).await;
    let second = publish(&ada, json!({})).await;

    let mut ids = Vec::new();
    while !(ids.contains(&json!(first)) && ids.contains(&json!(second))) {
        ids.push(receiver.next().await.accept()["data"]["id"].take());
        assert!(refused_at.elapsed() >= Duration::from_secs(8), "{ids:?} came early");
    }
}

#[tokio::test]
async fn too_many_requests_slows_the_other_messages_too() {
    let (site, mut receiver) = (site(Engine::Sqlite).await, Receiver::start().await);
    let server = site.serve(&receiver.flags()).await;
    let ada = server.sign_up("ada").await;
    publish(&ada, json!({})).await;
    let (refused, refused_at) = (receiver.next().await, Instant::now());

    refused.answer(StatusCode::TOO_MANY_REQUESTS);
    until_logged(&[&server], "all messages will wait").await;
    publish(&ada, json!({})).await;

    receiver.next().await;
    assert!(refused_at.elapsed() >= Duration::from_secs(5));
}

#[tokio::test]
async fn a_receiver_that_is_gone_gets_no_more_and_its_successor_misses_nothing() {
    let (site, mut gone) = (site(Engine::Sqlite).await, Receiver::start().await);
    let server = site.serve(&gone.flags()).await;
    let ada = server.sign_up("ada").await;
    let first = publish(&ada, json!({})).await;

    gone.next().await.answer(StatusCode::GONE);
    until_logged(&[&server], "410 Gone").await;
    let second = publish(&ada, json!({})).await;
    let restarted = site.serve(&gone.flags()).await;
    until_logged(&[&restarted], "another --webhook-url").await;

    let mut successor = Receiver::start().await;
    let _redirected = site.serve(&successor.flags()).await;
    let ids =
        [successor.next().await, successor.next().await].map(|it| it.accept()["data"]["id"].take());
    assert!(ids.contains(&json!(first)) && ids.contains(&json!(second)), "{ids:?}");
    assert!(gone.arrived().is_none());
}

#[tokio::test]
async fn a_secret_has_from_24_to_64_bytes() {
    let (site, receiver) = (site(Engine::Sqlite).await, Receiver::start().await);

    for bytes in [1, 23, 65] {
        let secret = BASE64_STANDARD.encode(vec![7; bytes]);
        let output = site.run(&["serve", receiver.flags()[0], "--webhook-secret", &secret]).await;

        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && complaint.contains("24 to 64"), "{complaint}");
        assert!(!complaint.contains(&secret));
    }
}
