//! Every kind of write shows, on every instance, by the time that `/settle` answers.

use freshet_testkit::{Engine, eventually, on_every_database};
use serde_json::json;

use super::{Application, SHOP, ask, cached, each, oracle::Oracle, settle, titles};

on_every_database!(each_kind_of_write_shows_on_another_instance, a_write_shows_without_settling);

async fn each_kind_of_write_shows_on_another_instance(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    let (settling, reading) =
        (application.site.serve(&[]).await, application.site.serve(&[]).await);
    let oracle = Oracle::of(&application, &reading, 2).await;
    let upsert = "INSERT INTO item (id, title) VALUES (2, 'Cord'), (4, 'Saw')";
    let on_conflict = &format!("{upsert} ON CONFLICT (id) DO UPDATE SET title = excluded.title");
    let rename = "UPDATE item SET note = NEW.name WHERE maker_id = NEW.id";
    let trigger = "CREATE TRIGGER noting AFTER UPDATE ON maker FOR EACH ROW";

    for spellings in [
        [on_conflict.as_str(), on_conflict, &format!("{upsert} ON DUPLICATE KEY UPDATE title = VALUES(title)")],
        ["UPDATE item SET id = 9 WHERE id = 4"; 3],
        ["UPDATE maker SET id = 7 WHERE id = 2"; 3],
        [
            &format!("{trigger} BEGIN {rename}; END; UPDATE maker SET name = 'Apex' WHERE id = 1"),
            &format!(
                "CREATE FUNCTION noting() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {rename}; RETURN NULL; END';
                 {trigger} EXECUTE FUNCTION noting(); UPDATE maker SET name = 'Apex' WHERE id = 1"
            ),
            &format!("{trigger} {rename}; UPDATE maker SET name = 'Apex' WHERE id = 1"),
        ],
        // This removes a row by a unique key that is not the primary one, and its items with it.
        ["REPLACE INTO maker VALUES (8, 'Bolt', NULL)", "DELETE FROM maker WHERE id = 7", "REPLACE INTO maker VALUES (8, 'Bolt', NULL)"],
        ["DELETE FROM item WHERE id = 1"; 3],
        ["DELETE FROM basket_item", "TRUNCATE basket_item", "TRUNCATE basket_item"],
    ] {
        cached(&reading).await;
        oracle.compare().await;
        application.write(application.spelling(spellings)).await;
        settle(&settling).await;
    }

    oracle.compare().await;
    assert_eq!(titles(&reading).await, json!(["Cord", "Saw"]));
}

#[tokio::test]
async fn a_blob_in_a_column_of_another_type_does_not_fail_the_write_on_sqlite() {
    let application = Application::with(Engine::Sqlite, SHOP).await;
    let server = application.site.serve(&[]).await;
    let query = "{ items(where: { makerId: { _eq: 1 } }) { totalCount } }";
    let before = ask(&server, query).await["items"]["totalCount"].as_i64().unwrap();

    application
        .write("PRAGMA foreign_keys = OFF; UPDATE item SET maker_id = x'ff' WHERE id = 1")
        .await;
    settle(&server).await;

    assert_eq!(ask(&server, query).await["items"]["totalCount"], before - 1);
}

async fn a_write_shows_without_settling(engine: Engine) {
    let application = Application::with(engine, SHOP).await;
    let server = application.site.serve(&[]).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));

    application.write("DELETE FROM maker WHERE id = 1").await;

    eventually("the cascade shows", || async { titles(&server).await == json!(["Nut"]) }).await;
}

#[tokio::test]
async fn sqlite_needs_no_settling_and_follows_a_file_that_is_replaced() {
    let (application, server) = super::warm_shop(Engine::Sqlite).await;
    assert_eq!(super::statements_for(&server, "{ items { nodes { title } } }").await, 0);
    let (path, backup) = (
        application.site.database().url().replace("sqlite://", ""),
        application.site.database().dump().await,
    );

    application.write("DELETE FROM item WHERE id = 2").await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));

    std::fs::write(format!("{path}.new"), backup.0).unwrap();
    for suffix in ["-wal", "-shm"] {
        std::fs::remove_file(format!("{path}{suffix}")).unwrap();
    }
    std::fs::rename(format!("{path}.new"), path).unwrap();
    eventually("the other file shows", || async {
        titles(&server).await == json!(["Anvil", "Rope", "Nut"])
    })
    .await;
}

#[tokio::test]
async fn check_finds_a_write_that_went_unseen_and_mends_it() {
    let (application, server) = super::warm_shop(Engine::Mysql).await;
    application
        .site
        .database()
        .execute("SET sql_log_bin = 0; UPDATE item SET title = 'Cord' WHERE id = 2")
        .await;

    crate::support::assert_complains(&application.site.run(&["check"]).await, "1 wrong");
    application.site.stdout(&["check", "--repair"]).await;

    assert_eq!(titles(&server).await, json!(["Anvil", "Cord", "Nut"]));
}

#[tokio::test]
async fn a_partitioned_table_follows_its_partitions() {
    let script = "CREATE SCHEMA sales; CREATE TABLE sales.event (id INT PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF sales.event FOR VALUES FROM (0) TO (10);
        CREATE TABLE middle PARTITION OF sales.event FOR VALUES FROM (10) TO (20);
        CREATE TABLE high (id INT NOT NULL); INSERT INTO high VALUES (25); INSERT INTO low VALUES (1), (2)";
    let application = Application::with(Engine::Postgres, script).await;
    let server = application.site.serve(&[]).await;

    for (write, expected) in [
        ("INSERT INTO low VALUES (3)", json!([1, 2, 3])),
        ("UPDATE sales.event SET id = 12 WHERE id = 2", json!([1, 3, 12])),
        (
            "ALTER TABLE sales.event ATTACH PARTITION high FOR VALUES FROM (20) TO (30)",
            json!([1, 3, 12, 25]),
        ),
        ("UPDATE high SET id = 26", json!([1, 3, 12, 26])),
        ("TRUNCATE low", json!([12, 26])),
        ("ALTER TABLE sales.event DETACH PARTITION middle", json!([26])),
        ("DROP TABLE high", json!([])),
    ] {
        application.write(write).await;
        settle(&server).await;
        let data = ask(&server, "{ salesEvents { nodes { rowId } } }").await;
        assert_eq!(each(&data["salesEvents"], "rowId"), expected, "after {write}");
    }
}
