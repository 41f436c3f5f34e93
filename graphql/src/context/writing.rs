//! The context of mutations.

use std::{fmt::Display, sync::Arc};

use freshet_cache::{Loader, Returned};
use parking_lot::Mutex;

use super::{Context, Personal, run::Run};
use crate::{
    Backend,
    client::Client,
    error::Result,
    services::{Reader, Services},
};

/// The context of one field of a mutation, or of several that [commit together](crate::JointWrite).
///
/// The resolver must call [`Cache::settle`](freshet_cache::Cache::settle) after it has written. Its
/// payload is then resolved with a new loader, which shows the write.
pub struct Writing<B: Backend>(Arc<Field<B>>);

struct Field<B: Backend> {
    services: Arc<Services<B>>,
    client: Client,
    /// As it was admitted, unless an earlier field may have changed things.
    reader: Mutex<Option<Reader<B>>>,
    payload_viewer: Mutex<Option<B::Viewer>>,
    returned: Mutex<Returned>,
}

impl<B: Backend> Writing<B> {
    /// The application, with whatever it needs to write.
    pub fn backend(&self) -> &B {
        &self.0.services.backend
    }

    /// The viewer, and a loader that shows what earlier fields have written. It fails if one of those
    /// has revoked the token.
    pub async fn read(&self) -> Result<Personal<B>> {
        let Field { services, client, reader, .. } = &*self.0;
        let admitted = reader.lock().take();
        let reader = match admitted {
            Some(reader) => reader,
            None => services.reader(client, services.loader(client).await).await?,
        };
        Ok(Personal::of(&Run::new(services, client, reader, false)))
    }

    /// Such a loader alone, for a mutation that needs no viewer.
    pub async fn loader(&self) -> Loader {
        let admitted = self.0.reader.lock().take();
        match admitted {
            Some(reader) => reader.loader,
            None => self.0.services.loader(&self.0.client).await,
        }
    }

    /// Resolves the payload for another viewer, such as one who has just signed in.
    pub fn answer_as(&self, viewer: B::Viewer) {
        *self.0.payload_viewer.lock() = Some(viewer);
    }

    /// Resolves the payload from the rows that the write has returned, which then need not be loaded.
    pub fn answer_from(&self, returned: Returned) {
        *self.0.returned.lock() = returned;
    }

    /// Counts one call against the rate limit `name` of `caller`, across instances.
    pub async fn admit(
        &self,
        name: &'static str,
        caller: impl Display,
        per_minute: u32,
    ) -> Result<()> {
        self.0.services.limiter.admit_named(name, caller, per_minute).await
    }

    /// The same, with the client's address as the caller.
    pub async fn admit_address(&self, name: &'static str, per_minute: u32) -> Result<()> {
        self.admit(name, self.0.client.network, per_minute).await
    }

    /// The same, with the client's token as the caller, or without one its address.
    pub async fn admit_client(&self, name: &'static str, per_minute: u32) -> Result<()> {
        match &self.0.client.token {
            Some(token) => self.admit(name, token.escape_ascii().to_string(), per_minute).await,
            None => self.admit_address(name, per_minute).await,
        }
    }

    /// Whether this request or batch names `deed` for the first time, for what it may do only once.
    pub fn is_first(&self, deed: impl Display) -> bool {
        self.0.client.is_first(deed.to_string())
    }

    pub(crate) fn new(
        services: &Arc<Services<B>>,
        client: &Client,
        reader: Option<Reader<B>>,
        viewer: Option<B::Viewer>,
    ) -> Self {
        let (reader, payload_viewer) = (Mutex::new(reader), Mutex::new(viewer));
        let (services, client) = (services.clone(), client.clone());
        Self(Arc::new(Field {
            services,
            client,
            reader,
            payload_viewer,
            returned: Mutex::default(),
        }))
    }

    pub(crate) async fn payload_run(&self) -> Arc<Run<B>> {
        let Field { services, client, payload_viewer, returned, .. } = &*self.0;
        let loader =
            services.loader(client).await.starting_from(std::mem::take(&mut returned.lock()));
        Run::new(services, client, Reader { loader, viewer: payload_viewer.lock().take() }, false)
    }
}

impl<B: Backend> Clone for Writing<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
