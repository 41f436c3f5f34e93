//! Likes, bookmarks and reposts.

mod cached;
mod fields;
mod rules;

pub use cached::ReactionCache;
pub use fields::define;
