//! The limits that make a new account worth little to a spammer.

mod rules;

pub use rules::{TextKind, check_links, count};
