//! Bearer tokens. Only their hashes are stored.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use freshet_cache::Loader;
use freshet_entity::session;
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter};
use sha2::{Digest, Sha256};

use crate::{
    app::App,
    cached::Cached,
    calendar::{self, DAY, Millis},
    database::Row,
    error::{Error, Result},
};

const LIFETIME: Millis = 90 * DAY;
pub const REVOKED: Error =
    Error::Unauthenticated("the token is unknown, expired or revoked; sign in again");

/// Who is calling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Caller {
    pub user_id: i64,
    pub token_hash: String,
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

pub async fn authenticate(cached: &Cached, loader: &Loader, token: &[u8]) -> Result<Caller> {
    let token_hash = digest(token);
    let session = loader.load(cached.rows.session, &token_hash).await?;
    let session = session.filter(|session| session.expires_at > calendar::now()).ok_or(REVOKED)?;
    Ok(Caller { user_id: session.user_id, token_hash })
}

pub async fn sign_out(app: &App, caller: &Caller) -> Result<()> {
    app.write(Row::None, |tx| async move {
        session::Entity::delete_by_id(&caller.token_hash).exec(&tx).await?;
        Ok(())
    })
    .await
}

pub async fn open(db: &impl ConnectionTrait, user_id: i64) -> Result<Session> {
    let token = format!("fr_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 32]>()));
    let token_hash = digest(token.as_bytes());
    let row = session::Model {
        token_hash: token_hash.clone(),
        user_id,
        expires_at: calendar::now() + LIFETIME,
    };
    session::Entity::insert(row.into_active_model()).exec_without_returning(db).await?;
    Ok(Session { token, caller: Caller { user_id, token_hash } })
}

pub async fn revoke_all(db: &impl ConnectionTrait, user_id: i64) -> Result<()> {
    session::Entity::delete_many().filter(session::Column::UserId.eq(user_id)).exec(db).await?;
    Ok(())
}
