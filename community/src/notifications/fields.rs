use std::sync::Arc;

use async_graphql::{Enum, ID};
use freshet_cache::{List, Rows};
use freshet_entity::notification::Model;
use freshet_graphql::{Arg, MUTATION, SUBSCRIPTION, Scalar, Type};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;
use serde::Serialize;

use super::{cached::NotificationCache, rules, rules::NotificationKind};
use crate::{
    api::{
        DateTime, EventStream, Finder, ID_DESCRIPTION, SchemaBuilder, Shared, Subscribing, Writing,
        event_stream, writer,
    },
    app::Event,
    comments::CommentCache,
    id::NodeKind,
    users::{UserCache, VIEWER, Viewer},
};

const NOTIFICATION: Type<Model> = Type::named("Notification");
const VIEWER_PAYLOAD: Type<Viewer> = Type::named("ViewerPayload");

/// What a notification tells of. One comment gives a user the first of REPLY, MENTION and COMMENT that fits.
#[derive(Clone, Copy, PartialEq, Eq, Enum, Serialize)]
#[graphql(name = "NotificationKind", remote = "NotificationKind")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum KindValue {
    /// A comment or reply on the viewer's article.
    Comment,
    /// A reply to the viewer's comment.
    Reply,
    /// A comment that has `@` and the viewer's handle.
    Mention,
    /// A new follower.
    Follow,
}

pub fn define(
    schema: &mut SchemaBuilder,
    &NotificationCache { row, all, unread }: &NotificationCache,
    comments: &'static CommentCache,
    users: &'static UserCache,
) {
    let mut notification =
        schema.define(NOTIFICATION, "News of a comment or a follow, for one user.");
    notification.field("id", ID_DESCRIPTION).computed(|it| ID(NodeKind::Notification.id(it.id)));
    notification
        .field("kind", "What has happened.")
        .computed(|it| KindValue::from(NotificationKind::of_column(&it.kind)));
    notification.field("actor", "Who did it.").reference(&users.finder(), |it| it.actor_id);
    notification
        .field("article", "Null for a follow.")
        .optional(&comments.articles.finder(), |it| it.article_id);
    notification
        .field("comment", "Null for a follow.")
        .optional(&comments.finder(), |it| it.comment_id);
    notification
        .field("read", "Whether `markNotificationsRead` has reached it.")
        .leaf(|it| &it.is_read);
    notification
        .field("createdAt", "When it happened.")
        .computed(|it| DateTime::from(it.created_at));

    let mut viewer = schema.extend(VIEWER);
    viewer
        .field("notifications", "Newest first. None is about one's own act, a blocked user's, or something that is gone or hidden.")
        .connection(&Finder::of_rows(NOTIFICATION, row), move |it, ()| (all, it.user_id));
    viewer
        .field("unreadNotificationCount", "How many of `notifications` are not `read`.")
        .resolve_all(Scalar::new(), move |cx: Shared, viewers: Vec<Arc<Viewer>>, ()| async move {
            try_join_all(viewers.iter().map(|it| count_unread(&cx, unread, it.user_id))).await
        });

    schema
        .define(VIEWER_PAYLOAD, "The result of changing what only the viewer sees.")
        .field("viewer", "The caller.")
        .child(VIEWER, |it| it);
    schema
        .extend(MUTATION)
        .field("markNotificationsRead", "Marks the caller's notifications as read.")
        .takes((
            Arg::new("upTo", "That one and all before it; without an argument, all."),
            Arg::new("id", "That one alone."),
        ))
        .mutate(VIEWER_PAYLOAD, mark_read);
    schema
        .extend(SUBSCRIPTION)
        .field("notificationAdded", "Each new notification of the viewer's. Needs a token.")
        .subscribe(NOTIFICATION, move |cx, ()| added(cx, row));
}

async fn count_unread(cx: &Shared, unread: List<i64, i64>, user_id: i64) -> Result<i32> {
    let total = cx.loader().total(unread, &user_id);
    Ok(total.get(cx.loader()).await?.try_into().unwrap_or(i32::MAX))
}

async fn mark_read(cx: Writing, (up_to, id): (Option<ID>, Option<ID>)) -> Result<Arc<Viewer>> {
    let (app, caller) = writer(&cx).await?;
    let number = |field, id: ID| {
        NodeKind::Notification.number(&id).ok_or(Error::not_found(field, "notification"))
    };
    let ids = match (up_to, id) {
        (None, None) => 0..=i64::MAX,
        (Some(last), None) => 0..=number("upTo", last)?,
        (None, Some(id)) => number("id", id).map(|id| id..=id)?,
        (Some(_), Some(_)) => {
            return Err(Error::invalid("id", "and `upTo` must not both be given"));
        }
    };
    rules::mark_read(app, &caller, &ids).await?;
    Ok(Arc::new(Viewer { user_id: caller.user_id }))
}

async fn added(cx: Subscribing, rows: Rows<i64, Model>) -> Result<impl EventStream<Arc<Model>>> {
    let viewer_id = cx.read().await?.signed_in()?.user_id;
    let pick = move |event| match event {
        Event::Notified { user_id, notification_id } if user_id == viewer_id => {
            Some(notification_id)
        }
        _ => None,
    };
    event_stream(cx, pick, move |cx: Shared, id: i64| async move {
        let row = cx.loader().load(rows, &id).await?;
        Ok(row.filter(|it| !it.is_article_hidden && !it.is_comment_hidden))
    })
    .await
}
