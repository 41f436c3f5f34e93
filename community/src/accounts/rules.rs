//! Creates accounts, and checks and changes their passwords.

use freshet_entity::user;
use freshet_host::{Error, LockKey, Result, Tx};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter, sea_query::Expr,
};

use crate::{
    access::{Caller, Credential, REVOKED, SignUp},
    app::{App, lock_key},
    calendar, sessions,
    sessions::Session,
    users, validation,
};

const WRONG_PASSWORD: Error = Error::Unauthenticated("the password is wrong");
const TAKEN: Error = Error::Conflict { field: "handle", problem: "is taken" };

pub async fn sign_up(app: &App, handle: &str, name: &str, password: &str) -> Result<Session> {
    if app.policy.sign_up == SignUp::Closed {
        return Err(Error::Forbidden("this site does not take new accounts"));
    }
    let handle = validation::handle(handle)?;
    if app.policy.reserves(&handle) {
        return Err(Error::Conflict { field: "handle", problem: "is reserved" });
    }
    validation::name(name)?;
    validation::password("password", password)?;
    let (handle, hash) = (&handle, &app.passwords.hasher().await?.hash(password).await?);
    app.write(LockKey::None, |tx| async move {
        sessions::open(&tx, &insert(&tx, handle, name, hash).await?).await
    })
    .await
}

pub async fn insert(tx: &Tx, handle: &str, name: &str, password_hash: &str) -> Result<user::Model> {
    let account = user::ActiveModel {
        handle: Set(validation::handle(handle)?),
        name: Set(validation::name(name).map(|()| name.to_owned())?),
        password_hash: Set(Some(password_hash.to_owned())),
        created_at: Set(calendar::now()),
        ..Default::default()
    };
    let inserted = user::Entity::insert(account).exec_with_returning(tx).await.map_err(Error::from);
    inserted.map_err(|error| if error.is_duplicate() { TAKEN } else { error })
}

pub async fn sign_in(app: &App, handle: &str, password: &str) -> Result<Session> {
    const WRONG: Error = Error::Unauthenticated("the handle or the password is wrong");
    let Ok(handle) = validation::handle(handle) else { return Err(WRONG) };
    let account =
        &check_password(app, user::Column::Handle.eq(handle), password).await?.ok_or(WRONG)?;
    app.write(lock_key::user(account.id), |tx| async move {
        sessions::open(&tx, &lock_unchanged(&tx, account).await?).await
    })
    .await
}

pub async fn change_password(
    app: &App,
    caller: &Caller,
    current: &str,
    new: &str,
) -> Result<Session> {
    if caller.credential == Credential::Outside {
        return Err(Error::Forbidden(
            "you signed in with the site's provider; change your password there",
        ));
    }
    validation::password("newPassword", new)?;
    let account = &confirm_identity(app, caller, current).await?;
    let hash = &app.passwords.hasher().await?.hash(new).await?;
    app.write(lock_key::user(caller.user_id), |tx| async move {
        let account = lock_unchanged(&tx, account).await?;
        set_password(&tx, caller.user_id, hash).await?;
        sessions::open(&tx, &account).await
    })
    .await
}

/// Also revokes all the user's sessions.
pub async fn set_password(db: &impl ConnectionTrait, user_id: i64, hash: &str) -> Result<()> {
    users::update(
        db,
        user_id,
        user::ActiveModel { password_hash: Set(Some(hash.to_owned())), ..Default::default() },
    )
    .await?;
    sessions::revoke_all(db, user_id).await
}

/// Asks for the password again before a grave change. An outside user has none to give.
pub async fn confirm_identity(app: &App, caller: &Caller, password: &str) -> Result<user::Model> {
    let own = user::Column::Id.eq(caller.user_id);
    match caller.credential {
        Credential::Outside => {
            user::Entity::find().filter(own).one(app.db.pool()).await?.ok_or(REVOKED)
        }
        _ => check_password(app, own, password).await?.ok_or(WRONG_PASSWORD),
    }
}

/// Returns the account if the password is its own.
async fn check_password(app: &App, which: Expr, password: &str) -> Result<Option<user::Model>> {
    // Taking the turn first keeps a flood of attempts away from the database too.
    let turn = app.passwords.hasher().await?;
    let account = user::Entity::find().filter(which).one(app.db.pool()).await?;
    let matches =
        turn.verify(password, account.as_ref().and_then(|it| it.password_hash.as_deref())).await?;
    Ok(account.filter(|_| matches))
}

/// Fails if the password has changed since it was checked. That change has revoked all tokens, and
/// must not miss one that is being made.
pub async fn lock_unchanged(tx: &Tx, checked: &user::Model) -> Result<user::Model> {
    let current = users::lock(tx, checked.id).await?;
    current.filter(|current| current.password_hash == checked.password_hash).ok_or(WRONG_PASSWORD)
}
