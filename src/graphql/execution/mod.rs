//! Answers one operation, whichever transport it came by.
//!
//! 1. The rate limits admit it, and a loader is made that shows every answered write.
//! 2. If the memo has its response, the viewer's flags are filled in, and that is all.
//! 3. Otherwise `preparation` checks it, async-graphql executes it, and the response is kept.

mod client;
mod cost;
mod document;
pub mod nesting;
mod parameters;
mod plan;
mod preparation;
mod reply;
mod survey;
mod types;
mod variables;

use std::sync::Arc;

use async_graphql::{Response, ValidationMode, parser::types::OperationType};
use freshet_cache::Loader;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::time::timeout;
use tracing::Instrument;

use super::{
    Schema, error,
    reuse::{Assembly, Memos, Template},
    scope::Scope,
};
use crate::{
    app::App,
    domain::sessions::{self, Caller},
    error::Error,
    limits::Limits,
    rate_limit::{Quota, RateLimiter},
};
pub use client::Client;
use document::Document;
pub use parameters::Source;
use preparation::{Prepared, Preparer};
pub use reply::{Refusal, Reply, Verdict};

const TIMED_OUT: Error =
    Error::Unavailable("the answer took too long; a mutation may still take effect");

pub struct Api {
    pub app: App,
    pub limits: Limits,
    pub(super) limiter: RateLimiter,
    pub(super) memos: Memos,
    preparer: Preparer,
    schema: Schema,
}

/// An admitted request.
struct Visit<'a> {
    source: Source<'a>,
    client: &'a Client,
    caller: Option<Caller>,
    loader: Loader,
}

impl Api {
    pub fn new(app: App, limits: Limits, limiter: RateLimiter, memo_bytes: usize) -> Arc<Self> {
        // Only documents that have passed strict validation reach this schema. A plan may add a level.
        let schema = super::schema()
            .validation_mode(ValidationMode::Fast)
            .limit_recursive_depth(2 * limits.max_depth)
            .finish();
        Arc::new(Self {
            app,
            preparer: Preparer::new(&limits),
            limits,
            limiter,
            memos: Memos::new(memo_bytes),
            schema,
        })
    }

    /// Answers a query or a mutation.
    pub async fn answer(
        self: &Arc<Self>,
        source: Source<'_>,
        token: Option<&[u8]>,
        client: &Client,
    ) -> Reply {
        let answering = async {
            let visit = self.admit(source, token, client).await?;
            // A trace shows the layers below the memo, which a remembered response would not touch.
            let remembered = self
                .memos
                .response(&visit.loader, visit.viewer_id(), source)
                .filter(|_| client.trace.is_none());
            if let Some(template) = remembered {
                client.spend_bytes(template.size(), &self.limits)?;
                let json = template.fill(self, &visit.loader, visit.viewer_id()).await?;
                return Ok(Reply { json, verdict: Verdict::Remembered });
            }
            // Boxed, so that a remembered response does not pay for moving this large future.
            Box::pin(
                async { self.execute(self.prepare(&visit).await?, visit).await }
                    .instrument(client.span()),
            )
            .await
        };
        answering.await.unwrap_or_else(Reply::from)
    }

    /// Starts an operation of any kind, and gives its results.
    pub async fn stream(
        self: &Arc<Self>,
        source: Source<'_>,
        token: Option<&[u8]>,
        client: &Client,
    ) -> Result<BoxStream<'static, Reply>, Refusal> {
        let visit = self.admit(source, token, client).await?;
        let prepared = self.prepare(&visit).await?;
        if prepared.kind() != OperationType::Subscription {
            return Ok(stream::iter([Box::pin(self.execute(prepared, visit)).await?]).boxed());
        }
        let (document, scope) = (
            prepared.document.clone(),
            Scope::new(self.clone(), client.clone(), visit.caller, visit.loader, None),
        );
        let results = self.schema.execute_stream(prepared.into_request().data(scope));
        Ok(results
            .map(move |response| {
                let (template, verdict) = render(response, &document, None, Verdict::Queried);
                Reply { json: template.for_anonymous(), verdict }
            })
            .boxed())
    }

    async fn admit<'a>(
        &self,
        source: Source<'a>,
        token: Option<&[u8]>,
        client: &'a Client,
    ) -> Result<Visit<'a>, Error> {
        let (caller, loader) = self.admit_caller(token, client).await?;
        Ok(Visit { source, client, caller, loader })
    }

    /// Applies the rate limits and checks the token, with a loader that shows every answered write.
    pub async fn admit_caller(
        &self,
        token: Option<&[u8]>,
        client: &Client,
    ) -> Result<(Option<Caller>, Loader), Error> {
        self.limiter.admit(|| Quota::Address(client.network)).await?;
        let loader = client.loader(&self.app).await;
        let Some(token) = token else { return Ok((None, loader)) };
        let caller = sessions::authenticate(&self.app, &loader, sessions::digest(token)).await?;
        self.limiter.admit(|| Quota::Token(caller.token_hash.clone())).await?;
        Ok((Some(caller), loader))
    }

    async fn prepare(&self, visit: &Visit<'_>) -> Result<Prepared, Refusal> {
        let prepared =
            self.preparer.prepare(visit.source.parse(&self.limits)?, &self.limits).await?;
        visit.client.spend_cost(prepared.cost, &self.limits)?;
        Ok(prepared)
    }

    async fn execute(
        self: &Arc<Self>,
        prepared: Prepared,
        visit: Visit<'_>,
    ) -> Result<Reply, Refusal> {
        match prepared.kind() {
            OperationType::Query => {
                timeout(self.limits.answer_timeout, self.query(prepared, visit))
                    .await
                    .map_err(|_| TIMED_OUT)?
            }
            OperationType::Mutation if visit.source.is_query_string() => {
                Err(Refusal::because(Verdict::MutationByGet, "send a mutation by POST"))
            }
            OperationType::Mutation => self.mutate(prepared, visit).await,
            OperationType::Subscription => Err(Refusal::because(
                Verdict::Invalid,
                "subscribe over a WebSocket, with graphql-transport-ws",
            )),
        }
    }

    async fn query(
        self: &Arc<Self>,
        prepared: Prepared,
        visit: Visit<'_>,
    ) -> Result<Reply, Refusal> {
        let (viewer_id, document) = (visit.viewer_id(), prepared.document.clone());
        let reuses = visit.loader.can_memoise() && visit.client.trace.is_none();
        let loader = if reuses { visit.loader.recording() } else { visit.loader.clone() };
        let scope = Scope::new(
            self.clone(),
            visit.client.clone(),
            visit.caller,
            loader,
            reuses.then(Assembly::default),
        );

        let response = self.schema.execute(prepared.into_request().data(scope.clone())).await;
        let is_reusable = reuses && response.errors.is_empty();
        let (template, verdict) = render(response, &document, scope.assembly(), Verdict::Queried);
        let template = Arc::new(template);
        if is_reusable {
            self.memos.keep_response(&scope, visit.source, template.clone());
        }
        Ok(Reply { json: template.fill(self, &visit.loader, viewer_id).await?, verdict })
    }

    /// Runs as a task of its own, so that a client who hangs up cannot stop it between two statements.
    async fn mutate(
        self: &Arc<Self>,
        prepared: Prepared,
        visit: Visit<'_>,
    ) -> Result<Reply, Refusal> {
        let (api, document) = (self.clone(), prepared.document.clone());
        let request = prepared.into_request().data(Scope::new(
            self.clone(),
            visit.client.clone(),
            visit.caller,
            visit.loader,
            None,
        ));
        let running =
            tokio::spawn(async move { api.schema.execute(request).await }.in_current_span());
        let response = timeout(self.limits.answer_timeout, running)
            .await
            .ok()
            .and_then(Result::ok)
            .ok_or(TIMED_OUT)?;
        let (template, verdict) = render(response, &document, None, Verdict::Mutated);
        Ok(Reply { json: template.for_anonymous(), verdict })
    }
}

impl Visit<'_> {
    fn viewer_id(&self) -> Option<i64> {
        self.caller.as_ref().map(|caller| caller.user_id)
    }
}

fn render(
    response: Response,
    document: &Document,
    assembly: Option<&Assembly>,
    success: Verdict,
) -> (Template, Verdict) {
    let errors = document.classify(response.errors);
    let is_our_fault = errors.iter().any(|it| {
        error::has_code(it, "UNAVAILABLE") || error::has_code(it, "INTERNAL_SERVER_ERROR")
    });
    (
        Template::of_response(Some(&response.data), &errors, assembly),
        if is_our_fault { Verdict::Failed } else { success },
    )
}
