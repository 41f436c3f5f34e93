//! Users following users. `feed` shows what comes of it.

mod cached;
mod fields;
mod rules;

pub use cached::FollowCache;
pub use fields::define;
pub use rules::{Followed, PUSHED_FOLLOWERS, end_for_block};
