//! Brings the tables and the cache's triggers up to date, once, however many instances start together.

use anyhow::{Result, anyhow, ensure};
use freshet_cache::sql;
use freshet_entity::tag;
use freshet_host::{Database, Failure, MigrationLock, Tx};
use freshet_migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DbErr, EntityTrait, IntoActiveModel};

use super::occupants::COMMUNITY_TABLES;
use crate::{calendar::Calendar, declarations, dialect};

/// Applies pending migrations, and installs what the cache needs.
pub async fn migrate(db: &Database) -> Result<()> {
    let (lock, dialect) = (MigrationLock::take(db).await?, dialect::of(db.pool()));
    let migrated = async {
        let transaction = lock.transaction();
        Migrator::install(transaction).await?;
        if dialect.triggers_have_owners() && has_orphaned_triggers(db).await {
            dialect.adopt_triggers(transaction, COMMUNITY_TABLES).await?;
        }
        if has_pending_migrations(transaction).await? {
            Migrator::up(transaction, None).await.map_err(explain)?;
        }
        declarations::catalog(&Calendar::default()).install(transaction).await?;
        dialect.keep_private(transaction, COMMUNITY_TABLES).await
    };
    let outcome = migrated.await;
    lock.end(outcome).await
}

/// A write that runs the triggers and waits for nobody, since no tag has a space. It must be rolled back: deleting
/// the row would be a change, and clear what is cached of tags.
pub async fn probing_write(tx: Tx) -> freshet_host::Result<()> {
    let row = tag::Model { name: format!("probe {:x}", rand::random::<u64>()), article_count: 0 };
    Ok(tag::Entity::insert(row.into_active_model()).exec_without_returning(&tx).await.map(drop)?)
}

async fn has_orphaned_triggers(db: &Database) -> bool {
    let error = db.probe(probing_write).await.err();
    error.and_then(|it| it.database_cause().map(Failure::of)) == Some(Failure::TriggerOwnerGone)
}

/// Whether [`migrate`] has any to apply. It is an error if the database is from a later release.
pub async fn has_pending_migrations(db: &impl ConnectionTrait) -> Result<bool> {
    let known: Vec<_> =
        Migrator::migrations().iter().map(|migration| migration.name().to_owned()).collect();
    let applied = sql!("SELECT version FROM seaql_migrations").all::<String>(db).await?;
    for version in &applied {
        ensure!(
            known.contains(version),
            "the database is from a later release (migration {version}); upgrade Freshet"
        );
    }
    Ok(applied.len() < known.len())
}

fn explain(error: DbErr) -> anyhow::Error {
    let remedy = Some(Failure::of(&error))
        .filter(|it| *it == Failure::TriggersRefused)
        .and_then(Failure::problem);
    remedy.map_or_else(|| anyhow!("a migration failed: {error}"), anyhow::Error::msg)
}
