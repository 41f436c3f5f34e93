//! What a transaction is for, and how long it may wait.

use std::time::Duration;

/// What a transaction is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Each statement sees what others have committed, and locks only the rows that it writes.
    Write,
    /// It writes, and fails unless it could have run before or after each other transaction of this kind.
    SerializableWrite,
    /// It reads one state throughout, and blocks no writer.
    Snapshot,
}

/// Limits that the server enforces, where it can for one transaction alone. They let it release the locks of a
/// client that it can no longer reach.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timeouts {
    /// On waiting for a lock.
    pub lock: Option<Duration>,
    /// On one statement.
    pub statement: Option<Duration>,
    /// On the time between two statements.
    pub idle: Option<Duration>,
}
