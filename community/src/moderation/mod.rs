//! What moderators do. Each act is a state that can be undone, with an entry in `moderation_log`.
//!
//! - `hiding` takes an article or a comment out of sight, and closes comments.
//! - `suspension` locks a user out, and `sweep` hides or restores all that they wrote.
//! - `reports` are what users ask of moderators.

mod cached;
mod fields;
mod hiding;
mod reports;
mod suspension;
mod sweep;

pub use cached::ModerationCache;
pub use fields::define;
pub use suspension::{FOR_GOOD, end_due};
pub use sweep::{ContentSweep, request_after_import};
