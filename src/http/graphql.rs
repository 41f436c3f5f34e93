//! GraphQL over HTTP: queries by GET, and anything or a batch by POST.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Instant,
};

use axum::{
    body::{Body, HttpBody},
    extract::{ConnectInfo, Request},
    http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header, request::Parts},
    response::Response,
};
use bytes::Bytes;
use freshet_cache::Trace;
use serde_json::value::RawValue;
use tokio::time::timeout;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    Http,
    negotiation::{self, MediaType},
    peer, websocket,
};
use crate::{
    error::Error,
    graphql::{Client, Refusal, Reply, Source, Verdict, nesting},
    rate_limit::Network,
};

pub const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const TRACE: HeaderName = HeaderName::from_static("x-freshet-trace");
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) struct RequestIds(AtomicU64);

impl RequestIds {
    pub fn new() -> Self {
        Self(AtomicU64::new(rand::random()))
    }

    /// Keeps a proxy's id if it is plain enough for a log.
    fn assign(&self, headers: &HeaderMap) -> HeaderValue {
        let is_plain = |id: &&HeaderValue| {
            id.len() <= 64
                && id.as_bytes().iter().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(c))
        };
        headers
            .get(REQUEST_ID)
            .filter(is_plain)
            .cloned()
            .unwrap_or_else(|| self.0.fetch_add(1, Relaxed).into())
    }
}

/// A reply, and its status if its verdict does not decide that.
type Outcome = (Reply, Option<StatusCode>);

pub(super) async fn handle(http: &Arc<Http>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    if parts.method == Method::GET && parts.headers.contains_key(header::UPGRADE) {
        return Box::pin(websocket::upgrade(http.clone(), parts)).await;
    }
    let (id, accepted) =
        (http.request_ids.assign(&parts.headers), MediaType::accepted(&parts.headers));
    let client = &mut Client::new(network(http, &parts));
    client.request_id = Some(id.clone());

    let refuse = |problem, status| (Refusal::malformed(problem).into(), Some(status));
    let json;
    let source = match parts.method {
        _ if accepted.is_none() => Err(refuse(
            "accept application/graphql-response+json or application/json",
            StatusCode::NOT_ACCEPTABLE,
        )),
        Method::GET | Method::HEAD => {
            Ok(Source::QueryString(parts.uri.query().unwrap_or_default()))
        }
        Method::POST => match read(http, &parts, body).await {
            Ok(body) => {
                json = body;
                Ok(Source::Json(json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&json)))
            }
            Err((refusal, status)) => Err((refusal.into(), Some(status))),
        },
        _ => Err(refuse("use GET or POST", StatusCode::METHOD_NOT_ALLOWED)),
    };
    let outcome = match source {
        Ok(Source::Json(json)) if json.trim_ascii_start().starts_with(b"[") => {
            Box::pin(answer_batch(http, &parts, json, client)).await
        }
        Ok(source) => (answer(http, &parts, source, client).await, None),
        Err(refusal) => refusal,
    };
    respond(&parts, id, accepted.unwrap_or(MediaType::Json), outcome)
}

async fn read(http: &Http, parts: &Parts, body: Body) -> Result<Bytes, (Refusal, StatusCode)> {
    let limits = &http.api.limits;
    if !negotiation::has_json_body(&parts.headers) {
        return Err((
            Refusal::malformed("send `Content-Type: application/json`, in UTF-8"),
            StatusCode::UNSUPPORTED_MEDIA_TYPE,
        ));
    }
    let too_large = || {
        (
            Error::TooComplex(format!("the body has more than {} bytes", limits.max_body_bytes))
                .into(),
            StatusCode::PAYLOAD_TOO_LARGE,
        )
    };
    if body.size_hint().lower() > limits.max_body_bytes as u64 {
        return Err(too_large());
    }
    let reading = timeout(limits.read_timeout, axum::body::to_bytes(body, limits.max_body_bytes));
    // Any other failure is of the connection, so nobody is left to read the reply.
    reading
        .await
        .map_err(|_| {
            (Refusal::malformed("the body took too long to arrive"), StatusCode::REQUEST_TIMEOUT)
        })?
        .map_err(|_| too_large())
}

async fn answer(http: &Http, parts: &Parts, source: Source<'_>, client: &mut Client) -> Reply {
    let started = Instant::now();
    client.trace =
        (http.settings.cache_trace && parts.headers.contains_key(TRACE)).then(Trace::default);
    let token =
        parts.headers.get(header::AUTHORIZATION).and_then(|value| bearer_token(value.as_bytes()));

    let mut reply = http.api.answer(source, token, client).await;
    http.metrics.count(reply.verdict, started.elapsed());
    if let Some(trace) = &client.trace {
        let mut cache = serde_json::json!(trace);
        cache["milliseconds"] = (started.elapsed().as_micros() as f64 / 1000.0).into();
        let open_object = &reply.json[..reply.json.len() - 1];
        reply.json = [open_object, format!(r#","extensions":{{"cache":{cache}}}}}"#).as_bytes()]
            .concat()
            .into();
    }
    reply
}

/// Runs the operations in order, so that each sees the mutations before it.
async fn answer_batch(http: &Http, parts: &Parts, body: &[u8], client: &mut Client) -> Outcome {
    let limits = &http.api.limits;
    if let Err(error) = nesting::check(body, limits.max_depth, limits.max_tokens) {
        return (error.into(), Some(StatusCode::BAD_REQUEST));
    }
    let operations = match serde_json::from_slice::<Vec<&RawValue>>(body) {
        Ok(operations) if operations.len() > limits.max_batch => {
            let error = Error::TooComplex(format!(
                "the batch has more than {} operations",
                limits.max_batch
            ));
            return (error.into(), Some(StatusCode::PAYLOAD_TOO_LARGE));
        }
        Ok(operations) if operations.is_empty() => {
            return (Refusal::malformed("the batch is empty").into(), None);
        }
        Ok(operations) => operations,
        Err(error) => {
            return (
                Refusal::malformed(format!("the request's JSON is not valid: {error}")).into(),
                None,
            );
        }
    };
    let mut json = Vec::new();
    for operation in operations {
        json.push(if json.is_empty() { b'[' } else { b',' });
        json.extend_from_slice(
            &answer(http, parts, Source::Json(operation.get().as_bytes()), client).await.json,
        );
    }
    json.push(b']');
    (Reply { json: json.into(), verdict: Verdict::Queried }, None)
}

fn respond(
    parts: &Parts,
    id: HeaderValue,
    media_type: MediaType,
    (Reply { json, verdict }, status): Outcome,
) -> Response {
    let mut status = status.unwrap_or_else(|| media_type.status(verdict));
    tracing::debug!(id = id.to_str().unwrap_or_default(), method = %parts.method, status = status.as_u16(), ?verdict, "answered");

    let mut headers = HeaderMap::with_capacity(8);
    headers.insert(header::CONTENT_TYPE, media_type.header());
    headers.insert(REQUEST_ID, id);
    match verdict {
        Verdict::RateLimited(wait) => {
            _ = headers.insert(header::RETRY_AFTER, wait.as_secs().into())
        }
        Verdict::MutationByGet => {
            _ = headers.insert(header::ALLOW, HeaderValue::from_static("POST"))
        }
        Verdict::Unauthenticated => {
            _ = headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
        }
        _ if status == StatusCode::METHOD_NOT_ALLOWED => {
            _ = headers.insert(header::ALLOW, HeaderValue::from_static("GET, POST"))
        }
        _ => {}
    }
    if parts.method.is_safe() && matches!(verdict, Verdict::Remembered | Verdict::Queried) {
        if add_validator(&parts.headers, &mut headers, &json) {
            status = StatusCode::NOT_MODIFIED;
        }
    } else {
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }

    let mut response =
        Response::new(if status == StatusCode::NOT_MODIFIED { Body::empty() } else { json.into() });
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}

/// Lets only the caller's own browser keep the answer, and makes it ask before each use. Returns whether
/// it has this very answer already.
fn add_validator(request: &HeaderMap, response: &mut HeaderMap, json: &[u8]) -> bool {
    let tag = format!("\"{:032x}\"", xxh3_128(json));
    response.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    response.insert(header::VARY, HeaderValue::from_static("authorization, accept"));
    // Weak, because compression changes the bytes.
    response.extend(HeaderValue::try_from(format!("W/{tag}")).map(|tag| (header::ETAG, tag)));
    let mut known = request
        .get_all(header::IF_NONE_MATCH)
        .into_iter()
        .flat_map(|line| line.to_str().unwrap_or_default().split(','));
    known.any(|known| [&tag, "*"].contains(&known.trim().trim_start_matches("W/")))
}

pub(super) fn network(http: &Http, parts: &Parts) -> Network {
    let peer = parts
        .extensions
        .get::<ConnectInfo<SocketAddr>>()
        .expect("the server gives each request its peer");
    peer::address(peer.ip(), &parts.headers, &http.settings.trusted_proxies).into()
}

/// An empty value is no token, as clients send one when signed out. Any other scheme is an unknown token.
pub(super) fn bearer_token(value: &[u8]) -> Option<&[u8]> {
    let token = value
        .split_at_checked("Bearer ".len())
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"Bearer "));
    (!value.is_empty()).then(|| token.map_or(&b""[..], |(_, token)| token.trim_ascii()))
}
