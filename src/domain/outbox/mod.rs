//! Messages that must reach someone outside, whatever happens to them or to this instance.
//!
//! A message is a row until its receiver has taken it, or refused it for good. An instance *claims* one
//! by putting off its next attempt, and renews that claim for as long as the receiver takes. So no other
//! instance sends it meanwhile, and after a kill another soon finds it due again. It may then arrive twice.
//!
//! `sending` makes the attempts, and `table` has the SQL.

mod sending;
mod table;

use crate::{app::App, calendar::Millis};
pub use sending::deliver;
pub use table::{is_gone, post};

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
    async fn send(&self, app: &App, message: &Message) -> Result<(), Failure>;
}

/// Why an attempt has failed, which decides what follows.
pub enum Failure {
    /// This message is sent again later.
    Temporary(anyhow::Error),
    /// This message is given up.
    Permanent(anyhow::Error),
    /// All messages wait, for as long as the receiver says if it does.
    Overloaded { cause: anyhow::Error, retry_after: Option<Millis> },
    /// All messages wait for another receiver.
    Gone(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(cause: anyhow::Error) -> Self {
        Self::Temporary(cause)
    }
}
