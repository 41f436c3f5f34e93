//! Runs a socket's operations, each as a task of its own.
//!
//! A task goes on while the socket waits. Otherwise one that was halfway through a load that other
//! sockets share would hold them all up.

use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use foldhash::HashMap;
use futures_util::{
    FutureExt, StreamExt,
    future::{BoxFuture, Shared},
    stream::{self, BoxStream},
};
use tokio::{
    sync::{mpsc, oneshot},
    task::AbortHandle,
};

use crate::{
    Backend, Error,
    client::Client,
    http::{edition::Edition, state::Http},
    limits::pace::Pace,
    operation::{Api, Refusal, Reply, Source, subscribe},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Query,
    Mutation,
    Subscription,
    Live,
}

pub enum Step {
    Next(Reply),
    Refused(Refusal),
    Complete,
}

struct Running {
    kind: Kind,
    /// Tells it from an earlier operation with the same id.
    number: u64,
    task: AbortHandle,
}

/// A mutation runs to its end, whoever stops listening.
impl Drop for Running {
    fn drop(&mut self) {
        if self.kind != Kind::Mutation {
            self.task.abort();
        }
    }
}

type Outgoing = (Arc<str>, u64, Step);

pub struct Operations {
    /// By id, as JSON.
    running: HashMap<Arc<str>, Running>,
    started: u64,
    outbox: mpsc::Sender<Outgoing>,
    outgoing: mpsc::Receiver<Outgoing>,
    /// Ends with the latest mutation. Later queries and mutations wait for it, and so see it.
    last_mutation: Shared<BoxFuture<'static, ()>>,
}

impl Operations {
    pub fn new() -> Self {
        let last_mutation = async {}.boxed().shared();
        let (outbox, outgoing) = mpsc::channel(1);
        Self { running: HashMap::default(), started: 0, outbox, outgoing, last_mutation }
    }

    pub fn has(&self, id: &str) -> bool {
        self.running.contains_key(id)
    }

    pub fn count(&self, kind: Kind) -> usize {
        self.running.values().filter(|running| running.kind == kind).count()
    }

    pub fn end(&mut self, id: &str) {
        self.running.remove(id);
    }

    pub fn keep_only_mutations(&mut self) {
        self.running.retain(|_, running| running.kind == Kind::Mutation);
    }

    /// The next thing to tell the client. It can be cancelled without losing one.
    pub async fn next(&mut self) -> Option<(Arc<str>, Kind, Step)> {
        while !self.running.is_empty() {
            let (id, number, step) = self.outgoing.recv().await?;
            if let Some(kind) =
                self.running.get(&id).filter(|it| it.number == number).map(|it| it.kind)
            {
                if !matches!(step, Step::Next(_)) {
                    self.end(&id);
                }
                return Some((id, kind, step));
            }
        }
        None
    }

    /// When this returns, a subscription has begun.
    pub async fn start<B: Backend>(
        &mut self,
        (http, edition): (&Http<B>, &Edition<B>),
        id: Arc<str>,
        request: Arc<[u8]>,
        client: Client,
        pace: &Arc<Pace>,
    ) -> Result<(), Refusal> {
        let (api, limits) = (&edition.api, http.limits());
        let full = |most, what| Error::too_complex(format!("the socket has {most} {what} running"));
        if self.running.len() >= limits.max_subscriptions {
            return Err(full(limits.max_subscriptions, "operations").into());
        }
        let bytes = http.large_messages.try_take(client.network, request.len())?;
        api.services.admit(&client, 1).await?;
        let prepared = api.prepare(Source::Json(&request), &client).await?;

        let (kind, steps) = match prepared.plan.kind {
            OperationType::Subscription => (
                Kind::Subscription,
                subscribe(api, prepared, &client).await.map(Step::Next).boxed(),
            ),
            _ if prepared.plan.is_live && self.count(Kind::Live) >= limits.max_live_queries => {
                return Err(full(limits.max_live_queries, "live queries").into());
            }
            _ if prepared.plan.is_live => {
                let replies = edition.live_queries.follow(request, prepared, client, pace.clone());
                (Kind::Live, replies.map(Step::Next).boxed())
            }
            OperationType::Query => {
                (Kind::Query, self.answer_once(api, Kind::Query, request, &client))
            }
            OperationType::Mutation => {
                (Kind::Mutation, self.answer_once(api, Kind::Mutation, request, &client))
            }
        };
        self.started += 1;
        let (outbox, number, step_id) = (self.outbox.clone(), self.started, id.clone());
        let task = http.connections.spawn(async move {
            let (_bytes, mut steps) = (bytes, steps.chain(stream::iter([Step::Complete])));
            while let Some(step) = steps.next().await
                && outbox.send((step_id.clone(), number, step)).await.is_ok()
            {}
        });
        self.running.insert(id, Running { kind, number, task: task.abort_handle() });
        Ok(())
    }

    fn answer_once<B: Backend>(
        &mut self,
        api: &Arc<Api<B>>,
        kind: Kind,
        request: Arc<[u8]>,
        client: &Client,
    ) -> BoxStream<'static, Step> {
        let (api, client, earlier) = (api.clone(), client.anew(), self.last_mutation.clone());
        let (done, ended) = oneshot::channel::<()>();
        if kind == Kind::Mutation {
            self.last_mutation = ended.map(drop).boxed().shared();
        }
        let answering = async move {
            let _done = done;
            earlier.await;
            let reader = api.services.reader(&client, api.services.loader(&client).await).await?;
            api.answer(Source::Json(&request), &client, reader).await
        };
        stream::once(answering.map(|outcome| outcome.map_or_else(Step::Refused, Step::Next)))
            .boxed()
    }
}
