//! The media types and statuses of GraphQL over HTTP.

use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use mime::Mime;

use crate::operation::Verdict;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MediaType {
    Json,
    GraphqlResponse,
}

impl MediaType {
    /// The caller's favourite, or `None` if they accept neither.
    pub fn accepted(headers: &HeaderMap) -> Option<Self> {
        let Some(accept) = headers.get(header::ACCEPT).filter(|accept| !accept.is_empty()) else {
            return Some(Self::Json);
        };
        let ranges =
            accept.to_str().ok()?.split(',').filter_map(|range| range.trim().parse::<Mime>().ok());
        let offers = ranges.filter(is_utf8).filter_map(|range| {
            let quality = range
                .get_param("q")
                .map_or(Some(1.0), |quality| quality.as_str().parse::<f32>().ok())?;
            match range.essence_str() {
                "application/graphql-response+json" => Some((quality, Self::GraphqlResponse)),
                "application/json" => Some((quality, Self::Json)),
                "application/*" | "*/*" => Some((quality * 0.999, Self::Json)),
                _ => None,
            }
        });
        offers
            .filter(|(quality, _)| *quality > 0.0)
            .reduce(
                |best @ (highest, _), next @ (quality, _)| {
                    if quality > highest { next } else { best }
                },
            )
            .map(|(_, it)| it)
    }

    pub fn header(self) -> HeaderValue {
        HeaderValue::from_static(match self {
            Self::Json => "application/json; charset=utf-8",
            Self::GraphqlResponse => "application/graphql-response+json; charset=utf-8",
        })
    }

    /// Clients of plain JSON read the errors of a well-formed request only from a 200.
    pub fn status(self, verdict: Verdict) -> StatusCode {
        match (verdict, self) {
            (Verdict::Malformed, _) | (Verdict::Invalid, Self::GraphqlResponse) => {
                StatusCode::BAD_REQUEST
            }
            (Verdict::Unauthenticated, Self::GraphqlResponse) => StatusCode::UNAUTHORIZED,
            (Verdict::UnknownHash, Self::GraphqlResponse) => StatusCode::NOT_FOUND,
            (Verdict::MutationByGet, _) => StatusCode::METHOD_NOT_ALLOWED,
            (Verdict::RateLimited(_), _) => StatusCode::TOO_MANY_REQUESTS,
            (Verdict::Unavailable, _) => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::OK,
        }
    }
}

/// A form on another site can post anything but JSON without the browser asking first.
pub fn has_json_body(headers: &HeaderMap) -> bool {
    let Some(content_type) = headers.get(header::CONTENT_TYPE) else { return false };
    let parsed = || content_type.to_str().ok()?.parse::<Mime>().ok();
    content_type == "application/json"
        || parsed().is_some_and(|it| it.essence_str() == "application/json" && is_utf8(&it))
}

fn is_utf8(media_type: &Mime) -> bool {
    media_type
        .get_param(mime::CHARSET)
        .is_none_or(|charset| charset == mime::UTF_8 || charset == "utf8")
}
