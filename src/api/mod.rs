//! The community's GraphQL API: thin definitions over the domain.

mod backend;
mod error;
mod flags;
mod id;
mod mutation;
mod node;
mod objects;
mod query;
mod scalars;
mod subscription;
mod types;

use freshet_graphql::Schema;

use crate::cached::Cached;
pub use backend::{Community, WriteRates};

/// GraphiQL's tabs, with a line of dashes between them.
const TOUR: &str = include_str!("tour.graphql");

pub fn schema(cached: &Cached) -> Schema<Community> {
    let mut schema = Schema::builder();
    types::define(&mut schema, cached);
    node::define(&mut schema);
    query::define(&mut schema, cached);
    mutation::define(&mut schema);
    subscription::define(&mut schema);
    schema.finish().expect("a test prints this schema")
}

pub fn tour() -> impl Iterator<Item = &'static str> {
    TOUR.split("\n# ---\n").skip(1).map(str::trim_start)
}
