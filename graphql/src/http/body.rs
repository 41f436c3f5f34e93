//! Reads a request's body within the limits.

use axum::{
    body::{Body, HttpBody},
    http::{HeaderMap, StatusCode},
};
use futures_util::StreamExt;
use tokio::{sync::OwnedSemaphorePermit, time::timeout};

use super::{
    negotiation,
    state::{Http, SMALL_REQUEST},
};
use crate::{Backend, Error, limits::Network, operation::Refusal};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) const TOO_SLOW: &str = "the body took too long to arrive";

/// A request's body.
pub struct Received {
    bytes: Vec<u8>,
    _turn: Option<OwnedSemaphorePermit>,
}

impl Received {
    pub(super) fn json(&self) -> &[u8] {
        self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes)
    }
}

impl AsRef<[u8]> for Received {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

pub(super) async fn read_json<B: Backend>(
    http: &Http<B>,
    headers: &HeaderMap,
    network: Network,
    body: Body,
) -> Result<Received, (Refusal, StatusCode)> {
    if !negotiation::has_json_body(headers) {
        let refusal = Refusal::malformed("send `Content-Type: application/json`, in UTF-8");
        return Err((refusal, StatusCode::UNSUPPORTED_MEDIA_TYPE));
    }
    let most = http.limits().max_body_bytes;
    match timeout(http.limits().read_timeout, collect(http, network, body, most)).await {
        Ok(Some(json)) => Ok(json),
        // Any other failure is of the connection, so nobody is left to read the reply.
        Ok(None) => Err((too_long(most).into(), StatusCode::PAYLOAD_TOO_LARGE)),
        Err(_) => Err((Refusal::malformed(TOO_SLOW), StatusCode::REQUEST_TIMEOUT)),
    }
}

pub(super) fn too_long(most: usize) -> Error {
    Error::too_complex(format!("the body has more than {most} bytes"))
}

pub(super) async fn collect<B: Backend>(
    http: &Http<B>,
    network: Network,
    body: Body,
    most: usize,
) -> Option<Received> {
    let declared = body.size_hint().exact().unwrap_or(most as u64);
    let declared = usize::try_from(declared).ok().filter(|declared| *declared <= most)?;
    let (mut bytes, mut turn, mut chunks) = (Vec::new(), None, body.into_data_stream());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.ok().filter(|chunk| bytes.len() + chunk.len() <= most)?;
        if turn.is_none() && bytes.len() + chunk.len() > SMALL_REQUEST {
            turn = http.large_bodies.take(network, declared).await;
            bytes.reserve_exact(declared.saturating_sub(bytes.len()));
        }
        bytes.extend_from_slice(&chunk);
    }
    Some(Received { bytes, _turn: turn })
}
