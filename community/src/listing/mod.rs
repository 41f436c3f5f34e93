//! `Query.articles`, which is the front page, and the filters that narrow it.

mod cached;
mod fields;
mod filter;

pub use cached::ListingCache;
pub use fields::{ArticleFilter, define, filter_argument, read_filter};
pub use filter::Filter;
