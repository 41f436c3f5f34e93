//! Fetches any object by its global id, as Relay does.

mod fields;

pub use fields::{Nodes, define};
