//! The handle that every operation is given, and the ways of writing that features share.
//!
//! - `handle` runs a write and waits until it shows. `lock_key` and `updates` are parts of one.
//! - `idempotency` makes a retry harmless, and `removals` records a deletion that takes many steps.
//! - `events` tells subscribers what has happened, and a `listener` tells a feature above.
//! - `relation` and `hiding_cause` are what several features store alike.

pub mod events;
mod handle;
mod hiding_cause;
pub mod idempotency;
mod listener;
pub mod lock_key;
mod relation;
pub mod removals;
mod updates;

pub use events::Event;
pub use handle::App;
pub use hiding_cause::HidingCause;
pub use listener::Listener;
pub use relation::{Relation, latest};
pub use removals::Removal;
pub use updates::{add_to, delete_some, dequeue, id_list, lock_rows, set};
