//! Tells the community's database from an application's, before anything is written to it.

use freshet_migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, DbBackend, DbErr};

use super::texts;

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
    "former_slugs",
    "freshet_changes",
    "freshet_epoch",
    "freshet_log_intact",
    "idempotency_keys",
    "likes",
    "mail_codes",
    "moderation_entries",
    "notifications",
    "once_numbered_articles",
    "outbox",
    "pending_changes",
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

pub enum Occupants {
    Community,
    /// There is no community yet, and these are someone else's tables and views. There may be none.
    Others(Vec<String>),
}

impl Occupants {
    pub async fn of(db: &impl ConnectionTrait) -> Result<Self, DbErr> {
        let mut tables = tables(db).await?;
        if tables.iter().any(|it| it == VERSIONS) {
            // Any application that uses SeaORM has that table.
            let versions = texts(db, &format!("SELECT version FROM {VERSIONS}")).await?;
            if versions.iter().any(|it| it == Migrator::migrations()[0].name()) {
                return Ok(Self::Community);
            }
            // MySQL cannot roll back a first migration that has failed, or hide one that is running.
            if versions.is_empty() && db.get_database_backend() == DbBackend::MySql {
                tables.retain(|it| !is_community_name(it));
            }
        }
        Ok(Self::Others(tables))
    }
}

pub fn is_community_name(table: &str) -> bool {
    COMMUNITY_TABLES.iter().any(|it| it.eq_ignore_ascii_case(table))
}

async fn tables(db: &impl ConnectionTrait) -> Result<Vec<String>, DbErr> {
    let sql = match db.get_database_backend() {
        DbBackend::Postgres => {
            "SELECT CASE WHEN pg_table_is_visible(c.oid) THEN CAST(relname AS TEXT) ELSE concat(nspname, '.', relname) END
             FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
             WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
               AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')"
        }
        DbBackend::MySql => {
            "SELECT CAST(table_name AS CHAR) FROM information_schema.tables WHERE table_schema = DATABASE()"
        }
        _ => "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*'",
    };
    texts(db, &format!("{sql} ORDER BY 1")).await
}

#[cfg(test)]
mod tests {
    use freshet_testkit::{Engine, on_every_database};

    use crate::database::{Database, Purpose, migrate};

    on_every_database!(every_table_of_the_community_is_known_by_name);

    async fn every_table_of_the_community_is_known_by_name(engine: Engine) {
        let database = freshet_testkit::Database::start(engine).await;
        let db =
            Database::connect(&database.url().parse().unwrap(), Purpose::Command).await.unwrap();
        migrate::apply(&db).await.unwrap();

        let (known, unknown): (Vec<_>, Vec<_>) = super::tables(db.pool())
            .await
            .unwrap()
            .into_iter()
            .partition(|it| super::is_community_name(it));

        assert_eq!((unknown, known.len() > 35), (Vec::new(), true));
    }
}
