//! The fields of hiding and suspension.

use std::sync::Arc;

use async_graphql::{Enum, ID, InputObject};
use freshet_graphql::{Arg, MUTATION, Scalar, Type};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;
use serde::Serialize;

use crate::{
    access::Right,
    api::{DateTime, NODE, SchemaBuilder, Shared, Writing, writer},
    app::HidingCause,
    articles::{ARTICLE, ARTICLE_PAYLOAD},
    calendar::Millis,
    comments::{COMMENT, NO_ARTICLE_ID},
    id::NodeKind,
    moderation::{
        hiding, suspension,
        suspension::{FOR_GOOD, Terms},
    },
    node::Nodes,
    users::{USER, USER_PAYLOAD, UserProfile, user_writer},
};

const NODE_PAYLOAD: Type<ID> = Type::named("NodePayload");

/// Why an article or a comment is hidden. It shows again once no cause is left.
#[derive(Clone, Copy, PartialEq, Eq, Enum, Serialize)]
#[graphql(name = "HidingCause", remote = "HidingCause")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum CauseValue {
    /// Added by `hide`, and removed by `unhide`.
    Moderator,
    /// Its author is suspended with `hideContent`. It ends with the suspension.
    Suspension,
}

/// A suspension. It replaces any that the user is under.
#[derive(InputObject)]
struct SuspendUserInput {
    /// A user of a lower role.
    id: ID,
    /// For the log, in at most 1,000 characters.
    reason: Option<String>,
    /// Without it, until `reinstateUser`.
    until: Option<DateTime>,
    /// Also hides all their articles and comments, and their name, bio and picture, until they are reinstated.
    #[graphql(default = false)]
    hide_content: bool,
}

pub fn define(schema: &mut SchemaBuilder, nodes: Nodes) {
    states(schema);
    schema
        .define(NODE_PAYLOAD, "The result of acting on an article or a comment.")
        .field("node", "As it now is.")
        .resolve_all(NODE, move |cx: Shared, ids: Vec<Arc<ID>>, ()| async move {
            let found = try_join_all(ids.iter().map(|id| nodes.find(&cx, id))).await?;
            found
                .into_iter()
                .collect::<Option<_>>()
                .ok_or(Error::not_found("id", "article or comment"))
        });

    let subject = || Arg::new("id", "A published article, or a comment on one.");
    let mut mutation = schema.extend(MUTATION);
    mutation
        .field(
            "suspendUser",
            "For moderators. The user's tokens and keys stop working, and they cannot sign in.",
        )
        .takes(Arg::new("input", "The suspension."))
        .mutate(USER_PAYLOAD, suspend);
    mutation
        .field(
            "reinstateUser",
            "For moderators. Undoes a suspension; what was hidden with `hide` stays so.",
        )
        .takes(Arg::new("id", "A user of a lower role."))
        .mutate(USER_PAYLOAD, reinstate);
    mutation
        .field("hide", "For moderators. Takes an article or a comment out of every list and count. One that a suspension hides then stays hidden after it.")
        .takes((subject(), Arg::new("reason", "For the log, in at most 1,000 characters.")))
        .mutate(NODE_PAYLOAD, |cx, (id, reason)| hide(cx, id, true, reason));
    mutation
        .field("unhide", "For moderators. Restores it as it was, with its date, likes and replies, unless a suspension hides it too.")
        .takes(subject())
        .mutate(NODE_PAYLOAD, |cx, id| hide(cx, id, false, None));
    mutation
        .field("setCommentsClosed", "For the article's author, or a moderator.")
        .takes((
            Arg::new("articleId", "The article."),
            Arg::new("closed", "False opens them again."),
        ))
        .mutate(ARTICLE_PAYLOAD, set_comments_closed);
}

fn states(schema: &mut SchemaBuilder) {
    schema
        .extend(USER)
        .field("suspended", "Whether a moderator has locked the user out.")
        .computed(|it| it.suspended_until.is_some());
    schema
        .extend(USER)
        .field(
            "suspendedUntil",
            "The end of their suspension, if it has one. Null to all but moderators.",
        )
        .resolve_all(Scalar::new(), async |cx: Shared, users: Vec<Arc<UserProfile>>, ()| {
            let is_told =
                |at: &Millis| *at != FOR_GOOD && cx.viewer_may(|it| it.role.has(Right::Suspend));
            Ok(users
                .iter()
                .map(|it| it.suspended_until.filter(is_told).map(DateTime::from))
                .collect())
        });
    let mut article = schema.extend(ARTICLE);
    article
        .field("hidden", "Hidden by a moderator: in no list, count or search, and seen only by its author and moderators.")
        .computed(|it| it.is_hidden());
    article
        .field("hiddenBy", "Why it is `hidden`. Empty if it is not.")
        .computed(|it| causes(it.hidden_by));
    article
        .field("commentsClosed", "Whether `addComment` is FORBIDDEN.")
        .leaf(|it| &it.comments_closed);
    let mut comment = schema.extend(COMMENT);
    comment
        .field(
            "hidden",
            "Hidden by a moderator. To all but moderators it is then like a deleted comment.",
        )
        .computed(|it| it.row.hidden_by != 0);
    // The cause would help to tell who wrote a comment that is shown without its author.
    comment
        .field("hiddenBy", "Why it is `hidden`. Empty if it is not, and to all but moderators.")
        .computed(|it| causes(it.row.author_id.map(|_| it.row.hidden_by)));
}

fn causes(hidden_by: Option<i32>) -> Vec<CauseValue> {
    hidden_by.into_iter().flat_map(HidingCause::all_in).map(CauseValue::from).collect()
}

async fn suspend(cx: Writing, input: SuspendUserInput) -> Result<Arc<i64>> {
    let (app, caller, id) = user_writer(&cx, &input.id).await?;
    let until = input.until.map_or(Ok(FOR_GOOD), |at| at.read("until"))?;
    let terms = Some(Terms { until, hides_content: input.hide_content });
    suspension::set(app, &caller, id, terms, input.reason.as_deref()).await.map(|()| Arc::new(id))
}

async fn reinstate(cx: Writing, id: ID) -> Result<Arc<i64>> {
    let (app, caller, id) = user_writer(&cx, &id).await?;
    suspension::set(app, &caller, id, None, None).await.map(|()| Arc::new(id))
}

async fn hide(cx: Writing, id: ID, wanted: bool, reason: Option<String>) -> Result<Arc<ID>> {
    let (app, caller) = writer(&cx).await?;
    hiding::hide(app, &caller, &id, wanted, reason.as_deref()).await.map(|()| Arc::new(id))
}

async fn set_comments_closed(cx: Writing, (id, closed): (ID, bool)) -> Result<Arc<i64>> {
    let ((app, caller), id) =
        (writer(&cx).await?, NodeKind::Article.number(&id).ok_or(NO_ARTICLE_ID)?);
    hiding::set_comments_closed(app, &caller, id, closed).await.map(|()| Arc::new(id))
}
