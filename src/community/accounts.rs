//! `freshet token` and `freshet user`.

use std::{io, io::Write};

use anyhow::Result;
use clap::{Args, Subcommand, builder::BoolishValueParser};
use freshet_community::{Role, operator, operator::Account};

use crate::storage::{Storage, wait_for_instances};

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
    /// Create a user with the password on the first line of standard input, also where sign-up is closed
    #[command(after_help = "Example:\n  freshet user add ada --role admin < password.txt")]
    Add {
        /// The name to sign in with, which may be a reserved one
        handle: String,
        /// The name to show [default: the handle]
        #[arg(long, env = "FRESHET_NAME")]
        name: Option<String>,
        /// What the user may do
        #[arg(long, env = "FRESHET_ROLE", default_value = "member", ignore_case = true)]
        role: Role,
    },
    /// Set a user's role
    #[command(after_help = "Example:\n  freshet user role ada admin")]
    Role {
        /// Whose role to set
        handle: String,
        /// What the user may do
        #[arg(ignore_case = true)]
        role: Role,
        /// Demote even the last admin
        #[arg(long, env = "FRESHET_FORCE", value_parser = BoolishValueParser::new())]
        force: bool,
    },
    /// Let the tokens of an outside provider's user act as an existing user
    #[command(
        after_help = "Example:\n  freshet user link ada 248289761001 --jwt-issuer https://id.example.com"
    )]
    Link {
        /// The existing user
        handle: String,
        /// The `sub` of their tokens
        subject: String,
        /// The `iss` of their tokens, as the instances are given it
        #[arg(long, env = "FRESHET_JWT_ISSUER", value_name = "URL")]
        jwt_issuer: String,
    },
    /// Set a user's password to the first line of standard input, and revoke their tokens and keys
    #[command(after_help = "Example:\n  freshet user password ada < password.txt")]
    Password {
        /// Whose password to set
        handle: String,
    },
    /// Revoke all of a user's tokens and keys
    #[command(after_help = "Example:\n  freshet user revoke ada")]
    Revoke {
        /// Whose tokens to revoke
        handle: String,
    },
}

impl Token {
    /// Nobody can have asked for a new token, so nothing is cached that would have to be waited out.
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let tokens = operator::issue_tokens(&storage.open().await?, &self.handles).await?;
        let tokens: String = tokens.iter().map(|token| format!("{token}\n")).collect();
        Ok(io::stdout().write_all(tokens.as_bytes())?)
    }
}

impl User {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let is_new = matches!(self.action, Action::Add { .. });
        let db = if is_new { storage.prepare().await? } else { storage.open().await? };
        let account = |handle| Account::find(&db, handle);
        match &self.action {
            Action::Add { handle, name, role } => {
                operator::add_user(
                    &db,
                    handle,
                    name.as_ref().unwrap_or(handle),
                    &read_password()?,
                    *role,
                )
                .await?
            }
            Action::Role { handle, role, force } => {
                account(handle).await?.set_role(*role, *force).await?
            }
            Action::Link { handle, subject, jwt_issuer } => {
                if let Some(other) = account(handle).await?.link(jwt_issuer, subject).await? {
                    println!("Those tokens no longer lead to {other}, whose content stays.");
                }
            }
            Action::Revoke { handle } => account(handle).await?.revoke_tokens().await?,
            Action::Password { handle } => {
                account(handle).await?.set_password(&read_password()?).await?
            }
        }
        wait_for_instances().await;
        Ok(())
    }
}

fn read_password() -> Result<String> {
    let line = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(line.trim_start_matches('\u{feff}').to_owned())
}
