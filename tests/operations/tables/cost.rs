//! What it costs to have Freshet: while nothing happens, under `/settle`, and for long values.

use freshet_testkit::{Database, Engine, Proxy, eventually, on_every_database};
use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;

use super::{Application, SHOP, ask, cached, settle, statements_for, warm_shop};
use crate::support::{code, request};

on_every_database!(
    long_values_are_loaded_only_when_asked_for,
    a_bulk_write_empties_its_own_table_alone
);

/// Each drain sends it on PostgreSQL.
const OF_A_DRAIN: &[u8] = b"\"triggers_have_rights\"";

/// Only those statements grow with the number of tables.
#[tokio::test(flavor = "multi_thread")]
async fn an_idle_server_does_not_ask_about_the_tables() {
    for (engine, drain) in [(Engine::Postgres, OF_A_DRAIN), (Engine::Mysql, b"@@sql_log_bin")] {
        let application =
            Application::in_database(Database::dedicated(engine).await, engine, SHOP).await;
        let link = Proxy::to(application.site.database().url()).await;
        let server = application.site.serve(&["--database-url", &link.url()]).await;
        cached(&server).await;
        let questions = async || match engine {
            Engine::Postgres => {
                let scans = "pg_stat_sys_tables WHERE relname = 'pg_enum'";
                application.number("seq_scan + idx_scan", scans).await as usize
            }
            _ => link.count(b"information_schema"),
        };
        eventually("it has asked", || async { questions().await > 0 }).await;

        eventually("eight drains go by without that", || async {
            let (drains, before) = (link.count(drain), questions().await);
            eventually("eight drains go by", || async { link.count(drain) >= drains + 8 }).await;
            questions().await == before
        })
        .await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn callers_of_settle_share_drains_and_are_counted() {
    let application = Application::with(Engine::Postgres, SHOP).await;
    let link = Proxy::to(application.site.database().url()).await;
    let flags = ["--database-url", &link.url(), "--rate-limit=on", "--rate-address=60"];
    let server = application.site.serve(&flags).await;
    let calls = Vec::from_iter((0..61).map(|_| request(&server, Method::POST, "/settle")));
    let before = link.count(OF_A_DRAIN);

    let responses = join_all(calls.into_iter().map(|call| call.send())).await;

    let refused = responses.into_iter().filter(|it| it.as_ref().unwrap().status() == 429).count();
    assert!((1..10).contains(&refused), "{refused} were refused");
    assert!((1..30).contains(&(link.count(OF_A_DRAIN) - before)));
}

async fn long_values_are_loaded_only_when_asked_for(engine: Engine) {
    let text = if engine == Engine::Mysql { "MEDIUMTEXT" } else { "TEXT" };
    let rows =
        (1..=5).map(|id| format!("({id}, '{}')", "é".repeat(if id == 5 { 9 } else { 50_000 })));
    let script = format!(
        "CREATE TABLE doc (id INT PRIMARY KEY, body {text}); INSERT INTO doc VALUES {}",
        Vec::from_iter(rows).join(", ")
    );
    let script = script.replace("MEDIUMTEXT", "MEDIUMTEXT CHARACTER SET utf8mb4");
    let application = Application::with(engine, &script).await;
    let server = application.site.serve(&["--max-answer-bytes=150000"]).await;
    cached(&server).await;
    let memory =
        async || application.site.redis().info::<u64>("total_net_input_bytes").await.unwrap();
    let before = memory().await;

    assert_eq!(ask(&server, "{ docs { nodes { rowId } } }").await["docs"]["nodes"][4]["rowId"], 5);
    let reply = server.anonymous().request("{ docs { nodes { body } } }", json!({})).await;

    assert_eq!(code(&reply), Some("QUERY_TOO_COMPLEX"), "{reply}");
    assert!(memory().await - before < 100_000, "a long value has gone to Redis");
    let bodies =
        async || ask(&server, "{ a: doc(rowId: 1) { body } b: doc(rowId: 5) { body } }").await;
    assert_eq!(
        bodies().await,
        json!({ "a": { "body": "é".repeat(50_000) }, "b": { "body": "é".repeat(9) } })
    );
    application.write(&format!("UPDATE doc SET body = '{}'", "z".repeat(2000))).await;
    settle(&server).await;
    assert_eq!(
        bodies().await,
        json!({ "a": { "body": "z".repeat(2000) }, "b": { "body": "z".repeat(2000) } })
    );
}

#[tokio::test]
async fn a_row_that_goes_before_its_long_value_is_loaded_is_not_shown_without_it() {
    let script = "CREATE TABLE doc (id INT PRIMARY KEY, body TEXT); INSERT INTO doc VALUES (1, repeat('a', 2000))";
    let application = Application::with(Engine::Postgres, script).await;
    let server = application.site.serve(&[]).await;
    cached(&server).await;
    ask(&server, "{ doc(rowId: 1) { rowId } }").await;

    // The trigger takes this to be logged already, so the row stays cached, as it does until a drain.
    let function =
        "SELECT CAST(proname AS TEXT) FROM pg_proc WHERE starts_with(proname, 'freshet_')";
    let function = application.site.database().ask(function).await;
    application.write(&format!("SET LOCAL freshet.{function} = 'all'; DELETE FROM doc")).await;

    assert_eq!(ask(&server, "{ doc(rowId: 1) { rowId } }").await, json!({ "doc": { "rowId": 1 } }));
    assert_eq!(ask(&server, "{ doc(rowId: 1) { rowId body } }").await, json!({ "doc": null }));
}

async fn a_bulk_write_empties_its_own_table_alone(engine: Engine) {
    const BASKETS: &str = "{ first: basket(rowId: 1) { buyer } last: basket(rowId: 4000) { buyer } baskets { totalCount } }";
    let (application, settling) = warm_shop(engine).await;
    let others = [application.site.serve(&[]).await, application.site.serve(&["--memo=off"]).await];
    settle(&settling).await;
    for server in &others {
        assert_eq!(ask(server, BASKETS).await["baskets"]["totalCount"], 2);
        ask(server, "{ item(rowId: 1) { title } }").await;
    }

    application.add_baskets(4000).await;
    application.write("UPDATE basket SET buyer = 'di'").await;

    settle(&settling).await;
    for server in &others {
        let expected = json!({ "first": { "buyer": "di" }, "last": { "buyer": "di" }, "baskets": { "totalCount": 4000 } });
        assert_eq!(ask(server, BASKETS).await, expected);
        if engine != Engine::Sqlite {
            cached(server).await;
            assert_eq!(statements_for(server, "{ item(rowId: 1) { title } }").await, 0);
        }
    }
}
