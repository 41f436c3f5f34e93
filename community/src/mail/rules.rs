//! Asks for mail, and takes the codes that it has carried.

use freshet_entity::{mail_code, user};
use freshet_host::{Error, LockKey, Result, Tx};
use sea_orm::{ActiveValue::Set, ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use crate::{
    access::{Caller, digest},
    accounts,
    app::App,
    calendar,
    calendar::{DAY, MINUTE, Millis},
    keys, outbox,
    outbox::Channel,
    sessions,
    sessions::Session,
    users, validation,
};

/// Each mail has a connection of its own, and Postfix allows one client 50.
pub const CHANNEL: Channel = Channel { name: "mail", most_at_once: 48 };

const RESET_LIFETIME: Millis = 60 * MINUTE;
const CONFIRMATION_LIFETIME: Millis = DAY;
const LONGEST_ADDRESS: usize = 254;

#[derive(Serialize, Deserialize)]
pub enum MailRequest {
    Confirmation { user_id: i64, password_digest: String, email: String },
    Reset { email_hash: String },
}

/// Returns the address as it is stored, and the hash by which it is looked up in any letter case.
pub fn address(email: &str) -> Result<(&str, String)> {
    let email = email.trim();
    let is_plain =
        !email.contains(|c: char| c.is_whitespace() || c.is_control() || "\"<>,;".contains(c));
    if email.len() > LONGEST_ADDRESS || !is_plain || email.parse::<lettre::Address>().is_err() {
        return Err(Error::invalid("email", "must be one address, such as ada@example.com"));
    }
    Ok((email, digest(email.to_lowercase().as_bytes())))
}

/// A code holds only while this stays the same, so a new password ends every code.
pub fn password_digest(user: &user::Model) -> String {
    digest(user.password_hash.as_deref().unwrap_or_default().as_bytes())
}

pub async fn set_email(app: &App, caller: &Caller, email: &str, password: &str) -> Result<()> {
    let (email, email_hash) = address(email)?;
    let user = accounts::confirm_identity(app, caller, password).await?;
    let (user_id, password_digest, email) = (user.id, password_digest(&user), email.to_owned());
    post(
        app,
        format!("confirm {email_hash}"),
        MailRequest::Confirmation { user_id, password_digest, email },
    )
    .await
}

pub async fn request_reset(app: &App, email: &str) -> Result<()> {
    let (_, email_hash) = address(email)?;
    post(app, format!("reset {email_hash}"), MailRequest::Reset { email_hash }).await
}

async fn post(app: &App, subject: String, request: MailRequest) -> Result<()> {
    if !app.policy.sends_mail {
        return Err(Error::Forbidden("this site sends no mail; ask its operator"));
    }
    let (subject, body) = (&subject, &serde_json::to_string(&request).unwrap_or_default());
    let post = |tx| async move {
        outbox::post(&tx, CHANNEL, subject.clone(), body.clone(), calendar::now()).await
    };
    app.db.transaction(LockKey::None, post).await
}

pub async fn confirm(app: &App, code: &str) -> Result<()> {
    app.write(LockKey::None, |tx| async move {
        let (user, mailed) = spend(&tx, code, false).await?;
        let confirmed = user::ActiveModel {
            email: Set(mailed.new_email),
            email_hash: Set(Some(mailed.email_hash)),
            ..Default::default()
        };
        // Whoever has the code reads that address's mail, so this tells them nothing new.
        let taken = Error::Conflict {
            field: "code",
            problem: "is for an address that another account has",
        };
        let updated = users::update(&tx, user.id, confirmed).await;
        updated.map_err(|error| if error.is_duplicate() { taken } else { error })
    })
    .await
}

pub async fn reset(app: &App, code: &str, password: &str) -> Result<Session> {
    validation::password("newPassword", password)?;
    // First, so that a guess costs no hashing.
    find(app.db.pool(), code, true).await?;
    let hash = &app.passwords.hasher().await?.hash(password).await?;
    app.write(LockKey::None, |tx| async move {
        let (user, _) = spend(&tx, code, true).await?;
        accounts::set_password(&tx, user.id, hash).await?;
        keys::revoke_all(&tx, user.id).await?;
        sessions::open(&tx, &user).await
    })
    .await
}

/// Locks a code's user, and ends all of their codes.
async fn spend(tx: &Tx, code: &str, is_reset: bool) -> Result<(user::Model, mail_code::Model)> {
    use mail_code::{ActiveModel, Column, Entity};
    let user = users::lock(tx, find(tx, code, is_reset).await?.0).await?.ok_or_else(bad_code)?;
    // Again, for it may have been spent while this waited for the lock.
    let (_, mailed) = find(tx, code, is_reset).await?;
    let is_for_own_address = user.email_hash.as_ref() == Some(&mailed.email_hash);
    if mailed.password_digest != password_digest(&user) || is_reset && !is_for_own_address {
        return Err(bad_code());
    }
    let spent = ActiveModel { user_id: Set(None), new_email: Set(None), ..Default::default() };
    Entity::update_many().set(spent).filter(Column::UserId.eq(user.id)).exec(tx).await?;
    Ok((user, mailed))
}

/// A live code, with its user's id.
async fn find(
    db: &impl ConnectionTrait,
    code: &str,
    is_reset: bool,
) -> Result<(i64, mail_code::Model)> {
    let lifetime = if is_reset { RESET_LIFETIME } else { CONFIRMATION_LIFETIME };
    let mailed = mail_code::Entity::find_by_id(digest(code.trim().to_ascii_lowercase().as_bytes()))
        .one(db)
        .await?;
    let mailed =
        mailed.filter(|it| it.is_reset == is_reset && it.created_at + lifetime > calendar::now());
    mailed.and_then(|it| Some((it.user_id?, it))).ok_or_else(bad_code)
}

fn bad_code() -> Error {
    Error::invalid("code", "is unknown, used or expired; ask for a new one")
}
