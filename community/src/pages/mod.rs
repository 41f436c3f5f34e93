//! The list of standing pages, such as About. `articles` writes and publishes them as it does posts.

mod cached;
mod fields;

pub use cached::PageCache;
pub use fields::define;
