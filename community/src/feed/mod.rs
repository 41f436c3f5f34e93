//! What those whom a user follows have published or reposted.
//!
//! An author's items are *pushed* into the lists of their first followers. Later followers *merge* the author's own
//! list into their page as they read.

mod cached;
mod fields;

pub use cached::FeedCache;
pub use fields::{FeedSources, define};
