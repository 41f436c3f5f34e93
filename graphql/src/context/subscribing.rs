//! The context of subscriptions.

use std::sync::Arc;

use freshet_cache::Loader;

use super::{Context, Personal, run::Run};
use crate::{Backend, client::Client, error::Result, pulse::Listener, services::Services};

/// The context of a subscription. It lasts, so each event is read through a [`Personal`] of its own.
pub struct Subscribing<B: Backend> {
    services: Arc<Services<B>>,
    client: Client,
}

/// The moments at which cached rows may have changed.
pub struct Changes<B: Backend> {
    subscriber: Subscribing<B>,
    listener: Listener,
}

impl<B: Backend> Subscribing<B> {
    /// The application, with its events.
    pub fn backend(&self) -> &B {
        &self.services.backend
    }

    /// Reads through `loader` as the subscriber, if their token is still good. Give all the subscribers
    /// of one event the same loader, so that they share its reads.
    pub async fn read_through(&self, loader: Loader) -> Result<Personal<B>> {
        let reader = self.services.reader(&self.client, loader).await?;
        Ok(Personal::of(&Run::new(&self.services, &self.client.anew(), reader, false)))
    }

    /// Reads what is there now.
    pub async fn read(&self) -> Result<Personal<B>> {
        self.read_through(self.services.cache.loader().await).await
    }

    /// Follows changes from now on, for a subscription that watches rows and not events.
    pub fn changes(&self) -> Changes<B> {
        Changes { subscriber: self.clone(), listener: self.services.pulse.listen() }
    }

    pub(crate) fn new(services: &Arc<Services<B>>, client: &Client) -> Self {
        Self { services: services.clone(), client: client.clone() }
    }
}

impl<B: Backend> Changes<B> {
    /// Waits until anything has changed, or for a fraction of a second.
    pub async fn next(&mut self) -> Result<Personal<B>> {
        self.subscriber.read_through(self.listener.next().await.loader).await
    }
}

impl<B: Backend> Clone for Subscribing<B> {
    fn clone(&self) -> Self {
        Self::new(&self.services, &self.client)
    }
}
