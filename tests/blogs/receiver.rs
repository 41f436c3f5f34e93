//! A receiver of webhooks that checks each signature.

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::Sha256;
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
    time::{Duration, timeout},
};
use tokio_util::task::AbortOnDropHandle;

const KEY: &[u8] = b"a key that only tests use";

pub struct Receiver {
    flags: [String; 2],
    deliveries: mpsc::UnboundedReceiver<Delivery>,
    _server: AbortOnDropHandle<()>,
}

/// A request that waits for its answer. Dropping it answers 500.
pub struct Delivery {
    pub id: String,
    pub body: Value,
    answer: oneshot::Sender<Response>,
}

impl Delivery {
    pub fn accept(self) -> Value {
        self.answer(StatusCode::OK)
    }

    pub fn answer(self, response: impl IntoResponse) -> Value {
        _ = self.answer.send(response.into_response());
        self.body
    }
}

impl Receiver {
    pub async fn start() -> Self {
        let (sender, deliveries) = mpsc::unbounded_channel();
        let sender = Arc::new(sender);
        let receive = async move |headers: HeaderMap, body: String| {
            let header = |name| headers[name].to_str().unwrap().to_owned();
            let id = header("webhook-id");
            let signed = format!("{id}.{}.{body}", header("webhook-timestamp"));
            let signature =
                Hmac::<Sha256>::new_from_slice(KEY).unwrap().chain_update(signed).finalize();
            assert_eq!(
                header("webhook-signature"),
                format!("v1,{}", BASE64_STANDARD.encode(signature.into_bytes()))
            );
            let (answer, outcome) = oneshot::channel();
            _ = sender.send(Delivery { id, body: serde_json::from_str(&body).unwrap(), answer });
            outcome.await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let flags = [
            format!("--webhook-url=http://{}/hook", listener.local_addr().unwrap()),
            format!("--webhook-secret=whsec_{}", BASE64_STANDARD.encode(KEY)),
        ];
        let serve = async {
            axum::serve(listener, Router::new().route("/hook", post(receive))).await.unwrap()
        };
        Self { flags, deliveries, _server: AbortOnDropHandle::new(tokio::spawn(serve)) }
    }

    pub fn flags(&self) -> [&str; 2] {
        self.flags.each_ref().map(String::as_str)
    }

    pub async fn next(&mut self) -> Delivery {
        timeout(Duration::from_secs(60), self.deliveries.recv()).await.expect("a webhook").unwrap()
    }

    pub fn arrived(&mut self) -> Option<Delivery> {
        self.deliveries.try_recv().ok()
    }
}
