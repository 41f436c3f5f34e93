//! Prometheus metrics. Every label takes one of a few fixed values.

use std::{sync::atomic::AtomicU64, time::Duration};

use axum::{
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
};
use freshet_cache::{Cache, Origin, Status};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use crate::operation::Verdict;

const SAMPLING: Duration = Duration::from_millis(100);

type Label = [(&'static str, &'static str); 1];

pub(super) struct Metrics {
    requests: Family<Label, Counter>,
    latency: Histogram,
    uncached: Counter<f64, AtomicU64>,
}

impl Metrics {
    pub fn new() -> Self {
        Self {
            requests: Family::default(),
            latency: Histogram::new(exponential_buckets(0.000_25, 2.0, 16)),
            uncached: Counter::default(),
        }
    }

    pub fn count(&self, verdict: Verdict, latency: Duration) {
        let outcome = match verdict {
            Verdict::Remembered => "memo",
            Verdict::Queried => "query",
            Verdict::Mutated => "mutation",
            Verdict::Failed | Verdict::Unavailable => "failed",
            Verdict::RateLimited(_) => "rate_limited",
            Verdict::Unauthenticated => "unauthenticated",
            Verdict::Malformed
            | Verdict::Invalid
            | Verdict::UnknownHash
            | Verdict::MutationByGet => "refused",
        };
        self.requests.get_or_create(&[("outcome", outcome)]).inc();
        self.latency.observe(latency.as_secs_f64());
    }

    /// Adds up the time without the cache, which a gauge would miss between two scrapes.
    pub async fn watch(&self, cache: &Cache) {
        let mut ticks = tokio::time::interval(SAMPLING);
        loop {
            ticks.tick().await;
            if cache.status().epoch.is_none() {
                self.uncached.inc_by(SAMPLING.as_secs_f64());
            }
        }
    }

    pub fn render(
        &self,
        status: &Status,
        statements: Option<u64>,
        compressions: u64,
        sockets: usize,
    ) -> Result<impl IntoResponse + use<>, StatusCode> {
        let loads = Family::<Label, Counter>::default();
        for (origin, count) in status.loads {
            let layer = match origin {
                Origin::Process => "process",
                Origin::Redis => "redis",
                Origin::Sql => "sql",
            };
            loads.get_or_create(&[("layer", layer)]).inc_by(count);
        }

        let mut registry = Registry::with_prefix("freshet");
        registry.register("requests", "GraphQL operations over HTTP", self.requests.clone());
        registry.register(
            "request_duration_seconds",
            "Time to answer an operation",
            self.latency.clone(),
        );
        registry.register(
            "cache_loads",
            "Rows, pages and results, by the layer that had them",
            loads,
        );
        if let Some(statements) = statements.map(ConstCounter::new) {
            registry.register(
                "sql_statements",
                "SQL statements, background work included",
                statements,
            );
        }
        registry.register(
            "compressions",
            "Replies that had to be compressed, for want of a kept copy",
            ConstCounter::new(compressions),
        );
        registry.register(
            "cache_in_use",
            "1 while reads use the cache",
            ConstGauge::new(i64::from(status.epoch.is_some())),
        );
        registry.register(
            "uncached_seconds",
            "Time spent reading from the database alone",
            self.uncached.clone(),
        );
        registry.register(
            "drain_lag_seconds",
            "Age of the last complete drain",
            ConstGauge::new(status.drain_lag.as_secs_f64()),
        );
        registry.register("sockets", "Open WebSockets", ConstGauge::new(sockets as i64));

        let mut text = String::new();
        encode(&mut text, &registry).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
        Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text))
    }
}
