//! Views are served by the key that the file gives them, and are followed through the tables that they read.

use freshet_testkit::{Engine, eventually, on_every_database};
use serde_json::json;

use super::{
    Application, SHOP, ask, cached, each,
    queries::{traced, warm},
    settle, until_logged,
};
use crate::support::assert_complains;

on_every_database!(
    a_view_shows_each_write_to_what_it_reads,
    a_view_that_reads_the_clock_is_served_uncached,
    reflect_opens_a_view_only_if_all_that_it_reads_is_public,
);

/// The inner view has no entry that is open, and `tally` has neither an entry nor a key.
const VIEWS: &str = "
    CREATE TABLE tally (item_id INT, sold INT, remark VARCHAR(40));
    INSERT INTO tally VALUES (1, 5, ''), (3, 2, '');
    CREATE VIEW in_stock AS SELECT id, maker_id, title FROM item WHERE retired IS NULL;
    CREATE VIEW offer AS SELECT in_stock.id AS item_id, maker_id, title, sold
        FROM in_stock LEFT JOIN tally ON tally.item_id = in_stock.id";

async fn a_view_shows_each_write_to_what_it_reads(engine: Engine) {
    const OFFERS: &str = r#"{
        offers(orderBy: TITLE_ASC) { nodes { title sold maker { name } } aggregate { sum { sold } } }
        makers(where: { offers: { _some: { sold: { _gt: 4 } } } }) { nodes { name } }
        item(rowId: 1) { offer { sold } }
    }"#;
    let application = Application::with(engine, &format!("{SHOP}; {VIEWS}")).await;
    application.edit("[tables.offer]\naccess = \"none\"", "[tables.offer]\naccess = \"public\"");
    application.edit("# key = [\"item_id\"]", "key = [\"item_id\"]");
    application.edit(
        "list = \"items\"",
        "list = \"items\"\nrelations.offer = { by = [\"id\"], to = \"offer\" }",
    );
    let server = application.serve_cached(&[]).await;
    until_logged(&server, "the view `in_stock` is not served until you give it a `key`").await;
    let seen = async || {
        let data = ask(&server, OFFERS).await;
        let offers = &data["offers"];
        json!([
            each(offers, "title"),
            offers["aggregate"]["sum"]["sold"],
            each(&data["makers"], "name"),
            data["item"]["offer"]
        ])
    };
    assert_eq!(seen().await, json!([["Anvil", "Nut", "Rope"], "7", ["Acme"], { "sold": 5 }]));

    if engine != Engine::Sqlite {
        eventually("a column that it does not read costs it nothing", || async {
            warm(&server, OFFERS).await;
            application
                .write(&format!("UPDATE tally SET remark = '{}'", rand::random::<u32>()))
                .await;
            settle(&server).await;
            traced(&server, OFFERS).await.1["statements"] == 0
        })
        .await;
    }

    for (write, expected) in [
        (
            "UPDATE tally SET sold = 11 - sold",
            json!([["Anvil", "Nut", "Rope"], "15", ["Acme", "Bolt"], { "sold": 6 }]),
        ),
        (
            "DELETE FROM tally WHERE item_id = 1",
            json!([["Anvil", "Nut", "Rope"], "9", ["Bolt"], { "sold": null }]),
        ),
        ("UPDATE item SET retired = 1 WHERE id = 1", json!([["Nut", "Rope"], "9", ["Bolt"], null])),
        ("DELETE FROM maker WHERE id = 2", json!([["Rope"], null, [], null])),
    ] {
        application.write(write).await;
        settle(&server).await;
        assert_eq!(seen().await, expected, "after {write}");
    }

    let start = application.spelling([
        "DROP VIEW in_stock; CREATE",
        "CREATE OR REPLACE",
        "CREATE OR REPLACE",
    ]);
    application
        .write(&format!(
            "{start} VIEW in_stock AS SELECT id, maker_id, title FROM item WHERE note IS NULL"
        ))
        .await;
    eventually("the new definition shows", || async {
        seen().await[0] == json!(["Anvil", "Rope"])
    })
    .await;
    if engine != Engine::Sqlite {
        until_logged(&server, "anew").await;
    }
    cached(&server).await;
    seen().await;
    application.write("UPDATE item SET note = 'gone' WHERE id = 2").await;
    settle(&server).await;
    assert_eq!(seen().await[0], json!(["Anvil"]));
}

async fn a_view_that_reads_the_clock_is_served_uncached(engine: Engine) {
    let now = ["strftime('%H%M%f', 'now')", "CAST(now() AS TEXT)", "CAST(NOW(6) AS CHAR)"]
        [engine as usize];
    let views = format!(
        "CREATE VIEW stamped AS SELECT id, {now} AS seen FROM item;
         CREATE VIEW dated AS SELECT id FROM item WHERE CURRENT_DATE > '2000-01-01'"
    );
    let application = Application::with(engine, &format!("{SHOP}; {views}")).await;
    application.edit("# key =", "key =");
    let server = application.serve_cached(&[]).await;
    let query = "{ stampeds(first: 1) { nodes { seen } } dateds { totalCount } }";

    let (first, _) = traced(&server, query).await;

    eventually("it is read again", || async { ask(&server, query).await != first }).await;
    assert_eq!(traced(&server, query).await.1["statements"], 3);
    until_logged(&server, "the view `stamped` is served uncached, since it uses `").await;
    until_logged(&server, "the view `dated` is served uncached").await;
}

async fn reflect_opens_a_view_only_if_all_that_it_reads_is_public(engine: Engine) {
    let views = "CREATE TABLE account (id INT PRIMARY KEY, password VARCHAR(80));
        CREATE VIEW leak AS SELECT id, password AS word FROM account;
        CREATE VIEW deeper AS SELECT id FROM leak;
        CREATE VIEW titles AS SELECT id, title FROM item;
        CREATE VIEW named AS SELECT title, name FROM item JOIN maker ON maker.id = maker_id";
    let application = Application::with(engine, &format!("{SHOP}; {views}")).await;
    let open = async |public: &str| {
        let file = application.site.stdout(&["reflect", public]).await;
        ["leak", "deeper", "titles", "named"]
            .map(|it| file.contains(&format!("[tables.{it}]\naccess = \"public\"")))
    };

    assert_eq!(open("--public").await, [false, false, true, true]);
    assert_eq!(open("--public=item,titles,named,leak").await, [false, false, true, false]);
    assert!(
        application.file().contains("Closed, since it is a view of `account`, which is not public")
    );

    application.edit("type = \"Item\"", "type = \"Item\"\nkey = [\"title\"]");
    assert_complains(&application.site.run(&["schema"]).await, "only a view takes a `key`");
}

#[tokio::test]
async fn what_postgres_cannot_show_of_a_view_keeps_it_uncached() {
    let views =
        "CREATE FUNCTION stock() RETURNS BIGINT STABLE LANGUAGE sql AS 'SELECT count(*) FROM item';
        CREATE VIEW called AS SELECT id, stock() FROM maker;
        CREATE MATERIALIZED VIEW frozen AS SELECT id FROM maker;
        CREATE VIEW busy AS SELECT CAST(oid AS BIGINT) AS id FROM pg_class;
        CREATE VIEW whole AS SELECT id, CAST(to_json(maker) AS TEXT) AS fields FROM maker";
    let application = Application::with(Engine::Postgres, &format!("{SHOP}; {views}")).await;
    application.edit("# key =", "key =");
    application.edit("access = \"none\"", "access = \"public\"");
    let server = application.serve_cached(&[]).await;
    let query = "{ calleds { nodes { stock } } wholes(first: 1) { nodes { fields } } }";
    ask(&server, query).await;

    application
        .write("DELETE FROM item WHERE id = 3; UPDATE maker SET licence = 'k9' WHERE id = 1")
        .await;
    settle(&server).await;

    let data = ask(&server, query).await;
    assert_eq!(each(&data["calleds"], "stock"), json!(["2", "2"]));
    assert!(data["wholes"].to_string().contains("k9"), "{data}");
    let logs = server.logs();
    for (view, cause) in [
        ("called", "uses the function `stock`"),
        ("frozen", "is or reads a materialised"),
        ("busy", "uses `pg_class`"),
    ] {
        assert!(logs.contains(&format!("`{view}` is served uncached, since it {cause}")), "{logs}");
    }
    assert!(!logs.contains("`whole` is served uncached"), "{logs}");
}
