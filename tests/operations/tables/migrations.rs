//! The application changes its tables while they are served.

use freshet_testkit::{Engine, Server, eventually, on_every_database};
use serde_json::{Value, json};

use super::{Application, FILE, ask, cached, each, settle, titles, until_logged, warm_shop};
use crate::{
    socket::Socket,
    support::{assert_complains, code, save},
};

on_every_database!(
    a_new_column_changes_nothing,
    a_lost_column_costs_only_what_needs_it,
    a_lost_column_that_hides_rows_shows_none,
    a_dropped_table_costs_only_itself_and_comes_back,
    a_table_that_is_swapped_for_another_is_not_served_stale,
);

async fn until_titles_are(server: &Server, expected: Value) {
    eventually(&format!("the titles are {expected}"), || async {
        titles(server).await == expected
    })
    .await;
}

async fn a_new_column_changes_nothing(engine: Engine) {
    let (application, server) = warm_shop(engine).await;
    let mut socket = Socket::open(&server, None).await;
    socket.follow("1", "{ item(rowId: 2) { title } }").await;

    let place = application.spelling(["", "", "FIRST"]);
    application.write(&format!("ALTER TABLE item ADD COLUMN weight INT {place}")).await;
    settle(&server).await;
    cached(&server).await;
    titles(&server).await;
    application.write("UPDATE item SET title = 'Cord', weight = 3 WHERE id = 2").await;

    assert_eq!(socket.event().await["item"]["title"], "Cord");
    until_titles_are(&server, json!(["Anvil", "Cord", "Nut"])).await;
}

/// One is only a field, one is an order too, and one is a relation too.
async fn a_lost_column_costs_only_what_needs_it(engine: Engine) {
    let (application, running) = warm_shop(engine).await;

    application.write("ALTER TABLE item DROP COLUMN note").await;
    application.write("ALTER TABLE item RENAME COLUMN title TO name").await;
    application.write("ALTER TABLE item RENAME COLUMN maker_id TO source").await;

    until_logged(&running, "`item` has no column `maker_id`").await;
    assert_complains(&application.site.run(&["check"]).await, "`item` has no column `note`");
    for (server, retired) in [(running, 1), (application.site.serve(&[]).await, 2)] {
        cached(&server).await;
        assert!(server.is_ready().await && server.logs().contains("`item` has no column `title`"));
        ask(&server, "{ item(rowId: 1) { retired } }").await;
        application.write(&format!("UPDATE item SET retired = {retired}")).await;
        settle(&server).await;

        let reply = server
            .anonymous()
            .request("{ item(rowId: 1) { retired note title maker { name } } }", json!({}))
            .await;
        assert_eq!(
            reply["data"]["item"],
            json!({ "retired": retired, "note": null, "title": null, "maker": null })
        );
        let messages = Vec::from_iter(
            reply["errors"].as_array().unwrap().iter().map(|it| it["message"].clone()),
        );
        assert_eq!(
            messages,
            ["note", "title", "maker_id"]
                .map(|it| format!("the column `item.{it}` has been dropped or renamed"))
        );
        let ordered = server
            .anonymous()
            .request("{ items(orderBy: TITLE_ASC) { nodes { id } } }", json!({}))
            .await;
        assert_eq!(code(&ordered), Some("UNAVAILABLE"));
    }
}

async fn a_lost_column_that_hides_rows_shows_none(engine: Engine) {
    let application = Application::with(
        engine,
        &format!("{}; UPDATE item SET retired = 1 WHERE id = 2", super::SHOP),
    )
    .await;
    application.edit("list = \"items\"", "list = \"items\"\nwhere-null = [\"retired\"]");
    let server = application.site.serve(&[]).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Nut"]));

    application.write("ALTER TABLE item RENAME COLUMN retired TO gone").await;

    until_titles_are(&server, json!("UNAVAILABLE")).await;
    assert_eq!(ask(&server, "{ makers { totalCount } }").await["makers"]["totalCount"], 2);
}

async fn a_dropped_table_costs_only_itself_and_comes_back(engine: Engine) {
    let (application, server) = warm_shop(engine).await;

    application.write("ALTER TABLE basket_item RENAME TO aside").await;
    until_logged(&server, "the database has no table `basket_item`").await;
    until_logged(&server, "anew").await;
    settle(&server).await;
    cached(&server).await;
    assert_eq!(titles(&server).await, json!(["Anvil", "Rope", "Nut"]));
    application.write("ALTER TABLE aside RENAME TO basket_item").await;

    let count =
        || async { server.anonymous().request("{ basketItems { totalCount } }", json!({})).await };
    eventually("it is served again", || async {
        count().await["data"]["basketItems"]["totalCount"] == 4
    })
    .await;
}

const STOCK: &str =
    "CREATE TABLE part (id INT PRIMARY KEY, stock INT NOT NULL); INSERT INTO part VALUES (1, 5)";

fn widening(engine: Engine) -> &'static str {
    match engine {
        Engine::Mysql => {
            "ALTER TABLE part MODIFY stock BIGINT NOT NULL; INSERT INTO part VALUES (2, 3000000000)"
        }
        _ => "ALTER TABLE part ALTER stock TYPE BIGINT; INSERT INTO part VALUES (2, 3000000000)",
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_widened_column_keeps_its_fields_type_until_the_file_says_otherwise() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let application = Application::with(engine, STOCK).await;
        assert!(application.site.stdout(&["check"]).await.contains("fits the tables"));
        let running = application.site.serve(&[]).await;
        let stocks = async |server: &Server| {
            server.anonymous().request("{ parts { nodes { stock } } }", json!({})).await
        };

        application.write(widening(engine)).await;

        let words = "`part.stock` was Int! and is now BigInt!";
        assert_complains(&application.site.run(&["check"]).await, words);
        for server in [&running, &application.site.serve(&[]).await] {
            until_logged(server, words).await;
            cached(server).await;
            let reply = stocks(server).await;
            assert_eq!(each(&reply["data"]["parts"], "stock"), json!([5, null]));
            assert_eq!(reply["errors"][0]["path"], json!(["parts", "nodes", 1, "stock"]));
        }
        application.edit("types.stock = \"Int!\"", "types.stock = \"BigInt!\"");
        running.hang_up();
        until_logged(&running, "`Part.stock` has changed from Int to BigInt!").await;
        let expected = json!(["5", "3000000000"]);
        eventually("it is served", || async {
            each(&stocks(&running).await["data"]["parts"], "stock") == expected
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_changed_type_is_told_of_though_the_file_records_none() {
    for engine in [Engine::Postgres, Engine::Mysql] {
        let application = Application::with(engine, STOCK).await;
        let lines = application
            .file()
            .lines()
            .filter(|it| !it.starts_with("types."))
            .map(|it| format!("{it}\n"))
            .collect::<String>();
        save(&application.site, FILE, lines);
        cached(&application.site.serve(&[]).await).await;

        application.write(widening(engine)).await;

        let server = application.site.serve(&[]).await;
        until_logged(&server, "`Part.stock` has changed from Int! to BigInt!").await;
    }
}

#[tokio::test]
async fn an_enum_may_gain_labels_anywhere_or_become_text() {
    let script = "CREATE TABLE post (id INT PRIMARY KEY, status ENUM('draft', 'public') NOT NULL, kind ENUM('a') NOT NULL, KEY (kind));
        INSERT INTO post VALUES (1, 'draft', 'a'), (2, 'public', 'a')";
    let application = Application::with(Engine::Mysql, script).await;
    application.edit("list = \"posts\"", "list = \"posts\"\nwhere-equal = { status = \"public\" }");
    let server = application.site.serve(&[]).await;
    let ids = async |kind: &str| {
        each(
            &ask(&server, &format!("{{ posts(kind: {kind:?}) {{ nodes {{ rowId }} }} }}")).await["posts"],
            "rowId",
        )
    };

    // Nothing is cached yet, so this asks the database before the server has heard of the change.
    application
        .write("ALTER TABLE post MODIFY status ENUM('spam', 'draft', 'public') NOT NULL")
        .await;
    assert_eq!(ids("a").await, json!([2]));

    application.write("ALTER TABLE post MODIFY kind ENUM('a', 'b') NOT NULL; INSERT INTO post VALUES (3, 'public', 'b')").await;
    eventually("the new label matches", || async { ids("b").await == json!([3]) }).await;
    application.write("ALTER TABLE post MODIFY kind VARCHAR(9) NOT NULL; INSERT INTO post VALUES (4, 'public', 'c')").await;
    eventually("any text matches", || async { ids("c").await == json!([4]) }).await;
}

/// As online migrations do, and most of those on SQLite.
async fn a_table_that_is_swapped_for_another_is_not_served_stale(engine: Engine) {
    let (application, server) = warm_shop(engine).await;

    let swap = "CREATE TABLE fresh (id INT PRIMARY KEY, maker_id INT, title VARCHAR(40) NOT NULL, note VARCHAR(40), retired INT);
        INSERT INTO fresh (id, title) VALUES (1, 'Bell');
        ALTER TABLE item RENAME TO former; ALTER TABLE fresh RENAME TO item";
    application.write(swap).await;

    until_titles_are(&server, json!(["Bell"])).await;
    application.write("UPDATE item SET title = 'Gong'").await;
    until_titles_are(&server, json!(["Gong"])).await;
}
