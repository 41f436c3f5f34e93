//! Carries committed changes to the cache. A write only clears; a read repairs.
//!
//! 1. `effects` turns a source's changes into the keys to delete and the ids to mark.
//! 2. `drain` clears and announces those, then renews the lease.
//! 3. `follower` brings every instance's announcements to this one.
//!
//! `solitary` does without all three, for a process that caches by itself.

pub(crate) mod drain;
pub(crate) mod effects;
pub(crate) mod follower;
pub(crate) mod solitary;
