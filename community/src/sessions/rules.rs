//! Bearer tokens. Only their hashes are stored.

use freshet_cache::Loader;
use freshet_entity::{session, user};
use freshet_host::{Error, LockKey, Result};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter};

use super::cached::SessionCache;
use crate::{
    access::{Caller, Credential, REVOKED, Role, SUSPENDED, digest, is_suspended, new_token},
    app::App,
    calendar,
    calendar::{DAY, Millis},
};

const LIFETIME: Millis = 90 * DAY;

/// A new token, which is shown this once.
pub struct Session {
    pub token: String,
    pub caller: Caller,
}

/// The user whose session a token is.
pub async fn find(
    sessions: &SessionCache,
    loader: &Loader,
    token: &[u8],
) -> Result<(i64, Credential)> {
    let token_hash = digest(token);
    let session = loader.load(sessions.by_token, &token_hash).await?;
    let session = session.filter(|session| session.expires_at > calendar::now()).ok_or(REVOKED)?;
    Ok((session.user_id, Credential::Session { token_hash }))
}

pub async fn ensure_still_open(db: &impl ConnectionTrait, caller: &Caller) -> Result<()> {
    let Credential::Session { token_hash } = &caller.credential else { return Ok(()) };
    session::Entity::find_by_id(token_hash).one(db).await?.map(drop).ok_or(REVOKED)
}

pub async fn sign_out(app: &App, caller: &Caller) -> Result<()> {
    let Credential::Session { token_hash } = &caller.credential else {
        return Err(Error::Forbidden("you signed in with the site's provider; sign out there"));
    };
    app.write(LockKey::None, |tx| async move {
        session::Entity::delete_by_id(token_hash).exec(&tx).await?;
        Ok(())
    })
    .await
}

pub async fn open(db: &impl ConnectionTrait, user: &user::Model) -> Result<Session> {
    if is_suspended(user.suspended_until) {
        return Err(Error::Forbidden(SUSPENDED));
    }
    let token = new_token("fr_");
    let token_hash = digest(token.as_bytes());
    let row = session::Model {
        token_hash: token_hash.clone(),
        user_id: user.id,
        expires_at: calendar::now() + LIFETIME,
    };
    session::Entity::insert(row.into_active_model()).exec_without_returning(db).await?;
    let caller = Caller {
        user_id: user.id,
        role: Role::of_rank(user.role_rank),
        joined_at: user.created_at,
        credential: Credential::Session { token_hash },
    };
    Ok(Session { token, caller })
}

pub async fn revoke_all(db: &impl ConnectionTrait, user_id: i64) -> Result<()> {
    session::Entity::delete_many().filter(session::Column::UserId.eq(user_id)).exec(db).await?;
    Ok(())
}
