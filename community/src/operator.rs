//! What an operator's commands do to accounts. Other instances show it one lease later.

use anyhow::{Context, Result};
use freshet_entity::user;
use freshet_host::{Database, LockKey};
use sea_orm::{ConnectionTrait, EntityTrait};

use crate::{
    access::{Passwords, Role},
    accounts, keys, outside, roles, sessions, users, validation,
};

/// An existing user.
pub struct Account<'a> {
    db: &'a Database,
    id: i64,
}

/// A new token for each user, or none if any is unknown.
pub async fn issue_tokens(db: &Database, handles: &[String]) -> Result<Vec<String>> {
    let (tx, mut tokens) = (db.begin().await?, Vec::new());
    for handle in handles {
        tokens.push(sessions::open(&tx, &find_user(&tx, handle).await?).await?.token);
    }
    Ok(tx.commit().await.map(|()| tokens)?)
}

/// Creates a user, also where sign-up is closed or the handle is reserved.
pub async fn add_user(
    db: &Database,
    handle: &str,
    name: &str,
    password: &str,
    role: Role,
) -> Result<()> {
    let hash = &hash(password).await?;
    let add = |tx| async move {
        let user = accounts::insert(&tx, handle, name, hash).await?;
        roles::assign(&tx, None, &user, role).await
    };
    Ok(db.transaction(LockKey::None, add).await?)
}

impl<'a> Account<'a> {
    /// Fails if no user has the handle.
    pub async fn find(db: &'a Database, handle: &str) -> Result<Self> {
        Ok(Self { db, id: find_user(db.pool(), handle).await?.id })
    }

    /// Unless it `is_forced`, the last admin is not demoted.
    pub async fn set_role(&self, role: Role, is_forced: bool) -> Result<()> {
        let set = |tx| async move { roles::set_by_command(&tx, self.id, role, is_forced).await };
        Ok(self.db.transaction(LockKey::None, set).await?)
    }

    /// Makes a member an author, who can edit their posts under `--publishing authors` too.
    pub async fn let_publish(&self) -> Result<()> {
        let promote = |tx| async move {
            match users::lock(&tx, self.id)
                .await?
                .filter(|user| users::role_of(user) == Role::Member)
            {
                Some(member) => roles::assign(&tx, None, &member, Role::Author).await,
                None => Ok(()),
            }
        };
        Ok(self.db.transaction(LockKey::None, promote).await?)
    }

    /// Lets an outside provider's user act as this one. Returns the handle of any other whom they were before.
    pub async fn link(&self, issuer: &str, subject: &str) -> Result<Option<String>> {
        let link = |tx| async move { outside::link(&tx, self.id, issuer, subject).await };
        Ok(self.db.transaction(LockKey::None, link).await?)
    }

    /// Revokes all their tokens and keys.
    pub async fn revoke_tokens(&self) -> Result<()> {
        sessions::revoke_all(self.db.pool(), self.id).await?;
        Ok(keys::revoke_all(self.db.pool(), self.id).await?)
    }

    /// Also revokes all their tokens and keys.
    pub async fn set_password(&self, password: &str) -> Result<()> {
        let hash = &hash(password).await?;
        let set = |tx| async move {
            accounts::set_password(&tx, self.id, hash).await?;
            keys::revoke_all(&tx, self.id).await
        };
        Ok(self.db.transaction(LockKey::None, set).await?)
    }
}

/// Whether the community has any content.
pub async fn has_users(db: &Database) -> Result<bool> {
    Ok(user::Entity::find().one(db.pool()).await?.is_some())
}

async fn hash(password: &str) -> Result<String> {
    validation::password("password", password)?;
    Ok(Passwords::new().hasher().await?.hash(password).await?)
}

async fn find_user(db: &impl ConnectionTrait, handle: &str) -> Result<user::Model> {
    let user = users::find_by_handle(db, handle).await?;
    user.with_context(|| format!("no user has the handle {handle:?}"))
}
