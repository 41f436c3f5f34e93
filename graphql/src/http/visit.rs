//! What an application's own routes are given.

use std::{convert::Infallible, fmt::Display, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Body,
    extract::FromRequestParts,
    http::{HeaderMap, Response, Uri, request::Parts},
};
use freshet_cache::Loader;
use tokio::time::timeout;

use super::{body, body::Received, edition::Edition, pages::Page, peer, state::Http};
use crate::{
    Backend, Context, Error, Personal, Result, Shared,
    client::Client,
    context::run::Run,
    services::{Reader, Services},
};

/// An axum router whose handlers can take a [`Visit`]. Give it to [`Server::routes`](super::Server::routes).
///
/// ```
/// use axum::{response::Response, routing::get};
/// use freshet_graphql::{Result, Routes, Visit};
///
/// async fn greeting(visit: Visit<()>) -> Result<Response> {
///     visit.remembered("greeting", async |_cx| Ok(Response::new("Hello".to_owned()))).await
/// }
/// let routes: Routes<()> = Routes::new().route("/greeting", get(greeting));
/// ```
pub type Routes<B> = Router<RouteState<B>>;

/// The state of [`Routes`], which the server supplies.
pub struct RouteState<B: Backend>(pub(super) Arc<Http<B>>);

/// One request to a route of the application's. Each way to read counts as an operation against the rate limits.
pub struct Visit<B: Backend> {
    http: Arc<Http<B>>,
    edition: Arc<Edition<B>>,
    client: Client,
    uri: Uri,
    headers: HeaderMap,
}

impl<B: Backend> Visit<B> {
    /// The request's path and query.
    pub fn uri(&self) -> &Uri {
        &self.uri
    }

    /// The request's headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The application, with whatever it needs to write.
    pub fn backend(&self) -> &B {
        &self.services().backend
    }

    /// The viewer, if there is a token, and a loader. It fails if the token is bad.
    pub async fn read(&self) -> Result<Personal<B>> {
        let reader = self.services().admit(&self.client, 1).await?;
        Ok(Personal::of(&Run::new(self.services(), &self.client, reader, false)))
    }

    /// A loader alone. `Authorization` is ignored, since a proxy may have asked the browser for it.
    pub async fn loader(&self) -> Result<Loader> {
        self.services().limiter.admit_address(self.client.network, 1).await?;
        Ok(self.services().cache.loader().await)
    }

    /// Answers with what `render` makes for a reader who is not signed in, and remembers that under `key` until
    /// something that it read changes. So `key` must hold all that `render` takes from the request.
    ///
    /// The answer is compressed, and has an `ETag` that any cache must check before each use.
    pub async fn remembered<F>(
        &self,
        key: &str,
        render: impl FnOnce(Shared<B>) -> F,
    ) -> Result<Response<Body>>
    where
        F: Future<Output = Result<Response<String>, B::Error>>,
    {
        let loader = self.loader().await?;
        let page = match self.edition.pages.get(&loader, key) {
            Some(page) => page,
            // Boxed, so that a remembered page does not pay for moving this large future.
            None => Box::pin(self.render(loader, key, render)).await?,
        };
        Ok(page.respond(&self.headers, &self.http.compression).await)
    }

    /// Counts one call against the rate limit `name` of `caller`, across instances.
    pub async fn admit(
        &self,
        name: &'static str,
        caller: impl Display,
        per_minute: u32,
    ) -> Result<()> {
        self.services().limiter.admit_named(name, caller, per_minute).await
    }

    /// Reads a body of at most `most` bytes. One address's large bodies take turns, until they are dropped.
    pub async fn receive(&self, body: Body, most: usize, patience: Duration) -> Result<Received> {
        timeout(patience, body::collect(&self.http, self.client.network, body, most))
            .await
            .map_err(|_| Error::bad_input(body::TOO_SLOW))?
            .ok_or_else(|| body::too_long(most))
    }

    async fn render<F>(
        &self,
        loader: Loader,
        key: &str,
        render: impl FnOnce(Shared<B>) -> F,
    ) -> Result<Arc<Page>>
    where
        F: Future<Output = Result<Response<String>, B::Error>>,
    {
        let run = Run::new(self.services(), &self.client, Reader { loader, viewer: None }, true);
        let rendered = timeout(self.http.limits().answer_timeout, render(Shared::of(&run))).await;
        let rendered = rendered.map_err(|_| Error::unavailable("the answer took too long"))?;
        let page = Arc::new(Page::new(rendered.map_err(Into::into)?));
        // What a criterion reads is not recorded, so nothing would end such a page.
        if run.judgements().is_empty() {
            self.edition.pages.keep(&run.loader, key.into(), page.clone(), key.len() + page.size());
        }
        Ok(page)
    }

    fn services(&self) -> &Arc<Services<B>> {
        &self.edition.api.services
    }
}

impl<B: Backend> FromRequestParts<RouteState<B>> for Visit<B> {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        RouteState(http): &RouteState<B>,
    ) -> Result<Self, Infallible> {
        Ok(Self {
            http: http.clone(),
            edition: http.edition(),
            client: peer::client(parts, &http.settings.trusted_proxy),
            uri: parts.uri.clone(),
            headers: parts.headers.clone(),
        })
    }
}

impl<B: Backend> Clone for RouteState<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
