//! Keeps a search on MySQL from missing an article whose document is being replaced.
//!
//! InnoDB's full-text index is no part of a statement's snapshot:
//!
//! 1. A writer begins to commit a new document, and the index forgets the old one.
//! 2. A search finds the new one in the index, and cannot see its row yet.
//! 3. The answer lacks an article that has the word both before and after.
//!
//! So replacements are counted, and a search that one has overlapped is run again once that has committed.
//! Whatever one of the two runs has missed, the other has found.

use freshet_cache::sql::Sql;
use freshet_host::{Failure, Result, Tx};
use sea_orm::{ConnectionTrait, DbErr};

use crate::dialect;

const COUNT: &str = "SELECT place FROM change_marks WHERE name = 'replacements'";

/// The number of replacements before a search. Other databases need none.
pub struct ReplacementWatch(Option<i64>);

/// Call it in the transaction that replaces a document. The row stays locked until the commit.
pub async fn count_one(tx: &Tx) -> Result<(), DbErr> {
    if !dialect::of(tx).full_text().is_transactional {
        let sql = "INSERT INTO change_marks VALUES ('replacements', 1) ON DUPLICATE KEY UPDATE place = place + 1";
        tx.execute_unprepared(sql).await?;
    }
    Ok(())
}

impl ReplacementWatch {
    pub async fn begin(db: &impl ConnectionTrait) -> Result<Self, DbErr> {
        let is_needed = !dialect::of(db).full_text().is_transactional;
        Ok(Self(if is_needed { Some(read(db, COUNT).await?) } else { None }))
    }

    /// Waits for a replacement that is under way.
    pub async fn has_seen_any(self, db: &impl ConnectionTrait) -> Result<bool, DbErr> {
        let Some(before) = self.0 else { return Ok(false) };
        match read(db, &format!("{COUNT} LOCK IN SHARE MODE")).await {
            Err(error) if Failure::of(&error) == Failure::Locked => Ok(true),
            now => Ok(now? != before),
        }
    }
}

async fn read(db: &impl ConnectionTrait, sql: &str) -> Result<i64, DbErr> {
    Ok(Sql::text(sql).one(db).await?.unwrap_or(0))
}
