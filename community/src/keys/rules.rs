//! Makes, finds and revokes keys.

use freshet_cache::Loader;
use freshet_entity::api_key::{ActiveModel, Column, Entity, Model};
use freshet_host::{Error, LockKey, Result};
use sea_orm::{
    ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, PaginatorTrait, QueryFilter,
};

use super::cached::KeyCache;
use crate::{
    access::{Caller, Credential, digest, new_token},
    app::{App, lock_key},
    calendar,
    calendar::Millis,
    sessions, users, validation,
};

const PREFIX: &str = "frk_";
pub const MOST_KEYS: u32 = 50;
pub const NO_KEY: Error = Error::not_found("id", "key");

/// A new key, and its token, which is shown this once.
pub struct NewKey {
    pub key: Model,
    pub token: String,
}

pub fn is_shaped_like_one(token: &[u8]) -> bool {
    token.starts_with(PREFIX.as_bytes())
}

/// The user whose key a token is.
pub async fn find(keys: &KeyCache, loader: &Loader, token: &[u8]) -> Result<(i64, Credential)> {
    let key = loader.load(keys.by_token, &digest(token)).await?;
    let key = key.filter(|key| key.expires_at.is_none_or(|at| at > calendar::now()));
    let key = key.ok_or(Error::Unauthenticated("the key is unknown, expired or revoked"))?;
    Ok((key.user_id, Credential::Key { read_only: key.read_only }))
}

pub async fn create(
    app: &App,
    caller: &Caller,
    name: &str,
    read_only: bool,
    expires_at: Option<Millis>,
) -> Result<NewKey> {
    validation::name(name)?;
    if expires_at.is_some_and(|at| at <= calendar::now()) {
        return Err(Error::invalid("expiresAt", "must be in the future"));
    }
    app.write(lock_key::user(caller.user_id), |tx| async move {
        users::lock(&tx, caller.user_id).await?;
        // A reset of the password that has just revoked every key must not miss this one.
        sessions::ensure_still_open(&tx, caller).await?;
        let own = Entity::find().filter(Column::UserId.eq(caller.user_id));
        if own.count(&tx).await? >= MOST_KEYS.into() {
            return Err(Error::invalid(
                "input",
                format!("would be one more than {MOST_KEYS} keys; revoke one first"),
            ));
        }
        let token = new_token(PREFIX);
        let row = ActiveModel {
            user_id: Set(caller.user_id),
            name: Set(name.to_owned()),
            token_hash: Set(digest(token.as_bytes())),
            read_only: Set(read_only),
            expires_at: Set(expires_at),
            created_at: Set(calendar::now()),
            ..Default::default()
        };
        Ok(NewKey { key: Entity::insert(row).exec_with_returning(&tx).await?, token })
    })
    .await
}

pub async fn revoke(app: &App, caller: &Caller, id: i64) -> Result<()> {
    app.write(LockKey::None, |tx| async move {
        let own = Entity::delete_many()
            .filter(Column::Id.eq(id))
            .filter(Column::UserId.eq(caller.user_id));
        if own.exec(&tx).await?.rows_affected == 0 { Err(NO_KEY) } else { Ok(()) }
    })
    .await
}

pub async fn revoke_all(db: &impl ConnectionTrait, user_id: i64) -> Result<()> {
    Ok(Entity::delete_many().filter(Column::UserId.eq(user_id)).exec(db).await.map(drop)?)
}
