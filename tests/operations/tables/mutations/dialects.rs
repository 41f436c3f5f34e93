//! What one database's own triggers, policies and clauses make of a write.

use freshet_testkit::{Engine, Proxy, eventually};
use serde_json::json;

use super::{assert_outcomes, mutate, outcome, outcome_of};
use crate::tables::Application;

const NOTES: &str = "CREATE TABLE note (id INT PRIMARY KEY, title VARCHAR(20), is_gone INT);
    INSERT INTO note (id, title) VALUES (1, 'keep'), (2, 'hide'), (3, 'plain');";

const FILE: &str = r#"[tables.note]
    access = "public"
    columns = ["id", "title"]
    queryable = ["id"]
    where-null = ["is_gone"]
    insert = { columns = ["id", "title"], check = {} }
    update = { columns = ["title"], where = {} }
    delete.where = {}"#;

#[tokio::test]
async fn a_write_that_a_trigger_skips_is_not_reported_as_done() {
    let hide = "UPDATE note SET is_gone = 1 WHERE id = OLD.id AND title = 'hide'";
    let on_sqlite = format!(
        "CREATE TRIGGER sparing BEFORE DELETE ON note WHEN OLD.title <> 'plain' BEGIN {hide}; SELECT RAISE(IGNORE); END;
         CREATE TRIGGER freezing BEFORE UPDATE ON note WHEN OLD.title = 'keep' BEGIN SELECT RAISE(IGNORE); END"
    );
    let on_postgres = format!(
        "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {hide}; RETURN NULL; END $$;
         CREATE TRIGGER sparing BEFORE DELETE ON note FOR EACH ROW WHEN (OLD.title <> 'plain') EXECUTE FUNCTION skip();
         CREATE TRIGGER freezing BEFORE UPDATE ON note FOR EACH ROW WHEN (OLD.title = 'keep') EXECUTE FUNCTION skip();
         CREATE TRIGGER z BEFORE UPDATE ON note FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()"
    );
    for (engine, triggers) in [(Engine::Sqlite, on_sqlite), (Engine::Postgres, on_postgres)] {
        for (file, left) in [(FILE.to_owned(), 2), (format!("{FILE}\ndelete.set.is_gone = 1"), 3)] {
            let application =
                Application::with_file(engine, &format!("{NOTES} {triggers}"), &file).await;
            let server = application.serve_cached(&[]).await;

            assert_outcomes(
                &server.anonymous(),
                &[
                    (r#"deleteNote(id: "Note:1")"#, "BAD_USER_INPUT"),
                    ("deleteNotes(where: {}, atMost: 3)", "BAD_USER_INPUT"),
                    (r#"updateNote(id: "Note:1", set: { title: "other" })"#, "BAD_USER_INPUT"),
                    (r#"updateNote(id: "Note:1", set: { title: "keep" })"#, "ok"),
                    (r#"updateNote(id: "Note:3", set: { title: "plain" })"#, "ok"),
                    ("deleteNotes(where: { rowId: { _gt: 1 } }, atMost: 2)", "ok"),
                ],
            )
            .await;

            assert_eq!(application.number("COUNT(*)", "note").await, left);
            assert_eq!(application.number("SUM(id)", "note WHERE is_gone IS NULL").await, 1);
        }
    }
}

#[tokio::test]
async fn a_delete_is_done_if_a_trigger_puts_the_row_out_of_sight() {
    let script = format!(
        "{NOTES} CREATE TRIGGER sparing BEFORE DELETE ON note
         BEGIN UPDATE note SET is_gone = 1 WHERE id = OLD.id; SELECT RAISE(IGNORE); END"
    );
    let file = FILE.replace(r#"where-null = ["is_gone"]"#, "read.is_gone._isNull = true");
    let application =
        Application::with_file(Engine::Sqlite, &script, &file.replace("public", "rule")).await;
    let server = application.serve_cached(&[]).await;

    assert_eq!(outcome(&server.anonymous(), r#"deleteNote(id: "Note:1")"#).await, "ok");

    assert_eq!(application.number("SUM(id)", "note WHERE is_gone = 1").await, 1);
}

#[tokio::test]
async fn a_skipped_update_takes_no_other_row() {
    let script = format!(
        "{NOTES} CREATE TRIGGER freezing BEFORE UPDATE ON note BEGIN SELECT RAISE(IGNORE); END"
    );
    let file = FILE.replace(r#"columns = ["title"]"#, r#"columns = ["id"]"#);
    let application = Application::with_file(Engine::Sqlite, &script, &file).await;
    let server = application.serve_cached(&[]).await;

    let update = r#"updateNote(id: "Note:1", set: { rowId: 2 })"#;
    assert_eq!(outcome(&server.anonymous(), update).await, "BAD_USER_INPUT");
}

#[tokio::test]
async fn postgres_takes_a_redundant_update_however_it_is_spelled_and_tells_no_hidden_value() {
    let script = "CREATE TABLE card (id INT PRIMARY KEY, pin INT, opens TIME(0), seen TIMESTAMPTZ[], prices NUMERIC(6,2)[]);
        INSERT INTO card VALUES (1, 1234, '23:59:59', '{2020-01-01T00:00:00Z}', '{1.5,NULL}');
        CREATE TRIGGER z BEFORE UPDATE ON card FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()";
    let file = r#"[tables.card]
        access = "public"
        columns = ["opens"]
        update = { columns = ["pin", "opens", "seen", "prices"], where = {} }"#;
    let application = Application::with_file(Engine::Postgres, script, file).await;
    let server = application.serve_cached(&[]).await;

    for set in [
        "pin: 1234",
        "pin: 1111",
        r#"opens: "23:59:59.9""#,
        r#"seen: ["2020-01-01T01:00:00+01:00"]"#,
        r#"prices: ["1.5", null]"#,
    ] {
        let update = format!(r#"updateCard(id: "Card:1", set: {{ {set} }})"#);
        assert_eq!(outcome(&server.anonymous(), &update).await, "ok", "{set}");
    }
    assert_eq!(application.number("SUM(pin)", "card WHERE opens = '23:59:59'").await, 1111);
}

#[tokio::test]
async fn a_refusal_with_a_code_of_the_applications_own_is_the_clients_fault() {
    let start = "CREATE TRIGGER vetting BEFORE INSERT ON note FOR EACH ROW";
    let on_postgres = format!(
        "CREATE FUNCTION vet() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'secret' USING errcode = NEW.title; END $$;
         {start} EXECUTE FUNCTION vet()"
    );
    for (engine, trigger, title, expected) in [
        (Engine::Postgres, on_postgres.clone(), "PT403", "BAD_USER_INPUT"),
        (Engine::Postgres, on_postgres, "42501", "FORBIDDEN"),
        (
            Engine::Mysql,
            format!("{start} SIGNAL SQLSTATE '45001' SET MYSQL_ERRNO = 30001"),
            "any",
            "BAD_USER_INPUT",
        ),
        (
            Engine::Sqlite,
            format!("{start} BEGIN SELECT json_extract(NEW.title, '$.a'); END"),
            "{",
            "BAD_USER_INPUT",
        ),
    ] {
        let application = Application::with_file(engine, &format!("{NOTES} {trigger}"), FILE).await;
        let server = application.serve_cached(&[]).await;

        let create = format!(r#"createNote(input: {{ rowId: 4, title: "{title}" }})"#);
        assert_eq!(outcome(&server.anonymous(), &create).await, expected, "{trigger}");
    }
}

#[tokio::test]
async fn sqlite_replaces_no_row() {
    let script = NOTES.replace("VARCHAR(20)", "TEXT UNIQUE ON CONFLICT REPLACE");
    let application = Application::with_file(Engine::Sqlite, &script, FILE).await;
    let server = application.serve_cached(&[]).await;

    assert_outcomes(
        &server.anonymous(),
        &[
            (r#"createNote(input: { rowId: 4, title: "keep" })"#, "CONFLICT title"),
            (r#"updateNote(id: "Note:2", set: { title: "keep" })"#, "CONFLICT title"),
        ],
    )
    .await;

    assert_eq!(application.number("SUM(id)", "note").await, 6);
}

#[tokio::test]
async fn sqlite_keeps_the_clauses_in_a_trigger() {
    let script = format!(
        "{NOTES} ALTER TABLE note ADD conflict_id INT; ALTER TABLE note ADD replaced_by INT;
         CREATE TABLE topic (name TEXT PRIMARY KEY); INSERT INTO topic VALUES ('sea');
         CREATE TRIGGER listing AFTER INSERT ON note BEGIN INSERT OR IGNORE INTO topic VALUES (NEW.title); END"
    );
    let application = Application::with_file(Engine::Sqlite, &script, FILE).await;
    let server = application.serve_cached(&[]).await;

    let create = r#"createNote(input: { rowId: 4, title: "sea" })"#;
    assert_eq!(outcome(&server.anonymous(), create).await, "ok");
}

/// As Django's `ArrayField(default=list)` needs.
#[tokio::test]
async fn postgres_takes_an_array_as_a_preset() {
    let script = "CREATE TABLE post (id COUNTER, tags TEXT[] NOT NULL, ranks INT[] NOT NULL)";
    let file = r#"[tables.post]
        access = "public"
        columns = ["tags", "ranks"]
        insert = { set = { tags = [], ranks = [2, 1] }, check = {} }"#;
    let application = Application::with_file(Engine::Postgres, script, file).await;
    let server = application.serve_cached(&[]).await;

    let data = mutate(&server.anonymous(), "createPost { node { tags ranks } }").await;

    assert_eq!(data["createPost"]["node"], json!({ "tags": [], "ranks": [2, 1] }));
}

/// The schedule of `write/locks.rs`. PostgreSQL looks for a deadlock only after a second.
#[tokio::test]
async fn postgres_locks_for_update_a_parent_that_the_operation_may_change() {
    let script = "CREATE TABLE task (id INT PRIMARY KEY, is_open BOOLEAN, size INT); INSERT INTO task VALUES (1, TRUE, 0);
        CREATE TABLE step (id COUNTER, task_id INT REFERENCES task, title TEXT); CREATE TABLE remark (LIKE step INCLUDING ALL, FOREIGN KEY (task_id) REFERENCES task);
        CREATE FUNCTION counting() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN -- Counts by an update
            UPDATE ONLY task SET size = size + 1; RETURN NULL; END';
        CREATE TRIGGER counting AFTER INSERT ON step FOR EACH ROW EXECUTE FUNCTION counting();
        CREATE TRIGGER counting AFTER DELETE ON remark FOR EACH ROW EXECUTE FUNCTION counting();
        CREATE FUNCTION telling() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NOTIFY task; RETURN NULL; END';
        CREATE TRIGGER telling AFTER INSERT ON remark FOR EACH ROW EXECUTE FUNCTION telling()";
    let child = |name| {
        format!(
            r#"[tables.{name}]
        access = "public"
        relations.task = {{ by = ["task_id"], to = "task" }}
        insert = {{ columns = ["task_id", "title"], check.task.is_open._eq = true }}"#
        )
    };
    let task = r#"[tables.task]
        access = "public"
        columns = ["size"]
        update = { columns = ["size"], where = {} }"#;
    let file = format!("{task}\n{}\n{}", child("step"), child("remark"));
    let application = Application::with_file(Engine::Postgres, script, &file).await;
    let link = Proxy::to(application.site.database().url()).await;
    let server = application.serve_cached(&[&format!("--database-url={}", link.url())]).await;
    let (client, create) =
        (server.anonymous(), r#"(input: { taskId: 1, title: "held" }) { __typename }"#);

    let leaves_it_shared = async |fields: &str| {
        // The rule's statement has the title too, and the second with it is the insert.
        let (testing, operation) = (link.hold_request(b"held"), format!("mutation {{ {fields} }}"));
        let share = async {
            testing.reached().await;
            let inserting = link.hold_request(b"held");
            testing.release();
            inserting.reached().await;
            let shared = application.try_write("SELECT FROM task FOR SHARE NOWAIT").await;
            inserting.release();
            shared.is_ok()
        };
        let (reply, is_shared) = tokio::join!(client.request(&operation, json!({})), share);
        assert_eq!(outcome_of(&reply), "ok", "{fields}");
        is_shared
    };
    let (remark, step) = (&format!("createRemark{create}"), &format!("createStep{create}"));
    let update = r#"updateTask(id: "Task:1", inc: { size: 1 }) { __typename }"#;

    assert!(leaves_it_shared(remark).await);
    assert!(!leaves_it_shared(step).await);
    assert!(!leaves_it_shared(&format!("{remark} {update}")).await);

    let counting_too = "CREATE OR REPLACE FUNCTION telling() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN UPDATE task SET size = 0; RETURN NULL; END'";
    application.write(counting_too).await;
    eventually("the new text counts", || async { !leaves_it_shared(remark).await }).await;
}
