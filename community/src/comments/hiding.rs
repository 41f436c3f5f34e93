//! Hides comments, and shows them again exactly as they were.

use std::sync::Arc;

use freshet_entity::comment;
use freshet_host::{Result, Tx};
use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter};

use super::rules;
use crate::app::HidingCause;

/// Its article must be locked. Returns whether it has changed.
pub async fn set_hidden(
    tx: &Tx,
    comment: &comment::Model,
    cause: HidingCause,
    is_hidden: bool,
) -> Result<bool> {
    use comment::{Column, Entity};
    let hidden_by = cause.set(comment.hidden_by, is_hidden);
    if hidden_by == comment.hidden_by {
        return Ok(false);
    }
    let update = Entity::update_many().col_expr(Column::HiddenBy, hidden_by.into());
    update.filter(Column::Id.eq(comment.id)).exec(tx).await?;
    if hidden_by == 0 || comment.hidden_by == 0 {
        rules::count(tx, comment, if is_hidden { -1 } else { 1 }).await?;
        rules::relist(tx, comment).await?;
    }
    Ok(true)
}

/// A comment as the viewer sees it: to all but moderators, a hidden one is like a deleted one.
pub fn as_seen(
    comment: Arc<comment::Model>,
    moderates: impl FnOnce() -> bool,
) -> Option<Arc<comment::Model>> {
    match (comment.hidden_by != 0, comment.unlisted) {
        (false, false) => Some(comment),
        (true, _) if moderates() => Some(comment),
        (_, true) => None,
        (true, false) => Some(Arc::new(comment::Model {
            author_id: None,
            body: String::new(),
            ..(*comment).clone()
        })),
    }
}

/// Takes imported comments out of their lists, as hiding them would have. Replies must be counted.
pub async fn unlist_imported(db: &impl ConnectionTrait) -> Result<(), DbErr> {
    let sql = "UPDATE comments SET unlisted = TRUE WHERE reply_count = 0 AND (hidden_by <> 0 OR author_id IS NULL \
               AND id IN (SELECT parent_id FROM (SELECT DISTINCT parent_id FROM comments WHERE hidden_by <> 0) AS hidden))";
    db.execute_unprepared(sql).await.map(drop)
}
