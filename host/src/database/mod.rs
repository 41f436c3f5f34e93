//! Connects to the database, and runs writes that behave alike on each kind.
//!
//! - `url` and `pool` open connections, and `handle` is what the rest of a server holds.
//! - `write_queue` decides which write goes next, and `transaction` runs it.
//! - `breaks` keeps a long job from shutting out SQLite's other writers.
//! - `health` finds out whether writes work, and `migration_lock` lets one instance migrate at a time.

mod breaks;
mod handle;
mod health;
mod migration_lock;
mod pool;
mod transaction;
pub mod url;
mod write_queue;

pub use handle::Database;
pub use migration_lock::MigrationLock;
pub use transaction::{LOCK_TIMEOUT, Tx};
pub use url::DatabaseUrl;
pub use write_queue::LockKey;
