//! Lets one instance change the tables at a time, however many start together.

use anyhow::Result;
use sea_orm::{ConnectionTrait, DatabaseTransaction};

use super::handle::Database;
use crate::{dialect, dialect::Failure};

/// A transaction that only one instance can have at a time.
pub struct MigrationLock(DatabaseTransaction);

impl MigrationLock {
    /// Waits until no other instance has it.
    pub async fn take(db: &Database) -> Result<Self> {
        let is_locked =
            |error: &anyhow::Error| error.downcast_ref().map(Failure::of) == Some(Failure::Locked);
        // SQLite gives up after a few seconds, and another instance may migrate for longer.
        let transaction = loop {
            match db.begin().await {
                Err(error) if is_locked(&error) => {
                    tracing::warn!("waiting for another writer of the database")
                }
                outcome => break outcome?,
            }
        };
        if let Some(lock) = dialect::of(db.backend()).taking_migration_lock() {
            transaction.execute_unprepared(&lock).await?;
        }
        Ok(Self(transaction))
    }

    /// The transaction that holds it.
    pub fn transaction(&self) -> &DatabaseTransaction {
        &self.0
    }

    /// Commits if all has gone well.
    pub async fn end(self, outcome: Result<()>) -> Result<()> {
        if let Some(release) = dialect::of(self.0.get_database_backend()).releasing_migration_lock()
        {
            self.0.execute_unprepared(release).await?;
        }
        outcome?;
        Ok(self.0.commit().await?)
    }
}
