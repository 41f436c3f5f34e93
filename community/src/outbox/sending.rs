//! Sends a channel's messages side by side, so that a slow one holds up no other.

use std::time::Duration;

use freshet_host::{Error, LockKey, Result, Tx};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};

use super::{
    Channel, Message, Receiver, SendFailure, table,
    table::{CLAIM, NEVER},
};
use crate::{
    app::App,
    calendar,
    calendar::{MINUTE, Millis},
};

const POLL: Duration = Duration::from_millis(250);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);
/// Several renewals can fail before a claim lapses.
const RENEWAL: Duration = Duration::from_millis(CLAIM as u64 / 5);
const FIRST_DELAY: Millis = 5000;
const LONGEST_DELAY: Millis = 60 * MINUTE;
/// For a receiver that names no time, since it may be only one message that it cannot bear.
const LONGEST_UNASKED_PAUSE: Millis = MINUTE;

/// Runs until it is dropped. The claims that it then holds lapse.
pub async fn deliver(app: &App, channel: Channel, receiver: &impl Receiver) {
    let name = receiver.name();
    let sender = &Sender { app, channel, receiver, name, under_way: Mutex::default() };
    stream::repeat(())
        .then(|()| sender.next_claim())
        .for_each_concurrent(channel.most_at_once, |message| sender.attempt(message))
        .await;
}

struct Sender<'a, R> {
    app: &'a App,
    channel: Channel,
    receiver: &'a R,
    name: String,
    /// The subjects that are being sent. Their claims lapse if the database is away for long.
    under_way: Mutex<Vec<String>>,
}

/// What follows an attempt.
#[derive(Default)]
struct Schedule {
    /// `None` if the message is done with.
    next_attempt: Option<Millis>,
    pause_until: Option<Millis>,
}

impl<R: Receiver> Sender<'_, R> {
    async fn next_claim(&self) -> Message {
        loop {
            match self.claim().await {
                Ok(Some(message)) => {
                    self.under_way.lock().push(message.subject.clone());
                    return message;
                }
                Ok(None) => sleep(POLL).await,
                Err(error) => self.report("read the outbox", error).await,
            }
        }
    }

    async fn claim(&self) -> Result<Option<Message>> {
        if !table::has_work(self.app.db.pool(), self.channel, &self.name).await? {
            return Ok(None);
        }
        let own = &self.under_way.lock().clone();
        let claim = |tx: Tx| async move { table::claim(&tx, self.channel, own).await };
        self.app.db.transaction(LockKey::None, claim).await
    }

    async fn attempt(&self, message: Message) {
        let (message, (is_sending, has_ended)) = (&message, oneshot::channel::<()>());
        let send = async {
            let _is_sending = is_sending;
            self.receiver.send(self.app, message).await
        };
        let (outcome, ()) = tokio::join!(send, self.hold_claim(message, has_ended));

        let failure = outcome.err();
        let schedule = failure.as_ref().map(|it| Schedule::after(it, message)).unwrap_or_default();
        // Giving up here would have a message that has arrived sent again.
        while let Err(error) = self.conclude(message, &schedule).await {
            self.report("note the end of an attempt", error).await;
        }
        self.under_way.lock().retain(|subject| *subject != message.subject);
        if let Some(failure) = failure {
            log(&failure, message);
        }
    }

    /// It is not cancelled at the attempt's end, or a last renewal could overwrite the next attempt's time.
    async fn hold_claim(&self, message: &Message, mut has_ended: oneshot::Receiver<()>) {
        while timeout(RENEWAL, &mut has_ended).await.is_err() {
            let renew = |tx: Tx| async move { table::renew_claim(&tx, message).await };
            if let Err(error) = self.app.db.transaction(LockKey::None, renew).await {
                self.report("renew the claim to a message", error).await;
            }
        }
    }

    async fn conclude(&self, message: &Message, schedule: &Schedule) -> Result<()> {
        let conclude = |tx: Tx| async move {
            if let Some(until) = schedule.pause_until {
                table::pause(&tx, self.channel, &self.name, until).await?;
            }
            table::release(&tx, message, schedule.next_attempt).await
        };
        self.app.db.transaction(LockKey::None, conclude).await
    }

    async fn report(&self, job: &str, error: Error) {
        let (channel, cause) = (self.channel.name, error.database_cause().map(ToString::to_string));
        tracing::warn!(channel, %error, cause, "could not {job}");
        sleep(PAUSE_AFTER_FAILURE).await;
    }
}

impl Schedule {
    fn after(failure: &SendFailure, message: &Message) -> Self {
        let (now, delay) = (calendar::now(), delay_after(message.attempts));
        let (next_attempt, pause_until) = match failure {
            SendFailure::Temporary(_) => (Some(now + delay), None),
            SendFailure::Permanent(_) => (None, None),
            SendFailure::Overloaded { retry_after, .. } => {
                let pause = retry_after.unwrap_or(delay.min(LONGEST_UNASKED_PAUSE));
                (Some(now + delay), Some(now + pause))
            }
            SendFailure::Gone(_) => (Some(now), Some(NEVER)),
        };
        Self { next_attempt, pause_until }
    }
}

fn log(failure: &SendFailure, Message { channel, subject, attempts, .. }: &Message) {
    let (cause, sequel) = match failure {
        SendFailure::Temporary(cause) => (cause, "a message will be sent again"),
        SendFailure::Permanent(cause) => (cause, "a message is given up"),
        SendFailure::Overloaded { cause, .. } => (cause, "all messages will wait"),
        SendFailure::Gone(cause) => (cause, "no more messages will be sent"),
    };
    let (attempt, cause) = (attempts.saturating_add(1), format!("{cause:#}"));
    tracing::warn!(channel, subject, attempt, cause, "{sequel}");
}

/// It is partly random, so that messages which failed together do not all come back together.
fn delay_after(earlier_attempts: i32) -> Millis {
    let delay = Ord::min(FIRST_DELAY << earlier_attempts.clamp(0, 16), LONGEST_DELAY);
    delay + rand::random_range(0..=delay / 5)
}
