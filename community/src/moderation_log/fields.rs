use async_graphql::ID;
use freshet_cache::{List, Page, PageArgs};
use freshet_entity::moderation_entry;
use freshet_graphql::{QUERY, Type};
use freshet_host::Result;

use super::cached::LogCache;
use crate::{
    access::Right,
    api::{DateTime, Finder, ID_DESCRIPTION, Personal, SchemaBuilder},
    id::NodeKind,
    users::UserCache,
};

pub const ENTRY: Type<moderation_entry::Model> = Type::named("ModerationEntry");

pub fn define(schema: &mut SchemaBuilder, log: &'static LogCache, users: &'static UserCache) {
    let mut entry = schema.define(ENTRY, "Something that was done by right of a role.");
    entry.field("id", ID_DESCRIPTION).computed(|it| ID(NodeKind::ModerationEntry.id(it.id)));
    entry.field("action", "The mutation's name.").leaf(|it| &it.action);
    entry
        .field(
            "moderator",
            "Null for a command, for a suspension that has run out, and once they have left.",
        )
        .optional(&users.finder(), |it| it.moderator_id);
    entry.field("subjectId", "What it was done to.").computed(|it| ID(it.subject.clone()));
    entry
        .field("reason", "Plain text: the moderator's, or else what was set.")
        .long()
        .leaf(|it| &it.reason);
    entry
        .field("until", "The end of the suspension that it records, if that has one.")
        .computed(|it| it.ends_at.map(DateTime::from));
    entry.field("createdAt", "When it was done.").computed(|it| DateTime::from(it.created_at));

    schema
        .extend(QUERY)
        .field(
            "moderationLog",
            "For moderators: all that was done by right of a role, newest first.",
        )
        .nullable()
        .paged(&Finder::of_rows(ENTRY, log.entry), move |cx, _, (), args| {
            page_for_moderators(cx, log.newest, args)
        });
}

pub async fn page_for_moderators(
    cx: Personal,
    list: List<(), i64>,
    args: PageArgs,
) -> Result<Page<i64>> {
    cx.signed_in()?.role.require(Right::HandleReports)?;
    Ok(cx.loader().page(list, &(), &args).await?)
}
