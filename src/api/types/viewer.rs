use std::sync::Arc;

use async_graphql::ID;

use crate::{
    api::{
        backend::{SchemaBuilder, Shared},
        objects::{self, VIEWER, Viewer},
    },
    cached::Cached,
    domain::{browsing, sessions},
};

pub fn define(schema: &mut SchemaBuilder, Cached { lists, .. }: &Cached) {
    let mut viewer = schema.define(VIEWER, "What only the signed-in caller may see.");
    viewer
        .field("id", "Differs from the id of every other object, the viewer's `user` included.")
        .computed(|it| ID(format!("Viewer:{}", it.0)));
    viewer
        .field("user", "The caller as others see them.")
        .if_gone(sessions::REVOKED)
        .reference(&objects::users(), |it| it.0);
    viewer
        .field("feed", "What those whom the viewer follows published or reposted: by `at`, article id, then reposter's id (0 for none), descending.")
        .nullable()
        .paged(&objects::feed_items(), async |cx: Shared, it: Arc<Viewer>, (), page| {
            browsing::feed(cx.declared(), cx.loader(), it.0, &page).await
        });

    let own = |list| move |it: &Viewer, (): &()| (list, it.0);
    viewer
        .field("drafts", "Draft and scheduled articles, last edited first.")
        .connection(&objects::articles(), own(lists.drafts));
    viewer
        .field("bookmarks", "Last bookmarked first, then by article id descending.")
        .connection(&objects::articles(), own(lists.bookmarked));
}
