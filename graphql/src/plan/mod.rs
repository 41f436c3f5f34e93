//! Rewrites an operation into the plainest form that means the same, once for each document.
//!
//! Fragments are spread, `@skip` and `@include` applied, and fields with one response key merged.

mod collection;
pub(crate) mod cost;
pub(crate) mod introspection;
mod planner;
mod selection;

pub(crate) use collection::is_true;
pub(crate) use selection::{Plan, Planned, Selection};
