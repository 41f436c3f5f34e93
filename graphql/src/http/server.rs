//! The handle that an application serves with.

use std::future::pending;

use freshet_cache::{Cache, Redis};
use tokio::{net::TcpListener, sync::mpsc};

use super::{
    compression::Compression,
    connections,
    edition::{Edition, Offer},
    routes::{self, Extras},
    settings::Settings,
    state::Http,
    visit::Routes,
};
use crate::{Backend, Schema};

/// Serves a schema at `/graphql`, with GraphiQL at `/` and `/graphiql`, `/health/live`, `/health/ready` and `/metrics`.
#[must_use = "a server does nothing until it serves"]
pub struct Server<B: Backend> {
    offer: Offer<B>,
    successors: mpsc::Receiver<Offer<B>>,
    settings: Settings,
    redis: Option<Redis>,
    memo_bytes: usize,
    page_bytes: usize,
    extras: Extras<B>,
    metrics_listener: Option<TcpListener>,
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
            page_bytes: 8 << 20,
            extras: Extras {
                own: Routes::new(),
                settles: false,
                is_website: false,
                has_metrics: true,
            },
            metrics_listener: None,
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
    pub fn settling(mut self) -> Self {
        self.extras.settles = true;
        self
    }

    /// Adds routes of the application's own. As in axum, it is a panic if one has the path of another.
    pub fn routes(mut self, routes: Routes<B>) -> Self {
        self.extras.own = self.extras.own.merge(routes);
        self
    }

    /// Bounds the pages that routes have [remembered](super::Visit::remembered): 8 MiB by default.
    pub fn page_bytes(self, page_bytes: usize) -> Self {
        Self { page_bytes, ..self }
    }

    /// Says that its routes are a site for the public. They then have `/`, and the address has no `/metrics`,
    /// and no trace unless the settings ask for that.
    pub fn website(mut self) -> Self {
        (self.extras.is_website, self.extras.has_metrics) = (true, false);
        self
    }

    /// Serves `/metrics` on this listener alone.
    pub fn metrics_on(mut self, listener: TcpListener) -> Self {
        (self.metrics_listener, self.extras.has_metrics) = (Some(listener), false);
        self
    }

    /// Serves each of these in place of the one before. Open sockets are then told to reconnect.
    pub fn succeeded_by(self, successors: mpsc::Receiver<Offer<B>>) -> Self {
        Self { successors, ..self }
    }

    /// Serves until `shutdown` completes and the running requests have finished.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let Self {
            offer,
            mut successors,
            mut settings,
            redis,
            memo_bytes,
            page_bytes,
            extras,
            metrics_listener,
        } = self;
        let is_loopback = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
        // Where it stays open, each request must still show that it is from this machine.
        if !is_loopback || !settings.trusted_proxy.is_empty() || extras.is_website {
            settings.cache_trace.get_or_insert(false);
        }

        // A page shrinks to about a third. What is left over goes to the allocator's rounding of the copies.
        let (plain_bytes, compressed_bytes) = (memo_bytes / 4 * 3, memo_bytes / 5);
        let edition_of =
            |offer| Edition::new(offer, &settings, redis.clone(), plain_bytes, page_bytes);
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
        let metrics = async {
            let Some(listener) = metrics_listener else { return pending().await };
            let routes = routes::of_metrics().with_state(http.clone());
            connections::run(listener, routes, &http, pending()).await;
        };
        tokio::select! {
            () = connections::run(listener, routes::all(&http, extras), &http, shutdown) => {}
            () = metrics => {}
            () = editions => {}
        }
    }
}
