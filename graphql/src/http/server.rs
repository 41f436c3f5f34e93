//! The handle that an application serves with.

use freshet_cache::{Cache, Redis};
use tokio::net::TcpListener;

use super::{connections, routes, settings::Settings, state::Http};
use crate::{
    Backend, Schema, limits::rate::RateLimiter, operation::Api, pulse::Pulse, services::Services,
};

/// Serves a schema at `/graphql`, with GraphiQL at `/`, `/health/live`, `/health/ready` and `/metrics`.
#[must_use = "a server does nothing until it serves"]
pub struct Server<B: Backend> {
    schema: Schema<B>,
    backend: B,
    cache: Cache,
    settings: Settings,
    redis: Option<Redis>,
    memo_bytes: usize,
    tabs: Vec<String>,
    settles: bool,
}

impl<B: Backend> Server<B> {
    /// `cache` must have been made from the catalog that declared what the schema reads.
    pub fn new(schema: Schema<B>, backend: B, cache: Cache, settings: Settings) -> Self {
        Self {
            schema,
            backend,
            cache,
            settings,
            redis: None,
            memo_bytes: 32 << 20,
            tabs: Vec::new(),
            settles: false,
        }
    }

    /// Counts the rate limits in this Redis, so that all instances share them.
    pub fn redis(self, redis: impl Into<Option<Redis>>) -> Self {
        Self { redis: redis.into(), ..self }
    }

    /// Bounds the responses that are remembered: 32 MiB by default.
    pub fn memo_bytes(self, memo_bytes: usize) -> Self {
        Self { memo_bytes, ..self }
    }

    /// Adds a document that GraphiQL opens with. Its first comment is its title.
    pub fn tab(mut self, document: impl Into<String>) -> Self {
        self.tabs.push(document.into());
        self
    }

    /// Adds `POST /settle`, which answers once every earlier commit shows on every instance. It is for
    /// programs that write to the database themselves, and counts as an operation of their address.
    pub fn settling(self) -> Self {
        Self { settles: true, ..self }
    }

    /// Serves until `shutdown` completes and the running requests have finished.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let Self { schema, backend, cache, mut settings, redis, memo_bytes, tabs, settles } = self;
        let is_loopback = listener.local_addr().is_ok_and(|address| address.ip().is_loopback());
        // Where it stays open, each request must still show that it is from this machine.
        if !is_loopback || !settings.trusted_proxy.is_empty() {
            settings.cache_trace.get_or_insert(false);
        }

        let services = Services {
            backend,
            cache: cache.clone(),
            limits: settings.limits.clone(),
            limiter: RateLimiter::new(settings.rates.clone(), redis, cache.clone()),
            pulse: Pulse::default(),
        };
        let http = Http::new(Api::new(schema, services, memo_bytes), settings);
        tokio::select! {
            () = connections::run(listener, routes::all(&http, &tabs, settles), &http, shutdown) => {}
            () = http.api.services.pulse.run(&cache) => {}
            () = http.metrics.watch(&cache) => {}
        }
    }
}
