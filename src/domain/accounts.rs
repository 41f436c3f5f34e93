//! Creates, changes and removes accounts.

use freshet_entity::user;
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect,
    sea_query::Expr,
};

use super::{
    removal::Doomed,
    rules,
    sessions::{self, Caller, Session},
    updates::set,
};
use crate::{
    app::App,
    calendar,
    database::{Row, Tx},
    error::{Error, Result},
};

const WRONG_PASSWORD: Error = Error::Unauthenticated("the password is wrong");
const TAKEN: Error = Error::Conflict { field: "handle", problem: "is taken" };

/// `None` keeps a field, and `Some(None)` clears it.
pub struct ProfileEdit {
    pub name: Option<String>,
    pub bio: Option<Option<String>>,
    pub avatar_url: Option<Option<String>>,
}

pub async fn sign_up(app: &App, handle: &str, name: &str, password: &str) -> Result<Session> {
    let handle = rules::handle(handle)?;
    rules::name(name)?;
    rules::password("password", password)?;
    let account = &user::ActiveModel {
        handle: Set(handle),
        name: Set(name.to_owned()),
        password_hash: Set(Some(app.passwords.turn().await?.hash(password).await?)),
        created_at: Set(calendar::now()),
        ..Default::default()
    };
    app.write(Row::None, |tx| async move {
        let inserted = user::Entity::insert(account.clone()).exec(&tx).await.map_err(Error::from);
        let inserted =
            inserted.map_err(|error| if error.is_duplicate() { TAKEN } else { error })?;
        sessions::open(&tx, inserted.last_insert_id).await
    })
    .await
}

pub async fn sign_in(app: &App, handle: &str, password: &str) -> Result<Session> {
    const WRONG: Error = Error::Unauthenticated("the handle or the password is wrong");
    let Ok(handle) = rules::handle(handle) else { return Err(WRONG) };
    let account =
        &check_password(app, user::Column::Handle.eq(handle), password).await?.ok_or(WRONG)?;
    app.write(Row::User(account.id), |tx| async move {
        lock_unchanged(&tx, account).await?;
        sessions::open(&tx, account.id).await
    })
    .await
}

pub async fn update_profile(app: &App, caller: &Caller, edit: ProfileEdit) -> Result<()> {
    edit.name.as_deref().map(rules::name).transpose()?;
    edit.bio.iter().flatten().try_for_each(|bio| rules::bio(bio))?;
    edit.avatar_url
        .iter()
        .flatten()
        .try_for_each(|address| rules::web_address("avatarUrl", address))?;
    let changes = &user::ActiveModel {
        name: set(edit.name),
        bio: set(edit.bio),
        avatar_url: set(edit.avatar_url),
        ..Default::default()
    };
    app.write(Row::User(caller.user_id), |tx| async move {
        update(&tx, caller.user_id, changes.clone()).await
    })
    .await
}

pub async fn change_password(
    app: &App,
    caller: &Caller,
    current: &str,
    new: &str,
) -> Result<Session> {
    rules::password("newPassword", new)?;
    let account = &check_password(app, user::Column::Id.eq(caller.user_id), current)
        .await?
        .ok_or(WRONG_PASSWORD)?;
    let hash = &app.passwords.turn().await?.hash(new).await?;
    app.write(Row::User(caller.user_id), |tx| async move {
        lock_unchanged(&tx, account).await?;
        set_password(&tx, caller.user_id, hash).await?;
        sessions::open(&tx, caller.user_id).await
    })
    .await
}

/// Also revokes all the user's tokens.
pub async fn set_password(db: &impl ConnectionTrait, user_id: i64, hash: &str) -> Result<()> {
    update(
        db,
        user_id,
        user::ActiveModel { password_hash: Set(Some(hash.to_owned())), ..Default::default() },
    )
    .await?;
    sessions::revoke_all(db, user_id).await
}

pub async fn set_moderator(db: &impl ConnectionTrait, user_id: i64, moderator: bool) -> Result<()> {
    update(db, user_id, user::ActiveModel { moderator: Set(moderator), ..Default::default() }).await
}

pub async fn find_by_handle(
    db: &impl ConnectionTrait,
    handle: &str,
) -> Result<Option<user::Model>> {
    let Ok(handle) = rules::handle(handle) else { return Ok(None) };
    Ok(user::Entity::find().filter(user::Column::Handle.eq(handle)).one(db).await?)
}

/// Returns the account if the password is its own.
async fn check_password(app: &App, which: Expr, password: &str) -> Result<Option<user::Model>> {
    // Taking the turn first keeps a flood of attempts away from the database too.
    let turn = app.passwords.turn().await?;
    let account = user::Entity::find().filter(which).one(app.db.pool()).await?;
    let matches =
        turn.verify(password, account.as_ref().and_then(|it| it.password_hash.as_deref())).await?;
    Ok(account.filter(|_| matches))
}

/// The user's tokens and password stop working first, so that nothing is added while the rest goes.
pub async fn delete(app: &App, caller: &Caller, password: &str) -> Result<()> {
    let id = caller.user_id;
    let account =
        &check_password(app, user::Column::Id.eq(id), password).await?.ok_or(WRONG_PASSWORD)?;
    app.write(Row::User(id), |tx| async move {
        lock_unchanged(&tx, account).await?;
        update(&tx, id, user::ActiveModel { password_hash: Set(None), ..Default::default() })
            .await?;
        sessions::revoke_all(&tx, id).await?;
        Doomed::Account(id).record(&tx).await
    })
    .await?;
    Doomed::Account(id).finish(app).await
}

/// Fails if the password has changed since it was checked. That change has revoked all tokens, and
/// must not miss one that is being made.
async fn lock_unchanged(tx: &Tx, checked: &user::Model) -> Result<()> {
    let current = user::Entity::find_by_id(checked.id).lock_exclusive().one(tx).await?;
    current
        .filter(|current| current.password_hash == checked.password_hash)
        .map(drop)
        .ok_or(WRONG_PASSWORD)
}

async fn update(db: &impl ConnectionTrait, user_id: i64, changes: user::ActiveModel) -> Result<()> {
    user::Entity::update_many().set(changes).filter(user::Column::Id.eq(user_id)).exec(db).await?;
    Ok(())
}
