//! `freshet token` and `freshet user`.

use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::{Args, Subcommand, ValueEnum};
use sea_orm::ConnectionTrait;

use super::{Storage, wait_for_instances};
use crate::{
    app::passwords::Passwords,
    database::Row,
    domain::{accounts, rules, sessions},
};

#[derive(Args)]
pub struct Token {
    /// Whose tokens to make
    #[arg(required = true, value_name = "HANDLE")]
    handles: Vec<String>,
}

#[derive(Args)]
pub struct User {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a user a moderator, or a member again
    #[command(after_help = "Example:\n  freshet user role ada moderator")]
    Role {
        /// Whose role to set
        handle: String,
        /// A moderator may also delete anyone's articles and comments
        #[arg(ignore_case = true)]
        role: Role,
    },
    /// Set a user's password to the first line of standard input, and revoke their tokens
    #[command(after_help = "Example:\n  freshet user password ada < password.txt")]
    Password {
        /// Whose password to set
        handle: String,
    },
    /// Revoke all of a user's tokens
    #[command(after_help = "Example:\n  freshet user revoke ada")]
    Revoke {
        /// Whose tokens to revoke
        handle: String,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Role {
    Member,
    Moderator,
}

impl Token {
    /// Nobody can have asked for a new token, so nothing is cached that would have to be waited out.
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let db = storage.open().await?;
        let tx = db.begin().await?;
        let mut tokens = String::new();
        for handle in &self.handles {
            tokens += &(sessions::open(&tx, find(&tx, handle).await?).await?.token + "\n");
        }
        tx.commit().await?;
        Ok(io::stdout().write_all(tokens.as_bytes())?)
    }
}

impl User {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let db = storage.open().await?;
        let (Action::Role { handle, .. } | Action::Password { handle } | Action::Revoke { handle }) =
            &self.action;
        let id = find(db.pool(), handle).await?;
        match self.action {
            Action::Role { role, .. } => {
                accounts::set_moderator(db.pool(), id, role == Role::Moderator).await?
            }
            Action::Revoke { .. } => sessions::revoke_all(db.pool(), id).await?,
            Action::Password { .. } => {
                let line = io::stdin().lines().next().transpose()?.unwrap_or_default();
                let password = line.trim_start_matches('\u{feff}');
                rules::password("password", password)?;
                let hash = &Passwords::new().turn().await?.hash(password).await?;
                db.transaction(Row::None, |tx| async move {
                    accounts::set_password(&tx, id, hash).await
                })
                .await?;
            }
        }
        wait_for_instances().await;
        Ok(())
    }
}

async fn find(db: &impl ConnectionTrait, handle: &str) -> Result<i64> {
    Ok(accounts::find_by_handle(db, handle)
        .await?
        .with_context(|| format!("no user has the handle {handle:?}"))?
        .id)
}
