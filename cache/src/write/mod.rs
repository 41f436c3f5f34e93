//! Carries committed changes to the cache. A write only clears; a read repairs.
//!
//! 1. `tracking` works out from the declarations what the triggers log, and `install` creates them.
//! 2. `log` reads the change log together with the epoch, and `incarnation` tells whose they are.
//! 3. `effects` turns changes into the keys to delete and the ids to mark.
//! 4. `drain` clears and announces those, then renews the `lease` and notes the database's `health`.
//! 5. `sweeper` deletes the log rows that were drained.

pub(crate) mod drain;
pub(crate) mod effects;
pub(crate) mod health;
pub(crate) mod incarnation;
pub(crate) mod install;
pub(crate) mod lease;
pub(crate) mod log;
pub(crate) mod sweeper;
pub(crate) mod tracking;
