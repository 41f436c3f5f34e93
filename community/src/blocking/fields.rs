use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, MUTATION};

use super::{cached::BlockCache, rules, rules::Blocked};
use crate::{
    api::{Flag, SchemaBuilder, Writing},
    app::Listener,
    users::{USER, USER_PAYLOAD, UserCache, VIEWER, user_writer},
};

pub fn define(
    schema: &mut SchemaBuilder,
    &BlockCache { blocks, latest }: &BlockCache,
    users: &'static UserCache,
    on_block: Listener<Blocked>,
) {
    schema
        .extend(USER)
        .field("viewerIsBlocking", "Whether the viewer has blocked this user.")
        .flag_by_key(move |id| Flag::Has(blocks, *id));
    schema
        .extend(VIEWER)
        .field("blockedUsers", "Last blocked first, then by user id descending.")
        .connection(&users.finder(), move |it, ()| (latest, it.user_id));

    let mut mutation = schema.extend(MUTATION);
    mutation
        .field("blockUser", "Ends the follows in both directions. The blocked user can no longer follow the viewer, react to or comment on their articles, reply to them or in a thread that they began, edit what they wrote there before, or notify them. Public lists stay the same for everyone, and a site folds what has `viewerIsBlocking`.")
        .takes(Arg::new("id", "Another user."))
        .mutate(USER_PAYLOAD, move |cx: Writing, id: ID| async move {
let (app, caller, id) = user_writer(&cx, &id).await?;
rules::block(app, &caller, id, on_block).await.map(|()| Arc::new(id))
        });
    mutation
        .field("unblockUser", "Ends a block. The follows do not come back.")
        .takes(Arg::new("id", "Another user."))
        .mutate(USER_PAYLOAD, async |cx: Writing, id: ID| {
            let (app, caller, id) = user_writer(&cx, &id).await?;
            rules::unblock(app, &caller, id).await.map(|()| Arc::new(id))
        });
}
