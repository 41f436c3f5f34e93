//! The fields of reports.

use std::sync::Arc;

use async_graphql::ID;
use freshet_entity::report;
use freshet_graphql::{Arg, MUTATION, QUERY, Shape, Type};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;

use crate::{
    api::{
        DateTime, Finder, ID_DESCRIPTION, NODE, SUCCESS, SchemaBuilder, Shared, Writing, writer,
    },
    id,
    id::NodeKind,
    moderation::{cached::ModerationCache, reports, reports::NO_REPORT},
    moderation_log::page_for_moderators,
    node::Nodes,
};

pub const REPORT: Type<report::Model> = Type::named("Report");

pub fn define(schema: &mut SchemaBuilder, moderation: &'static ModerationCache, nodes: Nodes) {
    let mut report = schema.define(REPORT, "A user's complaint.");
    report.field("id", ID_DESCRIPTION).computed(|it| ID(NodeKind::Report.id(it.id)));
    report.field("subject", "An article, comment or user; null once it is deleted.").resolve_all(
        NODE.nullable(),
        move |cx: Shared, reports: Vec<Arc<report::Model>>, ()| async move {
            try_join_all(reports.iter().map(|it| nodes.find(&cx, &it.subject))).await
        },
    );
    report
        .field("reporter", "Null once they have left.")
        .optional(&nodes.users.finder(), |it| it.reporter_id);
    report.field("reason", "Plain text.").long().leaf(|it| &it.reason);
    report.field("createdAt", "When it was made.").computed(|it| DateTime::from(it.created_at));

    schema
        .extend(QUERY)
        .field("reports", "For moderators: the open reports, oldest first.")
        .nullable()
        .paged(&Finder::of_rows(REPORT, moderation.report), move |cx, _, (), args| {
            page_for_moderators(cx, moderation.open_reports, args)
        });

    schema
        .extend(QUERY)
        .field("resolvedReports", "For moderators: those that have left `reports`, newest first.")
        .nullable()
        .paged(&Finder::of_rows(REPORT, moderation.report), move |cx, _, (), args| {
            page_for_moderators(cx, moderation.resolved_reports, args)
        });

    let mut mutation = schema.extend(MUTATION);
    mutation
        .field(
            "report",
            "Asks the moderators to look at something. Each call is a new report, unless the caller has an open one of it with the same reason.",
        )
        .takes((
            Arg::new("id", "An article, comment or user."),
            Arg::new("reason", "1 to 1,000 characters."),
            Arg::new("idempotencyKey", "A caller's retry with the same key within a day adds nothing, even if the report has been resolved; other input is CONFLICT."),
        ))
        .mutate(SUCCESS, move |cx, arguments| create(cx, nodes, arguments));
    mutation
        .field("resolveReport", "For moderators. Takes a report out of `reports`.")
        .takes(Arg::new("id", "The report."))
        .mutate(SUCCESS, async |cx: Writing, id: ID| {
            let (app, caller) = writer(&cx).await?;
            let id = NodeKind::Report.number(&id).ok_or(NO_REPORT)?;
            reports::resolve(app, &caller, id).await.map(Arc::new)
        });
}

async fn create(
    cx: Writing,
    nodes: Nodes,
    (id, reason, key): (ID, String, Option<String>),
) -> Result<Arc<()>> {
    let (app, caller) = writer(&cx).await?;
    if id::tag_name(&id).is_some() || nodes.find(&*cx.read().await?, &id).await?.is_none() {
        return Err(Error::not_found("id", "article, comment or user"));
    }
    reports::create(app, &caller, &id, &reason, key.as_deref()).await.map(Arc::new)
}
