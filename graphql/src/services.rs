//! What all the operations of one server share.

use freshet_cache::{Cache, Loader};

use crate::{
    Backend,
    client::Client,
    error::Result,
    limits::{Limits, rate::RateLimiter},
    pulse::Pulse,
};

pub(crate) struct Services<B> {
    pub backend: B,
    pub cache: Cache,
    pub limits: Limits,
    pub limiter: RateLimiter,
    pub pulse: Pulse,
}

/// Who reads, and a loader that shows every write that was answered before they asked.
pub(crate) struct Reader<B: Backend> {
    pub loader: Loader,
    pub viewer: Option<B::Viewer>,
}

impl<B: Backend> Services<B> {
    pub async fn loader(&self, client: &Client) -> Loader {
        match &client.trace {
            Some(trace) => self.cache.traced_loader(trace).await,
            None => self.cache.loader().await,
        }
    }

    pub async fn reader(&self, client: &Client, loader: Loader) -> Result<Reader<B>> {
        let Some(token) = &client.token else { return Ok(Reader { loader, viewer: None }) };
        match self.backend.authenticate(&loader, token).await {
            Ok(viewer) => Ok(Reader { loader, viewer: Some(viewer) }),
            // Boxed, so that other requests do not pay for moving this large future.
            Err(refusal) => Box::pin(self.enrol(client, token, refusal)).await.map_err(Into::into),
        }
    }

    async fn enrol(
        &self,
        client: &Client,
        token: &[u8],
        refusal: B::Error,
    ) -> Result<Reader<B>, B::Error> {
        self.backend.enrol(token, refusal).await?;
        let loader = self.loader(client).await;
        let viewer = self.backend.authenticate(&loader, token).await?;
        Ok(Reader { loader, viewer: Some(viewer) })
    }

    /// Counts `operations` against the rate limits, and checks the token.
    pub async fn admit(&self, client: &Client, operations: usize) -> Result<Reader<B>> {
        self.limiter.admit_address(client.network, operations).await?;
        let reader = self.reader(client, self.loader(client).await).await?;
        if let Some(token) = &client.token {
            self.limiter.admit_token(token, operations).await?;
        }
        Ok(reader)
    }
}
