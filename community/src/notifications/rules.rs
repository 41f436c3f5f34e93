//! Makes notifications, and marks them as read.

use std::ops::RangeInclusive;

use freshet_entity::{
    comment,
    notification::{ActiveModel, Column, Entity},
    user,
};
use freshet_host::{LockKey, Progress, Result, Tx, in_steps};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QuerySelect,
};
use serde::{Deserialize, Serialize};

use crate::{
    access::Caller,
    app::{App, Event},
    blocking, calendar,
    comments::Commented,
    follows::Followed,
};

const ROWS_PER_STEP: u64 = 500;

/// What a notification tells of. One comment gives a user the first of REPLY, MENTION and COMMENT that fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum NotificationKind {
    Comment,
    Reply,
    Mention,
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

pub async fn of_comment(tx: &Tx, commented: &Commented) -> Result<()> {
    let Commented { ref comment, author_id, article_author_id, answered_author_id, ref mentioned } =
        *commented;
    let mut wanted = Vec::from_iter(answered_author_id.map(|id| (id, NotificationKind::Reply)));
    for id in user_ids(tx, mentioned).await? {
        if !blocking::has_blocked(tx, [id], author_id).await? {
            wanted.push((id, NotificationKind::Mention));
        }
    }
    wanted.push((article_author_id, NotificationKind::Comment));
    // The sort is stable, so each user keeps the first kind.
    wanted.sort_by_key(|(id, _)| *id);
    wanted.dedup_by_key(|(id, _)| *id);
    for (user_id, kind) in wanted.into_iter().filter(|(id, _)| *id != author_id) {
        notify(tx, author_id, user_id, kind, Some(comment)).await?;
    }
    Ok(())
}

pub async fn of_follow(tx: &Tx, &Followed { user_id, target_id }: &Followed) -> Result<()> {
    notify(tx, user_id, target_id, NotificationKind::Follow, None).await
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
    actor_id: i64,
    user_id: i64,
    kind: NotificationKind,
    comment: Option<&comment::Model>,
) -> Result<()> {
    let row = ActiveModel {
        user_id: Set(user_id),
        actor_id: Set(actor_id),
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
pub async fn mark_read(app: &App, caller: &Caller, among: &RangeInclusive<i64>) -> Result<()> {
    let step = |tx: Tx| async move {
        let unread = Entity::find()
            .filter(Column::UserId.eq(caller.user_id))
            .filter(Column::IsRead.eq(false))
            .filter(Column::Id.between(*among.start(), *among.end()));
        let ids: Vec<i64> = unread
            .select_only()
            .column(Column::Id)
            .limit(ROWS_PER_STEP)
            .into_tuple()
            .all(&tx)
            .await?;
        let progress = Progress::done_if((ids.len() as u64) < ROWS_PER_STEP);
        if !ids.is_empty() {
            Entity::update_many()
                .col_expr(Column::IsRead, true.into())
                .filter(Column::Id.is_in(ids))
                .exec(&tx)
                .await?;
        }
        Ok(progress)
    };
    // Most need one step, which must not queue behind the instance's long jobs.
    if app.write(LockKey::None, step).await? == Progress::Unfinished {
        in_steps(&app.cache, || app.db.step(LockKey::None, step)).await?;
    }
    Ok(())
}

/// Does for imported notifications what the triggers do for later changes.
pub async fn withhold_imported(db: &impl ConnectionTrait) -> Result<(), DbErr> {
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
