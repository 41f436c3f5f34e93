//! Turns the outbox's requests into mail.

use anyhow::{Context, Result, anyhow};
use clap::Args;
use freshet_entity::{mail_code, user};
use freshet_host::LockKey;
use lettre::{
    Message,
    message::{Mailbox, header::ContentType},
};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, PaginatorTrait, QueryFilter};
use url::Url;

use super::{
    rules::{CHANNEL, MailRequest, address, password_digest},
    smtp::MailServer,
};
use crate::{
    access::digest,
    app::App,
    calendar,
    calendar::MINUTE,
    outbox,
    outbox::{Receiver, SendFailure},
};

/// Of each kind, to one address.
const MOST_IN_AN_HOUR: u64 = 3;
/// They take about five hours, by when nobody is waiting for the mail.
const MOST_ATTEMPTS: i32 = 14;

#[derive(Args)]
#[group(id = "mail")]
#[command(next_help_heading = "The community: mail")]
pub struct MailFlags {
    /// smtps://user:password@host, or smtp://…?tls=required for STARTTLS
    #[arg(long, env = "FRESHET_SMTP_URL", hide_env_values = true, value_name = "URL", requires_all = ["mail_from", "site_url"])]
    smtp_url: Option<String>,

    /// The sender, such as "Tides <mail@example.com>"
    #[arg(long, env = "FRESHET_MAIL_FROM", value_name = "ADDRESS")]
    mail_from: Option<String>,
}

pub struct Mailer {
    server: MailServer,
    from: Mailbox,
    site: Url,
}

/// A mail that is due, short of its code.
struct Letter {
    user: user::Model,
    to: String,
    is_reset: bool,
}

impl MailFlags {
    /// The links in its mail lead to `site`.
    pub fn mailer(self, site: Option<Url>) -> Result<Option<Mailer>> {
        let (Some(url), Some(from), Some(site)) = (self.smtp_url, self.mail_from, site) else {
            return Ok(None);
        };
        let server = MailServer::at(&url)?;
        let from = from.parse().context("correct --mail-from")?;
        Ok(Some(Mailer { server, from, site }))
    }
}

impl Receiver for Mailer {
    fn name(&self) -> String {
        "smtp".to_owned()
    }

    async fn send(&self, app: &App, message: &outbox::Message) -> Result<(), SendFailure> {
        if message.attempts >= MOST_ATTEMPTS {
            return Err(SendFailure::Permanent(anyhow!("{MOST_ATTEMPTS} attempts have failed")));
        }
        let Some(letter) = letter(app, &message.body).await? else { return Ok(()) };
        let Some(code) = letter.draw_code(app).await? else { return Ok(()) };
        self.server.submit(self.compose(&letter, &code)?).await?;
        // The mail has gone, so this must not have it sent again.
        if let Err(error) = count_as_sent(app, &code).await {
            tracing::warn!(%error, "could not count a mail towards its address's limit");
        }
        Ok(())
    }
}

impl Letter {
    /// Stores the hash of a new code. `None` if the address has had its share of mail.
    async fn draw_code(&self, app: &App) -> Result<Option<String>> {
        use mail_code::{Column, Entity, Model};
        let (email_hash, is_reset) = (address(&self.to)?.1, self.is_reset);
        let lately = Entity::find()
            .filter(Column::EmailHash.eq(&email_hash))
            .filter(Column::IsReset.eq(is_reset))
            .filter(Column::IsSent.eq(true))
            .filter(Column::CreatedAt.gt(calendar::now() - 60 * MINUTE));
        if lately.count(app.db.pool()).await? >= MOST_IN_AN_HOUR {
            return Ok(None);
        }

        let code = format!("{:032x}", rand::random::<u128>());
        let row = &Model {
            code_hash: digest(code.as_bytes()),
            user_id: Some(self.user.id),
            password_digest: password_digest(&self.user),
            email_hash,
            new_email: (!is_reset).then(|| self.to.clone()),
            is_reset,
            is_sent: false,
            created_at: calendar::now(),
        };
        let store = |tx| async move {
            Ok(Entity::insert(row.clone().into_active_model()).exec_without_returning(&tx).await?)
        };
        app.db.transaction(LockKey::None, store).await?;
        Ok(Some(code))
    }
}

impl Mailer {
    /// Runs until it is dropped.
    pub async fn deliver(&self, app: &App) {
        outbox::deliver(app, CHANNEL, self).await;
    }

    /// Of what users have written, it has only the recipient and a handle.
    fn compose(&self, letter: &Letter, code: &str) -> Result<Message> {
        let (deed, page, lifetime) = match letter.is_reset {
            true => ("Choose a new password", "reset-password", "an hour"),
            false => ("Confirm your address", "confirm-email", "a day"),
        };
        let (host, handle) = (self.site.host_str().unwrap_or_default(), &letter.user.handle);
        let site = self.site.as_str().trim_end_matches('/');
        let body = format!(
            "{deed} for {handle} on {host}:\n\n{site}/{page}?code={code}\n\nOr enter this code at {site}/{page}:\n\n{code}\n\n\
             It works once, for {lifetime}. If you did not ask for it, do nothing.\n"
        );
        Ok(Message::builder()
            .from(self.from.clone())
            .to(Mailbox::new(None, letter.to.parse()?))
            .subject(format!("{deed} on {host}"))
            .message_id(None)
            .header(ContentType::TEXT_PLAIN)
            .body(body)?)
    }
}

/// `None` if there is nobody to write to. An outside user's way back in is their provider.
async fn letter(app: &App, request: &str) -> Result<Option<Letter>> {
    let db = app.db.pool();
    Ok(match serde_json::from_str(request)? {
        MailRequest::Confirmation { user_id, password_digest: asked_with, email } => {
            let user = user::Entity::find_by_id(user_id).one(db).await?;
            user.filter(|it| password_digest(it) == asked_with).map(|user| Letter {
                user,
                to: email,
                is_reset: false,
            })
        }
        MailRequest::Reset { email_hash } => {
            let user =
                user::Entity::find().filter(user::Column::EmailHash.eq(email_hash)).one(db).await?;
            let user = user.filter(|it| it.outside_id.is_none() || it.password_hash.is_some());
            user.and_then(|user| Some(Letter { to: user.email.clone()?, user, is_reset: true }))
        }
    })
}

async fn count_as_sent(app: &App, code: &str) -> freshet_host::Result<()> {
    use mail_code::{Column, Entity};
    let note = |tx| async move {
        let sent = Entity::update_many().col_expr(Column::IsSent, true.into());
        Ok(sent.filter(Column::CodeHash.eq(digest(code.as_bytes()))).exec(&tx).await?)
    };
    app.db.transaction(LockKey::None, note).await.map(drop)
}
