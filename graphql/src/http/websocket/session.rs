//! One socket, from its first message to its close.

use std::{
    convert::Infallible,
    ops::ControlFlow::{self, Break, Continue},
    sync::Arc,
    time::Duration,
};

use axum::extract::ws::{CloseFrame, Message, WebSocket};
use serde_json::value::RawValue;
use tokio::{
    task::JoinSet,
    time::{Instant, interval_at, timeout},
};

use super::{
    operations::{Kind, Operations, Step},
    protocol::{self, Close, Incoming},
};
use crate::{
    Backend, Code,
    client::Client,
    http::{edition::Edition, sockets::OpenSocket, state::Http},
    language::nesting,
    operation::{Refusal, Reply, Verdict},
    services::Services,
};

/// A subscriber who takes no data for this long would fall behind its events.
const SEND_TIMEOUT: Duration = Duration::from_secs(5);
/// Keeps proxies from closing a quiet socket, and finds peers that have vanished.
const PING_INTERVAL: Duration = Duration::from_secs(25);

pub struct Session<B: Backend> {
    http: Arc<Http<B>>,
    edition: Arc<Edition<B>>,
    socket: WebSocket,
    open: OpenSocket,
    /// That of the upgrade's header, unless `connection_init` brings another.
    token: Option<Arc<[u8]>>,
    is_initialised: bool,
    operations: Operations,
    /// Its one task ends when the token does.
    revocation: JoinSet<()>,
}

impl<B: Backend> Session<B> {
    pub fn new(
        http: Arc<Http<B>>,
        socket: WebSocket,
        open: OpenSocket,
        token: Option<Arc<[u8]>>,
    ) -> Self {
        let (operations, revocation) = (Operations::new(), JoinSet::new());
        Self {
            edition: http.edition(),
            http,
            socket,
            open,
            token,
            is_initialised: false,
            operations,
            revocation,
        }
    }

    pub async fn run(mut self) {
        let Break(close @ (code, reason)) = self.converse().await;
        // A client that reconnects sends again whatever was not answered.
        self.operations.keep_only_mutations();
        while close != protocol::GONE
            && let Some((id, kind, step)) = self.operations.next().await
        {
            let _ = self.forward(&id, kind, step).await;
        }
        let _ = self.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
    }

    async fn converse(&mut self) -> ControlFlow<Close, Infallible> {
        if self.socket.protocol().is_none() {
            return Break(protocol::WRONG_PROTOCOL);
        }
        let closing = self.http.closing.child_token();
        let replaced = self.edition.replaced.child_token();
        // Until the connection is initialised, the first tick is its deadline.
        let mut ticks =
            interval_at(Instant::now() + self.http.limits().read_timeout, PING_INTERVAL);
        loop {
            tokio::select! {
                message = self.socket.recv() => Box::pin(self.receive(message)).await?,
                Some((id, kind, step)) = self.operations.next() => self.forward(&id, kind, step).await?,
                Some(_) = self.revocation.join_next() => return Break(protocol::FORBIDDEN),
                () = closing.cancelled() => return Break(protocol::SHUTTING_DOWN),
                () = replaced.cancelled() => return Break(protocol::RELOADED),
                _ = ticks.tick() => match self.is_initialised {
                    true => self.send(Message::Ping(Default::default())).await?,
                    false => return Break(protocol::TOO_LATE),
                },
            }
        }
    }

    async fn receive(
        &mut self,
        message: Option<Result<Message, axum::Error>>,
    ) -> ControlFlow<Close> {
        use protocol::Kind::{Complete, ConnectionInit, Ping, Pong, Subscribe};
        let text = match message {
            Some(Ok(Message::Text(text))) => text,
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => return Continue(()),
            Some(Ok(Message::Binary(_))) => return Break(protocol::INVALID),
            Some(Err(_)) => return Break(protocol::TOO_LARGE),
            Some(Ok(Message::Close(_))) | None => return Break(protocol::GONE),
        };
        let Ok(Incoming { kind, id, payload }) = serde_json::from_str(&text) else {
            return Break(protocol::INVALID);
        };
        let id = id
            .filter(|id| (1..=256).contains(&id.len()))
            .map(|id| serde_json::Value::from(id).to_string());
        match (kind, id, payload) {
            (ConnectionInit, _, payload) => self.initialise(payload).await,
            (Subscribe, Some(id), Some(payload)) => self.subscribe(id.into(), payload).await,
            (Complete, Some(id), _) => {
                self.operations.end(&id);
                Continue(())
            }
            (Ping, ..) => self.send(r#"{"type":"pong"}"#.into()).await,
            (Pong, ..) => Continue(()),
            (Subscribe | Complete, ..) => Break(protocol::INVALID),
        }
    }

    async fn initialise(&mut self, payload: Option<&RawValue>) -> ControlFlow<Close> {
        let (services, json) = (&self.edition.api.services, payload.map_or("{}", RawValue::get));
        if self.is_initialised {
            return Break(protocol::INITIALISED_TWICE);
        }
        let is_small =
            nesting::check(json.as_bytes(), services.limits.max_depth, services.limits.max_tokens)
                .is_ok();
        let Some(parameters) = is_small.then(|| serde_json::from_str(json).ok()).flatten() else {
            return Break(protocol::INVALID);
        };
        self.token = protocol::find_token(&parameters).map(Arc::from).or(self.token.take());
        let client = self.client();
        match services.admit(&client, 1).await {
            Ok(_) => self.is_initialised = true,
            Err(error) if error.code() == Code::Unauthenticated => {
                return Break(protocol::FORBIDDEN);
            }
            Err(_) => return Break(protocol::TRY_AGAIN),
        }
        if self.token.is_some() {
            self.revocation.spawn(until_revoked(services.clone(), client));
        }
        self.send(r#"{"type":"connection_ack"}"#.into()).await
    }

    async fn subscribe(&mut self, id: Arc<str>, payload: &RawValue) -> ControlFlow<Close> {
        if !self.is_initialised {
            return Break(protocol::UNINITIALISED);
        }
        if self.operations.has(&id) {
            return Break(protocol::DUPLICATE_ID);
        }
        let (request, client) = (payload.get().as_bytes().into(), self.client());
        let server = (&*self.http, &*self.edition);
        match self.operations.start(server, id.clone(), request, client, &self.open.pace).await {
            Ok(()) => Continue(()),
            Err(refusal) => self.forward(&id, Kind::Query, Step::Refused(refusal)).await,
        }
    }

    async fn forward(&mut self, id: &str, kind: Kind, step: Step) -> ControlFlow<Close> {
        let message = match step {
            Step::Next(Reply { verdict: Verdict::Unauthenticated, .. })
            | Step::Refused(Refusal { verdict: Verdict::Unauthenticated, .. }) => {
                return Break(protocol::FORBIDDEN);
            }
            Step::Next(Reply { verdict: Verdict::Failed, .. }) if kind == Kind::Subscription => {
                return Break(protocol::TRY_AGAIN);
            }
            Step::Next(Reply { json, .. }) => protocol::next(id, &json),
            Step::Refused(Refusal { errors, .. }) => protocol::error(id, &errors),
            Step::Complete => protocol::complete(id),
        };
        self.send(message).await
    }

    async fn send(&mut self, message: Message) -> ControlFlow<Close> {
        let has_events = self.operations.count(Kind::Subscription) > 0;
        let patience = if has_events { SEND_TIMEOUT } else { self.http.limits().answer_timeout };
        match timeout(patience, self.socket.send(message)).await {
            Ok(Ok(())) => Continue(()),
            Ok(Err(_)) => Break(protocol::GONE),
            Err(_) => Break(protocol::TRY_AGAIN),
        }
    }

    fn client(&self) -> Client {
        Client::new(self.open.network, self.token.clone())
    }
}

async fn until_revoked<B: Backend>(services: Arc<Services<B>>, client: Client) {
    let mut listener = services.pulse.listen();
    loop {
        let reader = services.reader(&client, listener.next().await.loader).await;
        if reader.is_err_and(|error| error.code() == Code::Unauthenticated) {
            return;
        }
    }
}
