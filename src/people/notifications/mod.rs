//! Tells users of comments, replies, mentions and follows.
//!
//! Mutations make notifications, so an import makes none. Triggers withhold or delete one when what it
//! is about is hidden or goes, whoever does that, so the list and its unread count are always exact.

mod fields;

use freshet_cache::{Catalog, List, ListBuilder, Rows};
use freshet_entity::{
    comment,
    notification::{ActiveModel, Column, Entity, Model},
    user,
};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QuerySelect,
};
use serde::{Deserialize, Serialize};

use super::blocking;
use crate::{
    app::{App, events::Event},
    calendar,
    database::{Row, Tx},
    domain::sessions::Caller,
    error::{Error, Result},
    text::body,
};
pub use fields::define;

const MOST_MENTIONS: usize = 10;
const ROWS_PER_STEP: u64 = 500;

/// What a notification tells of. One comment gives a user the first of REPLY, MENTION and COMMENT that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, async_graphql::Enum, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum NotificationKind {
    /// A comment or reply on the viewer's article.
    Comment,
    /// A reply to the viewer's comment.
    Reply,
    /// A comment that has `@` and the viewer's handle.
    Mention,
    /// A new follower.
    Follow,
}

impl NotificationKind {
    pub fn column(self) -> String {
        format!("{self:?}").to_uppercase()
    }

    pub fn of_column(kind: &str) -> Self {
        [Self::Reply, Self::Mention, Self::Follow]
            .into_iter()
            .find(|it| it.column() == kind)
            .unwrap_or(Self::Comment)
    }
}

pub struct Cached {
    row: Rows<i64, Model>,
    all: List<i64, i64>,
    unread: List<i64, i64>,
}

impl Cached {
    pub fn declare(catalog: &mut Catalog) -> Self {
        let shown = |list: ListBuilder<'_>| {
            list.partition_by(Column::UserId)
                .where_eq(Column::IsArticleHidden, false)
                .where_eq(Column::IsCommentHidden, false)
                .desc(Column::Id)
                .declare()
        };
        Self {
            row: catalog.rows("notification", [Column::Id]),
            all: shown(catalog.list("notifications")),
            unread: shown(catalog.list("unread_notifications").where_eq(Column::IsRead, false)),
        }
    }
}

pub async fn mentioned_in(markdown: &str) -> Result<Vec<String>> {
    if !markdown.contains('@') {
        return Ok(Vec::new());
    }
    let markdown = markdown.to_owned();
    let finding = tokio::task::spawn_blocking(move || body::mentions(&markdown, MOST_MENTIONS));
    finding.await.map_err(|_| Error::BUSY)
}

/// Neither of the two authors has blocked the caller, or there would be no comment.
pub async fn of_comment(
    tx: &Tx,
    caller: &Caller,
    comment: &comment::Model,
    (article_author_id, answered_author_id): (i64, Option<i64>),
    mentioned: &[String],
) -> Result<()> {
    let mut wanted = Vec::from_iter(answered_author_id.map(|id| (id, NotificationKind::Reply)));
    for id in user_ids(tx, mentioned).await? {
        if !blocking::has_blocked(tx, [id], caller.user_id).await? {
            wanted.push((id, NotificationKind::Mention));
        }
    }
    wanted.push((article_author_id, NotificationKind::Comment));
    // The sort is stable, so each user keeps the first kind.
    wanted.sort_by_key(|(id, _)| *id);
    wanted.dedup_by_key(|(id, _)| *id);
    for (user_id, kind) in wanted.into_iter().filter(|(id, _)| *id != caller.user_id) {
        notify(tx, caller, user_id, kind, Some(comment)).await?;
    }
    Ok(())
}

pub async fn of_follow(tx: &Tx, caller: &Caller, target_id: i64) -> Result<()> {
    notify(tx, caller, target_id, NotificationKind::Follow, None).await
}

async fn user_ids(tx: &Tx, handles: &[String]) -> Result<Vec<i64>> {
    if handles.is_empty() {
        return Ok(Vec::new());
    }
    let users = user::Entity::find().filter(user::Column::Handle.is_in(handles));
    Ok(users.select_only().column(user::Column::Id).into_tuple().all(tx).await?)
}

async fn notify(
    tx: &Tx,
    caller: &Caller,
    user_id: i64,
    kind: NotificationKind,
    comment: Option<&comment::Model>,
) -> Result<()> {
    let row = ActiveModel {
        user_id: Set(user_id),
        actor_id: Set(caller.user_id),
        kind: Set(kind.column()),
        article_id: Set(comment.map(|it| it.article_id)),
        comment_id: Set(comment.map(|it| it.id)),
        created_at: Set(calendar::now()),
        ..Default::default()
    };
    let notification_id = Entity::insert(row).exec(tx).await?.last_insert_id;
    Event::Notified { user_id, notification_id }.record(tx).await
}

/// In steps, so that years of them hold up nothing else.
async fn mark_read(app: &App, caller: &Caller, up_to: i64) -> Result<()> {
    let step = |tx: Tx| async move {
        let unread = Entity::find()
            .filter(Column::UserId.eq(caller.user_id))
            .filter(Column::IsRead.eq(false))
            .filter(Column::Id.lte(up_to));
        let ids: Vec<i64> = unread
            .select_only()
            .column(Column::Id)
            .limit(ROWS_PER_STEP)
            .into_tuple()
            .all(&tx)
            .await?;
        let has_more = ids.len() as u64 == ROWS_PER_STEP;
        if !ids.is_empty() {
            Entity::update_many()
                .col_expr(Column::IsRead, true.into())
                .filter(Column::Id.is_in(ids))
                .exec(&tx)
                .await?;
        }
        Ok(has_more)
    };
    // Most need one step, which must not queue behind the instance's long jobs.
    if app.write(Row::None, step).await? {
        app.write_in_steps(Row::None, step).await?;
    }
    Ok(())
}

/// Does for imported notifications what the triggers do for later changes.
pub async fn compute(db: &impl ConnectionTrait) -> Result<(), DbErr> {
    for sql in [
        "UPDATE notifications SET is_article_hidden = TRUE WHERE comment_id IS NOT NULL AND NOT EXISTS \
         (SELECT 1 FROM articles a WHERE a.id = notifications.article_id AND a.published_at IS NOT NULL)",
        "UPDATE notifications SET is_comment_hidden = TRUE WHERE comment_id IS NOT NULL AND NOT EXISTS \
         (SELECT 1 FROM comments c WHERE c.id = notifications.comment_id AND c.hidden_by = 0)",
    ] {
        db.execute_unprepared(sql).await?;
    }
    Ok(())
}
