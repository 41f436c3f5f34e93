//! The tables that the cache keeps in the database: the change log and the epoch.
//!
//! Invariant: a log row is deleted only once it is cleared in the current epoch, or together with the
//! start of a new one. So whoever reads the whole log and the epoch in one snapshot knows every change
//! that this epoch's keys may still lack.
//!
//! PostgreSQL's log is `UNLOGGED`, which spares writers its cost on disk and keeps it out of logical
//! replication. A crash empties it. A third table of that kind has one row, whose loss gives that away.

pub(crate) mod incarnation;
pub(crate) mod install;
pub(crate) mod reporter;
pub(crate) mod sweeper;

use sea_orm::{
    ConnectionTrait, DatabaseTransaction, DbBackend, DbErr, IsolationLevel, Statement,
    TransactionSession, TransactionTrait, Value,
};

use crate::{
    Catalog, Pool,
    source::{Epoch, Mask, Owner, new_epoch},
    sql::{Bindings, Dialect, inspect, witness},
};

/// Keeps a purge within a statement's deadline. A longer log takes several epochs.
const ROWS_PER_PURGE: i64 = 250_000;
const IDS_PER_DELETE: usize = 1024;
const EPOCH_SOURCE: i64 = -2;
const SERVER_SOURCE: i64 = -3;

pub(crate) struct Log {
    dialect: Dialect,
    changes: String,
    epoch: String,
    intact: String,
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
        Self {
            dialect: Dialect::new(backend),
            changes: name("changes"),
            epoch: name("epoch"),
            intact: name("log_intact"),
        }
    }

    fn tables(&self) -> [String; 3] {
        [&self.changes, &self.epoch, &self.intact].map(|name| self.dialect.quote(name))
    }

    pub async fn exists(&self, db: &impl ConnectionTrait) -> Result<bool, DbErr> {
        inspect::has_table(db, &self.epoch).await
    }

    pub async fn create(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        let [changes, epoch, _] = self.tables();
        // Within an epoch an id must not be reused, or a slow sweeper would delete an unseen change.
        let (id, options) = match self.dialect.backend {
            DbBackend::Postgres => ("BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", ""),
            DbBackend::MySql => ("BIGINT PRIMARY KEY", " ENGINE = InnoDB CHARACTER SET utf8mb4"),
            _ => ("INTEGER PRIMARY KEY AUTOINCREMENT", ""),
        };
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
        let [changes, _, intact] = self.tables();
        let mut statements = vec![format!("DELETE FROM {changes}")];
        match self.dialect.backend {
            DbBackend::Postgres => statements.extend([
                format!("ALTER TABLE {changes} SET UNLOGGED"),
                format!("CREATE UNLOGGED TABLE IF NOT EXISTS {intact} ()"),
            ]),
            DbBackend::MySql => {
                statements.push(format!("ALTER TABLE {changes} MODIFY id BIGINT NOT NULL"))
            }
            _ => {}
        }
        execute_all(db, &statements).await?;
        self.mark_intact(db).await
    }

    pub async fn remove(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        execute_all(db, &self.tables().map(|table| format!("DROP TABLE IF EXISTS {table}"))).await
    }

    pub async fn qualified_name(&self, db: &impl ConnectionTrait) -> Result<String, DbErr> {
        let [changes, ..] = self.tables();
        if self.dialect.backend != DbBackend::Postgres {
            return Ok(changes);
        }
        let sql = "SELECT COALESCE((SELECT CAST(CAST(relnamespace AS regnamespace) AS TEXT) FROM pg_class \
                   WHERE oid = to_regclass($1)), quote_ident(current_schema()))";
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
        let [_, epoch, _] = self.tables();
        Ok(inspect::names(db, &format!("SELECT {field} FROM {epoch}"), Vec::new()).await?.pop())
    }

    /// Also starts a new epoch.
    pub async fn set_fingerprint(
        &self,
        db: &impl ConnectionTrait,
        fingerprint: &str,
    ) -> Result<(), DbErr> {
        let ([_, epoch, _], mut values) = (self.tables(), Bindings::new(&self.dialect));
        let sql = format!(
            "UPDATE {epoch} SET epoch = {}, fingerprint = {}",
            values.bind(new_epoch()),
            values.bind(fingerprint)
        );
        db.execute_raw(values.finish(sql)).await.map(drop)
    }

    /// Reads the server's name and both tables in one statement, and so in one snapshot on one server.
    /// Reading the epoch first would not do:
    ///
    /// 1. A drain reads epoch A.
    /// 2. Another instance starts epoch B and caches a row, and a writer changes that row.
    /// 3. The drain reads the change, clears it in A alone, and deletes it.
    pub async fn read(&self, db: &impl ConnectionTrait, most: usize) -> Result<Contents, DbErr> {
        let ([changes, epoch, intact], backend) = (self.tables(), self.dialect.backend);
        let lost = match backend {
            DbBackend::Postgres => format!("CAST(NOT EXISTS (SELECT FROM {intact}) AS INTEGER)"),
            _ => "0".to_owned(),
        };
        let sql = format!(
            "SELECT epoch, {EPOCH_SOURCE}, 0, redis_identity, fingerprint FROM {epoch} \
             UNION ALL SELECT 0, {SERVER_SOURCE}, {lost}, {}, NULL UNION ALL SELECT * FROM \
             (SELECT id, source, changed, old_values, new_values FROM {changes} ORDER BY id LIMIT {}) AS backlog",
            witness::server_name(backend),
            most + 1
        );
        let (mut epoch, mut server, mut is_whole, mut entries) = (None, None, false, Vec::new());
        for row in db.query_all_raw(Statement::from_sql_and_values(backend, sql, [])).await? {
            let (id, source, changed, old, new): (_, _, _, Option<String>, Option<String>) =
                row.try_get_many_by_index()?;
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
        let [changes, epoch, _] = self.tables();
        for ids in ids.chunks(IDS_PER_DELETE) {
            let mut values = Bindings::new(&self.dialect);
            let listed =
                values.in_list("id", &ids.iter().copied().map(Value::from).collect::<Vec<_>>());
            let is_current = format!("(SELECT epoch FROM {epoch}) = {}", values.bind(in_epoch));
            if self.dialect.backend == DbBackend::MySql {
                let rows =
                    format!("SELECT id FROM {changes} WHERE {listed} LIMIT {IDS_PER_DELETE}");
                let sql = format!("{} WHERE {is_current}", delete_unlocked(&changes, &rows));
                let deleting = async {
                    let transaction = begin(pool, IsolationLevel::ReadCommitted).await?;
                    transaction.execute_raw(values.finish(sql)).await?;
                    transaction.commit().await
                };
                pool.in_time(deleting).await?;
            } else {
                let sql = format!("DELETE FROM {changes} WHERE {listed} AND {is_current}");
                pool.execute_raw(values.finish(sql)).await?;
            }
        }
        Ok(())
    }

    /// PostgreSQL's own vacuum comes once a minute, and until then each drain would read every dead row.
    pub async fn vacuum(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        if self.dialect.backend == DbBackend::Postgres {
            let [changes, ..] = self.tables();
            db.execute_unprepared(&format!(
                "VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP ON) {changes}"
            ))
            .await?;
        }
        Ok(())
    }

    /// Ends whichever epoch there is. It may be nested in the caller's transaction.
    pub async fn reset(&self, db: &impl TransactionTrait) -> Result<(), DbErr> {
        let ([_, epoch, _], transaction) = (self.tables(), db.begin().await?);
        let mut values = Bindings::new(&self.dialect);
        let sql = format!("UPDATE {epoch} SET epoch = {}", values.bind(new_epoch()));
        transaction.execute_raw(values.finish(sql)).await?;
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
        let ([_, epoch, _], mut values) = (self.tables(), Bindings::new(&self.dialect));
        let mut sql = format!("UPDATE {epoch} SET epoch = {}", values.bind(new_epoch()));
        if let Some(Owner { identity, redis_address }) = new_owner {
            let (identity, address) = (values.bind(identity), values.bind(redis_address));
            sql += &format!(", redis_identity = {identity}, redis_address = {address}");
        }
        sql += &format!(" WHERE epoch = {}", values.bind(ending));
        pool.in_time(async {
            let transaction = begin(pool, IsolationLevel::ReadCommitted).await?;
            if transaction.execute_raw(values.finish(sql)).await?.rows_affected() > 0 {
                self.purge(&transaction, ROWS_PER_PURGE).await?;
            }
            transaction.commit().await
        })
        .await
    }

    /// What it passes over or leaves is drained in the new epoch.
    async fn purge(&self, db: &impl ConnectionTrait, most: i64) -> Result<(), DbErr> {
        let [changes, ..] = self.tables();
        let first = format!("SELECT id FROM {changes} ORDER BY id LIMIT {most}");
        let sql = match self.dialect.backend {
            DbBackend::MySql => delete_unlocked(&changes, &first),
            _ => {
                format!("DELETE FROM {changes} WHERE id <= (SELECT MAX(id) FROM ({first}) AS seen)")
            }
        };
        db.execute_unprepared(&sql).await?;
        self.mark_intact(db).await
    }

    async fn mark_intact(&self, db: &impl ConnectionTrait) -> Result<(), DbErr> {
        if self.dialect.backend == DbBackend::Postgres {
            let [.., intact] = self.tables();
            let sql =
                format!("INSERT INTO {intact} SELECT WHERE NOT EXISTS (SELECT FROM {intact})");
            db.execute_unprepared(&sql).await?;
        }
        Ok(())
    }
}

/// For MySQL, where a `DELETE` that scans waits for the uncommitted changes of every open transaction.
/// MariaDB scans a short log whatever index it is told to use. `rows` must have a limit.
fn delete_unlocked(changes: &str, rows: &str) -> String {
    format!(
        "DELETE log FROM ({rows} FOR UPDATE SKIP LOCKED) AS seen \
         STRAIGHT_JOIN {changes} AS log FORCE INDEX (PRIMARY) ON log.id = seen.id"
    )
}

/// The level is never left to the server. At MySQL's default a delete locks the gaps too, which blocks
/// every writer's triggers, and at a stricter one PostgreSQL fails an update that has had to wait.
pub(crate) async fn begin(
    pool: &Pool,
    level: IsolationLevel,
) -> Result<DatabaseTransaction, DbErr> {
    let (db, backend) = (pool.connection(), pool.get_database_backend());
    let level = (backend != DbBackend::Sqlite).then_some(level);
    let transaction = db.begin_with_config(level, None).await?;
    if backend == DbBackend::Postgres {
        // If this connection goes silent, the server must let go of its locks.
        transaction
            .execute_unprepared("SET LOCAL idle_in_transaction_session_timeout = '10s'")
            .await?;
    }
    Ok(transaction)
}

async fn execute_all(db: &impl ConnectionTrait, statements: &[String]) -> Result<(), DbErr> {
    for statement in statements {
        db.execute_unprepared(statement).await?;
    }
    Ok(())
}
