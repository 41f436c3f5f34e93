//! API keys: tokens for programs, which act as their user but cannot take the account over.

mod cached;
mod fields;
mod rules;

pub use cached::KeyCache;
pub use fields::define;
pub use rules::{find, is_shaped_like_one, revoke_all};
