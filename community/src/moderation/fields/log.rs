//! What the entries of the log are about. The log itself is below those things, and knows only their ids.

use std::sync::Arc;

use freshet_entity::moderation_entry::Model;
use freshet_graphql::Shape;
use futures_util::future::try_join_all;

use super::reports::REPORT;
use crate::{
    api::{Finder, NODE, SchemaBuilder, Shared},
    id::NodeKind,
    moderation::cached::ModerationCache,
    moderation_log::ENTRY,
    node::Nodes,
};

pub fn define(schema: &mut SchemaBuilder, moderation: &'static ModerationCache, nodes: Nodes) {
    let mut entry = schema.extend(ENTRY);
    entry
        .field("subject", "The article, comment or user that `subjectId` names, while it is there.")
        .resolve_all(NODE.nullable(), move |cx: Shared, entries: Vec<Arc<Model>>, ()| async move {
            try_join_all(entries.iter().map(|it| nodes.find(&cx, &it.subject))).await
        });
    entry
        .field("report", "The report that `subjectId` names.")
        .optional(&Finder::of_rows(REPORT, moderation.report), |it| {
            NodeKind::Report.number(&it.subject)
        });
}
