//! Confirms email addresses, and resets forgotten passwords.
//!
//! A mutation only leaves a *request* in the outbox, and does the same work whether or not the address
//! is known. `mailer` then finds the user and makes the code, so no code is ever stored in clear.
//! `smtp` hands the mail over.

mod cached;
mod fields;
mod mailer;
mod rules;
mod smtp;

pub use cached::MailCache;
pub use fields::define;
pub use mailer::{MailFlags, Mailer};
pub use rules::address;
