//! Tells users of comments, replies, mentions and follows.
//!
//! Mutations make notifications, so an import makes none. Triggers withhold or delete one when what it
//! is about is hidden or goes, whoever does that, so the list and its unread count are always exact.

mod cached;
mod fields;
mod rules;

pub use cached::NotificationCache;
pub use fields::define;
pub use rules::{NotificationKind, of_comment, of_follow, withhold_imported};
