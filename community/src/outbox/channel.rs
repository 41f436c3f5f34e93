//! Messages, and where they go.

use freshet_host::Result;

use crate::{app::App, calendar::Millis};

pub type Message = freshet_entity::outbox::Model;

/// The messages for one kind of receiver.
#[derive(Clone, Copy)]
pub struct Channel {
    pub name: &'static str,
    /// How many attempts one instance has under way.
    pub most_at_once: usize,
}

/// Where an instance sends a channel's messages.
pub trait Receiver {
    /// The same on all instances that send there, so that they all hold back when it asks one to.
    fn name(&self) -> String;

    /// One attempt, which must have timeouts of its own.
    async fn send(&self, app: &App, message: &Message) -> Result<(), SendFailure>;
}

/// Why an attempt has failed, which decides what follows.
pub enum SendFailure {
    /// This message is sent again later.
    Temporary(anyhow::Error),
    /// This message is given up.
    Permanent(anyhow::Error),
    /// All messages wait, for as long as the receiver says if it does.
    Overloaded { cause: anyhow::Error, retry_after: Option<Millis> },
    /// All messages wait for another receiver.
    Gone(anyhow::Error),
}

impl From<anyhow::Error> for SendFailure {
    fn from(cause: anyhow::Error) -> Self {
        Self::Temporary(cause)
    }
}
