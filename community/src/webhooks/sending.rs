//! Signs and posts the messages.

use std::{
    ops::RangeInclusive,
    time::{Duration, SystemTime},
};

use anyhow::{Context, anyhow, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use freshet_host::{Result, Web};
use hmac::{Hmac, KeyInit, Mac};
use hyper::{
    HeaderMap, Request, StatusCode, Uri,
    header::{CONTENT_TYPE, RETRY_AFTER},
};
use sha2::Sha256;
use tokio::time::timeout;

use super::following::CHANNEL;
use crate::{
    app::App,
    calendar,
    calendar::{DAY, Millis},
    outbox,
    outbox::{Message, Receiver, SendFailure},
    validation,
};

/// The specification recommends from 15 to 30 seconds.
const PATIENCE: Duration = Duration::from_secs(30);
const SECRET_BYTES: RangeInclusive<usize> = 24..=64;
/// So that one mistaken header does not silence the webhooks for good.
const LONGEST_RETRY_AFTER: Millis = DAY;
const GONE: &str = "the receiver of webhooks has answered 410 Gone, so they are held back; \
                    to send them, give another --webhook-url or --webhook-secret";

pub struct Webhooks {
    address: Uri,
    key: Hmac<Sha256>,
    web: Web,
}

impl Webhooks {
    /// No error repeats either text, since both may be secret.
    pub fn new(address: &str, secret: &str) -> anyhow::Result<Self> {
        let url =
            validation::web_address("", address).ok().and_then(|()| url::Url::parse(address).ok());
        let url = url.context("--webhook-url must be an http or https address")?;
        ensure!(
            url.username().is_empty() && url.password().is_none(),
            "--webhook-url must have no user or password; have the receiver check the signature"
        );
        let key = BASE64_STANDARD.decode(secret.trim().trim_start_matches("whsec_")).ok();
        let key = key.filter(|key| SECRET_BYTES.contains(&key.len())).context(
            "--webhook-secret must be 24 to 64 random bytes in Base64, perhaps after whsec_; \
             `openssl rand -base64 32` makes one",
        )?;
        Ok(Self {
            address: url.as_str().parse()?,
            key: Hmac::new_from_slice(&key)?,
            web: Web::new(),
        })
    }

    /// Runs until it is dropped.
    pub async fn deliver(&self, app: &App) {
        if outbox::is_gone(app.db.pool(), CHANNEL, self).await.unwrap_or(false) {
            tracing::error!("{GONE}");
        }
        outbox::deliver(app, CHANNEL, self).await;
    }

    async fn request(&self, message: &Message) -> anyhow::Result<(StatusCode, HeaderMap)> {
        let (id, seconds) = (format!("msg_{:016x}", message.message_id), calendar::now() / 1000);
        let request = Request::post(&self.address)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-signature", self.signature(&id, seconds, &message.body))
            .header("webhook-id", id)
            .header("webhook-timestamp", seconds);
        let response = timeout(PATIENCE, self.web.send(request.body(message.body.clone())?)).await;
        let response = response.map_err(|_| anyhow!("no answer within {PATIENCE:?}"))??;
        let (head, _) = response.into_parts();
        Ok((head.status, head.headers))
    }

    fn signature(&self, id: &str, seconds: i64, body: &str) -> String {
        let signed = self.key.clone().chain_update(format!("{id}.{seconds}.{body}"));
        format!("v1,{}", BASE64_STANDARD.encode(signed.finalize().into_bytes()))
    }
}

impl Receiver for Webhooks {
    /// Stands for the address and the secret, and gives neither away.
    fn name(&self) -> String {
        let signed = self.key.clone().chain_update(self.address.to_string());
        hex::encode(&signed.finalize().into_bytes()[..16])
    }

    async fn send(&self, app: &App, message: &Message) -> Result<(), SendFailure> {
        // A receiver who asks back must be shown what the message is about.
        app.cache.settle().await;
        let (status, headers) = self.request(message).await?;
        let cause = anyhow!("the receiver answered {status}");
        let retry_after =
            headers.get(RETRY_AFTER).and_then(|it| read_retry_after(it.to_str().ok()?));
        match (status.as_u16(), retry_after) {
            (200..=299, _) => Ok(()),
            (410, _) => Err(SendFailure::Gone(anyhow!(GONE))),
            (429 | 502 | 504, _) | (_, Some(_)) => {
                Err(SendFailure::Overloaded { cause, retry_after })
            }
            _ => Err(SendFailure::Temporary(cause)),
        }
    }
}

/// The header holds either seconds or a date.
fn read_retry_after(text: &str) -> Option<Millis> {
    let wait = match text.parse() {
        Ok(seconds) => Duration::from_secs(seconds),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok()?,
    };
    Some(wait.as_millis().min(LONGEST_RETRY_AFTER as u128) as Millis)
}

#[cfg(test)]
mod tests {
    use super::{DAY, Duration, SystemTime, read_retry_after};

    #[test]
    fn retry_after_is_seconds_or_a_date_and_at_most_a_day() {
        let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));

        assert_eq!(read_retry_after("120"), Some(120_000));
        assert!((3_500_000..=3_600_000).contains(&read_retry_after(&in_an_hour).unwrap()));
        assert_eq!(read_retry_after(&u64::MAX.to_string()), Some(DAY));
        for useless in ["", "-1", "soon", "Sun, 06 Nov 1994 08:49:37 GMT"] {
            assert_eq!(read_retry_after(useless), None, "{useless}");
        }
    }
}
