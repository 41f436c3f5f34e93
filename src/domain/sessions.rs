//! Bearer tokens. Only their hashes are stored.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use freshet_cache::Loader;
use freshet_entity::{session, user};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter};
use sha2::{Digest, Sha256};

use super::permissions::Role;
use crate::{
    app::App,
    cached::Cached,
    calendar::{self, DAY, Millis},
    database::Row,
    error::{Error, Result},
};

const LIFETIME: Millis = 90 * DAY;
pub const REVOKED: Error = Error::Unauthenticated(UNKNOWN);

const UNKNOWN: &str = "the token is unknown, expired or revoked; sign in again";
const SUSPENDED: &str = "this account is suspended";

/// Who is calling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    pub user_id: i64,
    pub role: Role,
    pub joined_at: Millis,
    pub credential: Credential,
}

/// What kind of token they have shown.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Credential {
    Session { token_hash: String },
    Key { read_only: bool },
    Outside,
}

/// A new token, which is shown this once.
pub struct Session {
    pub token: String,
    pub caller: Caller,
}

/// 128 bits of SHA-256. A token is random, so it needs neither salt nor stretching.
pub fn digest(secret: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(secret)[..16])
}

pub fn new_token(prefix: &str) -> String {
    format!("{prefix}{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()))
}

/// The user whose session a token is.
pub async fn find(cached: &Cached, loader: &Loader, token: &[u8]) -> Result<(i64, Credential)> {
    let token_hash = digest(token);
    let session = loader.load(cached.rows.session, &token_hash).await?;
    let session = session.filter(|session| session.expires_at > calendar::now()).ok_or(REVOKED)?;
    Ok((session.user_id, Credential::Session { token_hash }))
}

/// Reads the user for every request, so that a new role or a suspension holds at once.
pub async fn admit(
    cached: &Cached,
    loader: &Loader,
    user_id: i64,
    credential: Credential,
) -> Result<Caller> {
    let user = loader.load(cached.rows.user, &user_id).await?.ok_or(REVOKED)?;
    if is_suspended(user.suspended_until) {
        return Err(Error::Unauthenticated(SUSPENDED));
    }
    let role = Role::of(user.moderator, user.role_rank);
    Ok(Caller { user_id, role, joined_at: user.created_at, credential })
}

/// Whether a token was refused only for leading to no user.
pub fn is_unknown(refusal: &Error) -> bool {
    matches!(refusal, Error::Unauthenticated(UNKNOWN))
}

/// The caller's row as it now is, for a write that a suspension or a new role must not miss.
pub fn still_admitted(user: Option<user::Model>) -> Result<user::Model> {
    let user = user.ok_or(REVOKED)?;
    if is_suspended(user.suspended_until) {
        Err(Error::Unauthenticated(SUSPENDED))
    } else {
        Ok(user)
    }
}

pub async fn ensure_still_open(db: &impl ConnectionTrait, caller: &Caller) -> Result<()> {
    let Credential::Session { token_hash } = &caller.credential else { return Ok(()) };
    session::Entity::find_by_id(token_hash).one(db).await?.map(drop).ok_or(REVOKED)
}

pub fn is_suspended(until: Option<Millis>) -> bool {
    until.is_some_and(|until| until > calendar::now())
}

pub async fn sign_out(app: &App, caller: &Caller) -> Result<()> {
    let Credential::Session { token_hash } = &caller.credential else {
        return Err(Error::Forbidden("you signed in with the site's provider; sign out there"));
    };
    app.write(Row::None, |tx| async move {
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
        role: Role::of(user.moderator, user.role_rank),
        joined_at: user.created_at,
        credential: Credential::Session { token_hash },
    };
    Ok(Session { token, caller })
}

pub async fn revoke_all(db: &impl ConnectionTrait, user_id: i64) -> Result<()> {
    session::Entity::delete_many().filter(session::Column::UserId.eq(user_id)).exec(db).await?;
    Ok(())
}
