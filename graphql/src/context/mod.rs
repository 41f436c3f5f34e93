//! What resolvers are given. The type of a resolver's context decides who may share its answer.

pub(crate) mod criterion;
mod reading;
pub(crate) mod run;
mod subscribing;
mod writing;

pub use criterion::Criterion;
pub use reading::{Context, Personal, Shared, Timed};
pub use subscribing::{Changes, Subscribing};
pub use writing::Writing;
