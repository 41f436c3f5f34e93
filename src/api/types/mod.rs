//! The fields of each object type.

pub mod article;
pub mod comment;
pub mod feed_item;
pub mod tag;
pub mod user;
pub mod viewer;

use super::backend::SchemaBuilder;
use crate::cached::Cached;

pub fn define(schema: &mut SchemaBuilder, cached: &Cached) {
    article::define(schema, cached);
    comment::define(schema, cached);
    feed_item::define(schema);
    tag::define(schema, cached);
    user::define(schema, cached);
    viewer::define(schema, cached);
}
