//! What a query costs: when it is cold, and after a write that may or may not concern it.

use std::cell::Cell;

use freshet_testkit::{Engine, Server, eventually, on_every_database};
use serde_json::json;

use super::{from_sql, traced, tracker, warm};
use crate::tables::{each, settle};

on_every_database!(one_filter_under_fifty_parents_is_one_statement);

/// No write here concerns the organisation. If that is read again, so is everything, for some other reason.
const BAR: &str = r#"{ organisation(rowId: 3) { name } project(rowId: 1) { issues(
    where: { status: { _in: ["open", "review"] }, labels: { _some: { rowId: { _eq: 1 } } }, project: { name: { _neq: "Old" } } }
    orderBy: PRIORITY_DESC, first: 5
) { totalCount pageInfo { endCursor } aggregate { sum { estimate } } } } }"#;

fn new_issue(id: i32, project: i32) -> String {
    format!(
        "INSERT INTO issue (id, project_id, title, status, priority, reporter_id, created_at, updated_at)
         VALUES ({id}, {project}, 'New', 'open', 9, 1, '2026-01-01 00:00:00', '2026-01-01 00:00:00')"
    )
}

/// How many results have come from SQL. `None` if the whole cache was emptied or passed over, as it is for a moment
/// after a server has started or stalled.
async fn selected(server: &Server) -> Option<u64> {
    let (_, trace) = traced(server, BAR).await;
    let is_emptied =
        from_sql(&trace).any(|it| it["name"].as_str().unwrap().starts_with("organisation"));
    let results = from_sql(&trace).filter(|it| it["name"] == "issue");
    (!is_emptied).then(|| results.map(|it| it["keys"].as_u64().unwrap()).sum())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_ends_only_the_results_that_use_its_column_and_its_tenant() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let application = tracker(engine).await;
        let servers =
            [application.site.serve(&["--memo=off"]).await, application.serve_cached(&[]).await];
        settle(&servers[0]).await;
        let [in_redis, in_process] = &servers;
        let mut unjudged = 0;
        warm(in_process, BAR).await;

        // The page, the total and the sum are three results. Issue 1 is of project 1, and 5 of another organisation's.
        for (write, ended) in [
            ("UPDATE issue SET title = 'Renamed', due_on = NULL WHERE id = 1", 0),
            (
                "UPDATE issue SET status = 'review', priority = 7, estimate = 9 WHERE id IN (2, 5)",
                0,
            ),
            (&new_issue(9001, 5), 0),
            ("INSERT INTO issue_label VALUES (9001, 7)", 0),
            ("DELETE FROM issue_label WHERE issue_id = 9001", 0),
            ("UPDATE issue SET project_id = 6 WHERE id = 9001", 0),
            ("UPDATE project SET name = 'Old' WHERE id = 5", 0),
            ("UPDATE label SET name = 'defect' WHERE id IN (1, 7)", 0),
            ("UPDATE issue SET priority = 8 WHERE id = 1", 1),
            ("UPDATE issue SET estimate = 77 WHERE id = 1", 1),
            ("UPDATE issue SET project_id = 1 WHERE id = 9001", 3),
            ("INSERT INTO issue_label VALUES (9001, 1)", 3),
            ("UPDATE issue SET status = 'done' WHERE id = 9001", 3),
            ("UPDATE issue SET project_id = 2 WHERE id = 9001", 3),
            ("UPDATE project SET name = 'Site' WHERE id = 1", 3),
        ] {
            application.write(write).await;
            for server in &servers {
                settle(server).await;
            }
            match [selected(in_process).await, selected(in_redis).await] {
                [Some(first), Some(second)] => {
                    assert_eq!([first, second], [ended, 0], "{engine:?}, after {write}")
                }
                _ => unjudged += 1,
            }
            assert_eq!(warm(in_redis, BAR).await, warm(in_process, BAR).await, "after {write}");
        }
        assert!(unjudged <= 4, "the cache was emptied {unjudged} times");

        let watches = traced(in_redis, BAR).await.1["watches"].take();
        let of = |table: &str| {
            let found = watches.as_array().unwrap().iter().find(|it| it["table"] == table).unwrap();
            json!([found["keptAs"], found["by"], found["columns"]])
        };
        assert_eq!(
            of("issue"),
            json!(["result", ["project_id"], ["id", "project_id", "status", "priority"]])
        );
        assert_eq!(of("issue_label"), json!(["result", ["label_id"], ["issue_id", "label_id"]]));
        assert_eq!(of("project"), json!(["result", ["id"], ["id", "name"]]));
    }
}

async fn one_filter_under_fifty_parents_is_one_statement(engine: Engine) {
    let application = tracker(engine).await;
    let server = application.serve_cached(&[]).await;
    let under_fifty = |wanted: &str| format!("{{ issues(first: 50) {{ nodes {{ {wanted} }} }} }}");
    traced(&server, &under_fifty("id")).await;

    for wanted in [
        r#"comments(where: { body: { _contains: "repeat" } }, orderBy: CREATED_AT_DESC) { pageInfo { endCursor } }"#,
        r#"comments(where: { body: { _contains: "this" } }) { totalCount }"#,
        r#"labels(where: { name: { _neq: "docs" } }) { pageInfo { endCursor } }"#,
        "labels(orderBy: NAME_ASC) { pageInfo { endCursor } }",
        "labels { groups(by: [NAME]) { count } }",
    ] {
        let (_, trace) = traced(&server, &under_fifty(wanted)).await;
        // Each line is of one batch. The parents have lines too, unless they are still cached.
        assert_eq!(trace["statements"], from_sql(&trace).count(), "{wanted}: {trace}");
        assert_eq!(from_sql(&trace).last().unwrap()["keys"], 50, "{wanted}: {trace}");
    }
}

/// Its list is longer than a window, and a new row belongs in that.
#[tokio::test(flavor = "multi_thread")]
async fn an_order_by_time_or_decimal_is_repaired_and_not_counted_again() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let application = tracker(engine).await;
        let lists = r#"lists = [{ order = ["updated_at"] }, { order = ["due_on"] }, { order = ["estimate"] }, {"#;
        application.edit("lists = [{", lists);
        let server = application.serve_cached(&[]).await;
        let nulls_first = if engine == Engine::Postgres { "DESC" } else { "ASC" };
        let orders = [
            "UPDATED_AT_DESC".to_owned(),
            format!("DUE_ON_{nulls_first}"),
            format!("ESTIMATE_{nulls_first}"),
        ];
        let first = async |order: &str| {
            let query = format!(
                "{{ issues(orderBy: {order}, first: 1) {{ totalCount nodes {{ rowId }} }} }}"
            );
            let (data, trace) = traced(&server, &query).await;
            let list = &trace["watches"][0];
            assert_eq!(list["keptAs"], "window");
            let loads = from_sql(&trace).filter(|it| it["name"] == list["name"]).count();
            (json!([each(&data["issues"], "rowId"), data["issues"]["totalCount"]]), loads)
        };
        let added = Cell::new(0);

        // A list that was dropped would be loaded twice: to be filled, and to be counted.
        eventually("each list is only repaired", || async {
            for order in &orders {
                first(order).await;
            }
            added.set(added.get() + 1);
            let id = if engine == Engine::Postgres { 9000 + added.get() } else { -added.get() };
            let year = (2026 + added.get()).to_string();
            application.write(&new_issue(id, 1).replace("2026", &year)).await;
            settle(&server).await;
            let mut is_repaired = true;
            for order in &orders {
                let (seen, loads) = first(order).await;
                assert_eq!(seen, json!([[id], 3000 + added.get()]), "{engine:?} {order}");
                is_repaired &= loads == 1;
            }
            is_repaired
        })
        .await;
    }
}
