//! A client of `graphql-transport-ws` that can also break the protocol.

use freshet_testkit::Server;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};
use tokio_tungstenite::tungstenite::{Error, Message, client::IntoClientRequest};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::support::PATIENCE;

pub const PROTOCOL: &str = "graphql-transport-ws";

pub struct Socket(WebSocketStream<MaybeTlsStream<TcpStream>>);

impl Socket {
    /// Connects and sends nothing. A refusal is its HTTP status.
    pub async fn connect(server: &Server, protocol: &str) -> Result<Self, u16> {
        Self::connect_with(server, &[("sec-websocket-protocol", protocol)]).await
    }

    pub async fn connect_with(
        server: &Server,
        headers: &[(&'static str, &str)],
    ) -> Result<Self, u16> {
        let url = server.url().replace("http", "ws") + "/graphql";
        let mut request = url.into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        match connect_async(request).await {
            Ok((stream, _)) => Ok(Self(stream)),
            Err(Error::Http(response)) => Err(response.status().as_u16()),
            Err(error) => panic!("cannot connect: {error}"),
        }
    }

    /// Connects, and waits for the server to accept the caller.
    pub async fn open(server: &Server, token: Option<&str>) -> Self {
        let mut socket = Self::connect(server, PROTOCOL).await.unwrap();
        let payload = json!({ "Authorization": token.map(|token| format!("Bearer {token}")) });
        socket.send(json!({ "type": "connection_init", "payload": payload })).await;
        assert_eq!(socket.receive().await, json!({ "type": "connection_ack" }));
        socket
    }

    pub async fn send(&mut self, message: impl ToString) {
        self.0.send(Message::text(message.to_string())).await.unwrap();
    }

    /// Starts an operation, and returns the next message.
    pub async fn ask(&mut self, id: &str, payload: &Value) -> Value {
        self.send(json!({ "type": "subscribe", "id": id, "payload": payload })).await;
        self.receive().await
    }

    /// Runs an operation that has one result, and returns that.
    pub async fn run(&mut self, query: &str) -> Value {
        let mut next = self.ask("once", &json!({ "query": query })).await;
        assert_eq!(next["type"], "next", "{next}");
        assert_eq!(self.receive().await, json!({ "type": "complete", "id": "once" }));
        next["payload"].take()
    }

    /// Returns once the subscription is listening.
    ///
    /// The protocol does not acknowledge one, but the server takes a socket's messages in order.
    pub async fn subscribe(&mut self, id: &str, query: &str) {
        self.send(json!({ "type": "subscribe", "id": id, "payload": { "query": query } })).await;
        self.send(json!({ "type": "ping" })).await;
        assert_eq!(self.receive().await, json!({ "type": "pong" }));
    }

    /// Starts a live query, and returns the data of its first result.
    pub async fn follow(&mut self, id: &str, selection: &str) -> Value {
        let payload = json!({ "query": format!("query @live {selection}") });
        self.send(json!({ "type": "subscribe", "id": id, "payload": payload })).await;
        self.event().await
    }

    /// The data of the next event.
    pub async fn event(&mut self) -> Value {
        let mut next = self.receive().await;
        assert!(next["type"] == "next" && next["payload"]["errors"].is_null(), "{next}");
        next["payload"]["data"].take()
    }

    pub async fn receive(&mut self) -> Value {
        serde_json::from_str(self.message().await.to_text().unwrap()).unwrap()
    }

    /// The code with which the server closes the socket, having sent nothing else.
    pub async fn close_code(mut self) -> u16 {
        match self.message().await {
            Message::Close(Some(frame)) => frame.code.into(),
            other => panic!("expected the socket to close, got {other}"),
        }
    }

    async fn message(&mut self) -> Message {
        let skipping_pings = async {
            loop {
                match self.0.next().await.expect("an open socket").unwrap() {
                    Message::Ping(_) => {}
                    message => return message,
                }
            }
        };
        timeout(PATIENCE, skipping_pings).await.expect("a message")
    }
}
