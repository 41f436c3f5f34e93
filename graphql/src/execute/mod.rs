//! Runs a plan, in two steps.
//!
//! 1. `resolve` goes down level by level, and resolves each field once for all its parents. Loads that
//!    are awaited together reach the loader as one batch.
//! 2. `write` then makes the JSON synchronously, straight from the rows.
//!
//! For a mutation, `mutate` makes the writes before the first step.

mod mutate;
mod patches;
mod resolve;
mod response;
mod write;

pub(crate) use resolve::Execution;
pub(crate) use response::{Filled, Response, Variant};
pub(crate) use write::{Level, Writer};
