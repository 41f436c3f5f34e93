//! Answers a query or a mutation that has been admitted.
//!
//! 1. If the memo has its response, changed counts are patched and the viewer's flags are filled in.
//! 2. Otherwise it is prepared and executed, and a query's response is kept.

use std::sync::Arc;

use async_graphql::parser::types::OperationType;
use freshet_cache::Loader;
use tokio::time::timeout;
use tracing::Instrument;

use super::{
    memo::{Answer, Answers},
    parameters::Source,
    preparation::{Prepared, Preparer},
    reply::{Refusal, Reply, Verdict},
};
use crate::{
    Backend, Error, Query, Result, Schema, Writing,
    client::Client,
    context::run::Run,
    error::Located,
    execute::{Filled, Level, Response, Writer},
    limits::budget::Budget,
    services::{Reader, Services},
};

pub(crate) struct Api<B: Backend> {
    pub services: Arc<Services<B>>,
    pub(super) schema: Schema<B>,
    preparer: Preparer<B>,
    answers: Answers<B>,
    costly_queries: Budget,
}

impl<B: Backend> Api<B> {
    pub fn new(schema: Schema<B>, services: Services<B>, memo_bytes: usize) -> Arc<Self> {
        let max_cost = services.limits.max_cost;
        Arc::new(Self {
            services: Arc::new(services),
            schema,
            preparer: Preparer::new(),
            answers: Answers::new(memo_bytes),
            costly_queries: Budget::new(max_cost / 20, max_cost.saturating_mul(2)),
        })
    }

    pub async fn answer(
        self: &Arc<Self>,
        source: Source<'_>,
        client: &Client,
        reader: Reader<B>,
    ) -> Result<Reply, Refusal> {
        let Services { backend, limits, .. } = &*self.services;
        let answer = match self.remembered(source, client, &reader, &reader.loader).await {
            Some(answer) if answer.is_current(&reader.loader) => Some(answer),
            Some(_) => Box::pin(self.patch(source, client, &reader)).await,
            None => None,
        };
        let Some(answer) = answer else {
            // Boxed, so that a remembered response does not pay for moving this large future.
            return Box::pin(self.execute(source, client, reader).instrument(client.span())).await;
        };
        client.spend_cost(answer.cost, limits)?;
        client.spend_long_bytes(answer.response.long_bytes);
        let Filled { json, variant } = answer.response.fill(backend, &reader).await?;
        Ok(Reply { json, verdict: Verdict::Remembered, variant: Some(variant) })
    }

    /// A trace shows the layers below the memo, which a remembered response would not touch. And what is
    /// past a limit must fail as it would without the memo.
    async fn remembered(
        &self,
        source: Source<'_>,
        client: &Client,
        reader: &Reader<B>,
        recording: &Loader,
    ) -> Option<Arc<Answer<B>>> {
        if client.trace.is_some() {
            return None;
        }
        let answer = self.answers.get(&self.services.backend, reader, source).await?;
        (answer.response.long_bytes <= client.long_bytes_left(&self.services.limits))
            .then(|| answer.read_by(recording))
    }

    /// The remembered response with its patches read anew, which is then kept in its place.
    /// `None` if there is none, or if a read fails: executing will say which field that costs.
    pub(super) async fn patch(
        &self,
        source: Source<'_>,
        client: &Client,
        reader: &Reader<B>,
    ) -> Option<Arc<Answer<B>>> {
        let (rest, patches) = (reader.loader.recording(), reader.loader.recording());
        let kept = self.remembered(source, client, reader, &rest).await?;
        let response = kept.response.patched(&patches).await.ok()?;
        let (patch_reads, later_reads, judgements) =
            (patches.reads(), Vec::new(), kept.judgements.clone());
        let answer = Arc::new(Answer { response, patch_reads, later_reads, judgements, ..*kept });
        self.answers.keep(&self.services.backend, reader, &rest, source, &answer).await;
        Some(answer)
    }

    pub async fn prepare(
        &self,
        source: Source<'_>,
        client: &Client,
    ) -> Result<Prepared<B>, Refusal> {
        let limits = &self.services.limits;
        let prepared = self.preparer.prepare(&self.schema, source.parse(limits)?, limits).await?;
        client.spend_cost(prepared.cost, limits)?;
        Ok(prepared)
    }

    async fn execute(
        self: &Arc<Self>,
        source: Source<'_>,
        client: &Client,
        reader: Reader<B>,
    ) -> Result<Reply, Refusal> {
        let prepared = self.prepare(source, client).await?;
        match prepared.plan.kind {
            OperationType::Query => {
                let shares = reader.loader.can_memoise() && client.trace.is_none();
                let answer = self.query(&prepared, source, client, &reader, shares).await?;
                let Filled { json, variant } =
                    answer.response.fill(&self.services.backend, &reader).await?;
                let variant = (shares && answer.can_be_kept()).then_some(variant);
                Ok(Reply { variant, ..Reply::of(&answer.response, json, Verdict::Queried) })
            }
            OperationType::Mutation if source.is_query_string() => {
                Err(Refusal::because(Verdict::MutationByGet, "send a mutation by POST"))
            }
            OperationType::Mutation => Ok(self.mutate(prepared, client, reader).await),
            OperationType::Subscription => Err(Refusal::because(
                Verdict::Invalid,
                "subscribe over a WebSocket, with graphql-transport-ws",
            )),
        }
    }

    /// With `shares`, the response is made so that it can serve others too, and is kept.
    pub(super) async fn query(
        &self,
        prepared: &Prepared<B>,
        source: Source<'_>,
        client: &Client,
        reader: &Reader<B>,
        shares: bool,
    ) -> Result<Arc<Answer<B>>> {
        let (limits, root) = (&self.services.limits, &prepared.plan.root);
        let own = Reader { loader: reader.loader.clone(), viewer: reader.viewer.clone() };
        let run = Run::new(&self.services, client, own, shares);
        let running = async {
            let _turn = self.costly_queries.take(client.network, prepared.cost).await;
            let level =
                prepared.execution(&self.schema).level(&run, root, vec![Arc::new(Query)]).await;
            Writer::new(client, limits, shares).response(root, &level, |_| {})
        };
        let response = timeout(limits.answer_timeout, running).await;
        let response = response.map_err(|_| Error::unavailable("the answer took too long"))?;
        let answer = Arc::new(Answer {
            response,
            patch_reads: run.patch_loader.reads(),
            later_reads: run.later_reads(),
            cost: prepared.cost,
            is_private: run.is_private(),
            judgements: run.judgements(),
            expires: run.expires(),
        });
        if shares {
            self.answers.keep(&self.services.backend, reader, &run.loader, source, &answer).await;
        }
        Ok(answer)
    }

    /// Runs as a task of its own, so that a client who hangs up cannot stop it between two statements.
    /// From here on nothing is a refusal, which clients and proxies would take as leave to send it again.
    async fn mutate(
        self: &Arc<Self>,
        prepared: Prepared<B>,
        client: &Client,
        reader: Reader<B>,
    ) -> Reply {
        let (api, client) = (self.clone(), client.clone());
        let running = async move { api.run_in_order(&prepared, &client, reader).await };
        match timeout(self.services.limits.answer_timeout, tokio::spawn(running.in_current_span()))
            .await
        {
            Ok(Ok(response)) => Reply::of(&response, response.json.clone(), Verdict::Mutated),
            _ => {
                let late = Error::unavailable(
                    "the answer took too long; the mutation may still take effect",
                );
                Reply::without_data(late.may_have_committed().into())
            }
        }
    }

    async fn run_in_order(
        &self,
        prepared: &Prepared<B>,
        client: &Client,
        reader: Reader<B>,
    ) -> Response<B> {
        let (root, execution) = (&prepared.plan.root, prepared.execution(&self.schema));
        let (viewer, mut admitted) = (reader.viewer.clone(), Some(reader));
        let context = || Writing::new(&self.services, client, admitted.take(), viewer.clone());
        let columns = execution.mutations(root, context).await;
        let level = Level { objects: vec![Arc::new(crate::Mutation)], columns };
        Writer::new(client, &self.services.limits, false).response(
            root,
            &level,
            mark_failed_payload,
        )
    }
}

/// A payload is read after its write, so its failure says nothing against that.
fn mark_failed_payload(failure: &mut Located) {
    if failure.path.len() > 1 && failure.error.is_servers_fault() {
        failure.error = failure.error.clone().may_have_committed();
    }
}
