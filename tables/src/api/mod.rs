//! The GraphQL schema of the served tables.
//!
//! - `rows` finds rows and `lists` pages through them. Every path to a row is one of the two, and both ask
//!   `access` who may read it.
//! - `objects` defines each table's type, `fields` its columns, and `node` the ids.
//! - `tour` is GraphiQL's first query.

mod access;
mod backend;
mod fields;
mod lists;
mod node;
mod objects;
mod rows;
pub mod tour;

use freshet_graphql::Schema;

use super::cached::TableCache;
pub use backend::Tables;
pub use tour::tour;

pub fn schema(caches: &'static [TableCache]) -> anyhow::Result<Schema<Tables>> {
    let mut schema = Schema::builder();
    node::define(&mut schema, caches);
    for cache in caches {
        objects::define(&mut schema, caches, cache);
    }
    for cache in caches {
        lists::define(&mut schema, caches, cache);
    }
    Ok(schema.finish()?)
}
