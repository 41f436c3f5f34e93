//! `User` and `Viewer`. Who may see a profile is decided here, once.

use std::sync::Arc;

use async_graphql::{Enum, ID, InputObject, MaybeUndefined};
use freshet_graphql::{Arg, Keyed, MUTATION, QUERY, Shape, Type};
use freshet_host::{Error, Result};
use serde::Serialize;

use super::{
    cached::{UserCache, UserProfile},
    rules,
    rules::{NO_USER, ProfileEdit},
};
use crate::{
    access::{Caller, REVOKED, Role},
    api::{
        DateTime, Finder, Flag, Found, ID_DESCRIPTION, NODE, Personal, SchemaBuilder, Shared,
        Writing, account_writer, writer,
    },
    app::App,
    id::NodeKind,
    text::image_name::ImageName,
    validation,
};

pub const USER: Type<UserProfile> = Type::named("User");

pub const VIEWER: Type<Viewer> = Type::named("Viewer");

/// By the user's id.
pub const USER_PAYLOAD: Type<i64> = Type::named("UserPayload");

pub struct Viewer {
    pub user_id: i64,
}

/// What a user may do. Each role may do all that those before it may.
#[derive(Clone, Copy, PartialEq, Eq, Enum, Serialize)]
#[graphql(name = "Role", remote = "Role")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RoleValue {
    /// May change and delete what they wrote.
    Member,
    /// Publishes, also where `--publishing authors` keeps members from it.
    Author,
    /// Hides and deletes anyone's articles and comments, and suspends users.
    Moderator,
    /// Reads, edits and publishes anyone's articles and drafts.
    Editor,
    /// Sets roles.
    Admin,
}

/// An omitted field is kept; null clears an optional one.
#[derive(InputObject)]
struct UpdateProfileInput {
    /// 1 to 100 characters.
    name: Option<String>,
    /// At most 5,000 characters.
    bio: MaybeUndefined<String>,
    /// An http or https address, or the `url` of an upload.
    avatar_url: MaybeUndefined<String>,
}

impl Keyed for UserProfile {
    type Key = i64;

    fn key(&self) -> i64 {
        self.id
    }
}

impl UserCache {
    pub fn finder(&'static self) -> Finder<i64, UserProfile> {
        Finder::new(USER, move |cx, ids| self.find(cx, ids))
    }

    pub async fn find(&self, cx: Shared, ids: Arc<[i64]>) -> Found<UserProfile> {
        let rows = cx.loader().load_many(self.profile, &ids).await?;
        let as_seen = |user: Arc<UserProfile>| {
            let is_whole = !user.content_hidden || cx.viewer_may(|it| it.may_see(user.id, true));
            if is_whole { user } else { Arc::new(user.blanked()) }
        };
        Ok(rows.into_iter().map(|row| row.map(as_seen)).collect())
    }
}

pub fn define(schema: &mut SchemaBuilder, users: &'static UserCache) {
    let mut user = schema.define(USER, "A member of the site.");
    user.implements(NODE);
    user.field("id", ID_DESCRIPTION).computed(|it| ID(NodeKind::User.id(it.id)));
    user.field("handle", "The name to sign in with: 2 to 30 of a-z, 0-9 and _.")
        .leaf(|it| &it.handle);
    user.field("name", "The name to show. While a suspension hides the user's content, it is the handle to all but moderators.").leaf(|it| &it.name);
    user.field("bio", "Plain text about the user. While a suspension hides their content, it is null to all but moderators.").long().leaf(|it| &it.bio);
    user.field("avatarUrl", "The address of a picture: http, https, or `/media/…` on this server. It is hidden as `bio` is.")
        .leaf(|it| &it.avatar_url);
    user.field("avatarSrcset", "The picture's widths, for `srcset`, if it is on this server.")
        .computed(|it| Some(ImageName::at(it.avatar_url.as_deref()?)?.srcset()));
    user.field("role", "What the user may do.")
        .computed(|it| RoleValue::from(Role::of_rank(it.role_rank)));
    user.field("createdAt", "When the user signed up.")
        .computed(|it| DateTime::from(it.created_at));

    let mut viewer = schema.define(VIEWER, "What only the signed-in caller may see.");
    viewer
        .field("id", "Differs from the id of every other object, the viewer's `user` included.")
        .computed(|it| ID(format!("Viewer:{}", it.user_id)));
    viewer
        .field("user", "The caller as others see them.")
        .if_gone(REVOKED)
        .reference(&users.finder(), |it| it.user_id);
    viewer
        .field(
            "canWriteArticles",
            "False for a member under `--publishing authors`, and for a read-only key.",
        )
        .flag(|it| Flag::MayEditArticle(it.user_id));

    let mut query = schema.extend(QUERY);
    query
        .field("viewer", "The signed-in caller, or null without a token.")
        .resolve(VIEWER.nullable(), async |cx: Personal, ()| {
            Ok(cx.viewer().map(|it| Arc::new(Viewer { user_id: it.user_id })))
        });
    query
        .field("user", "Takes exactly one argument.")
        .takes((
            Arg::new("id", "The user's `id`."),
            Arg::new("handle", "The user's `handle`, in any letter case."),
        ))
        .lookup(&users.finder(), move |cx, arguments| user_id(cx, users, arguments));

    schema
        .define(USER_PAYLOAD, "The result of acting on a user.")
        .field("user", "The user as they now are.")
        .if_gone(REVOKED)
        .reference(&users.finder(), |id| *id);
    schema
        .extend(MUTATION)
        .field("updateProfile", "Changes the caller's name, bio or picture.")
        .takes(Arg::new("input", "The changes."))
        .mutate(USER_PAYLOAD, update_profile);
}

/// A [`writer`], and the number of the user that they act on.
pub async fn user_writer<'a>(cx: &'a Writing, id: &str) -> Result<(&'a App, Caller, i64)> {
    let (app, caller) = writer(cx).await?;
    Ok((app, caller, NodeKind::User.number(id).ok_or(NO_USER)?))
}

async fn user_id(
    cx: Shared,
    users: &UserCache,
    arguments: (Option<ID>, Option<String>),
) -> Result<Option<i64>> {
    match arguments {
        (Some(id), None) => Ok(NodeKind::User.number(&id)),
        (None, Some(handle)) => {
            let Ok(handle) = validation::handle(&handle) else { return Ok(None) };
            Ok(cx.loader().load(users.by_handle, &handle).await?.map(|user| user.id))
        }
        _ => Err(Error::invalid("id", "or `handle` must be given, and not both")),
    }
}

async fn update_profile(
    cx: Writing,
    UpdateProfileInput { name, bio, avatar_url }: UpdateProfileInput,
) -> Result<Arc<i64>> {
    let (app, caller) = account_writer(&cx).await?;
    let edit = ProfileEdit { name, bio: bio.into(), avatar_url: avatar_url.into() };
    rules::update_profile(app, &caller, edit).await.map(|()| Arc::new(caller.user_id))
}
