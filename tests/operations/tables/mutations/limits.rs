//! The bounds on one caller's writes.

use freshet_testkit::{Engine, on_every_database};
use serde_json::json;

use super::{mutate, outcome, outcome_of, person};
use crate::tables::{Application, queries::tracker_with_rules};

on_every_database!(an_operation_writes_up_to_5000_rows);

const TREE: &str = r#"[tables.twig]
    access = "public"
    columns = ["id", "part", "size"]
    queryable = ["id", "size"]
    relations.parent = { by = ["parent_id"], to = "twig", key = ["id"], back = "twigs" }
    insert = { columns = ["parent_id", "size"], check = {} }
    update = { columns = ["size"], where = {} }
    delete.where = {}"#;

async fn an_operation_writes_up_to_5000_rows(engine: Engine) {
    let rows =
        Vec::from_iter((0..5001).map(|id| format!("('p{}', {id}, 0, NULL)", id % 7))).join(", ");
    let script = format!(
        "CREATE TABLE twig (part VARCHAR(9), id INT UNIQUE, size INT, parent_id INT, PRIMARY KEY (part, id)); INSERT INTO twig VALUES {rows}"
    );
    let application = Application::with_file(engine, &script, TREE).await;
    let server = application.serve_cached(&[]).await;
    let (client, all_but_one) = (server.anonymous(), "where: { rowId: { _gt: 0 } }, atMost: 5000");

    assert_eq!(
        outcome(&client, "deleteTwigs(where: {}, atMost: 5001)").await,
        "BAD_USER_INPUT atMost"
    );
    let one_more = format!(
        r#"mutation {{ deleteTwigs({all_but_one}) {{ count }} deleteTwig(id: "Twig:p0:0") {{ deletedId }} }}"#
    );
    assert_eq!(outcome_of(&client.request(&one_more, json!({})).await), "QUERY_TOO_COMPLEX");
    let wide = format!(
        "mutation {{ updateTwigs({all_but_one}) {{ nodes {{ twigs(first: 100) {{ nodes {{ id }} }} }} }} }}"
    );
    assert_eq!(outcome_of(&client.request(&wide, json!({})).await), "QUERY_TOO_COMPLEX");

    let data =
        mutate(&client, &format!("updateTwigs({all_but_one}, inc: {{ size: 2 }}) {{ count }}"))
            .await;
    assert_eq!(
        (&data["updateTwigs"]["count"], application.number("SUM(size)", "twig").await),
        (&json!(5000), 10_000)
    );
}

#[tokio::test]
async fn an_input_nests_eight_levels() {
    let script = "CREATE TABLE twig (id COUNTER, part INT, size INT, parent_id INT)";
    let application = Application::with_file(Engine::Sqlite, script, TREE).await;
    let server = application.serve_cached(&[]).await;
    let nested = |levels: usize| {
        format!(
            "createTwig(input: {}{{}}{})",
            "{ twigs: ".repeat(levels - 1),
            " }".repeat(levels - 1)
        )
    };

    assert_eq!(outcome(&server.anonymous(), &nested(9)).await, "QUERY_TOO_COMPLEX");
    assert_eq!(outcome(&server.anonymous(), &nested(8)).await, "ok");
    assert_eq!(application.number("COUNT(*)", "twig WHERE parent_id = id - 1").await, 7);
}

/// There a transaction shuts out every other writer, and has no deadline.
#[tokio::test]
async fn a_slow_filter_is_given_up_before_it_locks_sqlite() {
    let engine = Engine::Sqlite;
    let rows =
        Vec::from_iter((1..=20_000).map(|id| format!("({id}, 0, 0, {})", id - 1))).join(", ");
    let script = format!(
        "CREATE TABLE twig (id INT PRIMARY KEY, part INT, size INT, parent_id INT); INSERT INTO twig VALUES {rows}"
    );
    let application = Application::with_file(engine, &script, TREE).await;
    let server = application.serve_cached(&["--statement-timeout=1"]).await;
    // No index leads to a twig's own, so each row takes a scan of the table.
    let slow = (0..19).fold("{ size: { _gt: 0 } }".to_owned(), |inner, level| match level % 3 {
        0 => format!(
            "{{ _or: [{{ size: {{ _eq: {} }} }}, {{ twigs: {{ _some: {inner} }} }}] }}",
            level + 1
        ),
        _ => inner,
    });

    let outcome = outcome(
        &server.anonymous(),
        &format!("updateTwigs(where: {slow}, set: {{ size: 1 }}, atMost: 5)"),
    )
    .await;

    assert_eq!(outcome, "QUERY_TOO_COMPLEX");
    assert_eq!(
        application.try_write("UPDATE twig SET size = 2 WHERE size = 0").await.unwrap(),
        20_000
    );
}

#[tokio::test]
async fn each_field_counts_against_its_writers_limit() {
    let application = tracker_with_rules(Engine::Sqlite).await;
    let server = application.serve_cached(&["--rate-limit=on", "--rate-write=3"]).await;
    let two = r#"mutation { a: updateIssue(id: "Issue:1") { __typename } b: createComment(input: { issueId: 1, body: "Said" }) { __typename } }"#;

    for (writer, expected) in [(1, "ok"), (1, "RATE_LIMITED"), (2, "ok")] {
        assert_eq!(outcome_of(&person(&server, writer).request(two, json!({})).await), expected);
    }
    assert_eq!(application.number("COUNT(*)", "comment WHERE body = 'Said'").await, 2);
}
