//! Finds, locks and changes users.

use freshet_entity::user;
use freshet_host::{Error, Result, Tx};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::{
    access::{Caller, Role, still_admitted},
    app::{App, lock_key, set},
    validation,
};

pub const NO_USER: Error = Error::not_found("id", "user");

/// `None` keeps a field, and `Some(None)` clears it.
pub struct ProfileEdit {
    pub name: Option<String>,
    pub bio: Option<Option<String>>,
    pub avatar_url: Option<Option<String>>,
}

pub fn role_of(user: &user::Model) -> Role {
    Role::of_rank(user.role_rank)
}

pub async fn update_profile(app: &App, caller: &Caller, edit: ProfileEdit) -> Result<()> {
    edit.name.as_deref().map(validation::name).transpose()?;
    edit.bio.iter().flatten().try_for_each(|bio| validation::bio(bio))?;
    edit.avatar_url
        .iter()
        .flatten()
        .try_for_each(|address| validation::image_address("avatarUrl", address))?;
    let changes = &user::ActiveModel {
        name: set(edit.name),
        bio: set(edit.bio),
        avatar_url: set(edit.avatar_url),
        ..Default::default()
    };
    app.write(lock_key::user(caller.user_id), |tx| async move {
        update(&tx, caller.user_id, changes.clone()).await
    })
    .await
}

pub async fn find_by_handle(
    db: &impl ConnectionTrait,
    handle: &str,
) -> Result<Option<user::Model>> {
    let Ok(handle) = validation::handle(handle) else { return Ok(None) };
    Ok(user::Entity::find().filter(user::Column::Handle.eq(handle)).one(db).await?)
}

pub async fn lock(tx: &Tx, id: i64) -> Result<Option<user::Model>> {
    Ok(user::Entity::find_by_id(id).lock_exclusive().one(tx).await?)
}

/// The caller and another user. In the order of their ids, so that two who act on each other cannot
/// deadlock.
pub async fn lock_both(
    tx: &Tx,
    caller: &Caller,
    other_id: i64,
) -> Result<(user::Model, Option<user::Model>)> {
    let both = user::Entity::find().filter(user::Column::Id.is_in([caller.user_id, other_id]));
    let both = both.order_by_asc(user::Column::Id).lock_exclusive().all(tx).await?;
    let find = |id| both.iter().find(|user| user.id == id).cloned();
    Ok((still_admitted(find(caller.user_id))?, find(other_id)))
}

pub async fn update(
    db: &impl ConnectionTrait,
    user_id: i64,
    changes: user::ActiveModel,
) -> Result<()> {
    user::Entity::update_many().set(changes).filter(user::Column::Id.eq(user_id)).exec(db).await?;
    Ok(())
}
