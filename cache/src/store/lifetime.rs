//! How long keys last, and the tokens that tell one fill of a key from another.

use std::time::Duration;

use super::Space;
use crate::Catalog;

pub(crate) const LIFETIME: Duration = Duration::from_secs(3600);

/// Also the life of a fill token, so the longest that a query may take and still be stored.
pub(crate) const SHORT_LIFETIME: Duration = Duration::from_secs(30);

/// Each change of a view abandons all its keys, which only their expiry removes.
pub(crate) fn lifetime_in(catalog: &Catalog, space: Space) -> Duration {
    let is_of_view = space.table(catalog).is_some_and(|table| catalog.view_of(table).is_some());
    if is_of_view { SHORT_LIFETIME } else { LIFETIME }
}

/// Milliseconds within a fifth of `lifetime`, so that keys filled together do not expire together.
pub(crate) fn jittered(lifetime: Duration) -> u64 {
    lifetime.mul_f64(rand::random_range(0.8..1.2)).as_millis() as u64
}

/// A value that is never used twice: the right to fill a key, or the version of what it holds.
pub(crate) fn new_token() -> String {
    format!("t{:016x}", rand::random::<u64>())
}
