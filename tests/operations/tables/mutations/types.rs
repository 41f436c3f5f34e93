//! Each type of column gives back what was written to it, at its extremes.

use freshet_testkit::Engine;
use serde_json::{Value, json};

use super::outcome_of;
use crate::tables::{Application, FILE};

/// A type, the values that it must keep, and those that it must refuse.
type Case = (&'static str, Value, Value);

const TEXTS: [&str; 4] = ["", " it's \"{}\" \\ ? $1 % ", "NULL", "Größe 𝄞\r\n"];

async fn assert_kept(engine: Engine, preamble: &str, cases: &[Case]) {
    let columns =
        Vec::from_iter(cases.iter().enumerate().map(|(at, (ty, ..))| format!("c{at} {ty}")));
    let script = format!(
        "{preamble} CREATE TABLE thing (id INT PRIMARY KEY, {}); INSERT INTO thing (id) VALUES (0)",
        columns.join(", ")
    );
    let application = Application::with(engine, &script).await;
    let names = Vec::from_iter((0..cases.len()).map(|at| format!("c{at}")));
    let sections = format!(
        "[tables.thing.insert]\ncolumns = {:?}\ncheck = {{}}\n[tables.thing.update]\ncolumns = {names:?}\nwhere = {{}}\n",
        [&["id".to_owned()], &names[..]].concat()
    );
    crate::support::save(&application.site, FILE, application.file() + &sections);
    let server = application.serve_cached(&[]).await;
    let (mut ids, mut wrong) = (1.., Vec::new());

    for (name, (ty, kept, refused)) in names.iter().zip(cases) {
        let operation = format!(
            r#"mutation($input: CreateThingInput!, $set: UpdateThingInput) {{
                created: createThing(input: $input) {{ node {{ it: {name} }} }}
                updated: updateThing(id: "Thing:0", set: $set) {{ node {{ it: {name} }} }} }}"#
        );
        let mut write = async |value: &Value| {
            let variables =
                json!({ "input": { "rowId": ids.next(), name: value }, "set": { name: value } });
            server.anonymous().request(&operation, variables).await
        };
        for value in kept.as_array().unwrap().iter().chain([&Value::Null]) {
            let (reply, payload) = (write(value).await, json!({ "node": { "it": value } }));
            if reply != json!({ "data": { "created": payload, "updated": payload } }) {
                wrong.push(format!("{ty} did not keep {value:.80}: {reply:.400}"));
            }
        }
        for value in refused.as_array().unwrap() {
            let reply = write(value).await;
            let outcome = outcome_of(&reply);
            // Unlike MariaDB, MySQL does not say whose character set lacks a letter.
            let may_be_unnamed = ty.contains("latin1") && outcome == "BAD_USER_INPUT";
            if outcome != format!("BAD_USER_INPUT {name}") && !may_be_unnamed {
                wrong.push(format!("{ty} did not refuse {value}: {reply}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// Those that every database has alike.
fn common(double: &'static str, bytes: &'static str, json: &'static str) -> Vec<Case> {
    vec![
        ("INT", json!([i32::MIN, i32::MAX, 0]), json!([])),
        (
            "BIGINT",
            json!(["-9223372036854775808", "9223372036854775807"]),
            json!(["9223372036854775808", "1.5", "", [1]]),
        ),
        (
            double,
            json!([
                f64::MAX,
                f64::MIN,
                5e-324,
                0.1 + 0.2,
                2.2250738585072014e-308,
                1.0715660391465826e-75
            ]),
            json!([]),
        ),
        ("BOOLEAN", json!([true, false]), json!([])),
        ("TEXT", json!([&TEXTS[..], &["long ".repeat(5000).as_str()]].concat()), json!([])),
        (bytes, json!(["", "AP8AJw=="]), json!(["not Base64"])),
        (
            json,
            json!([{ "a": [1, null, "'\"\\𝄞", 0.1], "": {} }, [], "text", u64::MAX >> 1, false]),
            json!([]),
        ),
        ("DATE", json!(["0001-01-01", "9999-12-31", "2024-02-29"]), json!(["2023-02-29", "today"])),
        ("TIME", json!(["00:00:00", "23:59:59"]), json!(["noon"])),
    ]
}

#[tokio::test]
async fn postgres_types() {
    let preamble = "CREATE TYPE mood AS ENUM ('sad', 'it''s fine'); CREATE DOMAIN year AS INT CHECK (VALUE > 1900);
        CREATE TYPE pair AS (a INT, b TEXT);";
    let (uuid, huge) =
        ("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", format!("-{0}.{0}", "9".repeat(300)));
    let mut cases = common("FLOAT8", "BYTEA", "JSONB");
    cases.extend([
        ("SMALLINT", json!([i16::MIN, i16::MAX]), json!([40000])),
        ("REAL", json!([3.4028235e38, 1e-45, 0.1]), json!([1e39])),
        ("NUMERIC", json!([huge, "0.000", "NaN", "-Infinity"]), json!(["1_0", "1e9999"])),
        ("NUMERIC(5, 2)", json!(["999.99", "-999.99", "0.00"]), json!(["1000", "0.001"])),
        (
            "MONEY",
            json!(["-92233720368547758.08", "92233720368547758.07"]),
            json!(["92233720368547758.08"]),
        ),
        ("VARCHAR(3)", json!(["𝄞𝄞𝄞"]), json!(["abcd", "abc ", "a\0"])),
        ("CHAR(3)", json!(["ab"]), json!(["abcd"])),
        ("JSON", json!([{ "b": 1, "a": 2 }]), json!([])),
        ("UUID", json!([uuid]), json!(["a0eebc99"])),
        (
            "DATE",
            json!(["infinity", "4713-01-01 BC", "5874897-12-31"]),
            json!(["5874898-01-01", "2024-01-01T10:00"]),
        ),
        (
            "TIMESTAMP",
            json!(["0001-01-01T00:00:00", "294276-12-31T23:59:59.999999", "-infinity"]),
            json!(["2024-01-01T00:00:00Z"]),
        ),
        (
            "TIMESTAMPTZ",
            json!([
                "9999-12-31T23:59:59.999999Z",
                "294276-12-31T23:59:59Z",
                "0044-03-15T12:00:00 BC",
                "infinity"
            ]),
            json!(["2024-01-01T00:00:00"]),
        ),
        ("TIMETZ", json!(["24:00:00-12", "08:30:00.000001+05:30"]), json!(["25:00:00"])),
        ("INTERVAL", json!(["-1 years -2 mons +3 days -04:05:06.000007"]), json!(["soon"])),
        ("INET", json!(["10.0.0.1", "::1/64"]), json!(["10.0.0.256"])),
        ("BIT(3)", json!(["101"]), json!(["2"])),
        ("TSVECTOR", json!(["'a':1 'b'"]), json!(["'"])),
        ("INT4RANGE", json!(["[1,5)", "empty"]), json!(["[5,1)"])),
        ("POINT", json!(["(0.30000000000000004,-1)"]), json!(["here"])),
        ("mood", json!(["it's fine"]), json!(["glad"])),
        ("year", json!([2006]), json!([1066])),
        ("pair", json!(["(1,\"a b\")"]), json!(["(1)"])),
        ("TEXT[]", json!([TEXTS, [null, "a,b"], []]), json!([])),
        ("BIGINT[]", json!([["9223372036854775807", null]]), json!([["one"]])),
        ("BOOLEAN[]", json!([[true, false]]), json!([])),
        ("FLOAT8[]", json!([[0.1 + 0.2, f64::MAX]]), json!([])),
        ("BYTEA[]", json!([["AP8=", ""]]), json!([])),
        ("JSONB[]", json!([[{ "a": "\"" }, [1]]]), json!([])),
        ("TIMESTAMPTZ[]", json!([["2024-02-29T10:00:00.25Z", "infinity"]]), json!([])),
        ("mood[]", json!([["sad", "it's fine"]]), json!([["glad"]])),
    ]);

    assert_kept(Engine::Postgres, preamble, &cases).await;
}

#[tokio::test]
async fn mysql_types() {
    let mut cases = common("DOUBLE", "BLOB", "JSON");
    cases.extend([
        ("TINYINT UNSIGNED", json!([0, 255]), json!([256, -1])),
        ("INT UNSIGNED", json!(["4294967295"]), json!(["4294967296"])),
        ("BIGINT UNSIGNED", json!(["0", "18446744073709551615"]), json!(["-1"])),
        ("BIT(64)", json!(["0", "18446744073709551615"]), json!([])),
        ("BIT(1)", json!([true, false]), json!([])),
        ("FLOAT", json!([3.4028235e38, 0.1]), json!([1e39])),
        ("DECIMAL(65, 0)", json!(["9".repeat(65)]), json!(["0.5", "NaN"])),
        ("DECIMAL(65, 30)", json!([format!("-{}.{}", "9".repeat(35), "9".repeat(30))]), json!([])),
        ("VARCHAR(5) CHARACTER SET latin1", json!(["Größe"]), json!(["𝄞", "longer"])),
        ("BINARY(2)", json!(["AP8="]), json!(["AP8A"])),
        (
            "DATETIME(6)",
            json!(["0001-01-01T00:00:00", "9999-12-31T23:59:59.999999"]),
            json!(["10000-01-01T00:00:00", "infinity"]),
        ),
        (
            "TIMESTAMP(6) NULL",
            json!(["1970-01-01T00:00:01Z", "2038-01-19T03:14:07.999999Z"]),
            json!(["1969-01-01T00:00:00Z"]),
        ),
        ("TIME", json!(["-838:59:59", "838:59:59"]), json!(["839:00:00"])),
        ("YEAR", json!([1901, 2155]), json!([1066])),
        ("ENUM('2', '1', 'it''s fine')", json!(["1", "2", "it's fine"]), json!(["3"])),
        ("SET('a', 'b')", json!(["", "a,b"]), json!(["c"])),
        ("POINT", json!(["POINT(1 2.5)"]), json!([])),
    ]);

    assert_kept(Engine::Mysql, "ALTER DATABASE CHARACTER SET utf8mb4;", &cases).await;
}

#[tokio::test]
async fn sqlite_types() {
    let mut cases = common("REAL", "BLOB", "JSON");
    cases.extend([
        (
            "DECIMAL(8, 2)",
            json!(["0.99", "-9223372036854775808", "123456789012.345"]),
            json!(["0.12345678901234567890", "NaN"]),
        ),
        (
            "DATETIME",
            json!(["2024-02-29 10:00:00", "2024-02-29T10:00:00.25Z", "1709200800"]),
            json!(["now"]),
        ),
        ("UUID", json!(["A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"]), json!(["a0eebc99"])),
        ("", json!(TEXTS), json!([])),
    ]);

    assert_kept(Engine::Sqlite, "", &cases).await;
}
