//! How values of each database's types are shown, and taken as keys.

use freshet_testkit::Engine;
use serde_json::{Value, json};

use super::{Application, ask, settle};

/// A type, a value in SQL, its JSON, and whether it can be a key.
type Case = (&'static str, &'static str, Value, bool);

/// Those that can be keys are looked up, before and after a change that must clear them.
async fn assert_served(engine: Engine, preamble: &str, cases: &[Case]) {
    let columns = cases.iter().enumerate().map(|(at, (ty, _, _, is_key))| {
        format!("c{at} {ty} {}", if *is_key { "UNIQUE" } else { "" })
    });
    let values = Vec::from_iter(cases.iter().map(|(_, value, ..)| *value)).join(", ");
    let script = format!(
        "{preamble} CREATE TABLE thing (id INT PRIMARY KEY, mark INT, {}); INSERT INTO thing VALUES (1, 0, {values})",
        Vec::from_iter(columns).join(", ")
    );
    let application = Application::with(engine, &script).await;
    let server = application.site.serve(&[]).await;

    for mark in 0..2 {
        for (at, (ty, _, expected, is_key)) in cases.iter().enumerate() {
            let field = if *is_key {
                format!("thingByC{at}(c{at}: {expected})")
            } else {
                "thing(rowId: 1)".to_owned()
            };
            let data = ask(&server, &format!("{{ it: {field} {{ mark value: c{at} }} }}")).await;
            assert_eq!(data["it"], json!({ "mark": mark, "value": expected }), "{ty}");
        }
        let elsewhere = application.spelling([
            "",
            "SET LOCAL TimeZone = 'Asia/Tokyo'; SET LOCAL DateStyle = German;",
            "SET time_zone = '+09:00';",
        ]);
        application.site.database().execute(format!("{elsewhere} UPDATE thing SET mark = 1")).await;
        settle(&server).await;
    }
}

#[tokio::test]
async fn postgres_types() {
    let preamble = "CREATE TYPE mood AS ENUM ('sad', 'it''s fine'); CREATE DOMAIN year AS INT;";
    let uuid = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    let cases = [
        ("BIGINT", "9007199254740993", json!("9007199254740993"), true),
        ("NUMERIC(30, 4)", "12345678901234567890.5", json!("12345678901234567890.5000"), true),
        ("BOOLEAN", "TRUE", json!(true), true),
        ("CHAR(5)", "'ab'", json!("ab"), true),
        ("UUID", "'A0EEBC999C0B4EF8BB6D6BB9BD380A11'", json!(uuid), true),
        ("BYTEA", r"'\x00ff'", json!("AP8="), true),
        ("DATE", "'2024-02-29'", json!("2024-02-29"), true),
        ("TIMESTAMP", "'2024-02-29 10:00:00.25'", json!("2024-02-29T10:00:00.25"), true),
        ("TIMESTAMPTZ", "'2024-02-29 01:00:00+02'", json!("2024-02-28T23:00:00Z"), true),
        ("mood", "'it''s fine'", json!("it's fine"), true),
        ("year", "2006", json!(2006), true),
        ("TIME", "'08:30'", json!("08:30:00"), false),
        ("REAL", "0.1", json!(0.1), false),
        ("JSONB", r#"'{"a": [1, null]}'"#, json!({ "a": [1, null] }), false),
        ("TEXT[]", r#"'{"a,b", NULL}'"#, json!(["a,b", null]), false),
        ("BIGINT[]", "'{1, 2}'", json!(["1", "2"]), false),
        ("INET", "'10.0.0.0/8'", json!("10.0.0.0/8"), false),
    ];
    assert_served(Engine::Postgres, preamble, &cases).await;
}

#[tokio::test]
async fn mysql_types() {
    let cases = [
        ("BIGINT UNSIGNED", "18446744073709551615", json!("18446744073709551615"), true),
        ("INT(6) ZEROFILL", "42", json!("42"), true),
        ("DECIMAL(30, 4)", "12345678901234567890.5", json!("12345678901234567890.5000"), true),
        ("BOOLEAN", "TRUE", json!(true), true),
        ("BIT(1)", "1", json!(true), true),
        ("VARCHAR(9) CHARACTER SET latin1", "'Größe'", json!("Größe"), true),
        ("BINARY(2)", "X'00ff'", json!("AP8="), true),
        ("DATE", "'2024-02-29'", json!("2024-02-29"), true),
        ("DATETIME(3)", "'2024-02-29 10:00:00.25'", json!("2024-02-29T10:00:00.25"), true),
        ("TIMESTAMP NULL", "'2024-02-28 23:00:00'", json!("2024-02-28T23:00:00Z"), true),
        ("ENUM('sad', 'it''s fine')", "'it''s fine'", json!("it's fine"), true),
        ("YEAR", "2006", json!(2006), true),
        ("SET('a', 'b')", "'a,b'", json!("a,b"), false),
        ("TIME", "'08:30'", json!("08:30:00"), false),
        ("JSON", r#"'{"a": [1, null]}'"#, json!({ "a": [1, null] }), false),
        ("POINT", "ST_GeomFromText('POINT(1 2)')", json!("POINT(1 2)"), false),
    ];
    assert_served(Engine::Mysql, "", &cases).await;
}

#[tokio::test]
async fn sqlite_types() {
    let cases = [
        ("BIGINT", "9007199254740993", json!("9007199254740993"), true),
        ("DECIMAL(8, 2)", "0.99", json!("0.99"), true),
        ("BOOLEAN", "TRUE", json!(true), true),
        ("BLOB", "X'00ff'", json!("AP8="), true),
        ("DATETIME", "'2024-02-29 10:00:00'", json!("2024-02-29 10:00:00"), true),
        ("REAL", "0.1 + 0.2", json!(0.1 + 0.2), false),
        ("JSON", r#"'{"a": [1, null]}'"#, json!({ "a": [1, null] }), false),
    ];
    assert_served(Engine::Sqlite, "", &cases).await;
}

#[tokio::test]
async fn a_value_that_does_not_fit_is_an_error_of_its_field_alone() {
    for (engine, ty, value) in [
        (Engine::Sqlite, "INT", "'many'"),
        (Engine::Postgres, "REAL", "'NaN'"),
        (Engine::Mysql, "BOOLEAN", "7"),
    ] {
        let script = format!(
            "CREATE TABLE thing (id INT PRIMARY KEY, odd {ty} NOT NULL, name TEXT); INSERT INTO thing VALUES (1, {value}, 'a')"
        );
        let application = Application::with(engine, &script).await;
        let server = application.site.serve(&[]).await;

        let reply =
            server.anonymous().request("{ things { nodes { odd name } } }", json!({})).await;

        assert_eq!(reply["data"]["things"]["nodes"], json!([{ "odd": null, "name": "a" }]));
        assert_eq!(reply["errors"][0]["path"], json!(["things", "nodes", 0, "odd"]));
    }
}

#[tokio::test]
async fn a_look_up_agrees_with_a_collation_that_ignores_case() {
    for (engine, ty) in [(Engine::Sqlite, "TEXT COLLATE NOCASE"), (Engine::Mysql, "VARCHAR(9)")] {
        let script = format!(
            "CREATE TABLE thing (code {ty} PRIMARY KEY, mark INT); INSERT INTO thing VALUES ('Ab', 0)"
        );
        let application = Application::with(engine, &script).await;
        let server = application.site.serve(&[]).await;
        let query = r#"{ thing(code: "aB") { code mark } }"#;
        assert_eq!(ask(&server, query).await["thing"], json!({ "code": "Ab", "mark": 0 }));

        application.write("UPDATE thing SET code = 'AB', mark = 1").await;
        settle(&server).await;

        assert_eq!(ask(&server, query).await["thing"], json!({ "code": "AB", "mark": 1 }));
    }
}
