//! Writing through mutations, mostly to `examples/tracker`. `random` compares many more with a model.

mod constraints;
mod dialects;
mod file;
mod limits;
mod model;
mod races;
mod random;
mod repeats;
mod rights;
mod types;

use freshet_testkit::{Client, Engine, Server, on_every_database};
use serde_json::{Value, json};

use super::{Application, FILE, each, queries::tracker_with_rules};
use crate::{socket::Socket, support::save};

on_every_database!(
    a_write_shows_in_its_payload_on_another_instance_and_live,
    an_omitted_column_stays_and_null_is_null,
    a_guard_lets_one_of_two_writers_through,
    a_bulk_is_written_whole_or_not_at_all,
    a_test_with_no_value_widens_no_write,
    an_upsert_does_whichever_is_due,
    one_failing_field_undoes_the_others,
    triggers_and_cascades_show_in_the_payload,
);

impl Application {
    /// With this in place of the file that `reflect` has printed.
    async fn with_file(engine: Engine, script: &str, file: &str) -> Self {
        let counter =
            ["INTEGER PRIMARY KEY", "SERIAL PRIMARY KEY", "INT AUTO_INCREMENT PRIMARY KEY"];
        let application =
            Self::with(engine, &script.replace("COUNTER", counter[engine as usize])).await;
        save(&application.site, FILE, file);
        application
    }
}

/// In the tracker's organisation 1, person 1 is the admin and 2 is in the private project 4. Person 11 is of the next.
fn person(server: &Server, id: u32) -> Client {
    server.client(format!("token-{id}"))
}

async fn mutate(client: &Client, fields: &str) -> Value {
    client.data(&format!("mutation {{ {fields} }}"), json!({})).await
}

/// The code of a reply's one error, and after it the field if it names one. It is `ok` if there is none.
fn outcome_of(reply: &Value) -> String {
    let Some(errors) = reply["errors"].as_array() else { return "ok".to_owned() };
    assert_eq!(errors.len(), 1, "{reply}");
    let words = ["code", "field"].into_iter().filter_map(|it| errors[0]["extensions"][it].as_str());
    Vec::from_iter(words).join(" ")
}

/// Of one field, which is given without its selection.
async fn outcome(client: &Client, field: &str) -> String {
    let reply =
        client.request(&format!("mutation {{ {field} {{ __typename }} }}"), json!({})).await;
    let message = reply["errors"][0]["message"].as_str().unwrap_or_default().to_lowercase();
    assert!(
        ["sql", "violat", "constraint", "duplicate", "secret"]
            .iter()
            .all(|it| !message.contains(it)),
        "{reply}"
    );
    outcome_of(&reply)
}

async fn assert_outcomes(client: &Client, cases: &[(&str, &str)]) {
    for (field, expected) in cases {
        assert_eq!(outcome(client, field).await, *expected, "{field}");
    }
}

async fn a_write_shows_in_its_payload_on_another_instance_and_live(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let servers = [application.serve_cached(&[]).await, application.serve_cached(&[]).await];
    let (writer, reader) = (person(&servers[0], 5), person(&servers[1], 6));
    let board = r#"{ project(rowId: 1) { issues(where: { title: { _startsWith: "New" } }) {
        nodes { status comments { nodes { body } } labels { nodes { name } } } } } }"#;
    let shown = async || reader.data(board, json!({})).await["project"]["issues"]["nodes"].take();
    let mut socket = Socket::open(&servers[1], Some("token-6")).await;
    socket.follow("1", board).await;
    assert_eq!(shown().await, json!([]));

    let created = mutate(&writer, r#"createIssue(input: {
        projectId: 1, title: "New", comments: [{ body: "One" }, { body: "Two" }], labels: { add: ["Label:2", "Label:1"] }
    }) { node { id priority reporter { name } project { issues { totalCount } } comments { nodes { author { name } } } } }"#).await;

    let (node, author) = (&created["createIssue"]["node"], json!({ "name": "Person 5" }));
    assert_eq!([&node["priority"], &node["project"]["issues"]["totalCount"]], [1, 251]);
    assert_eq!(
        (&node["reporter"], each(&node["comments"], "author")),
        (&author, json!([author, author]))
    );
    let card = |status: &str, labels: [&str; 2]| {
        json!([{
            "status": status, "comments": { "nodes": [{ "body": "One" }, { "body": "Two" }] },
            "labels": { "nodes": labels.map(|it| json!({ "name": it })) },
        }])
    };
    assert_eq!(shown().await, card("backlog", ["bug", "feature"]));
    assert_eq!(
        socket.event().await["project"]["issues"]["nodes"],
        card("backlog", ["bug", "feature"])
    );

    let id = &node["id"];
    for _sent_twice in 0..2 {
        let set =
            r#"{ status: "open", labels: { add: ["Label:3", "Label:2"], remove: ["Label:1"] } }"#;
        mutate(&writer, &format!("updateIssue(id: {id}, set: {set}) {{ __typename }}")).await;
        assert_eq!(shown().await, card("open", ["feature", "design"]));
    }

    let deleted = mutate(&writer, &format!("deleteIssue(id: {id}) {{ deletedId }}")).await;
    assert_eq!((&deleted["deleteIssue"]["deletedId"], shown().await), (id, json!([])));
    assert_eq!(
        application
            .number("COUNT(deleted_at)", "issue WHERE title = 'New' AND deleted_at >= created_at")
            .await,
        1
    );
    assert_eq!(outcome(&writer, &format!("deleteIssue(id: {id})")).await, "NOT_FOUND id");
}

async fn an_omitted_column_stays_and_null_is_null(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    application.write("UPDATE issue SET description = 'Kept', estimate = 0.1, priority = 2, assignee_id = 3 WHERE id = 1").await;
    let server = application.serve_cached(&[]).await;
    let update = r#"mutation($description: String, $assignee: Int) {
        updateIssue(id: "Issue:1", set: { description: $description, assigneeId: $assignee }, inc: { priority: -5, estimate: "0.2" }) {
            node { description assigneeId priority estimate } } }"#;

    let mut node =
        person(&server, 5).data(update, json!({ "assignee": null })).await["updateIssue"]["node"]
            .take();

    assert_eq!(node["estimate"].take().as_str().unwrap().trim_end_matches('0'), "0.3");
    assert_eq!(
        node,
        json!({ "description": "Kept", "assigneeId": null, "priority": -3, "estimate": null })
    );
    assert_eq!(application.number("COUNT(*)", "issue WHERE updated_at > '2026-06-01'").await, 1);
    assert_outcomes(
        &person(&server, 5),
        &[
            (r#"updateIssue(id: "Issue:1", set: { title: null })"#, "BAD_USER_INPUT title"),
            (r#"updateIssue(id: "Issue:1", inc: { priority: null })"#, "BAD_USER_INPUT priority"),
            (
                r#"updateIssue(id: "Issue:1", inc: { priority: -2147483647 })"#,
                "BAD_USER_INPUT priority",
            ),
            (
                r#"updateIssue(id: "Issue:1", set: { priority: 1 }, inc: { priority: 1 })"#,
                "BAD_USER_INPUT priority",
            ),
            (r#"updateIssue(id: "1", set: { priority: 1 })"#, "BAD_USER_INPUT id"),
            (r#"updateIssue(id: "Project:1", set: { priority: 1 })"#, "NOT_FOUND id"),
        ],
    )
    .await;
}

async fn a_guard_lets_one_of_two_writers_through(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    application.write("UPDATE issue SET assignee_id = NULL, priority = 0 WHERE id = 1").await;
    let servers = [application.serve_cached(&[]).await, application.serve_cached(&[]).await];
    let all_at_once = async |field: &dyn Fn(u32) -> String| {
        let each = (1..=10)
            .map(async |id| outcome(&person(&servers[id as usize % 2], id), &field(id)).await);
        futures_util::future::join_all(each).await
    };

    let claims = all_at_once(&|id| {
        format!(r#"updateIssue(id: "Issue:1", set: {{ assigneeId: {id} }}, if: {{ assigneeId: {{ _isNull: true }} }})"#)
    }).await;
    let votes =
        all_at_once(&|_| r#"updateIssue(id: "Issue:1", inc: { priority: 1 })"#.to_owned()).await;

    let winner = application.number("assignee_id", "issue WHERE id = 1").await;
    assert_eq!(
        claims,
        Vec::from_iter((1..=10).map(|id| if id == winner { "ok" } else { "CONFLICT if" }))
    );
    assert_eq!(
        (votes, application.number("priority", "issue WHERE id = 1").await),
        (vec!["ok".to_owned(); 10], 10)
    );
}

async fn a_bulk_is_written_whole_or_not_at_all(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let server = application.serve_cached(&[]).await;
    let (member, total) = (person(&server, 5), application.number("SUM(priority)", "issue").await);
    let visible =
        application.number("COUNT(*)", "issue WHERE project_id <= 3 AND deleted_at IS NULL").await;
    let raise = |at_most: u64| {
        format!("updateIssues(where: {{}}, inc: {{ priority: 1 }}, atMost: {at_most})")
    };

    assert_eq!(outcome(&member, &raise(visible - 1)).await, "BAD_USER_INPUT atMost");
    assert_eq!(
        outcome(&member, "deleteIssues(where: { projectId: { _eq: 1 } }, atMost: 250)").await,
        "FORBIDDEN"
    );
    let raised =
        mutate(&member, &format!("{} {{ count nodes {{ rowId }} }}", raise(visible))).await;

    let ids = each(&raised["updateIssues"], "rowId");
    assert_eq!(
        (&raised["updateIssues"]["count"], ids.as_array().unwrap().len() as u64),
        (&json!(visible), visible)
    );
    assert_eq!(application.number("SUM(priority)", "issue").await, total + visible);

    let created = mutate(&member, r#"createIssues(input: [{ projectId: 1, title: "a", labels: { add: "Label:1" } }, { projectId: 2, title: "b" }]) {
        count nodes { id title } }"#).await;
    assert_eq!(each(&created["createIssues"], "title"), json!(["a", "b"]));
    let filter = r#"{ title: { _in: ["a", "b"] }, labels: { _none: {} } }"#;
    let deleted = mutate(
        &member,
        &format!("deleteIssues(where: {filter}, atMost: 1) {{ count deletedIds }}"),
    )
    .await;
    assert_eq!(
        deleted["deleteIssues"],
        json!({ "count": 1, "deletedIds": [created["createIssues"]["nodes"][1]["id"]] })
    );
}

/// Apollo leaves out a variable, or a field of one, whose value is `undefined`.
async fn a_test_with_no_value_widens_no_write(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let server = application.serve_cached(&[]).await;
    let (member, total) = (person(&server, 5), application.number("SUM(priority)", "issue").await);
    let unset = json!({});

    for (variable, filter, variables) in [
        ("$it: Int", "{ assigneeId: { _eq: $it } }", &unset),
        ("$it: Int", "{ priority: { _gte: 0, _lt: $it } }", &unset),
        ("$it: IssueWhere", "{ _not: $it }", &unset),
        ("$it: ProjectWhere", "{ project: $it }", &unset),
        ("$it: IssueWhere!", "$it", &json!({ "it": { "assigneeId": {} } })),
        ("$it: IssueWhere!", "$it", &json!({ "it": { "labels": {} } })),
        ("$it: IssueWhere!", "$it", &json!({ "it": { "project": {} } })),
        ("$it: IssueWhere!", "$it", &json!({ "it": { "_and": [] } })),
        ("$it: IssueWhere!", "$it", &json!({ "it": { "_or": [{ "rowId": { "_eq": 2 } }, {}] } })),
        ("$it: IssueWhere!", "$it", &json!({ "it": { "labels": { "_some": { "name": {} } } } })),
    ] {
        for (start, argument) in
            [("updateIssues(atMost: 1000", "where"), (r#"updateIssue(id: "Issue:1""#, "if")]
        {
            let operation = format!(
                "mutation({variable}) {{ {start}, inc: {{ priority: 1 }}, {argument}: {filter}) {{ __typename }} }}"
            );
            let reply = member.request(&operation, variables.clone()).await;
            assert_eq!(
                outcome_of(&reply),
                format!("BAD_USER_INPUT {argument}"),
                "{operation} {variables}"
            );
        }
    }

    assert_eq!(application.number("SUM(priority)", "issue").await, total);
    let unguarded =
        r#"mutation($it: IssueWhere) { updateIssue(id: "Issue:1", if: $it) { __typename } }"#;
    assert_eq!(outcome_of(&member.request(unguarded, unset).await), "ok");
}

async fn an_upsert_does_whichever_is_due(engine: Engine) {
    let script = "CREATE TABLE setting (id COUNTER, name VARCHAR(20) NOT NULL UNIQUE, kind INT NOT NULL, value INT, made INT, changed INT)";
    let file = r#"[tables.setting]
        access = "public"
        columns = ["id", "name", "kind", "value", "made", "changed"]
        insert = { columns = ["name", "kind", "value"], set.made = 1, check.value._gte = 0 }
        update = { columns = ["value"], set.changed = 1, where.value._lt = 100, check = {} }"#;
    let application = Application::with_file(engine, script, file).await;
    let servers = [application.serve_cached(&[]).await, application.serve_cached(&[]).await];
    let upsert = |name: &str, kind: u32, value: i32| {
        format!(
            r#"upsertSetting(input: {{ name: "{name}", kind: {kind}, value: {value} }}, on: NAME)"#
        )
    };
    let client = servers[0].anonymous();

    for (value, changed) in [(1, None), (-1, Some(1)), (100, Some(1))] {
        let data = mutate(
            &client,
            &format!("{} {{ node {{ rowId value made changed }} }}", upsert("a", 1, value)),
        )
        .await;
        assert_eq!(
            data["upsertSetting"]["node"],
            json!({ "rowId": 1, "value": value, "made": 1, "changed": changed })
        );
    }
    assert_outcomes(
        &client,
        &[(&upsert("a", 1, 5), "FORBIDDEN"), (&upsert("b", 1, -1), "FORBIDDEN")],
    )
    .await;
    for round in 0..5 {
        let field = upsert(&format!("raced {round}"), 1, 1);
        let each = (0..6).map(async |nth| outcome(&servers[nth % 2].anonymous(), &field).await);
        assert_eq!(futures_util::future::join_all(each).await, ["ok"; 6]);
    }
    assert_eq!(outcome(&client, &upsert("raced 0", 2, 1)).await, "FORBIDDEN kind");
    assert_eq!(application.number("COUNT(*)", "setting").await, 6);
}

async fn one_failing_field_undoes_the_others(engine: Engine) {
    let application = tracker_with_rules(engine).await;
    let server = application.serve_cached(&[]).await;
    let operation = r#"mutation($status: String!) {
        first: updateIssue(id: "Issue:1", set: { title: "Changed" }) { node { title status } }
        __typename
        second: createIssue(input: { projectId: 1, title: "Changed", comments: [{ body: "Changed" }] }) { node { title } }
        third: updateIssue(id: "Issue:1", set: { status: $status }, if: { title: { _eq: "Changed" } }) { node { status } }
        fourth: createComment(input: { issueId: 1, body: "Changed" }) { __typename }
    }"#;
    let changed = async || {
        application.number("COUNT(*)", "issue WHERE title = 'Changed'").await
            + application.number("COUNT(*)", "comment WHERE body = 'Changed'").await
    };

    let reply = person(&server, 5).request(operation, json!({ "status": "closed" })).await;

    assert_eq!(
        reply["data"],
        json!({ "first": null, "__typename": "Mutation", "second": null, "third": null, "fourth": null })
    );
    assert_eq!(
        (outcome_of(&reply), &reply["errors"][0]["path"]),
        ("BAD_USER_INPUT status".to_owned(), &json!(["third"]))
    );
    assert_eq!(changed().await, 0);
    let data = person(&server, 5).data(operation, json!({ "status": "review" })).await;
    assert_eq!(
        (&data["first"]["node"], changed().await),
        (&json!({ "title": "Changed", "status": "review" }), 4)
    );
}

async fn triggers_and_cascades_show_in_the_payload(engine: Engine) {
    let tables = "CREATE TABLE list (id INT PRIMARY KEY, size INT NOT NULL DEFAULT 0);
        CREATE TABLE entry (id COUNTER, list_id INT NOT NULL, FOREIGN KEY (list_id) REFERENCES list (id) ON UPDATE CASCADE ON DELETE CASCADE);
        INSERT INTO list VALUES (1, 0);";
    let (start, count) = (
        "CREATE TRIGGER counting AFTER INSERT ON entry FOR EACH ROW",
        "UPDATE list SET size = size + 1 WHERE id = NEW.list_id",
    );
    let triggers = [
        format!("{start} BEGIN {count}; END"),
        format!(
            "CREATE FUNCTION counting() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {count}; RETURN NULL; END'; {start} EXECUTE FUNCTION counting()"
        ),
        format!("{start} {count}"),
    ];
    let file = r#"[tables.list]
        access = "public"
        columns = ["id", "size"]
        update = { columns = ["id"], where = {} }
        delete.where = {}
        [tables.entry]
        access = "public"
        columns = ["list_id"]
        list = "entries"
        relations.list = { by = ["list_id"], to = "list", back = "entries" }
        insert = { columns = ["list_id"], check = {} }"#;
    let application =
        Application::with_file(engine, &format!("{tables} {}", triggers[engine as usize]), file)
            .await;
    let server = application.serve_cached(&[]).await;
    let client = server.anonymous();

    for size in 1..=2 {
        let data =
            mutate(&client, "createEntry(input: { listId: 1 }) { node { id list { size } } }")
                .await;
        assert_eq!(
            data["createEntry"]["node"],
            json!({ "id": format!("Entry:{size}"), "list": { "size": size } })
        );
    }
    let moved = mutate(&client, r#"updateList(id: "List:1", set: { rowId: 0 }) { node { id entries { nodes { listId } } } }"#).await;
    assert_eq!(
        moved["updateList"]["node"],
        json!({ "id": "List:0", "entries": { "nodes": [{ "listId": 0 }, { "listId": 0 }] } })
    );
    mutate(&client, r#"deleteList(id: "List:0") { deletedId }"#).await;
    assert_eq!(super::ask(&server, "{ entries { totalCount } }").await["entries"]["totalCount"], 0);
}
