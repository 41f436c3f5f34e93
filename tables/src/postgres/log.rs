//! Reads and empties the log, and keeps the triggers appending to it.
//!
//! While no instance runs, nobody empties the log. So the triggers append only until the second that the
//! sequence `heartbeat` holds, which instances keep moving on. A trigger that skips a change puts its
//! transaction's id in the sequence `skipped`. Sequences take no part in transactions, so neither is waited for.
//!
//! Invariant: nothing is cached while `skipped` differs from the site's `mark`, and the mark is set only with a
//! new epoch, after every transaction that had skipped a change has ended. Otherwise:
//!
//! 1. A transaction changes a row while no instance runs, and stays open.
//! 2. An instance starts an epoch, and caches the old row.
//! 3. The transaction commits, and nothing in the log tells of it.

use std::time::Duration;

use freshet_cache::{
    Pool,
    guest::{Owner, server_name},
    sql,
    sql::{Intent, Sql, Timeouts, begin},
};
use freshet_host::Failure;
use sea_orm::{ConnectionTrait, DbErr};
use serde::Deserialize;
use serde_json::Value;

use super::{
    objects::{BACKEND, Objects, parsed},
    shape::Shape,
};

/// How long the triggers go on appending after the last instance has stopped, in seconds.
const HEARTBEAT: u32 = 10;
const RENEWED_AFTER: u32 = 2;
/// Each drain scans all of the log's pages, and no vacuum frees those that an old snapshot could see.
const MOST_BYTES: u32 = 32 << 20;
/// Were the database's default `SERIALIZABLE`, reading the log could abort a transaction that appends to it.
const HARMLESSLY: &str = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;";
/// If a connection goes silent, the server must let go of the log.
const TIMEOUTS: Timeouts =
    Timeouts { lock: None, statement: None, idle: Some(Duration::from_secs(10)) };

pub struct Log<'a> {
    pub db: &'a Pool,
    pub objects: &'a Objects,
}

/// All from one snapshot, and one server.
#[derive(Deserialize)]
pub struct Contents {
    /// `None` unless it takes writes.
    pub server: Option<String>,
    /// Since it is seen with the epoch, it is no older than that of whoever began the epoch.
    pub shape: Shape,
    /// A crash leaves none, and loading a dump adds one.
    pub sites: Vec<SiteRow>,
    pub skipped: i64,
    /// Negative once it has run out.
    seconds_left: f64,
    /// Then no rows have been read.
    pub is_bloated: bool,
    /// Each with its transaction's id, and its source.
    pub rows: Vec<(i64, Option<i64>, Option<Vec<Value>>)>,
}

#[derive(Deserialize)]
pub struct SiteRow {
    pub epoch: i64,
    pub identity: Option<String>,
    pub fingerprint: Option<String>,
    pub mark: i64,
}

impl Log<'_> {
    /// It gives one row more than `most`, if there are that many. `shape` is an expression for [`Contents::shape`].
    pub async fn read(&self, most: usize, shape: &Sql) -> Result<Contents, DbErr> {
        match self.read_committed(self.reading(most, "seen", shape)).await {
            // A value may not be valid text. Without its values, a row stands for its whole table.
            Err(error) if Failure::of(&error) == Failure::Other => {
                self.read_committed(self.reading(most, "NULL", shape)).await
            }
            contents => contents,
        }
    }

    /// Each mutation waits for this, so it takes a transaction only where the database's default level calls for one.
    async fn read_committed(&self, reading: Sql) -> Result<Contents, DbErr> {
        let reading =
            sql!({reading} " WHERE current_setting('transaction_isolation') = 'read committed'");
        if let Some(json) = reading.clone().one::<String>(self.db).await? {
            return parsed(&json);
        }
        let transaction = begin(&self.db.connection(), Intent::Write, TIMEOUTS).await?;
        let json = reading.one::<String>(&transaction).await?;
        transaction.commit().await?;
        parsed(&json.unwrap_or_default())
    }

    fn reading(&self, most: usize, seen: &str, shape: &Sql) -> Sql {
        let Objects { log, heartbeat, skipped, site, .. } = self.objects;
        let (server, site, limit) = (server_name(BACKEND), &site.table, most + 1);
        sql!(
            "WITH bloated AS (SELECT pg_relation_size('{log}') > {MOST_BYTES})
             SELECT CAST(json_build_object('is_bloated', (TABLE bloated), 'server', {server}, 'shape', " {shape} ",
                'sites', ARRAY(SELECT row_to_json(it) FROM (SELECT epoch, identity, fingerprint, mark FROM {site}) AS it),
                'skipped', (SELECT last_value FROM {skipped}),
                'seconds_left', (SELECT last_value - date_part('epoch', clock_timestamp()) FROM {heartbeat}),
                'rows', ARRAY(SELECT json_build_array(CAST(CAST(xmin AS TEXT) AS BIGINT), source, {seen})
                    FROM {log} WHERE NOT (TABLE bloated) LIMIT {limit})) AS TEXT)"
        )
    }

    pub async fn keep_appending(&self, contents: &Contents) -> Result<(), DbErr> {
        let heartbeat = &self.objects.heartbeat;
        if contents.seconds_left < (HEARTBEAT - RENEWED_AFTER).into() {
            let until =
                format!("CAST(date_part('epoch', clock_timestamp()) AS BIGINT) + {HEARTBEAT}");
            self.run(&format!("SELECT setval('{heartbeat}', {until})")).await?;
        }
        Ok(())
    }

    /// Stops the triggers first, so that none waits for this. It fails while anyone else uses the log.
    pub async fn shrink(&self) -> Result<bool, DbErr> {
        let Objects { log, heartbeat, site, .. } = self.objects;
        self.run(&format!("SELECT setval('{heartbeat}', 1)")).await?;
        self.run(&format!(
            "DO $$ BEGIN LOCK {log} NOWAIT; TRUNCATE {log}; {}; EXCEPTION WHEN OTHERS THEN NULL; END $$",
            site.resetting()
        ))
        .await?;
        let sql = format!("SELECT 'small' WHERE pg_relation_size('{log}') <= {MOST_BYTES}");
        Ok(!Sql::text(&sql).all::<String>(self.db).await?.is_empty())
    }

    /// As a trigger does that skips a change.
    pub async fn note_gap(&self) -> Result<(), DbErr> {
        let sql = format!("SELECT setval('{}', txid_current())", self.objects.skipped);
        self.run(&sql).await.map(drop)
    }

    /// Starts an epoch that covers all changes up to those of `skipped`, unless one of them may yet commit.
    /// `setval` keeps its lock until its transaction has ended.
    pub async fn resume(&self, ending: i64, skipped: i64) -> Result<bool, DbErr> {
        let sql = format!(
            "SELECT mode FROM pg_locks WHERE relation = CAST('{}' AS regclass) AND mode = 'RowExclusiveLock' \
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
            self.objects.skipped
        );
        let has_ended = Sql::text(&sql).all::<String>(self.db).await?.is_empty();
        if has_ended {
            self.replace_epoch(ending, None, &format!(", mark = {skipped}")).await?;
        }
        Ok(has_ended)
    }

    pub async fn begin_epoch(&self, ending: i64, owner: Option<Owner<'_>>) -> Result<(), DbErr> {
        self.replace_epoch(ending, owner, "").await
    }

    /// One statement, or a drain in between would take the old epoch to be up to date.
    async fn replace_epoch(
        &self,
        ending: i64,
        owner: Option<Owner<'_>>,
        more: &str,
    ) -> Result<(), DbErr> {
        let (log, ending) = (&self.objects.log, self.objects.site.ending(ending, owner, more));
        let sql = format!(
            "WITH ended AS ({ending} RETURNING 1) DELETE FROM {log} WHERE EXISTS (TABLE ended)"
        );
        if self.run(&sql).await? > 0 {
            self.vacuum().await?;
        }
        Ok(())
    }

    /// Leaves one row, whose mark calls for a new epoch.
    pub async fn renew_site(&self, fingerprint: &str) -> Result<(), DbErr> {
        let site = &self.objects.site.table;
        let sql = format!(
            "LOCK {site} IN EXCLUSIVE MODE; DELETE FROM {site} WHERE (SELECT count(*) FROM {site}) > 1; \
             INSERT INTO {site} (fingerprint) SELECT '{fingerprint}' WHERE NOT EXISTS (TABLE {site})"
        );
        self.run(&sql).await.map(drop)
    }

    /// A transaction's rows are all seen together, so its id names them. They are looked up in an object,
    /// since for a list or a join the planner may choose a nested loop.
    pub async fn delete(&self, in_epoch: i64, transactions: &[i64]) -> Result<u64, DbErr> {
        let Objects { log, site, .. } = self.objects;
        let ids = Vec::from_iter(transactions.iter().map(|id| format!("\"{id}\":0"))).join(",");
        self.run(&format!(
            "DELETE FROM {log} WHERE jsonb_exists('{{{ids}}}', CAST(xmin AS TEXT)) \
             AND EXISTS (SELECT FROM {} WHERE epoch = {in_epoch})",
            site.table
        ))
        .await
    }

    /// PostgreSQL's own vacuum comes once a minute, and until then the log would grow.
    pub async fn vacuum(&self) -> Result<(), DbErr> {
        self.db
            .execute_unprepared(&format!("VACUUM (SKIP_LOCKED) {}", self.objects.log))
            .await
            .map(drop)
    }

    async fn run(&self, sql: &str) -> Result<u64, DbErr> {
        Ok(self.db.execute_unprepared(&format!("{HARMLESSLY} {sql}")).await?.rows_affected())
    }
}
