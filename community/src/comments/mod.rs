//! Comments and their one level of replies.

mod cached;
mod fields;
mod hiding;
mod rules;

pub use cached::CommentCache;
pub use fields::{define, finding::COMMENT};
pub use hiding::{set_hidden, unlist_imported};
pub use rules::{Commented, NO_ARTICLE_ID, lock, remove_if_there};
