//! Follows and unfollows. The row that is added or removed decides whether a count changes, so racing and
//! repeated calls count once.

use freshet_entity::{follow, user};
use freshet_host::{Error, Result, Tx};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel};

use crate::{
    access::Caller,
    app::{App, Listener, add_to, lock_key},
    blocking,
    blocking::Blocked,
    calendar, users,
    users::NO_USER,
};

/// An author's items are pushed to this many followers. Later ones merge them in as they read.
pub const PUSHED_FOLLOWERS: i32 = 1000;

pub struct Followed {
    pub user_id: i64,
    pub target_id: i64,
}

/// Follows a user, or with `wanted` false unfollows them.
pub async fn follow(
    app: &App,
    caller: &Caller,
    target_id: i64,
    wanted: bool,
    on_follow: Listener<Followed>,
) -> Result<()> {
    let user_id = caller.user_id;
    if wanted && user_id == target_id {
        return Err(Error::invalid("id", "is your own; you cannot follow yourself"));
    }
    app.write(lock_key::user(target_id), |tx| async move {
        let target = users::lock_both(&tx, caller, target_id).await?.1.ok_or(NO_USER)?;
        if wanted {
            start_following(&tx, caller, &target, on_follow).await
        } else {
            stop_following(&tx, user_id, target_id).await
        }
    })
    .await
}

async fn start_following(
    tx: &Tx,
    caller: &Caller,
    target: &user::Model,
    on_follow: Listener<Followed>,
) -> Result<()> {
    let (user_id, target_id) = (caller.user_id, target.id);
    blocking::ensure_not_blocked(tx, caller, [target_id]).await?;
    if blocking::has_blocked(tx, [user_id], target_id).await? {
        return Err(Error::Forbidden("you have blocked this user; unblock them first"));
    }
    if follow::Entity::find_by_id((user_id, target_id)).one(tx).await?.is_some() {
        return Ok(());
    }
    let pushed = target.follower_count < PUSHED_FOLLOWERS;
    let row = follow::Model { user_id, target_id, created_at: calendar::now(), pushed };
    follow::Entity::insert(row.into_active_model()).exec_without_returning(tx).await?;
    on_follow(tx, &Followed { user_id, target_id }).await?;
    count_follow(tx, user_id, target_id, 1).await
}

/// A block ends the follows in both directions.
pub async fn end_for_block(tx: &Tx, &Blocked { user_id, target_id }: &Blocked) -> Result<()> {
    stop_following(tx, user_id, target_id).await?;
    stop_following(tx, target_id, user_id).await
}

/// Both users must be locked.
async fn stop_following(tx: &Tx, user_id: i64, target_id: i64) -> Result<()> {
    match follow::Entity::delete_by_id((user_id, target_id)).exec(tx).await?.rows_affected {
        0 => Ok(()),
        _ => count_follow(tx, user_id, target_id, -1).await,
    }
}

async fn count_follow(tx: &Tx, user_id: i64, target_id: i64, step: i32) -> Result<()> {
    use user::{Column, Entity};
    add_to::<Entity>(tx, Column::FollowingCount, step, Column::Id.eq(user_id)).await?;
    add_to::<Entity>(tx, Column::FollowerCount, step, Column::Id.eq(target_id)).await?;
    Ok(())
}
