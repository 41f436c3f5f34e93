//! What one instance keeps in its memory.
//!
//! - `lease` decides whether it may use the cache, and `health` whether it should get requests.
//! - `announcements` holds what the drains of all instances have cleared, and `announced` for which changes.
//! - `copies` keeps values for as long as nothing that they read has been announced.
//! - `flight` lets readers who hold the same token share a query, and `turns` bounds those that run.
//! - `counters` counts the reads that each layer has answered.

pub(crate) mod announced;
pub(crate) mod announcements;
pub(crate) mod copies;
pub(crate) mod counters;
pub(crate) mod flight;
pub(crate) mod gathering;
pub(crate) mod health;
pub(crate) mod lease;
pub(crate) mod turns;
