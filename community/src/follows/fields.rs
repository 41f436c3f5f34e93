use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, MUTATION, Type};
use freshet_host::Result;

use super::{cached::FollowCache, rules, rules::Followed};
use crate::{
    api::{Flag, SchemaBuilder, Writing},
    app::Listener,
    users::{NO_USER, USER, UserCache, VIEWER, Viewer, user_writer},
};

const FOLLOW_PAYLOAD: Type<Follow> = Type::named("FollowPayload");

const FOLLOWS: [(&str, &str, bool); 2] = [
    ("followUser", "Adds a user's publications and reposts to the caller's feed.", true),
    ("unfollowUser", "Removes a user's publications and reposts from the caller's feed.", false),
];

struct Follow {
    viewer_id: i64,
    target_id: i64,
}

pub fn define(
    schema: &mut SchemaBuilder,
    follows: &'static FollowCache,
    users: &'static UserCache,
    on_follow: Listener<Followed>,
) {
    let mut user = schema.extend(USER);
    user.field("followerCount", "How many users follow this one.")
        .leaf_of(users.counts, |row| &row.follower_count);
    user.field("followingCount", "How many users this one follows.")
        .leaf_of(users.counts, |row| &row.following_count);
    user.field(
        "viewerIsFollowing",
        "Whether the viewer follows this user. Like every viewer field, false without a token.",
    )
    .flag_by_key(move |id| Flag::Has(follows.follows, *id));
    user.field(
        "followers",
        "Those who follow this user: latest first, then by user id descending.",
    )
    .connection(&users.finder(), move |it, ()| (follows.followers, it.id));
    user.field(
        "following",
        "Those whom this user follows: latest first, then by user id descending.",
    )
    .connection(&users.finder(), move |it, ()| (follows.following, it.id));

    let mut payload = schema.define(FOLLOW_PAYLOAD, "The result of following or unfollowing.");
    payload
        .field("user", "The other user, with their new counts.")
        .if_gone(NO_USER)
        .reference(&users.finder(), |it| it.target_id);
    payload
        .field("viewer", "The caller, with their new feed.")
        .child(VIEWER, |it| Arc::new(Viewer { user_id: it.viewer_id }));

    let mut mutation = schema.extend(MUTATION);
    for (name, description, wanted) in FOLLOWS {
        mutation
            .field(name, description)
            .takes(Arg::new("id", "Another user."))
            .mutate(FOLLOW_PAYLOAD, move |cx, id| follow(cx, id, wanted, on_follow));
    }
}

async fn follow(
    cx: Writing,
    id: ID,
    wanted: bool,
    on_follow: Listener<Followed>,
) -> Result<Arc<Follow>> {
    let (app, caller, target_id) = user_writer(&cx, &id).await?;
    rules::follow(app, &caller, target_id, wanted, on_follow).await?;
    Ok(Arc::new(Follow { viewer_id: caller.user_id, target_id }))
}
