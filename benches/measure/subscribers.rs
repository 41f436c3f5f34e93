//! One event or edit reaches thousands of sockets, with no more loads than it takes for a few.

use std::time::Instant;

use freshet_testkit::{Server, Site};
use futures_util::{SinkExt, StreamExt, future::join_all};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    MaybeTlsStream, WebSocketStream, connect_async_with_config,
    tungstenite::{Message, Utf8Bytes, client::IntoClientRequest, protocol::WebSocketConfig},
};

use crate::{report, seeded_site};

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

const SUBSCRIPTION: &str =
    "subscription { articlePublished { id title viewerHasLiked author { name } } }";
const PUBLISH: &str = r#"mutation { createArticle(input: { title: "News", body: "Just in.", draft: false }) { article { id } } }"#;
const LIVE_PAGE: &str = "query @live { articles(first: 10) { nodes { id title likeCount viewerHasLiked author { name } } } }";
const RETITLE: &str = "mutation($id: ID!, $title: String) { updateArticle(input: { id: $id, title: $title }) { __typename } }";
const USERS: usize = 5000;

async fn next_text(socket: &mut Socket) -> Utf8Bytes {
    loop {
        if let Message::Text(text) = socket.next().await.unwrap().unwrap() {
            return text;
        }
    }
}

async fn next(socket: &mut Socket) -> Value {
    serde_json::from_str(&next_text(socket).await).unwrap()
}

async fn start(server: &Server, token: Option<&str>, query: &str) -> Socket {
    let mut request =
        format!("{}/graphql", server.url().replace("http", "ws")).into_client_request().unwrap();
    request.headers_mut().insert("sec-websocket-protocol", "graphql-transport-ws".parse().unwrap());
    let config = WebSocketConfig::default().read_buffer_size(4096);
    let (mut socket, _) = connect_async_with_config(request, Some(config), true).await.unwrap();
    let subscribe = json!({ "type": "subscribe", "id": "1", "payload": { "query": query } });
    for message in [json!({ "type": "connection_init", "payload": { "token": token } }), subscribe]
    {
        socket.send(message.to_string().into()).await.unwrap();
    }
    assert_eq!(next(&mut socket).await["type"], "connection_ack");
    socket
}

async fn subscribe(server: &Server, token: &str) -> Socket {
    let mut socket = start(server, Some(token), SUBSCRIPTION).await;
    // The protocol does not confirm a subscription, but the server takes a socket's messages in order.
    socket.send(r#"{"type":"ping"}"#.into()).await.unwrap();
    assert_eq!(next(&mut socket).await["type"], "pong");
    socket
}

/// A site, and a line with a token for each of its readers.
async fn crowd() -> (Site, String) {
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
    (site, tokens)
}

pub async fn of_events() {
    let (site, tokens) = crowd().await;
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

pub async fn of_a_live_page() {
    let (site, tokens) = crowd().await;
    let (writer, listener) = (site.serve(&[]).await, site.serve(&["--max-sockets", "10000"]).await);
    let author = writer.sign_up("author").await;
    let id = author.data(PUBLISH, json!({})).await["createArticle"]["article"]["id"].take();
    let loads = async || {
        let mut total = 0.0;
        for layer in ["process", "redis", "sql"] {
            total +=
                listener.metric(&format!(r#"freshet_cache_loads_total{{layer="{layer}"}}"#)).await;
        }
        total
    };

    report::header(&[
        "subscribers",
        "median ms until the last has it",
        "rows and pages read meanwhile",
    ]);
    for (count, kind) in [(1, "anonymous"), (USERS, "anonymous"), (USERS, "signed in")] {
        let mut sockets = Vec::new();
        for token in tokens.lines().take(count) {
            sockets.push(start(&listener, (kind == "signed in").then_some(token), LIVE_PAGE).await);
        }
        join_all(sockets.iter_mut().map(next)).await;
        let (mut milliseconds, mut reads) = (Vec::new(), Vec::new());
        for title in ["One", "Two", "Three", "Four", "Five"] {
            let (before, started) = (loads().await, Instant::now());
            author.data(RETITLE, json!({ "id": id, "title": title })).await;
            let messages = join_all(sockets.iter_mut().map(next_text)).await;
            milliseconds.push(started.elapsed().as_secs_f64() * 1000.0);
            reads.push(loads().await - before);
            assert!(messages.iter().all(|it| it.contains(&format!(r#""title":"{title}""#))));
        }
        println!(
            "| {count}, {kind} | {:.0} | {} |",
            report::median(milliseconds),
            report::median(reads)
        );
    }
}
