//! A finished answer of an application's route, which is compressed only once.

use axum::{
    body::Body,
    http::{HeaderMap, HeaderValue, Response, StatusCode, header},
};
use bytes::Bytes;
use tokio::sync::OnceCell;

use super::{compression::Compression, encoding::Encoding, response::EntityTag};

/// About what its headers and the struct itself take.
const OVERHEAD_BYTES: usize = 1024;

pub(super) struct Page {
    status: StatusCode,
    headers: HeaderMap,
    tag: EntityTag,
    plain: Bytes,
    /// By [`Encoding`].
    compressed: [OnceCell<Option<Bytes>>; 2],
}

impl Page {
    pub fn new(response: Response<String>) -> Self {
        let (mut parts, body) = response.into_parts();
        let tag = EntityTag::of(body.as_bytes());
        parts.headers.extend(tag.header());
        parts.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        let vary = HeaderValue::from_static("accept-encoding, sec-fetch-site");
        parts.headers.append(header::VARY, vary);
        // Copied, since its spare room would not be counted.
        let plain = Bytes::copy_from_slice(body.as_bytes());
        Self {
            status: parts.status,
            headers: parts.headers,
            tag,
            plain,
            compressed: Default::default(),
        }
    }

    /// With room for both compressed copies, each of about a third.
    pub fn size(&self) -> usize {
        self.plain.len() * 5 / 3 + OVERHEAD_BYTES
    }

    pub async fn respond(&self, request: &HeaderMap, compression: &Compression) -> Response<Body> {
        let (mut status, mut headers, mut body) =
            (self.status, self.headers.clone(), self.plain.clone());
        if status.is_success() && self.tag.is_known_to(request) {
            (status, body) = (StatusCode::NOT_MODIFIED, Bytes::new());
        } else if let Some(encoding) = Encoding::accepted(request)
            && let Some(compressed) = self.compressed(encoding, compression).await
        {
            headers.insert(header::CONTENT_ENCODING, encoding.header());
            body = compressed.clone();
        }
        let mut response = Response::new(Body::from(body));
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        response
    }

    async fn compressed(&self, encoding: Encoding, compression: &Compression) -> &Option<Bytes> {
        let compress = || async {
            let compressed = compression.compress(&self.plain, None, encoding).await?;
            Some(Bytes::copy_from_slice(&compressed))
        };
        self.compressed[encoding as usize].get_or_init(compress).await
    }
}
