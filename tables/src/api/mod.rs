//! The GraphQL schema of the served tables.
//!
//! - `rows` finds rows and `lists` pages through them. Every path to a row is one of the two, and both
//!   go through `cached::access`.
//! - `orders` and `filter` read a connection's arguments, and `values` those of any field.
//!   `aggregates` adds its sums and groups.
//! - `objects` defines each table's type, `fields` its columns, and `node` the ids.
//! - `mutations` has all that writes.
//! - `tour` is GraphiQL's first queries.

mod aggregates;
mod backend;
mod fields;
mod filter;
mod lists;
mod mutations;
mod node;
mod objects;
mod orders;
mod rows;
pub mod tour;
mod values;

use freshet_graphql::Schema;

use super::{cached::TableCache, model::Model};
use backend::Tables;
pub use tour::tour;

pub fn schema(
    model: &'static Model,
    caches: &'static [TableCache],
) -> anyhow::Result<Schema<Tables>> {
    let mut schema = Schema::builder();
    node::define(&mut schema, caches);
    for cache in caches {
        objects::define(&mut schema, caches, cache);
    }
    if let Some(place) = model.viewers() {
        objects::define_viewer(&mut schema, &caches[place]);
    }
    let filters = filter::define(&mut schema, caches);
    for place in 0..caches.len() {
        lists::define(&mut schema, filters, place);
    }
    for cache in caches.iter().filter(|it| it.config.is_queryable() && lists::has_any(caches, it)) {
        aggregates::define(&mut schema, cache);
    }
    mutations::define(&mut schema, model, filters);
    Ok(schema.finish()?)
}
