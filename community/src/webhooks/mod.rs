//! Tells one address of each change to a public article, in the way of Standard Webhooks.
//!
//! Messages are made by following `changes`, and not by whoever writes. So none is lost when the
//! writer is a script, a command, or an instance that has not been given the address.

mod following;
mod sending;

pub use following::{UnannouncedChanges, begin_following};
pub use sending::Webhooks;
