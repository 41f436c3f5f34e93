//! What all the connections of one server share.

use std::sync::Arc;

use parking_lot::RwLock;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    compression::Compression, edition::Edition, metrics::Metrics, peer::RequestIds,
    settings::Settings, sockets::Sockets,
};
use crate::{
    Backend,
    limits::{Limits, budget::Budget},
};

/// A request up to this size takes no turn.
pub(super) const SMALL_REQUEST: usize = 64 << 10;

pub(super) struct Http<B: Backend> {
    edition: RwLock<Arc<Edition<B>>>,
    pub settings: Settings,
    pub compression: Compression,
    pub metrics: Metrics,
    pub request_ids: RequestIds,
    pub sockets: Arc<Sockets>,
    pub large_bodies: Budget,
    /// Apart from the bodies, since a subscription holds its bytes for as long as it likes.
    pub large_messages: Budget,
    /// The instance is no longer ready, but still answers.
    pub leaving: CancellationToken,
    /// It takes no more requests.
    pub closing: CancellationToken,
    pub connections: TaskTracker,
}

impl<B: Backend> Http<B> {
    pub fn new(
        edition: Arc<Edition<B>>,
        settings: Settings,
        compression: Compression,
    ) -> Arc<Self> {
        let two_bodies = settings.limits.max_body_bytes.saturating_mul(2);
        Arc::new(Self {
            edition: RwLock::new(edition),
            settings,
            compression,
            metrics: Metrics::new(),
            request_ids: RequestIds::new(),
            sockets: Arc::default(),
            large_bodies: Budget::new(SMALL_REQUEST, two_bodies),
            large_messages: Budget::new(SMALL_REQUEST, two_bodies),
            leaving: CancellationToken::new(),
            closing: CancellationToken::new(),
            connections: TaskTracker::new(),
        })
    }

    pub fn edition(&self) -> Arc<Edition<B>> {
        self.edition.read().clone()
    }

    pub fn replace(&self, edition: Arc<Edition<B>>) {
        let former = std::mem::replace(&mut *self.edition.write(), edition);
        former.replaced.cancel();
    }

    pub fn limits(&self) -> &Limits {
        &self.settings.limits
    }
}
