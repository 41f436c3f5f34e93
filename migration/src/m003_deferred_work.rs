//! Tables for work that is done in steps, and a fixed schema for the triggers' functions.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

#[derive(DeriveMigrationName)]
pub struct Migration;

const TABLES: [&str; 2] = [
    "removals (user_id BIGINT NOT NULL, article_id BIGINT NOT NULL, touched_at BIGINT NOT NULL,
               PRIMARY KEY (user_id, article_id))",
    "deferred_views (id BIGINT NOT NULL PRIMARY KEY, article_id BIGINT NOT NULL, views BIGINT NOT NULL)",
];

/// The functions took their path from the session that made them. In it `"$user"` stands for whoever
/// is writing, so another role did not find the tables.
const PIN_SEARCH_PATHS: &str = "DO $$ DECLARE it record; BEGIN
    FOR it IN SELECT CAST(pg_proc.oid AS regprocedure) AS name, CAST(relnamespace AS regnamespace) AS home
              FROM pg_class JOIN pg_proc ON pronamespace = relnamespace
              WHERE pg_class.oid = CAST('articles' AS regclass) AND proname IN (
                  'article_added', 'article_retagged', 'article_moved', 'article_removed',
                  'repost_added', 'repost_moved', 'repost_removed', 'user_removed')
    LOOP EXECUTE format('ALTER FUNCTION %s SET search_path = %s, pg_temp', it.name, it.home); END LOOP;
END $$";

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let (db, backend) = (manager.get_connection(), manager.get_database_backend());
        let options = if backend == DbBackend::MySql { "ENGINE = InnoDB" } else { "" };
        for table in TABLES {
            db.execute_unprepared(&format!("CREATE TABLE IF NOT EXISTS {table} {options}")).await?;
        }
        if backend == DbBackend::Postgres {
            db.execute_unprepared(PIN_SEARCH_PATHS).await?;
        }
        Ok(())
    }
}
