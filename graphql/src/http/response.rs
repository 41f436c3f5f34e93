//! Gives a reply its status, its headers and its encoding.

use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts},
    response::Response,
};
use xxhash_rust::xxh3::xxh3_128;

use super::{
    compression::Compression, encoding::Encoding, negotiation::MediaType, peer::REQUEST_ID,
};
use crate::operation::{Reply, Verdict};

/// A reply, and its status if its verdict does not decide that.
pub(super) type Outcome = (Reply, Option<StatusCode>);

pub(super) async fn respond(
    compression: &Compression,
    parts: &Parts,
    id: HeaderValue,
    media_type: MediaType,
    (Reply { json, verdict, variant }, status): Outcome,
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
        headers.insert(header::VARY, HeaderValue::from_static("accept-encoding, sec-fetch-site"));
    }

    let mut body = json;
    if status == StatusCode::NOT_MODIFIED {
        body.clear();
    } else if let Some(encoding) = Encoding::accepted(&parts.headers)
        && let Some(compressed) = compression.compress(&body, variant, encoding).await
    {
        headers.insert(header::CONTENT_ENCODING, encoding.header());
        body = compressed;
    }
    let mut response = Response::new(Body::from(body));
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    response
}

/// Lets only the caller's own browser keep the answer, and makes it ask before each use. Returns whether
/// it has this very answer already.
fn add_validator(request: &HeaderMap, response: &mut HeaderMap, json: &[u8]) -> bool {
    let tag = format!("\"{:032x}\"", xxh3_128(json));
    response.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    let vary = "authorization, accept, accept-encoding, sec-fetch-site";
    response.insert(header::VARY, HeaderValue::from_static(vary));
    // Weak, because compression changes the bytes.
    response.extend(HeaderValue::try_from(format!("W/{tag}")).map(|tag| (header::ETAG, tag)));
    let mut known = request
        .get_all(header::IF_NONE_MATCH)
        .into_iter()
        .flat_map(|line| line.to_str().unwrap_or_default().split(','));
    known.any(|known| [&tag, "*"].contains(&known.trim().trim_start_matches("W/")))
}
