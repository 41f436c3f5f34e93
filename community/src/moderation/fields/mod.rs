//! Moderation's part of the schema.

mod acts;
mod log;
mod reports;

use super::cached::ModerationCache;
use crate::{api::SchemaBuilder, node::Nodes};

pub fn define(schema: &mut SchemaBuilder, moderation: &'static ModerationCache, nodes: Nodes) {
    acts::define(schema, nodes);
    reports::define(schema, moderation, nodes);
    log::define(schema, moderation, nodes);
}
