//! The `graphql-transport-ws` protocol.
//!
//! async-graphql's own loop parses a message before it can be measured, has no time limits, and closes
//! with other codes than the protocol names, so this one calls its executor directly.

use std::{ops::ControlFlow, sync::Arc, time::Duration};

use async_graphql_axum::GraphQLProtocol;
use axum::{
    extract::{
        FromRequestParts, WebSocketUpgrade,
        ws::{CloseFrame, Message, WebSocket},
    },
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use foldhash::HashMap;
use futures_util::{
    StreamExt,
    stream::{self, AbortHandle, Abortable, BoxStream, SelectAll},
};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, interval_at, timeout};

use super::{
    Http,
    graphql::{bearer_token, network},
    sockets::Seat,
};
use crate::{
    domain::sessions,
    error::Error,
    graphql::{Client, Reply, Source, Verdict, nesting},
};

const PROTOCOL: &str = "graphql-transport-ws";
/// A subscriber who takes no data for this long is too slow.
const SEND_TIMEOUT: Duration = Duration::from_secs(5);
/// Keeps proxies from closing a quiet socket, and finds peers that have vanished.
const PING_INTERVAL: Duration = Duration::from_secs(25);

/// A close code, and its reason.
type Close = (u16, &'static str);
const GONE: Close = (1000, "");
const SHUTTING_DOWN: Close = (1001, "The server is shutting down");
const TOO_LARGE: Close = (1009, "The message is too large, or unreadable");
const TRY_AGAIN: Close = (1013, "Events may have been lost; reconnect and fetch again");
const INVALID: Close = (4400, "Invalid message");
const UNINITIALISED: Close = (4401, "Unauthorized");
const FORBIDDEN: Close = (4403, "Forbidden");
const WRONG_PROTOCOL: Close = (4406, "Subprotocol not acceptable");
const TOO_LATE: Close = (4408, "Connection initialisation timeout");
const DUPLICATE_ID: Close = (4409, "Subscriber for this id already exists");
const INITIALISED_TWICE: Close = (4429, "Too many initialisation requests");

pub(super) async fn upgrade(http: Arc<Http>, mut parts: Parts) -> Response {
    let upgrade =
        match <(GraphQLProtocol, WebSocketUpgrade)>::from_request_parts(&mut parts, &()).await {
            Ok((_, upgrade)) => upgrade,
            Err(_) => {
                return (
                    StatusCode::BAD_REQUEST,
                    format!("open a WebSocket with the subprotocol {PROTOCOL}\n"),
                )
                    .into_response();
            }
        };
    let (largest, running, network) =
        (http.api.limits.max_body_bytes, http.connections.token(), network(&http, &parts));
    let Some(seat) = Seat::take(http, network) else {
        return (StatusCode::TOO_MANY_REQUESTS, "this address has too many open sockets\n")
            .into_response();
    };
    let upgrade = upgrade
        .protocols([PROTOCOL])
        .max_message_size(largest)
        .max_frame_size(largest)
        .read_buffer_size(4096)
        .write_buffer_size(0);
    upgrade.on_upgrade(move |socket| async move {
        let mut session = Session {
            seat,
            socket,
            token: None,
            operations: HashMap::default(),
            results: SelectAll::new(),
        };
        let ControlFlow::Break((code, reason)) = session.run().await;
        let _ =
            session.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
        drop(running);
    })
}

#[derive(Deserialize)]
struct Incoming<'a> {
    #[serde(rename = "type")]
    kind: Kind,
    id: Option<String>,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    ConnectionInit,
    Subscribe,
    Complete,
    Ping,
    Pong,
}

/// An operation's id as JSON, and its next reply or its end.
type Step = (Arc<str>, Option<Reply>);

struct Session {
    seat: Seat,
    socket: WebSocket,
    /// `None` until the connection is initialised.
    token: Option<Option<Arc<[u8]>>>,
    operations: HashMap<Arc<str>, AbortHandle>,
    results: SelectAll<Abortable<BoxStream<'static, Step>>>,
}

impl Session {
    async fn run(&mut self) -> ControlFlow<Close, std::convert::Infallible> {
        if self.socket.protocol().is_none() {
            return ControlFlow::Break(WRONG_PROTOCOL);
        }
        let http = self.seat.http.clone();
        let closing = http.closing.child_token();
        // Until the connection is initialised, the first tick is its deadline.
        let mut ticks = interval_at(Instant::now() + http.api.limits.read_timeout, PING_INTERVAL);
        let mut revocation = stream::pending().boxed();
        loop {
            tokio::select! {
                message = self.socket.recv() => {
                    let was_initialised = self.token.is_some();
                    self.receive(message).await?;
                    if let (false, Some(Some(token))) = (was_initialised, &self.token) {
                        let revoked = until_revoked(http.clone(), sessions::digest(token));
                        revocation = stream::once(revoked).boxed();
                    }
                }
                Some(step) = self.results.next() => self.forward(step).await?,
                _ = revocation.next() => return ControlFlow::Break(FORBIDDEN),
                () = closing.cancelled() => return ControlFlow::Break(SHUTTING_DOWN),
                _ = ticks.tick() => match self.token {
                    Some(_) => self.send(Message::Ping(Default::default())).await?,
                    None => return ControlFlow::Break(TOO_LATE),
                },
            }
        }
    }

    async fn receive(
        &mut self,
        message: Option<Result<Message, axum::Error>>,
    ) -> ControlFlow<Close> {
        let text = match message {
            Some(Ok(Message::Text(text))) => text,
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => return ControlFlow::Continue(()),
            Some(Ok(Message::Binary(_))) => return ControlFlow::Break(INVALID),
            Some(Err(_)) => return ControlFlow::Break(TOO_LARGE),
            Some(Ok(Message::Close(_))) | None => return ControlFlow::Break(GONE),
        };
        let Ok(Incoming { kind, id, payload }) = serde_json::from_str(&text) else {
            return ControlFlow::Break(INVALID);
        };
        let id = id
            .filter(|id| (1..=256).contains(&id.len()))
            .map(|id| Arc::from(serde_json::Value::from(id).to_string()));
        match (kind, id, payload) {
            (Kind::ConnectionInit, _, payload) => self.initialise(payload).await,
            (Kind::Subscribe, Some(id), Some(payload)) => self.subscribe(id, payload).await,
            (Kind::Complete, Some(id), _) => {
                self.end(&id);
                ControlFlow::Continue(())
            }
            (Kind::Ping, ..) => self.send(r#"{"type":"pong"}"#.into()).await,
            (Kind::Pong, ..) => ControlFlow::Continue(()),
            (Kind::Subscribe | Kind::Complete, ..) => ControlFlow::Break(INVALID),
        }
    }

    async fn initialise(&mut self, payload: Option<&RawValue>) -> ControlFlow<Close> {
        let (api, json) = (&self.seat.http.api, payload.map_or("{}", RawValue::get));
        if self.token.is_some() {
            return ControlFlow::Break(INITIALISED_TWICE);
        }
        let is_small =
            nesting::check(json.as_bytes(), api.limits.max_depth, api.limits.max_tokens).is_ok();
        let Some(parameters) = is_small.then(|| serde_json::from_str(json).ok()).flatten() else {
            return ControlFlow::Break(INVALID);
        };
        let token = find_token(&parameters).map(Arc::<[u8]>::from);
        match api.admit_caller(token.as_deref(), &Client::new(self.seat.network)).await {
            Ok(_) => self.token = Some(token),
            Err(Error::Unauthenticated(_)) => return ControlFlow::Break(FORBIDDEN),
            Err(_) => return ControlFlow::Break(TRY_AGAIN),
        }
        self.send(r#"{"type":"connection_ack"}"#.into()).await
    }

    async fn subscribe(&mut self, id: Arc<str>, payload: &RawValue) -> ControlFlow<Close> {
        let Some(token) = self.token.clone() else { return ControlFlow::Break(UNINITIALISED) };
        if self.operations.contains_key(&id) {
            return ControlFlow::Break(DUPLICATE_ID);
        }
        let (api, client) = (&self.seat.http.api, Client::new(self.seat.network));
        let started = match api.limits.max_subscriptions {
            most if self.operations.len() >= most => {
                Err(Error::TooComplex(format!("the socket has {most} operations running")).into())
            }
            _ => {
                api.stream(Source::Json(payload.get().as_bytes()), token.as_deref(), &client).await
            }
        };
        match started {
            Ok(replies) => {
                let step_id = id.clone();
                let steps = replies
                    .map(Some)
                    .chain(stream::iter([None]))
                    .map(move |reply| (step_id.clone(), reply));
                let (steps, handle) = stream::abortable(steps.boxed());
                self.operations.insert(id, handle);
                self.results.push(steps);
                ControlFlow::Continue(())
            }
            Err(refusal) if refusal.verdict == Verdict::Unauthenticated => {
                ControlFlow::Break(FORBIDDEN)
            }
            Err(refusal) => {
                let errors = serde_json::json!(refusal.errors);
                self.send(format!(r#"{{"type":"error","id":{id},"payload":{errors}}}"#).into())
                    .await
            }
        }
    }

    async fn forward(&mut self, (id, reply): Step) -> ControlFlow<Close> {
        match reply {
            Some(Reply { verdict: Verdict::Failed, .. }) => ControlFlow::Break(TRY_AGAIN),
            Some(Reply { json, .. }) => {
                let json = String::from_utf8_lossy(&json);
                self.send(format!(r#"{{"type":"next","id":{id},"payload":{json}}}"#).into()).await
            }
            None => {
                self.end(&id);
                self.send(format!(r#"{{"type":"complete","id":{id}}}"#).into()).await
            }
        }
    }

    fn end(&mut self, id: &str) {
        self.operations.remove(id).inspect(AbortHandle::abort);
    }

    async fn send(&mut self, message: Message) -> ControlFlow<Close> {
        match timeout(SEND_TIMEOUT, self.socket.send(message)).await {
            Ok(Ok(())) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(TRY_AGAIN),
        }
    }
}

/// Clients differ: `authorization` in any case, perhaps under `headers`, or the bare `token`.
fn find_token(parameters: &serde_json::Map<String, serde_json::Value>) -> Option<&[u8]> {
    parameters.iter().find_map(|(name, value)| match name.to_ascii_lowercase().as_str() {
        "authorization" => bearer_token(value.as_str()?.as_bytes()),
        "token" => value.as_str().filter(|token| !token.is_empty()).map(str::as_bytes),
        "headers" => find_token(value.as_object()?),
        _ => None,
    })
}

async fn until_revoked(http: Arc<Http>, token_hash: String) {
    let app = &http.api.app;
    let mut pulse = app.events.pulse();
    while pulse.changed().await.is_ok() {
        let Some(loader) = pulse.borrow_and_update().clone() else { continue };
        if let Err(Error::Unauthenticated(_)) =
            sessions::authenticate(app, &loader, token_hash.clone()).await
        {
            return;
        }
    }
}
