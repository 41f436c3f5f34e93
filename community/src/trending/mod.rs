//! The rankings of articles by their heat, in a period or in a tag.

mod cached;
mod fields;
mod periods;

pub use cached::TrendingCache;
pub use fields::define;
