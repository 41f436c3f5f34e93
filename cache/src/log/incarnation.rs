//! Tells a database from its copies, and from its own earlier and later states.
//!
//! A copy holds the same epoch as its original, and so does a replica or a restored backup. What none
//! of them can share is the server that runs it, when that started, and when its triggers were made.

use std::{collections::BTreeMap, time::Duration};

use sea_orm::{ConnectionTrait, DbErr};
use tokio::time::Instant;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Catalog,
    sql::{Sql, dialect, inspect},
    tracking::Tracked,
};

/// A restore that no change of server gives away shows after this and one drain, so within a lease.
const REINSPECT_AFTER: Duration = Duration::from_millis(500);

/// What costs too much to ask in every drain.
#[derive(Clone)]
pub(crate) struct Inspection {
    taken: Instant,
    pub has_all_triggers: bool,
    marks: String,
}

impl Inspection {
    pub async fn take(
        db: &impl ConnectionTrait,
        catalog: &Catalog,
        tables: &[Tracked],
    ) -> Result<Self, DbErr> {
        let taken = Instant::now();
        let triggers = inspect::triggers(db, &catalog.application).await?;
        let has_all_triggers =
            inspect::are_in_place(&triggers, catalog, tables, db.get_database_backend());
        let made: BTreeMap<_, _> = triggers.iter().map(|(name, (_, mark))| (name, mark)).collect();
        let (mut marks, dialect) = (format!("{made:?}"), dialect::of(db.get_database_backend()));
        for query in dialect.incarnation_queries() {
            for row in Sql::text(*query).rows(db).await? {
                let answer = row.try_get_by_index(row.column_names().len() - 1)?;
                marks += &format!(" {}", dialect.incarnation_mark(answer));
            }
        }
        Ok(Self { taken, has_all_triggers, marks })
    }

    pub fn is_due(&self) -> bool {
        self.taken.elapsed() > REINSPECT_AFTER
    }

    /// Names the database on `server`, as it has been since it was started, copied or restored.
    pub fn incarnation(&self, server: &str) -> u64 {
        xxh3_64(format!("{server} {}", self.marks).as_bytes())
    }
}

/// The start of the identity of each epoch on this database.
pub(crate) fn prefix(incarnation: u64) -> String {
    format!("{incarnation:016x} ")
}
