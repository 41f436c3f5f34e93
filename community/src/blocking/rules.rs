//! Makes and ends blocks, and tells others of them.

use freshet_entity::block::{Column, Entity, Model};
use freshet_host::{Error, Result, Tx};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use crate::{
    access::Caller,
    app::{App, Listener, lock_key},
    calendar, users,
    users::NO_USER,
};

pub const BLOCKED: Error = Error::Forbidden("this user has blocked you");

/// Both users are locked.
pub struct Blocked {
    pub user_id: i64,
    pub target_id: i64,
}

/// Whether any of `user_ids` has blocked `target_id`.
pub async fn has_blocked(
    tx: &Tx,
    user_ids: impl IntoIterator<Item = i64>,
    target_id: i64,
) -> Result<bool> {
    let blocks = Entity::find()
        .filter(Column::UserId.is_in(user_ids))
        .filter(Column::TargetId.eq(target_id));
    Ok(blocks.one(tx).await?.is_some())
}

pub async fn ensure_not_blocked(
    tx: &Tx,
    caller: &Caller,
    by: impl IntoIterator<Item = i64>,
) -> Result<()> {
    if has_blocked(tx, by, caller.user_id).await? { Err(BLOCKED) } else { Ok(()) }
}

/// A trigger deletes the notifications that the target has caused.
pub async fn block(
    app: &App,
    caller: &Caller,
    target_id: i64,
    on_block: Listener<Blocked>,
) -> Result<()> {
    let user_id = caller.user_id;
    if user_id == target_id {
        return Err(Error::invalid("id", "is your own; you cannot block yourself"));
    }
    app.write(lock_key::user(target_id), |tx| async move {
        users::lock_both(&tx, caller, target_id).await?.1.ok_or(NO_USER)?;
        if !has_blocked(&tx, [user_id], target_id).await? {
            let row = Model { user_id, target_id, created_at: calendar::now() };
            Entity::insert(row.into_active_model()).exec_without_returning(&tx).await?;
        }
        on_block(&tx, &Blocked { user_id, target_id }).await
    })
    .await
}

pub async fn unblock(app: &App, caller: &Caller, target_id: i64) -> Result<()> {
    app.write(lock_key::user(target_id), |tx| async move {
        users::lock_both(&tx, caller, target_id).await?.1.ok_or(NO_USER)?;
        Ok(Entity::delete_by_id((caller.user_id, target_id)).exec(&tx).await.map(drop)?)
    })
    .await
}
