//! What each database's module must say of locks, writes and their refusals.

use freshet_cache::Pool;
use sea_orm::prelude::async_trait::async_trait;
use sqlx::error::DatabaseError;

#[async_trait]
pub trait WriteDialect {
    /// What ends a `SELECT` so that it takes this lock on its rows. It is empty where a writer has the whole database.
    fn lock_clause(&self, lock: Lock) -> &'static str;

    /// What follows the table's name in an `INSERT` that gives no column.
    fn no_values(&self) -> &'static str {
        "DEFAULT VALUES"
    }

    /// What ends an `INSERT` so that it gives these outputs, if the server can.
    fn returning_inserted(&self, outputs: &str) -> String {
        format!("RETURNING {outputs}")
    }

    /// Whether an `UPDATE` takes `RETURNING`.
    fn returns_updated(&self) -> bool {
        true
    }

    /// Selects as text the number that a counter has last given this connection.
    fn last_counted_query(&self) -> Option<&'static str> {
        None
    }

    /// `None` unless a write was refused for what it would have stored. It may read the catalog.
    async fn violation(&self, db: &Pool, refusal: &dyn DatabaseError) -> Option<Violation>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lock {
    /// Nobody may change the row.
    Share,
    /// Nobody else may change it or rely on it.
    Update,
    /// Nor may anyone refer to it.
    Delete,
}

/// A constraint that a write has broken.
pub struct Violation {
    pub kind: Constraint,
    /// SQL that names its columns, or nothing.
    pub subject: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Constraint {
    Unique,
    ForeignKey,
    /// A row-level policy, or a trigger that speaks for one.
    Policy,
    /// A check, a column's type, or a trigger.
    Other,
}
