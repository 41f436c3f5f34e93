//! The fields of reports and of the log.

use std::sync::Arc;

use async_graphql::ID;
use freshet_cache::{List, Page, PageArgs};
use freshet_entity::{moderation_entry, report};
use freshet_graphql::{Arg, MUTATION, QUERY, Shape, Type};
use futures_util::future::try_join_all;

use super::{Cached, reports};
use crate::{
    api::{
        backend::{Finder, Personal, SchemaBuilder, Shared, Writing},
        mutation::support::{SUCCESS, writer},
        node,
        objects::{self, NODE},
        scalars::DateTime,
    },
    domain::permissions::Right,
    error::{Error, Result},
    id::{self, Kind},
};

const REPORT: Type<report::Model> = Type::named("Report");
const ENTRY: Type<moderation_entry::Model> = Type::named("ModerationEntry");

pub fn define(
    schema: &mut SchemaBuilder,
    &Cached { report, open_reports, entry, log, .. }: &Cached,
) {
    types(schema);
    let mut query = schema.extend(QUERY);
    query
        .field("reports", "For moderators: the open reports, oldest first.")
        .nullable()
        .paged(&Finder::of_rows(REPORT, report), move |cx, _, (), args| {
            page(cx, open_reports, args)
        });
    query
        .field(
            "moderationLog",
            "For moderators: all that was done by right of a role, newest first.",
        )
        .nullable()
        .paged(&Finder::of_rows(ENTRY, entry), move |cx, _, (), args| page(cx, log, args));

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
        .mutate(SUCCESS, create);
    mutation
        .field("resolveReport", "For moderators. Takes a report out of `reports`.")
        .takes(Arg::new("id", "The report."))
        .mutate(SUCCESS, async |cx: Writing, id: ID| {
            let (app, caller) = writer(&cx).await?;
            let id = Kind::Report.number(&id).ok_or(reports::NOT_FOUND)?;
            reports::resolve(app, &caller, id).await.map(Arc::new)
        });
}

fn types(schema: &mut SchemaBuilder) {
    let users = &objects::users();
    let mut report = schema.define(REPORT, "A user's complaint.");
    report.field("id", id::DESCRIPTION).computed(|it| Kind::Report.id(it.id));
    report.field("subject", "An article, comment or user; null once it is deleted.").resolve_all(
        NODE.nullable(),
        async |cx: Shared, reports: Vec<Arc<report::Model>>, ()| {
            try_join_all(reports.iter().map(|it| node::find(&cx, &it.subject))).await
        },
    );
    report.field("reporter", "Null once they have left.").optional(users, |it| it.reporter_id);
    report.field("reason", "Plain text.").long().leaf(|it| &it.reason);
    report.field("createdAt", "When it was made.").computed(|it| DateTime::from(it.created_at));

    let mut entry = schema.define(ENTRY, "Something that was done by right of a role.");
    entry.field("id", id::DESCRIPTION).computed(|it| Kind::ModerationEntry.id(it.id));
    entry.field("action", "The mutation's name.").leaf(|it| &it.action);
    entry
        .field(
            "moderator",
            "Null for a command, for a suspension that has run out, and once they have left.",
        )
        .optional(users, |it| it.moderator_id);
    entry.field("subjectId", "What it was done to.").computed(|it| ID(it.subject.clone()));
    entry
        .field("reason", "Plain text: the moderator's, or else what was set.")
        .long()
        .leaf(|it| &it.reason);
    entry.field("createdAt", "When it was done.").computed(|it| DateTime::from(it.created_at));
}

async fn page(cx: Personal, list: List<(), i64>, args: PageArgs) -> Result<Page<i64>> {
    cx.signed_in()?.role.require(Right::HandleReports)?;
    Ok(cx.loader().page(list, &(), &args).await?)
}

async fn create(cx: Writing, (id, reason, key): (ID, String, Option<String>)) -> Result<Arc<()>> {
    let (app, caller) = writer(&cx).await?;
    if id::tag_name(&id).is_some() || node::find(&*cx.read().await?, &id).await?.is_none() {
        return Err(Error::not_found("id", "article, comment or user"));
    }
    reports::create(app, &caller, &id, &reason, key.as_deref()).await.map(Arc::new)
}
