//! How long keys last, and the tokens that tell one fill of a key from another.

use std::time::Duration;

pub(crate) const LIFETIME: Duration = Duration::from_secs(3600);

/// Also the life of a fill token, so the longest that a query may take and still be stored.
pub(crate) const SHORT_LIFETIME: Duration = Duration::from_secs(30);

/// Milliseconds within a fifth of `lifetime`, so that keys filled together do not expire together.
pub(crate) fn jittered(lifetime: Duration) -> u64 {
    lifetime.mul_f64(rand::random_range(0.8..1.2)).as_millis() as u64
}

/// A value that is never used twice: the right to fill a key, or the version of what it holds.
pub(crate) fn new_token() -> String {
    format!("t{:016x}", rand::random::<u64>())
}
