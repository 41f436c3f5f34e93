//! The GraphQL API.
//!
//! - `query`, `mutation`, `subscription` and `types` are thin resolvers over the domain.
//! - `execution` takes a request through its checks to async-graphql, and back as bytes.
//! - `reuse` keeps responses and their parts, with the viewer's flags left open.

#![allow(clippy::too_many_arguments, reason = "a resolver has one for each argument of its field")]

mod error;
mod execution;
mod id;
mod mutation;
mod query;
mod reuse;
mod scalars;
mod scope;
mod subscription;
mod types;

use async_graphql::SchemaBuilder;

pub use execution::{Api, Client, Refusal, Reply, Source, Verdict, nesting};
use mutation::Mutation;
use query::Query;
use subscription::Subscription;

type Schema = async_graphql::Schema<Query, Mutation, Subscription>;

fn schema() -> SchemaBuilder<Query, Mutation, Subscription> {
    Schema::build(Query, Mutation::default(), Subscription)
        .register_output_type::<types::PagingDescriptions>()
}

pub fn sdl() -> String {
    schema().finish().sdl()
}
