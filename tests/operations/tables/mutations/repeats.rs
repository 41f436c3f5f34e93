//! A value that a row has already can be sent again, as it is in a retry or in a whole form.

use freshet_testkit::{Engine, on_every_database};
use serde_json::json;

use super::{assert_outcomes, mutate, person};
use crate::tables::{Application, queries::tracker_with_rules};

on_every_database!(an_upsert_can_be_sent_twice, a_key_to_an_unreadable_row_can_be_kept);

async fn an_upsert_can_be_sent_twice(engine: Engine) {
    let time = ["DATETIME", "TIMESTAMP(0)", "DATETIME"][engine as usize];
    let script = format!(
        "CREATE TABLE event (at {time} NOT NULL, lang VARCHAR(5) NOT NULL DEFAULT 'en', detail JSON, seen INT, PRIMARY KEY (at, lang))"
    );
    let file = r#"[tables.event]
        access = "public"
        columns = ["at", "lang", "detail", "seen"]
        insert = { columns = ["at", "lang", "detail", "seen"], check = {} }
        update = { columns = ["seen"], where = {} }"#;
    let application = Application::with_file(engine, &script, file).await;
    let server = application.serve_cached(&[]).await;
    let upsert = |detail: &str| {
        format!(
            r#"upsertEvent(input: {{ at: "2020-01-01T00:00:00.700", lang: "fr", detail: {detail}, seen: 1 }}, on: AT_LANG)"#
        )
    };

    assert_outcomes(
        &server.anonymous(),
        &[
            (&upsert("{ b: [1], a: null }"), "ok"),
            (&upsert("{ a: null, b: [1] }"), "ok"),
            (&upsert("{ a: null, b: [2] }"), "FORBIDDEN detail"),
        ],
    )
    .await;

    assert_eq!(application.number("COUNT(*)", "event").await, 1);
    let created = mutate(
        &server.anonymous(),
        r#"createEvent(input: { at: "2020-01-02T00:00:00.700" }) { node { at lang } }"#,
    )
    .await;
    let at =
        if engine == Engine::Sqlite { "2020-01-02T00:00:00.700" } else { "2020-01-02T00:00:00" };
    assert_eq!(created["createEvent"]["node"], json!({ "at": at, "lang": "en" }));
}

async fn a_key_to_an_unreadable_row_can_be_kept(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    application.write("UPDATE issue SET assignee_id = 11 WHERE id = 1").await;
    let server = application.serve_cached(&[]).await;

    assert_outcomes(&person(&server, 5), &[
        (r#"updateIssue(id: "Issue:1", set: { title: "Form", assigneeId: 11 })"#, "ok"),
        (r#"updateIssue(id: "Issue:1", set: { assigneeId: 12 })"#, "NOT_FOUND assigneeId"),
        ("updateIssues(where: { rowId: { _in: [1, 2] } }, set: { assigneeId: 11 }, atMost: 2)", "NOT_FOUND assigneeId"),
    ]).await;
}
