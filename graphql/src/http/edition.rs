//! What a server serves, which another schema can take the place of while it runs.

use std::sync::Arc;

use axum::response::Html;
use bytes::Bytes;
use freshet_cache::{Cache, Memo, Redis};
use tokio_util::sync::CancellationToken;

use super::{pages::Page, settings::Settings};
use crate::{
    Backend, Schema,
    limits::rate::RateLimiter,
    operation::{Api, LiveQueries},
    pulse::Pulse,
    services::Services,
};

/// A schema, and all that belongs to it.
pub struct Offer<B: Backend> {
    /// What is served.
    pub schema: Schema<B>,
    /// Its application's side.
    pub backend: B,
    /// That of the catalog which the schema reads.
    pub cache: Cache,
    /// The documents that GraphiQL opens with.
    pub tabs: Vec<String>,
}

/// An [`Offer`] that is being served. A request or a socket stays with the one that it began with.
pub(super) struct Edition<B: Backend> {
    pub api: Arc<Api<B>>,
    pub live_queries: Arc<LiveQueries<B>>,
    pub pages: Memo<Box<str>, Arc<Page>>,
    pub graphiql: Html<Bytes>,
    /// Another has taken its place, whose rules of access may differ, so its sockets must close.
    pub replaced: CancellationToken,
}

impl<B: Backend> Edition<B> {
    pub fn new(
        Offer { schema, backend, cache, tabs }: Offer<B>,
        settings: &Settings,
        redis: Option<Redis>,
        memo_bytes: usize,
        page_bytes: usize,
    ) -> Arc<Self> {
        let services = Services {
            backend,
            limits: settings.limits.clone(),
            limiter: RateLimiter::new(settings.rates.clone(), redis, cache.clone()),
            cache,
            pulse: Pulse::default(),
        };
        let api = Api::new(schema, services, memo_bytes);
        // Escaped, so that no document can end the script that holds it.
        let tabs = serde_json::Value::from(tabs).to_string().replace('<', "\\u003c");
        Arc::new(Self {
            live_queries: LiveQueries::new(api.clone()),
            api,
            pages: Memo::new(page_bytes),
            graphiql: Html(include_str!("graphiql.html").replacen("__TABS__", &tabs, 1).into()),
            replaced: CancellationToken::new(),
        })
    }
}
