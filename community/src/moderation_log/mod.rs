//! The record of all that is done by right of a role.

mod cached;
mod fields;
mod rules;

pub use cached::LogCache;
pub use fields::{ENTRY, define, page_for_moderators};
pub use rules::{Act, LONGEST_REASON, check_reason, record};
