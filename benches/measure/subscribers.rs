//! One event reaches thousands of subscribers, with no more SQL than it takes for a few.

use std::time::Instant;

use freshet_testkit::Server;
use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{Message, client::IntoClientRequest, protocol::WebSocketConfig},
};

use crate::{report, seeded_site};

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

const SUBSCRIPTION: &str =
    "subscription { articlePublished { id title viewerHasLiked author { name } } }";
const PUBLISH: &str = r#"mutation { createArticle(input: { title: "News", body: "Just in.", draft: false }) { article { id } } }"#;
const USERS: usize = 5000;

async fn next(socket: &mut Socket) -> Value {
    loop {
        if let Message::Text(text) = socket.next().await.unwrap().unwrap() {
            return serde_json::from_str(&text).unwrap();
        }
    }
}

async fn subscribe(server: &Server, token: &str) -> Socket {
    let mut request =
        format!("{}/graphql", server.url().replace("http", "ws")).into_client_request().unwrap();
    request.headers_mut().insert("sec-websocket-protocol", "graphql-transport-ws".parse().unwrap());
    let config = WebSocketConfig::default().read_buffer_size(4096);
    let (mut socket, _) = connect_async_with_config(request, Some(config), true).await.unwrap();
    let subscribe = json!({ "type": "subscribe", "id": "1", "payload": { "query": SUBSCRIPTION } });
    for message in [json!({ "type": "connection_init", "payload": { "token": token } }), subscribe]
    {
        socket.send(message.to_string().into()).await.unwrap();
    }
    assert_eq!(next(&mut socket).await["type"], "connection_ack");
    // The protocol does not confirm a subscription, but the server takes a socket's messages in order.
    socket.send(r#"{"type":"ping"}"#.into()).await.unwrap();
    assert_eq!(next(&mut socket).await["type"], "pong");
    socket
}

pub async fn run() {
    let site = seeded_site(100).await;
    let handles: Vec<_> = (0..USERS).map(|user| format!("reader{user}")).collect();
    let rows: Vec<_> = handles.iter().map(|handle| format!("('{handle}', 'A reader')")).collect();
    site.database()
        .execute(format!("INSERT INTO users (handle, name) VALUES {}", rows.join(", ")))
        .await;
    let tokens = site
        .stdout(
            &["token"].into_iter().chain(handles.iter().map(String::as_str)).collect::<Vec<_>>(),
        )
        .await;
    let (writer, listener) = (site.serve(&[]).await, site.serve(&["--max-sockets", "10000"]).await);
    let author = writer.sign_up("author").await;

    report::header(&[
        "signed-in subscribers",
        "median ms until the last has it",
        "SQL statements meanwhile, polls included",
    ]);
    let (mut tokens, mut sockets) = (tokens.lines(), Vec::new());
    for count in [50, 500, USERS] {
        for token in tokens.by_ref().take(count - sockets.len()) {
            sockets.push(subscribe(&listener, token).await);
        }
        let (mut milliseconds, mut statements) = (Vec::new(), Vec::new());
        for _ in 0..5 {
            let (before, started) =
                (listener.metric("freshet_sql_statements_total").await, Instant::now());
            let published = author.data(PUBLISH, json!({})).await;
            for message in join_all(sockets.iter_mut().map(next)).await {
                assert_eq!(
                    message["payload"]["data"]["articlePublished"]["id"],
                    published["createArticle"]["article"]["id"]
                );
            }
            milliseconds.push(started.elapsed().as_secs_f64() * 1000.0);
            statements.push(listener.metric("freshet_sql_statements_total").await - before);
        }
        println!(
            "| {count} | {:.0} | {} |",
            report::median(milliseconds),
            report::median(statements)
        );
    }
}
