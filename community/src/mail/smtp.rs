//! Hands a mail to the server, with the timeouts and the reading of replies that RFC 5321 asks for.

use std::{thread, time::Duration};

use anyhow::{Context, Result, anyhow};
use lettre::{Message, SmtpTransport, Transport, transport::smtp::Error};
use tokio::sync::oneshot;

use crate::outbox::SendFailure;

/// For each reply. It is the longest in section 4.5.3.2, that for the reply to the mail's last line.
/// A client that gives up sooner sends a second copy of what the server has already taken.
const PATIENCE: Duration = Duration::from_secs(600);

/// Only the library's blocking transport has a timeout for each reply.
pub struct MailServer(SmtpTransport);

impl MailServer {
    pub fn at(url: &str) -> Result<Self> {
        // The library's error could repeat the password.
        let transport = SmtpTransport::from_url(url).ok().context(
            "--smtp-url must look like smtps://user:password@host or smtp://host:587?tls=required",
        )?;
        Ok(Self(transport.timeout(Some(PATIENCE)).build()))
    }

    /// It takes a thread of its own, since an instance that stops would wait for one of Tokio's.
    pub async fn submit(&self, mail: Message) -> Result<(), SendFailure> {
        let (transport, (finished, outcome)) = (self.0.clone(), oneshot::channel());
        let send = move || _ = finished.send(transport.send(&mail).map(drop));
        thread::Builder::new().name("smtp".to_owned()).spawn(send).context("no thread is free")?;
        outcome.await.context("the sending thread has failed")?.map_err(explain)
    }
}

/// A server's reply may quote the address, so only its number reaches the log.
fn explain(error: Error) -> SendFailure {
    match error.status().map(u16::from) {
        // These refuse the site's login and not the mail, which is kept while the operator mends that.
        Some(status @ (530 | 534 | 535 | 538)) => SendFailure::Temporary(anyhow!(
            "the mail server answered {status}; correct the user, password or TLS of --smtp-url"
        )),
        Some(status) => {
            let cause = anyhow!("the mail server answered {status}");
            if error.is_permanent() {
                SendFailure::Permanent(cause)
            } else {
                SendFailure::Temporary(cause)
            }
        }
        None if error.is_response() => anyhow!("the mail server's answer is not SMTP").into(),
        None => SendFailure::Temporary(error.into()),
    }
}
