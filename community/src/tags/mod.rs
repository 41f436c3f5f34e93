//! Tags, their articles, and finding them by the start of their names. `articles` counts them as it publishes.

mod cached;
mod fields;

pub use cached::TagCache;
pub use fields::{TAG, Tag, define};
