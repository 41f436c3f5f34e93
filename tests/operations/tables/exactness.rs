//! Values are exact in both directions, whatever the settings of the database.

use freshet_testkit::{Database, Engine, Redis, Server, Site};
use serde_json::{Value, json};

use super::{Application, ask, settle};
use crate::{
    jwt::{FLAGS, token},
    support::{BINARY, code, post},
};

/// The ids of all things in some order, read through one cursor after another.
async fn walk(server: &Server, order: &str) -> Vec<Value> {
    let (mut ids, mut after) = (Vec::new(), Value::Null);
    loop {
        let page = format!(
            "{{ things(orderBy: {order}, first: 1, after: {after}) {{ edges {{ cursor node {{ rowId }} }} }} }}"
        );
        let mut data = ask(server, &page).await;
        let Some(edge) = data["things"]["edges"].get_mut(0) else { return ids };
        after = edge["cursor"].take();
        ids.push(edge["node"]["rowId"].take());
        assert!(ids.len() < 10, "a cursor does not move on: {ids:?}");
    }
}

#[tokio::test]
async fn only_the_owners_own_spelling_is_the_owner() {
    let uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    let script = format!(
        "CREATE TABLE note (id INT PRIMARY KEY, owner INT); INSERT INTO note VALUES (1, 7);
        CREATE TABLE memo (id INT PRIMARY KEY, owner UUID); INSERT INTO memo VALUES (1, '{uuid}');
        CREATE TABLE slip (id INT PRIMARY KEY, owner CHAR(5)); INSERT INTO slip VALUES (1, 'ada')"
    );
    let application = Application::with(Engine::Postgres, &script).await;
    application.edit(
        "access = \"public\"",
        "access = \"owner\"\nowner = { column = \"owner\", claim = \"sub\" }",
    );
    let server = application.site.serve(&FLAGS).await;

    for (table, owner, strangers) in [
        ("note", "7", ["007", "+7"]),
        ("memo", uuid, [&uuid.replace('-', ""), &format!("urn:uuid:{uuid}")]),
        ("slip", "ada", ["ada ", "Ada"]),
    ] {
        let query =
            format!("{{ one: {table}(rowId: 1) {{ rowId }} all: {table}s {{ totalCount }} }}");
        let see = async |subject| {
            server.client(token(&json!({ "sub": subject }))).data(&query, json!({})).await
        };
        assert_eq!(see(owner).await, json!({ "one": { "rowId": 1 }, "all": { "totalCount": 1 } }));
        for stranger in strangers {
            assert_eq!(
                see(stranger).await,
                json!({ "one": null, "all": { "totalCount": 0 } }),
                "{stranger}"
            );
        }
    }
}

#[tokio::test]
async fn postgres_values_do_not_depend_on_settings() {
    let script = r"CREATE TABLE thing (id INT PRIMARY KEY, size FLOAT8, sizes FLOAT8[], place POINT, span INTERVAL,
            blobs BYTEA[], host INET, hosts INET[]);
        CREATE INDEX ON thing (size);
        INSERT INTO thing VALUES (1, 0.30000000000000004, '{0.30000000000000004}', '(0.30000000000000004,1)', '1 day',
            ARRAY[CAST('ab' AS BYTEA)], '192.0.2.1', '{192.0.2.1,192.0.2.0/24}');
        INSERT INTO thing (id, size) VALUES (2, 0.3), (3, 0.3000000000000001)";
    let application = Application::with(Engine::Postgres, script).await;
    let database = application.site.database();
    for setting in ["extra_float_digits = 0", "IntervalStyle = iso_8601", "bytea_output = escape"] {
        database.execute(format!("ALTER DATABASE {} SET {setting}", database.name())).await;
    }
    let server = application.site.serve(&[]).await;

    let data = ask(&server, "{ thing(rowId: 1) { size sizes place span blobs host hosts } }").await;

    let expected = json!({
        "size": 0.1 + 0.2, "sizes": [0.1 + 0.2], "place": "(0.30000000000000004,1)", "span": "1 day",
        "blobs": ["YWI="], "host": "192.0.2.1", "hosts": ["192.0.2.1", "192.0.2.0/24"],
    });
    assert_eq!(data["thing"], expected);
    assert_eq!(walk(&server, "SIZE_ASC").await, [2, 1, 3]);
    database
        .execute(
            "SET extra_float_digits = 0; UPDATE thing SET size = 0.3000000000000002 WHERE id = 2",
        )
        .await;
    settle(&server).await;
    assert_eq!(walk(&server, "SIZE_ASC").await, [1, 3, 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn mysql_values_do_not_depend_on_settings_and_a_zero_date_is_no_date() {
    let site = Site::new(BINARY, Database::dedicated(Engine::Mysql).await, Redis::start().await);
    let script = "SET sql_mode = 'ALLOW_INVALID_DATES';
        CREATE TABLE thing (id INT PRIMARY KEY, day DATE NOT NULL, moment DATETIME NOT NULL, instant TIMESTAMP NULL,
            code CHAR(5), narrow FLOAT, wide DOUBLE, KEY (instant), KEY (day));
        INSERT INTO thing VALUES (1, 0, 0, 0, 'ab', 1234567.5, -1.2345678901234567e-300),
            (2, '2021-02-30', '2021-00-01', 0, '', 0.1, 0), (3, '2021-02-28', '2021-02-28', '2021-02-28', '', 0, 0);
        SET GLOBAL sql_mode = 'TRADITIONAL,ANSI_QUOTES,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH',
            GLOBAL sql_select_limit = 1, GLOBAL autocommit = 0";
    site.database().execute(script).await;
    let application = Application::on(site, Engine::Mysql).await;
    let server = application.site.serve(&[]).await;

    let query = "{ things { nodes { day moment instant code narrow } } }";
    let reply = server.anonymous().request(query, json!({})).await;

    let expected = json!([
        { "day": null, "moment": null, "instant": null, "code": "ab", "narrow": 1234567.5 },
        { "day": null, "moment": null, "instant": null, "code": "", "narrow": 0.1 },
        { "day": "2021-02-28", "moment": "2021-02-28T00:00:00", "instant": "2021-02-28T00:00:00Z", "code": "", "narrow": 0.0 },
    ]);
    assert_eq!(reply["data"]["things"]["nodes"], expected);
    assert_eq!(reply["errors"].as_array().unwrap().len(), 6, "{reply}");
    // As text, since reading JSON would round it.
    let text = post(&server, &json!({ "query": "{ thing(rowId: 1) { wide } }" }))
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    assert!(text.contains(r#""wide":-1.2345678901234568e-300"#), "{text}");
    let uncached = application.site.serve(&["--redis-url=off"]).await;
    assert_eq!(walk(&uncached, "INSTANT_ASC").await, [1, 2, 3]);
    assert_eq!(walk(&uncached, "DAY_DESC").await, [2, 3, 1]);
}

#[tokio::test]
async fn a_malformed_argument_is_refused_and_an_impossible_one_finds_nothing() {
    let script = "CREATE TABLE thing (id UUID PRIMARY KEY, big BIGINT UNIQUE, day DATE UNIQUE, moment TIMESTAMP UNIQUE,
        price NUMERIC UNIQUE, small SMALLINT UNIQUE, name TEXT UNIQUE, project BIGINT); CREATE INDEX ON thing (project)";
    let application = Application::with(Engine::Postgres, script).await;
    let server = application.site.serve(&[]).await;

    for (field, advice) in [
        (r#"things(project: "Project:1")"#, "`project` must be an integer"),
        (r#"thingByBig(big: "Project:1")"#, "`big` must be an integer"),
        ("thingByBig(big: [1])", "`big` must be one string or number"),
        (r#"thing(rowId: "x")"#, "`rowId` must be a UUID"),
        (r#"thingByDay(day: "2023-02-29")"#, "`day` must be a day"),
        (r#"thingByMoment(moment: "2023-02-28T10:00:00+02:00")"#, "with no offset"),
        ("thingByPrice(price: 0.12345678901234567891)", "`price` must be in a string"),
    ] {
        let reply =
            server.anonymous().request(&format!("{{ {field} {{ __typename }} }}"), json!({})).await;
        assert_eq!(code(&reply), Some("BAD_USER_INPUT"), "{field}: {reply}");
        assert!(reply["errors"][0]["message"].as_str().unwrap().contains(advice), "{reply}");
    }
    let query = r#"{ thingBySmall(small: 99999) { id } thingByBig(big: "99999999999999999999") { id }
        thingByPrice(price: 0.99) { id } thingByName(name: "a\u0000") { id } node(id: "Thing:%ff") { id } }"#;
    assert!(ask(&server, query).await.as_object().unwrap().values().all(Value::is_null));
}
