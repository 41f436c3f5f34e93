//! Tells the community's database from an application's, before anything is written to it.

use freshet_cache::sql;
use freshet_host::Database;
use freshet_migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DbErr};

use crate::dialect;

const VERSIONS: &str = "seaql_migrations";

/// All that the migrations and the cache make, on any kind of database.
pub const COMMUNITY_TABLES: &[&str] = &[
    VERSIONS,
    "activities",
    "api_keys",
    "article_changes",
    "article_tags",
    "articles",
    "blocks",
    "bookmarks",
    "change_marks",
    "comments",
    "content_sweeps",
    "deferred_views",
    "departures",
    "events",
    "follows",
    "former_image_paths",
    "former_slugs",
    "freshet_changes",
    "freshet_epoch",
    "freshet_log_intact",
    "idempotency_keys",
    "image_contents",
    "image_files",
    "likes",
    "mail_codes",
    "moderation_entries",
    "notifications",
    "once_numbered_articles",
    "outbox",
    "pending_changes",
    "publication_settings",
    "published_tally",
    "reindexing",
    "removals",
    "reports",
    "reposts",
    "search_documents",
    "search_index",
    "search_settings",
    "search_weights",
    "sessions",
    "site",
    "tags",
    "unindexed_users",
    "user_words",
    "users",
    "view_batches",
];

/// Whose a database is.
pub enum Occupants {
    /// It has been migrated for the community.
    Community,
    /// There is no community yet, and these are someone else's tables and views. There may be none.
    Others(Vec<String>),
}

impl Occupants {
    /// This only reads.
    pub async fn of(db: &Database) -> Result<Self, DbErr> {
        let db = db.pool();
        let mut tables = tables(db).await?;
        if tables.iter().any(|it| it == VERSIONS) {
            // Any application that uses SeaORM has that table.
            let versions = sql!("SELECT version FROM {VERSIONS}").all::<String>(db).await?;
            if versions.iter().any(|it| it == Migrator::migrations()[0].name()) {
                return Ok(Self::Community);
            }
            // MySQL cannot roll back a first migration that has failed, or hide one that is running.
            if versions.is_empty() && !dialect::of(db).has_transactional_definitions() {
                tables.retain(|it| !is_community_name(it));
            }
        }
        Ok(Self::Others(tables))
    }
}

/// Whether the community has a table of this name.
pub fn is_community_name(table: &str) -> bool {
    COMMUNITY_TABLES.iter().any(|it| it.eq_ignore_ascii_case(table))
}

async fn tables(db: &impl ConnectionTrait) -> Result<Vec<String>, DbErr> {
    let query = dialect::of(db).tables_query();
    sql!("{query} ORDER BY 1").all(db).await
}

#[cfg(test)]
mod tests {
    use freshet_testkit::{Engine, on_every_database};

    use freshet_host::{Database, Purpose};

    on_every_database!(every_table_of_the_community_is_known_by_name);

    async fn every_table_of_the_community_is_known_by_name(engine: Engine) {
        let database = freshet_testkit::Database::start(engine).await;
        let db =
            Database::connect(&database.url().parse().unwrap(), Purpose::Command).await.unwrap();
        crate::migrate(&db).await.unwrap();

        let (known, unknown): (Vec<_>, Vec<_>) = super::tables(db.pool())
            .await
            .unwrap()
            .into_iter()
            .partition(|it| super::is_community_name(it));

        assert_eq!((unknown, known.len() > 35), (Vec::new(), true));
    }
}
