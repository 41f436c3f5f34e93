//! What `where` and the orders mean, where a random comparison would not show it.

use freshet_testkit::{Engine, Server, on_every_database};
use serde_json::{Value, json};

use super::refusal;
use crate::{
    jwt::{FLAGS, token},
    support::{assert_complains, code},
    tables::{Application, SHOP, ask, each, settle},
};

on_every_database!(
    text_is_never_a_pattern,
    a_value_that_no_row_can_have_is_compared_as_sql_would,
    a_filter_sees_along_a_relation_only_what_the_caller_may_read,
);

async fn ids(server: &Server, list: &str, filter: &str) -> Value {
    each(
        &ask(server, &format!("{{ {list}(where: {filter}) {{ nodes {{ rowId }} }} }}")).await[list],
        "rowId",
    )
}

async fn text_is_never_a_pattern(engine: Engine) {
    let texts = ["100%", "a_b", "axb", "[a]*?", "wow!", "École", "x'); DROP TABLE note; --"];
    let rows = (1..).zip(texts).map(|(id, it)| format!("({id}, '{}')", it.replace('\'', "''")));
    let text = [
        "TEXT",
        "TEXT COLLATE \"und-x-icu\"",
        "VARCHAR(40) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin",
    ][engine as usize];
    let script = format!(
        "CREATE TABLE note (id INT PRIMARY KEY, body {text}); INSERT INTO note VALUES {}, (8, NULL)",
        Vec::from_iter(rows).join(", ")
    );
    let application = Application::with(engine, &script).await;
    let server = application.site.serve(&[]).await;

    for (test, expected) in [
        (r#"_contains: "%""#, json!([1])),
        (r#"_contains: "a_""#, json!([2])),
        (r#"_contains: "[a]*?""#, json!([4])),
        (r#"_contains: "!""#, json!([5])),
        (r#"_contains: "\\""#, json!([])),
        (r#"_contains: "\u0000""#, json!([])),
        (r#"_contains: "'); DROP""#, json!([7])),
        (r#"_contains: """#, json!([1, 2, 3, 4, 5, 6, 7])),
        (r#"_contains: "école""#, json!([])),
        (r#"_icontains: "éCOLE""#, json!([6])),
        (r#"_startsWith: "a""#, json!([2, 3])),
        (r#"_startsWith: "_""#, json!([])),
    ] {
        assert_eq!(
            ids(&server, "notes", &format!("{{ body: {{ {test} }} }}")).await,
            expected,
            "{test}"
        );
    }
}

async fn a_value_that_no_row_can_have_is_compared_as_sql_would(engine: Engine) {
    let script = [
        "CREATE TABLE task (id INT PRIMARY KEY, size BIGINT, state TEXT, begun DATETIME, weight REAL, opens TIME)",
        "CREATE TYPE state AS ENUM ('open', 'done');
         CREATE TABLE task (id INT PRIMARY KEY, size BIGINT, state state, begun TIMESTAMP, weight REAL, opens TIME)",
        "CREATE TABLE task (id INT PRIMARY KEY, size BIGINT, state ENUM('open', 'done'), begun DATETIME, weight FLOAT, opens TIME)",
    ][engine as usize];
    let rows =
        "(1, 5, 'open', '2024-03-01 10:00:00', 0.1, '08:30:00'), (2, NULL, NULL, NULL, NULL, NULL)";
    let application =
        Application::with(engine, &format!("{script}; INSERT INTO task VALUES {rows}")).await;
    let server = application.site.serve(&[]).await;

    for (filter, expected) in [
        (r#"{ size: { _eq: "99999999999999999999" } }"#, json!([])),
        (r#"{ size: { _neq: "99999999999999999999" } }"#, json!([1])),
        (r#"{ state: { _nin: ["lost"] } }"#, json!([1])),
        (r#"{ state: { _in: ["lost", "open"] } }"#, json!([1])),
        (r#"{ state: { _in: "open" } }"#, json!([1])),
        ("{ state: { _in: [] } }", json!([])),
        ("{ state: { _nin: [] } }", json!([1, 2])),
        ("{ _or: [] }", json!([])),
        ("{ _and: [], size: {} }", json!([1, 2])),
        (r#"{ begun: { _gte: "2024-03-01T00:00:00", _lte: "2024-03-01 10:00" } }"#, json!([1])),
        ("{ weight: { _eq: 0.1 } }", json!([1])),
        (r#"{ opens: { _gt: "08:00" } }"#, json!([1])),
    ] {
        assert_eq!(ids(&server, "tasks", filter).await, expected, "{filter}");
    }
    for (filter, words) in [
        (
            "{ size: { _eq: null } }",
            "`_eq` is null; to find the rows with no value use `_isNull: true`",
        ),
        ("{ size: null }", "`size` is null"),
        (r#"{ size: { _gt: "five" } }"#, "`_gt` of `size` must be an integer"),
        (
            r#"{ size: { _gt: "99999999999999999999" } }"#,
            "must be a value that the column can hold",
        ),
        (r#"{ begun: { _lt: "now" } }"#, "`_lt` of `begun` must be a day"),
        (r#"{ opens: { _lt: "noon" } }"#, "must be a time of day"),
    ] {
        let refusal =
            refusal(&server, &format!("{{ tasks(where: {filter}) {{ totalCount }} }}")).await;
        assert!(
            refusal.starts_with("BAD_USER_INPUT") && refusal.contains(words),
            "{filter}: {refusal}"
        );
    }
}

#[tokio::test]
async fn a_value_that_only_the_database_can_judge_is_refused_without_its_words() {
    let script = "CREATE TABLE lease (id INT PRIMARY KEY, term INTERVAL); INSERT INTO lease VALUES (1, '1 day'), (2, '1 hour')";
    let application = Application::with(Engine::Postgres, script).await;
    let server = application.site.serve(&[]).await;

    assert_eq!(ids(&server, "leases", r#"{ term: { _gt: "3 hours" } }"#).await, json!([1]));
    for wanted in ["nodes { id }", "totalCount", "aggregate { count }"] {
        let query = format!(r#"{{ leases(where: {{ term: {{ _gt: "long" }} }}) {{ {wanted} }} }}"#);
        let expected = "BAD_USER_INPUT: a value in this request is not of its column's type";
        assert_eq!(refusal(&server, &query).await, expected, "{wanted}");
    }
}

async fn a_filter_sees_along_a_relation_only_what_the_caller_may_read(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    application.set_access(
        "basket",
        "access = \"owner\"\nowner = { column = \"buyer\", claim = \"sub\" }",
    );
    application.edit("type = \"Item\"", "type = \"Item\"\nwhere-null = [\"retired\"]");
    let server = application.serve_cached(&FLAGS).await;
    let query = r#"{
        bought: items(where: { baskets: { _some: {} } }) { nodes { rowId } aggregate { count } }
        bens: items(where: { basketItems: { _some: { basket: { buyer: { _eq: "ben" } } } } }) { nodes { rowId } }
        baskets(where: { rowId: { _gt: 0 } }) { groups(by: BUYER) { key { buyer } } }
        item(rowId: 2) { baskets(orderBy: BUYER_DESC) { nodes { rowId } aggregate { max { rowId } } } }
        makers(where: { items: { _none: {} } }) { nodes { rowId } }
    }"#;
    let seen_by = async |subject: &str| {
        let data = server.client(token(&json!({ "sub": subject }))).data(query, json!({})).await;
        let baskets = &data["item"]["baskets"];
        let lists =
            [&data["bought"], &data["bens"], baskets, &data["makers"]].map(|it| each(it, "rowId"));
        json!([
            lists,
            data["bought"]["aggregate"]["count"],
            baskets["aggregate"]["max"]["rowId"],
            data["baskets"]["groups"]
        ])
    };
    let buyer = |name| json!([{ "key": { "buyer": name } }]);

    assert_eq!(seen_by("ada").await, json!([[[1, 2], [], [1], []], 2, 1, buyer("ada")]));
    assert_eq!(seen_by("ben").await, json!([[[2, 3], [2, 3], [2], []], 2, 2, buyer("ben")]));
    assert_eq!(seen_by("ADA").await, json!([[[], [], [], []], 0, null, []]));
    let anonymous = server
        .anonymous()
        .request("{ items(where: { baskets: { _none: {} } }) { totalCount } }", json!({}))
        .await;
    assert_eq!(code(&anonymous), Some("UNAUTHENTICATED"));

    application.write("UPDATE item SET retired = 1 WHERE id = 3").await;
    application.write("UPDATE basket SET buyer = 'cy' WHERE id = 1").await;
    settle(&server).await;
    assert_eq!(seen_by("ada").await, json!([[[], [], [], [2]], 0, null, []]));
    assert_eq!(seen_by("ben").await, json!([[[2], [2], [2], [2]], 1, 2, buyer("ben")]));
}

#[tokio::test]
async fn only_what_the_file_makes_queryable_can_be_used() {
    let application =
        Application::with(Engine::Sqlite, &format!("{SHOP}; ALTER TABLE item ADD facts JSON"))
            .await;
    let file = application.file();
    let without = Vec::from_iter(file.lines().filter(|it| !it.starts_with("queryable"))).join("\n");
    application.edit(&file, &without);
    let schema = application.site.stdout(&["schema"]).await;
    assert!(
        ["where:", "thenBy", "aggregate", "Comparison", "NOTE_ASC"]
            .iter()
            .all(|it| !schema.contains(it)),
        "{schema}"
    );

    application.edit("list = \"items\"", "list = \"items\"\nqueryable = [\"note\"]");
    let server = application.site.serve(&[]).await;
    assert_eq!(ids(&server, "items", "{ note: { _isNull: true } }").await, json!([1, 2, 3]));
    for arguments in [
        "where: { title: {} }",
        "where: { maker: {} }",
        "orderBy: NOTE_ASC, thenBy: [TITLE_ASC]",
        "makerId: 1, title: \"Nut\"",
    ] {
        let refusal = refusal(&server, &format!("{{ items({arguments}) {{ totalCount }} }}")).await;
        assert!(refusal.starts_with("BAD_USER_INPUT"), "{arguments}: {refusal}");
    }

    application.edit("queryable = [\"note\"]", "queryable = [\"facts\"]");
    assert_complains(
        &application.site.run(&["schema"]).await,
        "`facts` has a type that cannot be compared",
    );
}
