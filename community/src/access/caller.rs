//! Who is calling.

use freshet_entity::user;
use freshet_host::{Error, Result};

use super::{
    policy::{Policy, Publishing},
    role::{Right, Role},
};
use crate::{calendar, calendar::Millis};

pub const REVOKED: Error = Error::Unauthenticated(UNKNOWN);

const UNKNOWN: &str = "the token is unknown, expired or revoked; sign in again";

pub const SUSPENDED: &str = "this account is suspended";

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

impl Caller {
    /// For an article that is not public.
    pub fn may_see(&self, author_id: i64, is_hidden: bool) -> bool {
        self.user_id == author_id
            || self.role.has(if is_hidden { Right::Hide } else { Right::Edit })
    }

    pub fn may_write_articles(&self, policy: &Policy) -> Result<()> {
        match policy.publishing {
            Publishing::Members => Ok(()),
            Publishing::Authors => self.role.require(Right::Publish),
        }
    }

    pub fn may_write(&self) -> Result<()> {
        match self.credential {
            Credential::Key { read_only: true } => Err(Error::Forbidden("this key is read-only")),
            _ => Ok(()),
        }
    }

    pub fn may_change_account(&self) -> Result<()> {
        match self.credential {
            Credential::Key { .. } => {
                Err(Error::Forbidden("a key cannot change the account or its keys; sign in"))
            }
            _ => Ok(()),
        }
    }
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

pub fn is_suspended(until: Option<Millis>) -> bool {
    until.is_some_and(|until| until > calendar::now())
}
