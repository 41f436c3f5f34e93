//! Signing up and signing in with a password.

mod fields;
mod rules;

pub use fields::define;
pub use rules::{confirm_identity, insert, lock_unchanged, set_password};
