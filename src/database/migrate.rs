//! Brings the tables and the cache's triggers up to date, once, however many instances start together.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, ensure};
use freshet_migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbBackend, DbErr};

use super::{
    Database, Failure, hosted_api,
    occupants::{COMMUNITY_TABLES, is_community_name},
    statement, texts,
};
use crate::cached::Cached;

/// "freshet" in ASCII.
const POSTGRES_LOCK: i64 = 0x0066_7265_7368_6574;

/// A transaction that only one instance can have at a time.
pub struct Turn(pub DatabaseTransaction);

impl Turn {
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
        let lock = match db.backend() {
            DbBackend::Postgres => &format!("SELECT pg_advisory_xact_lock({POSTGRES_LOCK})"),
            DbBackend::MySql => "DO GET_LOCK(SHA2(CONCAT('freshet', DATABASE()), 256), 3600)",
            // The transaction is itself the lock.
            _ => return Ok(Self(transaction)),
        };
        transaction.execute_unprepared(lock).await?;
        Ok(Self(transaction))
    }

    /// Commits if all has gone well.
    pub async fn end(self, outcome: Result<()>) -> Result<()> {
        if self.0.get_database_backend() == DbBackend::MySql {
            self.0.execute_unprepared("DO RELEASE_ALL_LOCKS()").await?;
        }
        outcome?;
        Ok(self.0.commit().await?)
    }
}

pub async fn apply(db: &Database) -> Result<()> {
    let turn = Turn::take(db).await?;
    let migrated = async {
        let transaction = &turn.0;
        Migrator::install(transaction).await?;
        if db.backend() == DbBackend::MySql && has_orphaned_triggers(db).await {
            adopt_triggers(transaction).await?;
        }
        if has_pending(transaction).await? {
            Migrator::up(transaction, None).await.map_err(explain)?;
        }
        Cached::catalog().install(transaction).await?;
        hosted_api::shut_out(transaction, COMMUNITY_TABLES).await
    };
    let outcome = migrated.await;
    turn.end(outcome).await
}

async fn has_orphaned_triggers(db: &Database) -> bool {
    let failure = db.probe().await.err().and_then(|error| error.database_cause().map(Failure::of));
    failure == Some(Failure::TriggerOwnerGone)
}

/// Makes each of MySQL's triggers anew, as the present user. The lock keeps writes out in between.
async fn adopt_triggers(db: &impl ConnectionTrait) -> Result<(), DbErr> {
    let sql = "SELECT CAST(event_object_table AS CHAR), CAST(trigger_name AS CHAR), \
               CAST(CONCAT_WS(' ', action_timing, event_manipulation) AS CHAR), CAST(action_statement AS CHAR) \
               FROM information_schema.triggers WHERE event_object_schema = DATABASE() ORDER BY action_order";
    let rows = db.query_all_raw(statement(db, sql, [])).await?;
    let mut triggers: Vec<(String, String, String, String)> =
        rows.iter().map(|row| row.try_get_many_by_index()).collect::<Result<_, _>>()?;
    triggers.retain(|(table, ..)| is_community_name(table));
    let tables: BTreeSet<_> =
        triggers.iter().map(|(table, ..)| format!("`{table}` WRITE")).collect();
    db.execute_unprepared(&format!("LOCK TABLES {}", Vec::from_iter(tables).join(", "))).await?;
    for (table, name, event, body) in triggers {
        db.execute_unprepared(&format!("DROP TRIGGER `{name}`")).await?;
        db.execute_unprepared(&format!(
            "CREATE TRIGGER `{name}` {event} ON `{table}` FOR EACH ROW {body}"
        ))
        .await?;
    }
    db.execute_unprepared("UNLOCK TABLES").await.map(drop)
}

/// It is an error if the database is from a later release.
pub async fn has_pending(db: &impl ConnectionTrait) -> Result<bool> {
    let known: Vec<_> =
        Migrator::migrations().iter().map(|migration| migration.name().to_owned()).collect();
    let applied = texts(db, "SELECT version FROM seaql_migrations").await?;
    for version in &applied {
        ensure!(
            known.contains(version),
            "the database is from a later release (migration {version}); upgrade Freshet"
        );
    }
    Ok(applied.len() < known.len())
}

fn explain(error: DbErr) -> anyhow::Error {
    if error.to_string().contains("log_bin_trust_function_creators") {
        return anyhow!(
            "MySQL refuses triggers while its binary log is on (error 1419); \
             have an administrator run SET GLOBAL log_bin_trust_function_creators = 1"
        );
    }
    anyhow!("a migration failed: {error}")
}
