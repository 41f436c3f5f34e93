//! The tables that the cache keeps in the database: the change log and the epoch.
//!
//! Invariant: a log row is deleted only once it is cleared in the current epoch, or together with the
//! start of a new one. So whoever reads the whole log and the epoch in one snapshot knows every change
//! that this epoch's keys may still lack.

pub(crate) mod fingerprint;
pub(crate) mod incarnation;
pub(crate) mod install;
pub(crate) mod reporter;
pub(crate) mod sweeper;

use std::time::Duration;

use sea_orm::{ConnectionTrait, DbBackend, DbErr, TransactionSession, TransactionTrait};

use crate::{
    Catalog, Pool,
    source::{Epoch, Mask, Owner, new_epoch},
    sql,
    sql::{
        Intent, Sql, Timeouts, begin, dialect,
        dialect::{Dialect, LogTables},
        inspect, is_among, quote, witness,
    },
};

/// Keeps a purge within a statement's deadline. A longer log takes several epochs.
const ROWS_PER_PURGE: i64 = 250_000;
const IDS_PER_DELETE: usize = 1024;
const EPOCH_SOURCE: i64 = -2;
const SERVER_SOURCE: i64 = -3;
/// If a connection goes silent, the server must let go of its locks.
pub(crate) const TIMEOUTS: Timeouts =
    Timeouts { lock: None, statement: None, idle: Some(Duration::from_secs(10)) };

pub(crate) struct Log {
    backend: DbBackend,
    dialect: &'static dyn Dialect,
    tables: LogTables,
    /// Not quoted.
    epoch_table: String,
}

pub(crate) struct Entry {
    pub id: i64,
    /// The index of a tracked table.
    pub source: i64,
    pub changed: Mask,
    pub old: Option<String>,
    pub new: Option<String>,
}

pub(crate) struct Contents {
    pub epoch: Epoch,
    pub fingerprint: String,
    /// The server that answered, if it takes writes.
    pub server: Option<String>,
    /// `None` if there are too many, or some are lost. A part of the log would prove nothing.
    pub entries: Option<Vec<Entry>>,
}

impl Log {
    pub fn new(catalog: &Catalog, backend: DbBackend) -> Self {
        let name = |suffix| format!("{}_{suffix}", catalog.application);
        let [changes, epoch, intact] =
            ["changes", "epoch", "log_intact"].map(|it| quote(backend, &name(it)));
        let tables = LogTables { changes, epoch, intact };
        Self { backend, dialect: dialect::of(backend), tables, epoch_table: name("epoch") }
    }

    pub async fn exists(&self, db: &impl ConnectionTrait) -> Result<bool, DbErr> {
        inspect::has_table(db, &self.epoch_table).await
    }

    pub async fn create(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        let LogTables { changes, epoch, .. } = &self.tables;
        let (id, options) = (self.dialect.log_id_type(), self.dialect.table_options());
        let statements = [
            format!(
                "CREATE TABLE IF NOT EXISTS {changes} (id {id}, source BIGINT NOT NULL, changed BIGINT NOT NULL, \
                 old_values TEXT, new_values TEXT){options}"
            ),
            format!(
                "CREATE TABLE IF NOT EXISTS {epoch} (id INTEGER PRIMARY KEY, epoch BIGINT NOT NULL, \
                 redis_identity TEXT NOT NULL, redis_address TEXT NOT NULL, fingerprint TEXT NOT NULL){options}"
            ),
            format!(
                "INSERT INTO {epoch} SELECT 1, 0, '', '', '' FROM (SELECT COUNT(*) AS held FROM {epoch}) AS counted \
                 WHERE held = 0"
            ),
        ];
        execute_all(db, &statements).await
    }

    /// Empties the log and gives it its present form, whichever release made it. No trigger may exist.
    pub async fn renew(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        db.execute_unprepared(&format!("DELETE FROM {}", self.tables.changes)).await?;
        execute_all(db, &self.dialect.renewing_log(&self.tables)).await?;
        self.mark_intact(db).await
    }

    pub async fn remove(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        let LogTables { changes, epoch, intact } = &self.tables;
        execute_all(
            db,
            &[changes, epoch, intact].map(|table| format!("DROP TABLE IF EXISTS {table}")),
        )
        .await
    }

    pub async fn qualified_name(&self, db: &impl ConnectionTrait) -> Result<String, DbErr> {
        let changes = &self.tables.changes;
        let Some(schema) = self.dialect.log_schema_query(&self.tables) else {
            return Ok(changes.clone());
        };
        Ok(format!("{}.{changes}", schema.all::<String>(db).await?.concat()))
    }

    pub async fn fingerprint(&self, db: &impl ConnectionTrait) -> Result<Option<String>, DbErr> {
        self.epoch_field(db, "fingerprint").await
    }

    pub async fn redis_address(&self, db: &impl ConnectionTrait) -> Result<Option<String>, DbErr> {
        Ok(self.epoch_field(db, "redis_address").await?.filter(|address| !address.is_empty()))
    }

    async fn epoch_field(
        &self,
        db: &impl ConnectionTrait,
        field: &str,
    ) -> Result<Option<String>, DbErr> {
        let epoch = &self.tables.epoch;
        sql!("SELECT {field} FROM {epoch}").one(db).await
    }

    /// Also starts a new epoch.
    pub async fn set_fingerprint(
        &self,
        db: &impl ConnectionTrait,
        fingerprint: &str,
    ) -> Result<(), DbErr> {
        sql!({self.starting_epoch()} ", fingerprint = " {fingerprint}).execute(db).await.map(drop)
    }

    /// Further assignments and a condition may follow.
    fn starting_epoch(&self) -> Sql {
        let epoch = &self.tables.epoch;
        sql!("UPDATE {epoch} SET epoch = " {new_epoch()})
    }

    /// Reads the server's name and both tables in one statement, and so in one snapshot on one server.
    /// Reading the epoch first would not do:
    ///
    /// 1. A drain reads epoch A.
    /// 2. Another instance starts epoch B and caches a row, and a writer changes that row.
    /// 3. The drain reads the change, clears it in A alone, and deletes it.
    pub async fn read(&self, db: &impl ConnectionTrait, most: usize) -> Result<Contents, DbErr> {
        let LogTables { changes, epoch, .. } = &self.tables;
        let lost = self.dialect.log_is_lost(&self.tables);
        let sql = format!(
            "SELECT epoch, {EPOCH_SOURCE}, 0, redis_identity, fingerprint FROM {epoch} \
             UNION ALL SELECT 0, {SERVER_SOURCE}, {lost}, {}, NULL UNION ALL SELECT * FROM \
             (SELECT id, source, changed, old_values, new_values FROM {changes} ORDER BY id LIMIT {}) AS backlog",
            witness::server_name(self.backend),
            self.dialect.log_limit(most + 1)
        );
        let (mut epoch, mut server, mut is_whole, mut entries) = (None, None, false, Vec::new());
        for (id, source, changed, old, new) in
            Sql::text(sql).all::<(_, _, _, Option<String>, Option<String>)>(db).await?
        {
            match source {
                EPOCH_SOURCE => {
                    let identity = old.unwrap_or_default();
                    epoch = Some((Epoch { id, identity }, new.unwrap_or_default()));
                }
                SERVER_SOURCE => (server, is_whole) = (old, changed == 0),
                _ => entries.push(Entry { id, source, changed, old, new }),
            }
        }
        let (epoch, fingerprint) =
            epoch.ok_or_else(|| DbErr::RecordNotFound("the cache's epoch".into()))?;
        let entries = (is_whole && entries.len() <= most).then_some(entries);
        Ok(Contents { epoch, fingerprint, server, entries })
    }

    /// Deletes exactly these. A range would not do, because ids do not commit in order. In another epoch
    /// it deletes nothing, because a restored database uses the same ids for other changes.
    pub async fn delete(&self, pool: &Pool, in_epoch: i64, ids: &[i64]) -> Result<(), DbErr> {
        let epoch = &self.tables.epoch;
        for ids in ids.chunks(IDS_PER_DELETE) {
            let is_current = sql!("(SELECT epoch FROM {epoch}) = " {in_epoch});
            let delete = self.dialect.deleting_from_log(
                &self.tables,
                is_among("id", ids),
                IDS_PER_DELETE,
                is_current,
            );
            if self.dialect.deletes_lock_gaps() {
                let deleting = async {
                    let transaction = begin(&pool.connection(), Intent::Write, TIMEOUTS).await?;
                    delete.execute(&transaction).await?;
                    transaction.commit().await
                };
                pool.in_time(deleting).await?;
            } else {
                delete.execute(pool).await?;
            }
        }
        Ok(())
    }

    pub async fn vacuum(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        execute_all(db, self.dialect.vacuuming_log(&self.tables).as_slice()).await
    }

    /// Ends whichever epoch there is. It may be nested in the caller's transaction.
    pub async fn reset(&self, db: &impl TransactionTrait) -> Result<(), DbErr> {
        let transaction = db.begin().await?;
        self.starting_epoch().execute(&transaction).await?;
        self.purge(&transaction, i64::MAX).await?;
        transaction.commit().await
    }

    /// Starts an epoch and purges the log, unless another instance has already ended the old one.
    /// They share a transaction, or a drain in between would take the old epoch to be up to date.
    pub async fn begin_epoch(
        &self,
        pool: &Pool,
        ending: i64,
        new_owner: Option<Owner<'_>>,
    ) -> Result<(), DbErr> {
        let mut update = self.starting_epoch();
        if let Some(Owner { identity, redis_address }) = new_owner {
            update
                .push(sql!(", redis_identity = " {identity} ", redis_address = " {redis_address}));
        }
        update.push(sql!(" WHERE epoch = " {ending}));
        pool.in_time(async {
            let transaction = begin(&pool.connection(), Intent::Write, TIMEOUTS).await?;
            if update.execute(&transaction).await? > 0 {
                self.purge(&transaction, ROWS_PER_PURGE).await?;
            }
            transaction.commit().await
        })
        .await
    }

    /// What it passes over or leaves is drained in the new epoch.
    async fn purge(&self, db: &impl ConnectionTrait, most: i64) -> Result<(), DbErr> {
        let changes = &self.tables.changes;
        let first = sql!("SELECT id FROM {changes} ORDER BY id LIMIT {most}");
        self.dialect.purging_log(&self.tables, first).execute(db).await?;
        self.mark_intact(db).await
    }

    async fn mark_intact(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        execute_all(db, self.dialect.marking_log_intact(&self.tables).as_slice()).await
    }
}

async fn execute_all(db: &impl ConnectionTrait, statements: &[String]) -> Result<(), DbErr> {
    for statement in statements {
        db.execute_unprepared(statement).await?;
    }
    Ok(())
}
