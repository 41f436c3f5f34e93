//! The handle that an application serves with.

use freshet_cache::{Cache, Redis};
use tokio::{net::TcpListener, sync::mpsc};

use super::{
    compression::Compression,
    connections,
    edition::{Edition, Offer},
    routes,
    settings::Settings,
    state::Http,
};
use crate::{Backend, Schema};

/// Serves a schema at `/graphql`, with GraphiQL at `/`, `/health/live`, `/health/ready` and `/metrics`.
#[must_use = "a server does nothing until it serves"]
pub struct Server<B: Backend> {
    offer: Offer<B>,
    successors: mpsc::Receiver<Offer<B>>,
    settings: Settings,
    redis: Option<Redis>,
    memo_bytes: usize,
    settles: bool,
}

impl<B: Backend> Server<B> {
    /// `cache` must have been made from the catalog that declared what the schema reads.
    pub fn new(schema: Schema<B>, backend: B, cache: Cache, settings: Settings) -> Self {
        Self {
            offer: Offer { schema, backend, cache, tabs: Vec::new() },
            successors: mpsc::channel(1).1,
            settings,
            redis: None,
            memo_bytes: 32 << 20,
            settles: false,
        }
    }

    /// Counts the rate limits in this Redis, so that all instances share them.
    pub fn redis(self, redis: impl Into<Option<Redis>>) -> Self {
        Self { redis: redis.into(), ..self }
    }

    /// Bounds the responses that are remembered, with their compressed copies: 32 MiB by default.
    pub fn memo_bytes(self, memo_bytes: usize) -> Self {
        Self { memo_bytes, ..self }
    }

    /// Adds a document that GraphiQL opens with. Its first comment is its title.
    pub fn tab(mut self, document: impl Into<String>) -> Self {
        self.offer.tabs.push(document.into());
        self
    }

    /// Adds `POST /settle`, which answers once every earlier commit shows on every instance. It is for
    /// programs that write to the database themselves, and counts as an operation of their address.
    pub fn settling(self) -> Self {
        Self { settles: true, ..self }
    }

    /// Serves each of these in place of the one before. Open sockets are then told to reconnect.
    pub fn succeeded_by(self, successors: mpsc::Receiver<Offer<B>>) -> Self {
        Self { successors, ..self }
    }

    /// Serves until `shutdown` completes and the running requests have finished.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let Self { offer, mut successors, mut settings, redis, memo_bytes, settles } = self;
        let is_loopback = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
        // Where it stays open, each request must still show that it is from this machine.
        if !is_loopback || !settings.trusted_proxy.is_empty() {
            settings.cache_trace.get_or_insert(false);
        }

        // A page shrinks to about a third. What is left over goes to the allocator's rounding of the copies.
        let (plain_bytes, compressed_bytes) = (memo_bytes / 4 * 3, memo_bytes / 5);
        let edition_of = |offer| Edition::new(offer, &settings, redis.clone(), plain_bytes);
        let http =
            Http::new(edition_of(offer), settings.clone(), Compression::new(compressed_bytes));
        let editions = async {
            loop {
                let edition = http.edition();
                let services = &edition.api.services;
                tokio::select! {
                    Some(offer) = successors.recv() => http.replace(edition_of(offer)),
                    () = services.pulse.run(&services.cache) => {}
                    () = http.metrics.watch(&services.cache) => {}
                }
            }
        };
        tokio::select! {
            () = connections::run(listener, routes::all(&http, settles), &http, shutdown) => {}
            () = editions => {}
        }
    }
}
