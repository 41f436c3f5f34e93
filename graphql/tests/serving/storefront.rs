//! The example, run as its header says.

use std::process::Stdio;

use freshet_testkit::{Redis, eventually};
use futures_util::{SinkExt, StreamExt};
use sea_orm::ConnectionTrait;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::Command,
};
use tokio_tungstenite::{connect_async, tungstenite::client::IntoClientRequest};

const TEA: &str = r#"{ products(category: "tea") { nodes { name } } revenue(category: "tea") }"#;

fn shelf(names: [&str; 3], revenue: i64) -> Value {
    json!({ "products": { "nodes": names.map(|name| json!({ "name": name })) }, "revenue": revenue })
}

#[tokio::test]
async fn it_remembers_limits_and_follows_outside_writers() {
    let (redis, folder) = (Redis::start().await, tempfile::tempdir().unwrap());
    let program = std::env::current_exe().unwrap().with_file_name("../examples/storefront");
    let mut shop = Command::new(program)
        .args(["--redis-url", &redis.url(), "--listen=127.0.0.1:0", "--max-cost=500"])
        .current_dir(folder.path())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .expect("the example, which `cargo test` builds unless it is told which tests to run");
    let banner = BufReader::new(shop.stdout.take().unwrap()).lines().next_line().await.unwrap();
    let origin = banner.unwrap().replace("GraphiQL is at ", "");
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let get =
        async |path| client.get(origin.clone() + path).send().await.unwrap().text().await.unwrap();
    let ask = async |query| -> Value {
        let request = client.post(format!("{origin}/graphql")).json(&json!({ "query": query }));
        request.send().await.unwrap().json().await.unwrap()
    };

    assert!(get("/").await.contains("query Tea @live"));
    eventually("a response is remembered", || async {
        assert_eq!(ask(TEA).await["data"], shelf(["Assam", "Sencha", "Oolong"], 0));
        get("/metrics").await.contains(r#"outcome="memo""#)
    })
    .await;
    let costly = r#"{ products(category: "tea") { nodes { alternatives { nodes { name } } } } }"#;
    assert_eq!(ask(costly).await["errors"][0]["extensions"]["code"], "QUERY_TOO_COMPLEX");

    let mut request =
        format!("{origin}/graphql").replace("http", "ws").into_client_request().unwrap();
    request.headers_mut().insert("sec-websocket-protocol", "graphql-transport-ws".parse().unwrap());
    let (mut socket, _) = connect_async(request).await.unwrap();
    let live = json!({ "type": "subscribe", "id": "1", "payload": { "query": format!("query @live {TEA}") } });
    for message in [json!({ "type": "connection_init" }), live] {
        socket.send(message.to_string().into()).await.unwrap();
    }
    let mut receive = async || {
        let message = socket.next().await.unwrap().unwrap();
        serde_json::from_str::<Value>(message.to_text().unwrap()).unwrap()
    };
    assert_eq!(receive().await["type"], "connection_ack");
    assert_eq!(receive().await["payload"]["data"], shelf(["Assam", "Sencha", "Oolong"], 0));

    let file = format!("sqlite://{}", folder.path().join("shop.db").display());
    let writer = sea_orm::Database::connect(file).await.unwrap();
    for (sql, revenue) in [
        ("UPDATE products SET cents = 300 WHERE name = 'Oolong'", 0),
        ("INSERT INTO sales (category, cents) VALUES ('tea', 300)", 300),
    ] {
        writer.execute_unprepared(sql).await.unwrap();
        assert_eq!(
            receive().await["payload"]["data"],
            shelf(["Oolong", "Assam", "Sencha"], revenue)
        );
    }
}
