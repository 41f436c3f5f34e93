//! Lets a user keep another from following, answering and notifying them.
//!
//! It filters no public list, which would make every signed-in page private and its totals wrong.

mod cached;
mod fields;
mod rules;

pub use cached::BlockCache;
pub use fields::define;
pub use rules::{BLOCKED, Blocked, ensure_not_blocked, has_blocked};
