//! SQLite's `REPLACE` removes a row without running its triggers. It shows all the same.

use freshet_testkit::eventually;
use serde_json::json;

use crate::support::community;

#[tokio::test]
async fn a_replaced_row_is_gone_under_each_of_its_keys() {
    let site = community().await;
    let server = site.serve(&[]).await;
    let user = |id, handle| {
        format!(
            "REPLACE INTO users (id, handle, name, created_at) VALUES ({id}, '{handle}', '', 0)"
        )
    };
    site.database().execute([user(70, "cyd"), user(80, "dee")].join(";")).await;

    for (sql, gone) in [
        (user(70, "eve"), r#"handle: "cyd""#),
        (user(71, "eve"), r#"id: "User:70""#),
        ("UPDATE OR REPLACE users SET handle = 'dee' WHERE id = 71".to_owned(), r#"id: "User:80""#),
    ] {
        let query = format!("{{ user({gone}) {{ id }} }}");
        let is_gone = async || server.anonymous().data(&query, json!({})).await["user"].is_null();
        eventually("the user is found", || async { !is_gone().await }).await;

        // Foreign keys are off in the `sqlite3` shell too.
        site.database().execute(format!("PRAGMA foreign_keys = OFF; {sql}")).await;

        eventually(&format!("`{sql}` shows"), is_gone).await;
    }
}

#[tokio::test]
async fn a_replaced_article_leaves_its_old_lists_and_counts_once() {
    const PAGE: &str = r#"{
        all: articles { totalCount }
        sea: articles(filter: { tags: ["sea"] }) { totalCount }
        adas: articles(filter: { authorId: "User:1" }) { totalCount }
        articleChanges { changes { articleId } }
    }"#;
    let site = community().await;
    let server = site.serve(&[]).await;
    let ask = async || server.anonymous().data(PAGE, json!({})).await;
    let counts = async || {
        let data = ask().await;
        let changes = data["articleChanges"]["changes"].as_array().unwrap().len();
        json!([
            data["all"]["totalCount"],
            data["sea"]["totalCount"],
            data["adas"]["totalCount"],
            changes
        ])
    };
    eventually("the import shows", || async { counts().await == json!([2, 1, 1, 2]) }).await;

    for (published_at, expected) in [("1000", [2, 0, 0, 2]), ("NULL", [1, 0, 0, 1])] {
        let sql = format!(
            "REPLACE INTO articles (id, author_id, title, body, tags, published_at)
             VALUES (1, 2, 'Hills', '', '[\"land\"]', {published_at})"
        );
        site.database().execute(sql).await;

        eventually("the write shows", || async { counts().await == json!(expected) }).await;
    }
}
