use crate::id::{self, Kind};
use crate::{
    api::{
        backend::SchemaBuilder,
        flags::Flag,
        objects::{self, NODE, USER},
        scalars::DateTime,
    },
    cached::{Cached, UserProfile},
    domain::{permissions::Role, relations::Relation},
};

pub fn define(schema: &mut SchemaBuilder, Cached { rows, lists, .. }: &Cached) {
    let mut user = schema.define(USER, "A member of the site.");
    user.implements(NODE);
    user.field("id", id::DESCRIPTION).computed(|it| Kind::User.id(it.id));
    user.field("handle", "The name to sign in with: 2 to 30 of a-z, 0-9 and _.")
        .leaf(|it| &it.handle);
    user.field("name", "The name to show. While a suspension hides the user's content, it is the handle to all but moderators.").leaf(|it| &it.name);
    user.field("bio", "Plain text about the user. While a suspension hides their content, it is null to all but moderators.").long().leaf(|it| &it.bio);
    user.field("avatarUrl", "The http or https address of a picture. It is hidden as `bio` is.")
        .leaf(|it| &it.avatar_url);
    user.field("role", "What the user may do.").computed(|it| Role::of(it.moderator, it.role_rank));
    user.field("createdAt", "When the user signed up.")
        .computed(|it| DateTime::from(it.created_at));

    let counts = rows.user_counts;
    user.field("articleCount", "How many published articles the user has.")
        .leaf_of(counts, |row| &row.article_count);
    user.field("followerCount", "How many users follow this one.")
        .leaf_of(counts, |row| &row.follower_count);
    user.field("followingCount", "How many users this one follows.")
        .leaf_of(counts, |row| &row.following_count);
    user.field(
        "viewerIsFollowing",
        "Whether the viewer follows this user. Like every viewer field, false without a token.",
    )
    .flag_by_key(|id| Flag::Has(Relation::Follow, *id));

    let (articles, users) = (&objects::articles(), &objects::users());
    let own = |list| move |it: &UserProfile, (): &()| (list, it.id);
    user.field("articles", "Published articles, newest first.")
        .connection(articles, own(lists.by_author));
    user.field("comments", "Newest first, on public articles.")
        .connection(&objects::comments(), own(lists.comments_by_author));
    user.field("likedArticles", "Last liked first, then by article id descending.")
        .connection(articles, own(lists.liked));
    user.field(
        "followers",
        "Those who follow this user: latest first, then by user id descending.",
    )
    .connection(users, own(lists.followers));
    user.field(
        "following",
        "Those whom this user follows: latest first, then by user id descending.",
    )
    .connection(users, own(lists.following));
}
