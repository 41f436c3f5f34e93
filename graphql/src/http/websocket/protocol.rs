//! The messages and close codes of `graphql-transport-ws`.

use axum::extract::ws::Message;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{error::Located, http::peer::bearer_token};

pub const PROTOCOL: &str = "graphql-transport-ws";

/// A close code, and its reason.
pub type Close = (u16, &'static str);

pub const GONE: Close = (1000, "");
pub const SHUTTING_DOWN: Close = (1001, "The server is shutting down");
pub const TOO_LARGE: Close = (1009, "The message is too large, or unreadable");
pub const RELOADED: Close = (1012, "The schema has been loaded again; reconnect");
pub const TRY_AGAIN: Close = (1013, "Events may have been lost; reconnect and fetch again");
pub const INVALID: Close = (4400, "Invalid message");
pub const UNINITIALISED: Close = (4401, "Unauthorized");
pub const FORBIDDEN: Close = (4403, "Forbidden");
pub const WRONG_PROTOCOL: Close = (4406, "Subprotocol not acceptable");
pub const TOO_LATE: Close = (4408, "Connection initialisation timeout");
pub const DUPLICATE_ID: Close = (4409, "Subscriber for this id already exists");
pub const INITIALISED_TWICE: Close = (4429, "Too many initialisation requests");

#[derive(Deserialize)]
pub struct Incoming<'a> {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub id: Option<String>,
    #[serde(borrow)]
    pub payload: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    ConnectionInit,
    Subscribe,
    Complete,
    Ping,
    Pong,
}

/// In these three, `id` is JSON.
pub fn next(id: &str, json: &[u8]) -> Message {
    format!(r#"{{"type":"next","id":{id},"payload":{}}}"#, String::from_utf8_lossy(json)).into()
}

pub fn error(id: &str, errors: &[Located]) -> Message {
    let errors = serde_json::to_string(errors).unwrap_or_default();
    format!(r#"{{"type":"error","id":{id},"payload":{errors}}}"#).into()
}

pub fn complete(id: &str) -> Message {
    format!(r#"{{"type":"complete","id":{id}}}"#).into()
}

/// Clients differ: `authorization` in any case, perhaps under `headers`, or the bare `token`.
pub fn find_token(parameters: &serde_json::Map<String, serde_json::Value>) -> Option<&[u8]> {
    parameters.iter().find_map(|(name, value)| match name.to_ascii_lowercase().as_str() {
        "authorization" => bearer_token(value.as_str()?.as_bytes()),
        "token" => value.as_str().filter(|token| !token.is_empty()).map(str::as_bytes),
        "headers" => find_token(value.as_object()?),
        _ => None,
    })
}
