//! The `graphql-transport-ws` protocol.
//!
//! async-graphql's own loop parses a message before it can be measured, has no time limits, and closes
//! with other codes than the protocol names, so this one is Freshet's.

mod operations;
mod protocol;
mod session;

use std::sync::Arc;

use async_graphql_axum::GraphQLProtocol;
use axum::{
    extract::{FromRequestParts, WebSocketUpgrade},
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};

use super::state::Http;
use crate::{Backend, client::Client};
use protocol::PROTOCOL;
use session::Session;

/// An offer of another protocol, such as `h2c`, is ignored, as HTTP allows.
pub(super) fn is_asked_for(headers: &HeaderMap) -> bool {
    headers.get(header::UPGRADE).is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"websocket"))
}

pub(super) async fn upgrade<B: Backend>(
    http: Arc<Http<B>>,
    mut parts: Parts,
    client: Client,
) -> Response {
    let Ok((_, upgrade)) =
        <(GraphQLProtocol, WebSocketUpgrade)>::from_request_parts(&mut parts, &()).await
    else {
        let advice = format!("open a WebSocket with the subprotocol {PROTOCOL}\n");
        return (StatusCode::BAD_REQUEST, advice).into_response();
    };
    let Some(open) = http.sockets.open(client.network, http.limits().max_sockets) else {
        return (StatusCode::TOO_MANY_REQUESTS, "this address has too many open sockets\n")
            .into_response();
    };
    let (largest, running) = (http.limits().max_body_bytes, http.connections.token());
    let upgrade = upgrade
        .protocols([PROTOCOL])
        .max_message_size(largest)
        .max_frame_size(largest)
        .read_buffer_size(4096)
        .write_buffer_size(0);
    upgrade.on_upgrade(move |socket| async move {
        Session::new(http, socket, open, client.token).run().await;
        drop(running);
    })
}
