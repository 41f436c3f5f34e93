//! A release's `--tables` installation and its file work in this one, and so do its ids and cursors.

use std::{fs, path::Path};

use freshet_testkit::{Database, Dump, Engine, Redis, Server, Site, eventually, on_every_database};
use serde_json::{Value, json};

use super::{BINARY, Exchange, record, releases, unpack};

on_every_database!(a_released_installation_gives_the_same_answers);

const SHOP: &str = "
    CREATE TABLE maker (code VARCHAR(9) PRIMARY KEY, name VARCHAR(40) NOT NULL UNIQUE);
    CREATE TABLE item (id BIGINT PRIMARY KEY, maker_code VARCHAR(9), title VARCHAR(40) NOT NULL, price DECIMAL(8, 2),
        weight DOUBLE PRECISION, added TIMESTAMP NULL, retired INT,
        FOREIGN KEY (maker_code) REFERENCES maker (code) ON DELETE CASCADE);
    CREATE INDEX item_maker ON item (maker_code, price); CREATE INDEX item_title ON item (title);
    CREATE INDEX item_weight ON item (weight); CREATE INDEX item_added ON item (added);
    CREATE TABLE basket (id INT PRIMARY KEY);
    CREATE TABLE basket_item (basket_id INT NOT NULL, item_id BIGINT NOT NULL, PRIMARY KEY (basket_id, item_id),
        FOREIGN KEY (basket_id) REFERENCES basket (id), FOREIGN KEY (item_id) REFERENCES item (id));
    INSERT INTO maker VALUES ('a:1', 'Acme'), ('b%2', 'Bolt'), ('é', 'Größe'), ('z', 'Zinc');
    INSERT INTO item VALUES (1, 'a:1', 'Anvil', 9.5, 0.1, '2020-01-02 03:04:05', NULL),
        (2, 'a:1', 'rope', 0.99, 1e20, '2020-01-02 03:04:05', NULL), (3, 'b%2', 'Nut', NULL, NULL, NULL, NULL),
        (4, 'a:1', 'Écrou', 0.99, -2.5, '2019-12-31 23:59:59', NULL), (5, 'a:1', 'Gone', 1, 1, NULL, 1),
        (9007199254740993, NULL, 'Wire', 3, 0.1, '2021-06-01 00:00:00', NULL);
    INSERT INTO basket VALUES (1); INSERT INTO basket_item VALUES (1, 1), (1, 2), (1, 3), (1, 4), (1, 5)";

const ITEM: &str = "id rowId title price weight added";

/// As `record::LISTS`.
const LISTS: [(&str, &str, &str); 8] = [
    ("", "items(", ITEM),
    ("", "items(orderBy: TITLE_DESC", "id"),
    ("", "items(orderBy: WEIGHT_ASC", "id"),
    ("", "items(orderBy: ADDED_DESC", "id"),
    ("", "makers(orderBy: NAME_ASC", "id code items { totalCount }"),
    ("", "basketItems(", "id item { id }"),
    (r#"maker(code: "a:1")"#, "items(orderBy: PRICE_ASC", "id"),
    ("basket(rowId: 1)", "items(", "id"),
];

async fn a_released_installation_gives_the_same_answers(engine: Engine) {
    let folders = releases().into_iter().map(|it| it.join("tables")).filter(|it| it.exists());
    let folders = Vec::from_iter(folders);
    assert!(!folders.is_empty());
    for folder in folders {
        let site = Site::new(BINARY, Database::logged(engine).await, Redis::start().await);
        let fixture = |suffix| folder.join(format!("{}.{suffix}", site.database().kind()));
        let (dump, answers, file) =
            (fixture("dump.gz"), fixture("answers.json.gz"), fixture("toml"));
        site.database().restore(&Dump(unpack(dump))).await;
        let site = site.with_env("FRESHET_TABLES", file);
        // The release's triggers are still there.
        site.database().execute("UPDATE basket SET id = id").await;

        let server = site.serve(&[]).await;

        for Exchange { query, data, .. } in
            serde_json::from_slice::<Vec<_>>(&unpack(answers)).unwrap()
        {
            let now = server.anonymous().data(&query, json!({})).await;
            assert_eq!(without_cursor(now), without_cursor(data), "{query}");
        }
        let left = site.stdout(&["migrate", "--print"]).await;
        assert_eq!(left, "-- There is nothing to do.\n");
        assert_follows_a_write(&site, &server).await;
        site.stdout(&["check"]).await;
        site.stdout(&["uninstall"]).await;
        let left = String::from_utf8_lossy(&site.database().dump().await.0).into_owned();
        // The free pages of a SQLite file keep what was dropped.
        assert!(engine == Engine::Sqlite || !left.contains("freshet_"), "{left}");
        site.database().execute("DELETE FROM basket_item").await;
    }
}

/// A later release may spell a cursor otherwise. The next request shows that the old one still works.
fn without_cursor(mut data: Value) -> Value {
    let page = if data.get("it").is_some() { &mut data["it"] } else { &mut data };
    page["list"]["pageInfo"]["end"].take();
    data
}

async fn assert_follows_a_write(site: &Site, server: &Server) {
    let name = async || {
        server
            .anonymous()
            .data(r#"{ node(id: "Maker:a%3A1") { ... on Maker { name } } }"#, json!({}))
            .await
    };
    eventually("the cache is in use", || async {
        server.metric("freshet_cache_in_use").await == 1.0
    })
    .await;
    assert_eq!(name().await["node"]["name"], "Acme");

    site.database().execute("UPDATE maker SET name = 'Apex' WHERE name = 'Acme'").await;

    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    http.post(server.url() + "/settle").send().await.unwrap().error_for_status().unwrap();
    assert_eq!(name().await["node"]["name"], "Apex");
}

pub async fn record(binary: &str, engine: Engine, folder: &Path) {
    let site = Site::start(binary, engine).await;
    site.database().execute(SHOP).await;
    let file = site.stdout(&["reflect", "--public"]).await;
    let file = file.replace("type = \"Item\"\n", "type = \"Item\"\nwhere-null = [\"retired\"]\n");
    let path = folder.join(format!("{}.toml", site.database().kind()));
    fs::create_dir_all(folder).unwrap();
    fs::write(&path, file).unwrap();
    let site = site.with_env("FRESHET_TABLES", path);

    let answers = record::walk(&site.serve(&[]).await, None, &LISTS).await;

    record::save(&site, folder, &answers).await;
}
