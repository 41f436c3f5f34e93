//! A broken constraint has its code and its field, and none of the database's words.

use freshet_testkit::{Engine, on_every_database};
use serde_json::json;

use super::{assert_outcomes, outcome, outcome_of};
use crate::tables::Application;

on_every_database!(each_constraint_names_its_field, a_generated_key_comes_back);

const FILE: &str = r#"
    [tables.shelf]
    access = "public"
    columns = ["id", "code"]
    insert = { columns = ["id", "code"], check = {} }
    update = { columns = ["id", "code"], where = {} }
    delete.where = {}
    [tables.book]
    access = "public"
    columns = ["id", "title"]
    relations.shelf = { by = ["shelf_id"], to = "shelf", back = "books" }
    insert = { columns = ["shelf_id", "title", "pages", "price", "sold_on"], check = {} }
    update = { columns = ["shelf_id", "title", "pages"], where = {} }"#;

const SCRIPT: &str = "
    CREATE TABLE shelf (id INT PRIMARY KEY, code VARCHAR(5) UNIQUE);
    CREATE TABLE book (
        id COUNTER, shelf_id INT NOT NULL, title VARCHAR(20) NOT NULL, pages SMALLINT CHECK (pages > 0), price DECIMAL(4, 2), sold_on DATE,
        CONSTRAINT secret_bound CHECK (price < 50), CONSTRAINT secret_pair UNIQUE (shelf_id, title),
        FOREIGN KEY (shelf_id) REFERENCES shelf (id) DEFERRED);
    INSERT INTO shelf VALUES (1, 'a'), (2, 'b');
    INSERT INTO book (shelf_id, title) VALUES (1, 'Tides');";

async fn each_constraint_names_its_field(engine: Engine) {
    let start = "CREATE TRIGGER vetting BEFORE INSERT ON book FOR EACH ROW";
    let triggers = [
        format!("{start} WHEN NEW.title = 'Banned' BEGIN SELECT RAISE(ABORT, 'secret'); END"),
        format!(
            "CREATE FUNCTION vetting() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'secret'; END $$;
             {start} WHEN (NEW.title = 'Banned') EXECUTE FUNCTION vetting()"
        ),
        format!("{start} IF NEW.title = 'Banned' THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'secret'; END IF"),
    ];
    let script = SCRIPT.replace(" DEFERRED", "") + &triggers[engine as usize];
    let application = Application::with_file(engine, &script, FILE).await;
    let server = application.serve_cached(&[]).await;
    let book = |rest: &str| format!(r#"createBook(input: {{ shelfId: 1, title: "New", {rest} }})"#);

    assert_outcomes(&server.anonymous(), &[
        ("createShelf(input: { rowId: 1 })", "CONFLICT rowId"),
        (r#"createShelf(input: { rowId: 3, code: "a" })"#, "CONFLICT code"),
        (r#"updateShelf(id: "Shelf:2", set: { code: "a" })"#, "CONFLICT code"),
        (r#"createBook(input: { shelfId: 1, title: "Tides" })"#, "CONFLICT title"),
        (r#"createShelf(input: { rowId: 3, books: [{ title: "Twice" }, { title: "Twice" }] })"#, "CONFLICT books.1.title"),
        (r#"createBooks(input: [{ shelfId: 1, title: "New" }, { shelfId: 9, title: "New" }])"#, "NOT_FOUND 1.shelfId"),
        (r#"deleteShelf(id: "Shelf:1")"#, "CONFLICT"),
        (r#"updateShelf(id: "Shelf:1", set: { rowId: 5 })"#, "CONFLICT"),
        (&book("pages: 0"), "BAD_USER_INPUT pages"),
        (&book(r#"pages: 1, price: "60""#), "BAD_USER_INPUT price"),
        (&book(r#"price: "cheap""#), "BAD_USER_INPUT price"),
        (&book(r#"price: "1.000000000000000000001""#), "BAD_USER_INPUT price"),
        (&book(r#"soldOn: "2021-02-30""#), "BAD_USER_INPUT soldOn"),
        (r#"createBook(input: { shelfId: 1, title: "Banned" })"#, "BAD_USER_INPUT"),
    ]).await;
    // SQLite's columns have no bounds.
    if engine != Engine::Sqlite {
        assert_outcomes(
            &server.anonymous(),
            &[
                (&book("pages: 40000"), "BAD_USER_INPUT pages"),
                (&book(r#"price: "1.005""#), "BAD_USER_INPUT price"),
                (r#"updateShelf(id: "Shelf:2", set: { code: "longer" })"#, "BAD_USER_INPUT code"),
                (r#"updateShelf(id: "Shelf:2", set: { code: "long  " })"#, "BAD_USER_INPUT code"),
            ],
        )
        .await;
    }
    assert_eq!(
        [
            application.number("COUNT(*)", "book").await,
            application.number("SUM(id)", "shelf").await
        ],
        [1, 3]
    );
}

/// As all of Django's foreign keys are.
#[tokio::test]
async fn a_deferred_key_is_blamed_on_the_field_that_has_broken_it() {
    for engine in [Engine::Sqlite, Engine::Postgres] {
        let script = SCRIPT.replace("DEFERRED)", "DEFERRABLE INITIALLY DEFERRED); CREATE UNIQUE INDEX secret_title ON book (lower(title))");
        let script = script + "CREATE TABLE mark (id INT PRIMARY KEY); INSERT INTO mark VALUES (1)";
        let file = format!("{FILE}\n[tables.mark]\naccess = 'public'\ndelete.where = {{}}");
        let application = Application::with_file(engine, &script, &file).await;
        let server = application.serve_cached(&[]).await;
        let operation = r#"mutation { a: deleteMark(id: "Mark:1") { __typename } b: deleteShelf(id: "Shelf:1") { __typename }
            c: createShelf(input: { rowId: 4 }) { __typename } }"#;

        let reply = server.anonymous().request(operation, json!({})).await;

        assert_eq!(
            (outcome_of(&reply).as_str(), &reply["errors"][0]["path"]),
            ("CONFLICT", &json!(["b"]))
        );
        assert_eq!(
            outcome(
                &server.anonymous(),
                r#"createBook(input: { shelfId: 2, title: "TIDES", pages: 1 })"#
            )
            .await,
            "CONFLICT title"
        );
        assert_eq!(application.number("SUM(id)", "shelf").await, 3);
    }
}

async fn a_generated_key_comes_back(engine: Engine) {
    let drawn = ["lower(hex(randomblob(16)))", "gen_random_uuid()", "CONCAT('t-', UUID())"]
        [engine as usize];
    let script = format!(
        "CREATE TABLE ticket (id VARCHAR(40) DEFAULT ({drawn}) PRIMARY KEY, size INT DEFAULT 7); CREATE TABLE tick (id COUNTER)"
    );
    let file = r#"[tables.ticket]
        access = "public"
        columns = ["id", "size"]
        insert.check = {}
        [tables.tick]
        access = "public"
        insert = { columns = ["id"], check = {} }"#;
    let application = Application::with_file(engine, &script, file).await;
    let server = application.serve_cached(&[]).await;

    let data = super::mutate(&server.anonymous(), "createTicket { node { rowId size } } createTicks(input: [{}, {}, { rowId: 0 }]) { nodes { id } }").await;

    let stored = application.site.database().ask("SELECT id FROM ticket").await;
    assert_eq!(data["createTicket"]["node"], json!({ "rowId": stored, "size": 7 }));
    assert_eq!(
        crate::tables::each(&data["createTicks"], "id"),
        json!(["Tick:1", "Tick:2", "Tick:0"])
    );
}
