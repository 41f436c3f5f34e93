//! Gives a reply its status, its headers and its encoding.

use axum::{
    body::Body,
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use xxhash_rust::xxh3::xxh3_128;

use super::{
    compression::Compression, encoding::Encoding, negotiation::MediaType, peer::REQUEST_ID,
};
use crate::{
    Code, Error,
    operation::{Reply, Verdict},
};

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
    if status == StatusCode::METHOD_NOT_ALLOWED {
        headers.insert(header::ALLOW, HeaderValue::from_static("GET, POST"));
    }
    if let Some((name, value)) = advice(verdict) {
        headers.insert(name, value);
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
    let tag = EntityTag::of(json);
    response.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    let vary = "authorization, accept, accept-encoding, sec-fetch-site";
    response.insert(header::VARY, HeaderValue::from_static(vary));
    response.extend(tag.header());
    tag.is_known_to(request)
}

/// Names a body's bytes, in quotes.
pub(super) struct EntityTag(String);

impl EntityTag {
    pub fn of(body: &[u8]) -> Self {
        Self(format!("\"{:032x}\"", xxh3_128(body)))
    }

    /// Weak, because compression changes the bytes.
    pub fn header(&self) -> Option<(HeaderName, HeaderValue)> {
        Some((header::ETAG, format!("W/{}", self.0).try_into().ok()?))
    }

    pub fn is_known_to(&self, request: &HeaderMap) -> bool {
        let mut known = request
            .get_all(header::IF_NONE_MATCH)
            .into_iter()
            .flat_map(|line| line.to_str().unwrap_or_default().split(','));
        known.any(|known| [&self.0, "*"].contains(&known.trim().trim_start_matches("W/")))
    }
}

/// For an application's routes: the status of its code, and `errors` as GraphQL has them.
impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.code() {
            Code::BadUserInput => StatusCode::BAD_REQUEST,
            Code::Unauthenticated => StatusCode::UNAUTHORIZED,
            Code::Forbidden => StatusCode::FORBIDDEN,
            Code::NotFound | Code::PersistedQueryNotFound => StatusCode::NOT_FOUND,
            Code::Conflict => StatusCode::CONFLICT,
            Code::QueryTooComplex => StatusCode::PAYLOAD_TOO_LARGE,
            Code::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            Code::InternalServerError => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let Reply { json, verdict, .. } = self.into();
        let mut headers = HeaderMap::from_iter(advice(verdict));
        headers.insert(header::CONTENT_TYPE, MediaType::Json.header());
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        (status, headers, json).into_response()
    }
}

/// The header that tells a caller who is refused what to do.
fn advice(verdict: Verdict) -> Option<(HeaderName, HeaderValue)> {
    Some(match verdict {
        Verdict::RateLimited(wait) => (header::RETRY_AFTER, wait.as_secs().into()),
        Verdict::MutationByGet => (header::ALLOW, HeaderValue::from_static("POST")),
        Verdict::Unauthenticated => (header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")),
        _ => return None,
    })
}
