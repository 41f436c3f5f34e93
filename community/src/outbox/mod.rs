//! Messages that must reach someone outside, whatever happens to them or to this instance.
//!
//! A message is a row until its receiver has taken it, or refused it for good. An instance *claims* one
//! by putting off its next attempt, and renews that claim for as long as the receiver takes. So no other
//! instance sends it meanwhile, and after a kill another soon finds it due again. It may then arrive twice.
//!
//! `sending` makes the attempts, and `table` has the SQL.

mod channel;
mod sending;
mod table;

pub use channel::{Channel, Message, Receiver, SendFailure};
pub use sending::deliver;
pub use table::{is_gone, post};
