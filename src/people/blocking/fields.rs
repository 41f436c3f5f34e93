use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, MUTATION};

use super::Cached;
use crate::{
    api::{
        backend::{SchemaBuilder, Writing},
        flags::Flag,
        mutation::support::{USER_PAYLOAD, user_writer},
        objects::{self, USER, VIEWER},
    },
    domain::relations::Relation,
};

pub fn define(schema: &mut SchemaBuilder, &Cached { latest, .. }: &Cached) {
    schema
        .extend(USER)
        .field("viewerIsBlocking", "Whether the viewer has blocked this user.")
        .flag_by_key(|id| Flag::Has(Relation::Block, *id));
    schema
        .extend(VIEWER)
        .field("blockedUsers", "Last blocked first, then by user id descending.")
        .connection(&objects::users(), move |it, ()| (latest, it.0));

    let mut mutation = schema.extend(MUTATION);
    mutation
        .field("blockUser", "Ends the follows in both directions. The blocked user can no longer follow the viewer, react to or comment on their articles, reply to them or in a thread that they began, edit what they wrote there before, or notify them. Public lists stay the same for everyone, and a site folds what has `viewerIsBlocking`.")
        .takes(Arg::new("id", "Another user."))
        .mutate(USER_PAYLOAD, async |cx: Writing, id: ID| {
            let (app, caller, id) = user_writer(&cx, &id).await?;
            super::block(app, &caller, id).await.map(|()| Arc::new(id))
        });
    mutation
        .field("unblockUser", "Ends a block. The follows do not come back.")
        .takes(Arg::new("id", "Another user."))
        .mutate(USER_PAYLOAD, async |cx: Writing, id: ID| {
            let (app, caller, id) = user_writer(&cx, &id).await?;
            super::unblock(app, &caller, id).await.map(|()| Arc::new(id))
        });
}
