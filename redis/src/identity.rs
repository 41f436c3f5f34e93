//! Tells a Redis from its successor.
//!
//! A primary takes a new `master_replid` when it restarts or is promoted, which are the two ways in
//! which it can come to hold an older state.

use redis::{Cmd, Value};

use crate::Error;

pub(crate) fn command() -> Cmd {
    let mut info = redis::cmd("INFO");
    info.arg("replication");
    info
}

/// The replication id in a reply to [`command`], if it came from a primary.
pub(crate) fn primary_id(reply: &Value) -> Result<&str, Error> {
    let text = match reply {
        Value::BulkString(bytes) => str::from_utf8(bytes).map_err(|_| Error::Anonymous)?,
        Value::VerbatimString { text, .. } => text,
        // Other errors, such as BUSY or NOAUTH, say nothing about whether INFO is allowed.
        Value::ServerError(error) if !matches!(error.code(), "ERR" | "NOPERM") => {
            return Err(Error::Failed(error.clone().into()));
        }
        _ => return Err(Error::Anonymous),
    };
    let field = |name| text.lines().find_map(|line| line.strip_prefix(name));
    match (field("role:"), field("master_replid:")) {
        (Some("master"), Some(id)) => Ok(id),
        (Some("master") | None, None) => Err(Error::Unidentified),
        _ => Err(Error::Replaced),
    }
}
