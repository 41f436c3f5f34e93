//! Tells a database from its copies, and from its own earlier and later states.
//!
//! A copy holds the same epoch as its original, and so does a replica or a restored backup. What none
//! of them can share is the server that runs it, when that started, and when its triggers were made.

use std::{collections::BTreeMap, os::unix::fs::MetadataExt, time::Duration};

use sea_orm::{ConnectionTrait, DbBackend, DbErr, Statement};
use tokio::time::Instant;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Catalog, sql::inspect, tracking::Tracked};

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
        let marks = format!("{made:?} {}{}", start_of_server(db).await?, truncations(db).await?);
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

async fn start_of_server(db: &impl ConnectionTrait) -> Result<String, DbErr> {
    let ask = async |sql| inspect::names(db, sql, Vec::new()).await.map(|names| names.concat());
    match db.get_database_backend() {
        // It is part of the server's name.
        DbBackend::Postgres => Ok(String::new()),
        // Above a counter, this number holds the second of the start. A carry only costs an epoch.
        DbBackend::MySql => ask("SELECT CAST(UUID_SHORT() >> 24 AS CHAR)").await,
        _ => Ok(identify_file(&ask("SELECT file FROM pragma_database_list WHERE seq = 0").await?)),
    }
}

/// MySQL runs no trigger for `TRUNCATE`, and shows an ordinary user only how many the whole server has begun.
/// One that waits for its table keeps new readers waiting too, so the next epoch cannot be filled before it.
async fn truncations(db: &impl ConnectionTrait) -> Result<String, DbErr> {
    if db.get_database_backend() != DbBackend::MySql {
        return Ok(String::new());
    }
    let count = Statement::from_string(DbBackend::MySql, "SHOW GLOBAL STATUS LIKE 'Com_truncate'");
    let count = db.query_one_raw(count).await?.map(|row| row.try_get_by_index::<String>(1));
    Ok(format!(" {}", count.transpose()?.unwrap_or_default()))
}

/// SQLite's `-shm` file lasts while any process has the database open, so it stands for a server. The
/// path is left out, since two containers may mount one file in different places.
fn identify_file(path: &str) -> String {
    let file = std::fs::metadata(format!("{path}-shm")).or_else(|_| std::fs::metadata(path));
    format!("{:?}", file.ok().map(|file| (file.ino(), file.created().map_err(|_| file.dev()))))
}
