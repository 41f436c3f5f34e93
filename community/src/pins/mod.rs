//! The posts that editors have put first.

mod cached;
mod fields;
mod rules;

pub use cached::PinCache;
pub use fields::define;
