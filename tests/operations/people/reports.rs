//! A report that is answered as done is before the moderators, once.

use freshet_testkit::{Engine, on_every_database};
use futures_util::future::join_all;
use serde_json::json;

use super::{Town, act, ask, attempt};

on_every_database!(each_report_is_stored_and_no_retry_is);

fn report(reason: &str) -> String {
    format!(r#"report(id: "User:2", reason: {reason:?})"#)
}

async fn open_reasons(town: &Town) -> Vec<String> {
    let reply = ask(&town.root, "{ reports { nodes { reason } } }").await;
    let nodes = reply["reports"]["nodes"].as_array().unwrap();
    nodes.iter().map(|it| it["reason"].as_str().unwrap().to_owned()).collect()
}

async fn each_report_is_stored_and_no_retry_is(engine: Engine) {
    let town = Town::found(engine, &[]).await;
    let spam = &report("Spam");
    join_all((0..4).map(|_| act(&town.ben, spam))).await;
    assert_eq!(open_reasons(&town).await, ["Spam"]);

    act(&town.ben, &report("Threats")).await;
    act(&town.ben, spam).await;
    assert_eq!(open_reasons(&town).await, ["Spam", "Threats"]);

    act(&town.root, r#"resolveReport(id: "Report:1")"#).await;
    act(&town.ben, spam).await;
    assert_eq!(open_reasons(&town).await, ["Threats", "Spam"]);
}

#[tokio::test]
async fn a_retry_with_a_key_does_not_reopen_a_resolved_report() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    let keyed = r#"report(id: "User:2", reason: "Spam", idempotencyKey: "7c1e")"#;
    act(&town.ben, keyed).await;
    act(&town.root, r#"resolveReport(id: "Report:1")"#).await;

    act(&town.ben, keyed).await;

    assert_eq!(attempt(&town.ben, &keyed.replace("Spam", "Threats")).await, "CONFLICT");
    assert_eq!(open_reasons(&town).await, [""; 0]);
}

#[tokio::test]
async fn an_eleventh_open_report_of_one_thing_is_refused() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    for number in 1..=10 {
        act(&town.ben, &report(&format!("Spam {number}"))).await;
    }

    assert_eq!(attempt(&town.ben, &report("Spam 11")).await, "BAD_USER_INPUT");

    act(&town.ben, &report("Spam 10")).await;
    assert_eq!(open_reasons(&town).await.len(), 10);
}

#[tokio::test]
async fn a_report_outlasts_its_subject_and_its_reporter() {
    let town = Town::found(Engine::Sqlite, &[]).await;
    let reports = async || {
        let query = "{ reports { nodes { reason subject { id } reporter { handle } } } }";
        ask(&town.root, query).await["reports"]["nodes"].take()
    };
    act(&town.ben, r#"report(id: "Article:1", reason: "Спам")"#).await;
    assert_eq!(attempt(&town.ben, r#"report(id: "User:2", reason: " ")"#).await, "BAD_USER_INPUT");
    assert_eq!(
        reports().await,
        json!([{ "reason": "Спам", "subject": { "id": "Article:1" }, "reporter": { "handle": "ben" } }])
    );

    act(&town.root, r#"deleteArticle(id: "Article:1")"#).await;
    act(&town.ben, &format!("deleteAccount(password: {:?})", freshet_testkit::Server::PASSWORD))
        .await;
    assert_eq!(reports().await, json!([{ "reason": "Спам", "subject": null, "reporter": null }]));

    act(&town.root, r#"resolveReport(id: "Report:1")"#).await;
    assert_eq!(reports().await, json!([]));
}
