//! Where a request comes from, and what it has used so far. The operations of a batch share that.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use axum::http::HeaderValue;
use foldhash::HashSet;
use freshet_cache::Trace;
use parking_lot::Mutex;

use crate::{
    error::{Error, Result},
    limits::{Limits, Network},
};

#[derive(Clone)]
pub(crate) struct Client {
    pub network: Network,
    pub token: Option<Arc<[u8]>>,
    pub request_id: Option<HeaderValue>,
    pub trace: Option<Trace>,
    usage: Arc<Usage>,
}

#[derive(Default)]
struct Usage {
    cost: AtomicUsize,
    long_bytes: AtomicUsize,
    done_once: Mutex<Option<HashSet<String>>>,
}

impl Client {
    pub fn new(network: Network, token: Option<Arc<[u8]>>) -> Self {
        Self { network, token, request_id: None, trace: None, usage: Arc::default() }
    }

    /// The same caller with nothing used, for the next result of a subscription.
    pub fn anew(&self) -> Self {
        Self::new(self.network, self.token.clone())
    }

    /// Puts the request's id on whatever is logged inside it.
    pub fn span(&self) -> tracing::Span {
        tracing::info_span!(
            "request",
            id = self.request_id.as_ref().and_then(|id| id.to_str().ok())
        )
    }

    pub fn spend_cost(&self, cost: usize, Limits { max_cost, .. }: &Limits) -> Result<()> {
        let total = self.usage.cost.load(Relaxed).saturating_add(cost);
        if total > *max_cost {
            return Err(Error::too_complex(format!(
                "the request costs {total}, and the limit is {max_cost}; ask for smaller pages"
            )));
        }
        self.usage.cost.store(total, Relaxed);
        Ok(())
    }

    pub fn spend_long_bytes(&self, bytes: usize) {
        self.usage.long_bytes.fetch_add(bytes, Relaxed);
    }

    pub fn long_bytes_left(&self, limits: &Limits) -> usize {
        limits.max_answer_bytes.saturating_sub(self.usage.long_bytes.load(Relaxed))
    }

    pub fn is_first(&self, deed: String) -> bool {
        self.usage.done_once.lock().get_or_insert_default().insert(deed)
    }
}
