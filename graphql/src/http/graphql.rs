//! GraphQL over HTTP: queries by GET, and anything or a batch by POST.

use std::{sync::Arc, time::Instant};

use axum::{
    extract::Request,
    http::{HeaderName, Method, StatusCode, request::Parts},
    response::Response,
};
use freshet_cache::Trace;
use serde_json::value::RawValue;

use super::{
    body,
    negotiation::MediaType,
    peer,
    response::{Outcome, respond},
    state::Http,
    websocket,
};
use crate::{
    Backend, Code, Error,
    client::Client,
    language::nesting,
    limits::Limits,
    operation::{Refusal, Reply, Source, Verdict},
};

const TRACE: HeaderName = HeaderName::from_static("x-freshet-trace");

pub(super) async fn handle<B: Backend>(http: &Arc<Http<B>>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let mut client = peer::client(&parts, &http.settings.trusted_proxy);
    if parts.method == Method::GET && websocket::is_asked_for(&parts.headers) {
        return Box::pin(websocket::upgrade(http.clone(), parts, client)).await;
    }
    let (id, accepted) =
        (http.request_ids.assign(&parts.headers), MediaType::accepted(&parts.headers));
    client.request_id = Some(id.clone());

    let refuse = |problem, status| (Refusal::malformed(problem).into(), Some(status));
    let received;
    let source = match parts.method {
        _ if accepted.is_none() => Err(refuse(
            "accept application/graphql-response+json or application/json",
            StatusCode::NOT_ACCEPTABLE,
        )),
        Method::GET | Method::HEAD => {
            Ok(Source::QueryString(parts.uri.query().unwrap_or_default()))
        }
        Method::POST => match body::read_json(http, &parts.headers, client.network, body).await {
            Ok(body) => {
                received = body;
                Ok(Source::Json(received.json()))
            }
            Err((refusal, status)) => Err((refusal.into(), Some(status))),
        },
        _ => Err(refuse("use GET or POST", StatusCode::METHOD_NOT_ALLOWED)),
    };
    let outcome = match source {
        Ok(Source::Json(json)) if json.trim_ascii_start().starts_with(b"[") => {
            Box::pin(answer_batch(http, &parts, json, &mut client)).await
        }
        Ok(source) => (answer(http, &parts, source, &mut client, 1).await, None),
        Err(refusal) => refusal,
    };
    respond(&http.compression, &parts, id, accepted.unwrap_or(MediaType::Json), outcome).await
}

/// `uncounted` operations are first counted against the rate limits.
async fn answer<B: Backend>(
    http: &Http<B>,
    parts: &Parts,
    source: Source<'_>,
    client: &mut Client,
    uncounted: usize,
) -> Reply {
    let started = Instant::now();
    let is_traced = parts.headers.contains_key(TRACE)
        && http.settings.cache_trace.unwrap_or_else(|| !peer::may_be_proxied(parts));
    client.trace = is_traced.then(Trace::default);

    let answering = async {
        let api = &http.edition().api;
        let reader = api.services.admit(client, uncounted).await?;
        api.answer(source, client, reader).await
    };
    let mut reply = answering.await.unwrap_or_else(Reply::from);
    http.metrics.count(reply.verdict, started.elapsed());
    if let Some(trace) = &client.trace {
        let mut cache = serde_json::json!(trace);
        cache["milliseconds"] = (started.elapsed().as_micros() as f64 / 1000.0).into();
        let open_object = &reply.json[..reply.json.len() - 1];
        let extensions = format!(r#","extensions":{{"cache":{cache}}}}}"#);
        reply = Reply::new([open_object, extensions.as_bytes()].concat(), reply.verdict);
    }
    reply
}

/// Runs the operations in order, so that each sees the mutations before it. The rate limits admit all of
/// them or none, so that a refused batch can be sent again whole.
async fn answer_batch<B: Backend>(
    http: &Http<B>,
    parts: &Parts,
    body: &[u8],
    client: &mut Client,
) -> Outcome {
    let operations = match split(body, http.limits()) {
        Ok(operations) => operations,
        Err(refusal) => return refusal,
    };
    let admitted = http.edition().api.services.admit(client, operations.len()).await;
    let refused = admitted.err().filter(|error| error.code() == Code::RateLimited).map(Reply::from);
    let mut json = Vec::new();
    for operation in operations {
        let reply = match refused.clone() {
            Some(reply) => {
                http.metrics.count(reply.verdict, Default::default());
                reply
            }
            None => answer(http, parts, Source::Json(operation.get().as_bytes()), client, 0).await,
        };
        json.push(if json.is_empty() { b'[' } else { b',' });
        json.extend_from_slice(&reply.json);
    }
    json.push(b']');
    (Reply::new(json, refused.map_or(Verdict::Queried, |it| it.verdict)), None)
}

fn split<'a>(batch: &'a [u8], limits: &Limits) -> Result<Vec<&'a RawValue>, Outcome> {
    nesting::check(batch, limits.max_depth, limits.max_tokens)
        .map_err(|error| (error.into(), Some(StatusCode::BAD_REQUEST)))?;
    let malformed = |problem: String| (Refusal::malformed(problem).into(), None);
    let operations: Vec<_> = serde_json::from_slice(batch)
        .map_err(|error| malformed(format!("the request's JSON is not valid: {error}")))?;
    match operations.len() {
        0 => Err(malformed("the batch is empty".into())),
        length if length > limits.max_batch => {
            let problem = format!("the batch has more than {} operations", limits.max_batch);
            Err((Error::too_complex(problem).into(), Some(StatusCode::PAYLOAD_TOO_LARGE)))
        }
        _ => Ok(operations),
    }
}
