//! The statuses and headers of the site's answers.

use askama::Template;
use axum::http::{HeaderName, HeaderValue, Response, StatusCode, header};

pub type Answer = Response<String>;

pub const HTML: &str = "text/html; charset=utf-8";
/// Only the site's own scripts run, and no other site can frame it.
pub const SECURITY: [(HeaderName, HeaderValue); 2] = [
    (
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(
            "script-src 'self'; object-src 'none'; base-uri 'none'; frame-ancestors 'none'",
        ),
    ),
    (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
];

pub fn document(status: StatusCode, media_type: &'static str, body: String) -> Answer {
    let mut answer = Response::new(body);
    *answer.status_mut() = status;
    answer.headers_mut().extend(SECURITY);
    answer.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    answer
}

/// XML has no way at all to write most control characters, and a parser gives up on the whole file for one.
pub fn xml(media_type: &'static str, template: &impl Template) -> Answer {
    let mut text = rendered(template);
    text.retain(|c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..));
    document(StatusCode::OK, media_type, text)
}

/// `path` is percent-encoded already.
pub fn moved_to(path: &str) -> Answer {
    let mut answer = document(StatusCode::MOVED_PERMANENTLY, "text/plain", String::new());
    answer.headers_mut().extend(path.try_into().ok().map(|path| (header::LOCATION, path)));
    answer
}

pub fn rendered(template: &impl Template) -> String {
    template.render().expect("these templates only write text to a string")
}
