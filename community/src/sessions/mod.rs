//! The tokens that signing in gives.

mod cached;
mod fields;
mod rules;

pub use cached::SessionCache;
pub use fields::{SESSION_PAYLOAD, define, signed_in};
pub use rules::{Session, ensure_still_open, find, open, revoke_all};
