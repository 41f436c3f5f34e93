//! How often each article has been viewed.

mod cached;
mod counter;
mod fields;

pub use cached::ViewCache;
pub use counter::ViewCounter;
pub use fields::define;
