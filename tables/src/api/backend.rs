//! The types that the schema is built with.

pub use crate::cached::access::{Shared, Tables};

pub type SchemaBuilder = freshet_graphql::SchemaBuilder<Tables>;
