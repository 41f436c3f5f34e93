//! The two tables that the cache keeps in the database: the change log and the epoch.
//!
//! Invariant: a log row is deleted only once it is cleared in the current epoch, or together with the
//! start of a new one. So whoever reads the whole log and the epoch in one snapshot knows every change
//! that this epoch's keys may still lack.

use sea_orm::{
    ConnectionTrait, DbBackend, DbErr, IsolationLevel, Statement, TransactionSession,
    TransactionTrait, Value,
};

use super::tracking::Mask;
use crate::{
    Catalog,
    sql::{Bindings, Dialect, inspect},
};

/// With more changes than this waiting, starting a new epoch is quicker than draining them.
const LONGEST_BACKLOG: usize = 20_000;
const IDS_PER_DELETE: usize = 1024;
/// The source of a change that no table explains, such as a `TRUNCATE`.
pub(crate) const UNKNOWN_SOURCE: i64 = -1;
const EPOCH_SOURCE: i64 = -2;

pub(crate) struct Log {
    dialect: Dialect,
    changes: String,
    epoch: String,
}

pub(crate) struct Change {
    pub id: i64,
    /// The index of a tracked table.
    pub source: i64,
    pub changed: Mask,
    pub old: Option<String>,
    pub new: Option<String>,
}

pub(crate) struct Epoch {
    pub id: i64,
    /// Of the Redis that holds this epoch's keys.
    pub identity: String,
    pub fingerprint: String,
}

pub(crate) struct Backlog {
    pub epoch: Epoch,
    /// `None` if there are too many. A part of the log would prove nothing.
    pub changes: Option<Vec<Change>>,
}

/// Who takes over from an epoch.
pub(crate) struct Succession<'a> {
    pub ending: i64,
    /// The new identity and its address, unless they stay.
    pub redis: Option<(&'a str, &'a str)>,
}

impl Log {
    pub fn new(catalog: &Catalog, backend: DbBackend) -> Self {
        let name = |suffix| format!("{}_{suffix}", catalog.application);
        Self { dialect: Dialect::new(backend), changes: name("changes"), epoch: name("epoch") }
    }

    fn tables(&self) -> [String; 2] {
        [&self.changes, &self.epoch].map(|name| self.dialect.quote(name))
    }

    pub async fn exists(&self, db: &impl ConnectionTrait) -> Result<bool, DbErr> {
        inspect::has_table(db, &self.epoch).await
    }

    pub async fn create(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        let [changes, epoch] = self.tables();
        // An id must never be reused, or a slow sweeper would delete a change that it has not seen.
        let (id, options) = match self.dialect.backend {
            DbBackend::Postgres => ("BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", ""),
            DbBackend::MySql => {
                ("BIGINT AUTO_INCREMENT PRIMARY KEY", " ENGINE = InnoDB CHARACTER SET utf8mb4")
            }
            _ => ("INTEGER PRIMARY KEY AUTOINCREMENT", ""),
        };
        for statement in [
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
        ] {
            db.execute_unprepared(&statement).await?;
        }
        Ok(())
    }

    pub async fn remove(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        for table in self.tables() {
            db.execute_unprepared(&format!("DROP TABLE IF EXISTS {table}")).await?;
        }
        Ok(())
    }

    pub async fn qualified_name(&self, db: &impl ConnectionTrait) -> Result<String, DbErr> {
        let [changes, _] = self.tables();
        if self.dialect.backend != DbBackend::Postgres {
            return Ok(changes);
        }
        let sql = "SELECT CAST(CAST(relnamespace AS regnamespace) AS TEXT) FROM pg_class WHERE oid = to_regclass($1)";
        Ok(format!(
            "{}.{changes}",
            inspect::names(db, sql, vec![changes.as_str().into()]).await?.concat()
        ))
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
        let [_, epoch] = self.tables();
        Ok(inspect::names(db, &format!("SELECT {field} FROM {epoch}"), Vec::new()).await?.pop())
    }

    /// Also starts a new epoch.
    pub async fn set_fingerprint(
        &self,
        db: &impl ConnectionTrait,
        fingerprint: &str,
    ) -> Result<(), DbErr> {
        let ([_, epoch], mut values) = (self.tables(), Bindings::new(&self.dialect));
        let sql = format!(
            "UPDATE {epoch} SET epoch = {}, fingerprint = {}",
            values.bind(new_epoch()),
            values.bind(fingerprint)
        );
        db.execute_raw(values.finish(sql)).await.map(drop)
    }

    /// Reads both tables in one statement, and so in one snapshot. Reading the epoch first would not do:
    ///
    /// 1. A drain reads epoch A.
    /// 2. Another instance starts epoch B and caches a row, and a writer changes that row.
    /// 3. The drain reads the change, clears it in A alone, and deletes it.
    pub async fn read(&self, db: &impl ConnectionTrait) -> Result<Backlog, DbErr> {
        let [changes, epoch] = self.tables();
        let sql = format!(
            "SELECT epoch, {EPOCH_SOURCE}, 0, redis_identity, fingerprint FROM {epoch} UNION ALL SELECT * FROM \
             (SELECT id, source, changed, old_values, new_values FROM {changes} ORDER BY id LIMIT {}) AS backlog",
            LONGEST_BACKLOG + 1
        );
        let (mut epoch, mut changes) = (None, Vec::new());
        for row in db.query_all_raw(Statement::from_string(self.dialect.backend, sql)).await? {
            let (id, source, changed, old, new): (_, _, _, Option<String>, Option<String>) =
                row.try_get_many_by_index()?;
            if source == EPOCH_SOURCE {
                epoch = Some(Epoch {
                    id,
                    identity: old.unwrap_or_default(),
                    fingerprint: new.unwrap_or_default(),
                });
            } else {
                changes.push(Change { id, source, changed, old, new });
            }
        }
        let epoch = epoch.ok_or_else(|| DbErr::RecordNotFound("the cache's epoch".into()))?;
        Ok(Backlog { epoch, changes: (changes.len() <= LONGEST_BACKLOG).then_some(changes) })
    }

    /// Deletes exactly these. A range would not do, because ids do not commit in order.
    pub async fn delete(
        &self,
        db: &(impl ConnectionTrait + TransactionTrait),
        ids: &[i64],
    ) -> Result<(), DbErr> {
        let [changes, _] = self.tables();
        for ids in ids.chunks(IDS_PER_DELETE) {
            let mut values = Bindings::new(&self.dialect);
            let matches =
                values.in_list("id", &ids.iter().copied().map(Value::from).collect::<Vec<_>>());
            let mut sql = format!("DELETE FROM {changes} WHERE {matches}");
            if self.dialect.backend == DbBackend::Postgres {
                // If a crash undoes this, the changes are only cleared again, so it need not wait for the disk.
                sql += " AND (SELECT set_config('synchronous_commit', 'off', true)) IS NOT NULL";
            }
            if self.dialect.backend == DbBackend::MySql {
                let transaction = self.begin(db).await?;
                transaction.execute_raw(values.finish(sql)).await?;
                transaction.commit().await?;
            } else {
                db.execute_raw(values.finish(sql)).await?;
            }
        }
        Ok(())
    }

    /// PostgreSQL's own vacuum comes once a minute, and until then each drain would read every dead row.
    pub async fn vacuum(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        if self.dialect.backend == DbBackend::Postgres {
            let [changes, _] = self.tables();
            db.execute_unprepared(&format!(
                "VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP ON) {changes}"
            ))
            .await?;
        }
        Ok(())
    }

    pub async fn purge(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        let [changes, _] = self.tables();
        db.execute_unprepared(&format!("DELETE FROM {changes}")).await.map(drop)
    }

    /// Starts an epoch and purges the log, unless another instance has already ended the old one.
    /// They share a transaction, or a drain in between would take the old epoch to be up to date.
    pub async fn begin_epoch(
        &self,
        db: &impl TransactionTrait,
        succession: Option<Succession<'_>>,
    ) -> Result<(), DbErr> {
        // A reset may be nested in the caller's transaction, whose isolation cannot be changed.
        let transaction =
            if succession.is_some() { self.begin(db).await? } else { db.begin().await? };
        let ([_, epoch], mut values) = (self.tables(), Bindings::new(&self.dialect));
        let mut sql = format!("UPDATE {epoch} SET epoch = {}", values.bind(new_epoch()));
        if let Some(Succession { ending, redis }) = succession {
            if let Some((identity, address)) = redis {
                sql += &format!(
                    ", redis_identity = {}, redis_address = {}",
                    values.bind(identity),
                    values.bind(address)
                );
            }
            sql += &format!(" WHERE epoch = {}", values.bind(ending));
        }
        if transaction.execute_raw(values.finish(sql)).await?.rows_affected() > 0 {
            self.purge(&transaction).await?;
        }
        transaction.commit().await
    }

    /// At MySQL's default level a delete locks the gaps too, which blocks every writer's triggers.
    async fn begin<D: TransactionTrait>(&self, db: &D) -> Result<D::Transaction, DbErr> {
        let level =
            (self.dialect.backend == DbBackend::MySql).then_some(IsolationLevel::ReadCommitted);
        db.begin_with_config(level, None).await
    }
}

/// Random, so that a restored database cannot count its way back to an epoch whose keys still exist.
fn new_epoch() -> i64 {
    rand::random_range(1..i64::MAX)
}
