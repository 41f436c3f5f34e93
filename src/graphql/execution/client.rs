//! Where a request comes from, and what it has used so far. The operations of a batch share one.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use axum::http::HeaderValue;
use freshet_cache::{Loader, Trace};

use crate::{
    app::App,
    error::{Error, Result},
    limits::Limits,
    rate_limit::Network,
};

#[derive(Clone)]
pub struct Client {
    pub network: Network,
    pub request_id: Option<HeaderValue>,
    pub trace: Option<Trace>,
    spent: Arc<Spent>,
}

#[derive(Default)]
struct Spent {
    cost: AtomicUsize,
    bytes: AtomicUsize,
}

impl Client {
    pub fn new(network: Network) -> Self {
        Self { network, request_id: None, trace: None, spent: Arc::default() }
    }

    /// Puts the request's id on whatever is logged inside it.
    pub fn span(&self) -> tracing::Span {
        tracing::info_span!(
            "request",
            id = self.request_id.as_ref().and_then(|id| id.to_str().ok())
        )
    }

    pub async fn loader(&self, app: &App) -> Loader {
        match &self.trace {
            Some(trace) => app.cache.traced_loader(trace).await,
            None => app.cache.loader().await,
        }
    }

    pub fn spend_cost(&self, cost: usize, Limits { max_cost, .. }: &Limits) -> Result<()> {
        let total = self.spent.cost.load(Relaxed).saturating_add(cost);
        if total > *max_cost {
            return Err(Error::TooComplex(format!(
                "the request costs {total}, and the limit is {max_cost}; ask for smaller pages"
            )));
        }
        self.spent.cost.store(total, Relaxed);
        Ok(())
    }

    pub fn spend_bytes(
        &self,
        bytes: usize,
        Limits { max_answer_bytes, .. }: &Limits,
    ) -> Result<()> {
        if self.spent.bytes.fetch_add(bytes, Relaxed) + bytes > *max_answer_bytes {
            return Err(Error::TooComplex(format!(
                "the answer has more than {max_answer_bytes} bytes; ask for smaller pages"
            )));
        }
        Ok(())
    }
}
