//! The time, as databases and tokens hold it.

use std::time::SystemTime;

/// Milliseconds since 1970, or a length of time in milliseconds.
pub type Millis = i64;

/// The present instant.
pub fn now() -> Millis {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis().try_into().unwrap_or(Millis::MAX)
}
