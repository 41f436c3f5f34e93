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

#[derive(Default)]
pub(super) struct Json {
    bytes: Vec<u8>,
    turn: Option<OwnedSemaphorePermit>,
}

impl Json {
    pub fn bytes(&self) -> &[u8] {
        self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes)
    }
}

pub(super) async fn read<B: Backend>(
    http: &Http<B>,
    headers: &HeaderMap,
    network: Network,
    body: Body,
) -> Result<Json, (Refusal, StatusCode)> {
    if !negotiation::has_json_body(headers) {
        let refusal = Refusal::malformed("send `Content-Type: application/json`, in UTF-8");
        return Err((refusal, StatusCode::UNSUPPORTED_MEDIA_TYPE));
    }
    match timeout(http.limits().read_timeout, collect(http, network, body)).await {
        Ok(Some(json)) => Ok(json),
        // Any other failure is of the connection, so nobody is left to read the reply.
        Ok(None) => {
            let problem = format!("the body has more than {} bytes", http.limits().max_body_bytes);
            Err((Error::too_complex(problem).into(), StatusCode::PAYLOAD_TOO_LARGE))
        }
        Err(_) => Err((
            Refusal::malformed("the body took too long to arrive"),
            StatusCode::REQUEST_TIMEOUT,
        )),
    }
}

async fn collect<B: Backend>(http: &Http<B>, network: Network, body: Body) -> Option<Json> {
    let most = http.limits().max_body_bytes;
    let declared = body.size_hint().exact().unwrap_or(most as u64);
    let declared = usize::try_from(declared).ok().filter(|declared| *declared <= most)?;
    let (mut json, mut chunks) = (Json::default(), body.into_data_stream());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.ok().filter(|chunk| json.bytes.len() + chunk.len() <= most)?;
        if json.turn.is_none() && json.bytes.len() + chunk.len() > SMALL_REQUEST {
            json.turn = http.large_bodies.take(network, declared).await;
            json.bytes.reserve_exact(declared.saturating_sub(json.bytes.len()));
        }
        json.bytes.extend_from_slice(&chunk);
    }
    Some(json)
}
