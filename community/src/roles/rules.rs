//! Sets roles, and keeps a site from losing its last admin.

use freshet_entity::user;
use freshet_host::{Error, Result, Tx};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::{
    access::{Caller, Right, Role, is_suspended},
    app::{App, lock_key},
    id::NodeKind,
    moderation_log, users,
};

pub const NO_USER_ID: Error = Error::not_found("userId", "user");

/// An admin may also step down.
pub async fn set(app: &App, caller: &Caller, id: i64, role: Role) -> Result<()> {
    app.write(lock_key::user(id), |tx| async move {
        let (actor, user) = users::lock_both(&tx, caller, id).await?;
        users::role_of(&actor).require(Right::SetRoles)?;
        let user = user.ok_or(NO_USER_ID)?;
        if role < users::role_of(&user)
            && id != actor.id
            && users::role_of(&user) >= users::role_of(&actor)
        {
            return Err(Error::Forbidden("that user's role is not below yours"));
        }
        if role != Role::Admin {
            ensure_an_admin_stays(&tx, &user).await?;
        }
        assign(&tx, Some(caller), &user, role).await
    })
    .await
}

pub async fn set_by_command(tx: &Tx, id: i64, role: Role, is_forced: bool) -> Result<()> {
    let user = users::lock(tx, id).await?.ok_or(NO_USER_ID)?;
    if role != Role::Admin && !is_forced {
        ensure_an_admin_stays(tx, &user).await?;
    }
    assign(tx, None, &user, role).await
}

pub async fn assign(tx: &Tx, by: Option<&Caller>, user: &user::Model, role: Role) -> Result<()> {
    if role == users::role_of(user) {
        return Ok(());
    }
    let changes = user::ActiveModel { role_rank: Set(role.rank()), ..Default::default() };
    users::update(tx, user.id, changes).await?;
    let change = format!("{} to {}", users::role_of(user).name(), role.name());
    moderation_log::record(tx, by, "setRole", NodeKind::User.id(user.id), Some(&change)).await
}

/// Fails if `leaving`, who is locked, is the only admin who can act. The others are locked too, or two
/// who leave at once would each count on the other.
pub async fn ensure_an_admin_stays(tx: &Tx, leaving: &user::Model) -> Result<()> {
    use user::{Column, Entity};
    if users::role_of(leaving) != Role::Admin {
        return Ok(());
    }
    let others = Entity::find()
        .filter(Column::RoleRank.eq(Role::Admin.rank()))
        .filter(Column::Id.ne(leaving.id));
    let others: Vec<i64> = others.select_only().column(Column::Id).into_tuple().all(tx).await?;
    let others = Entity::find().filter(Column::Id.is_in(others)).order_by_asc(Column::Id);
    let can_act =
        |it: &user::Model| users::role_of(it) == Role::Admin && !is_suspended(it.suspended_until);
    if others.lock_exclusive().all(tx).await?.iter().any(can_act) {
        return Ok(());
    }
    Err(Error::Forbidden("that would leave the site without an admin; make another one first"))
}
