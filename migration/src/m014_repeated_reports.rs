//! Lets a user report one thing more than once, and finds the log's entries by their subject.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

use crate::spelling::{FLAG, NUMBER, Schema, refers_to_user};

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let schema = &Schema::of(manager);
        match schema.backend {
            DbBackend::Postgres => {
                schema.add_index("reports", "reporter_id, subject").await?;
                let sql = "ALTER TABLE reports DROP CONSTRAINT reports_reporter_id_subject_key";
                schema.run(sql).await?;
            }
            DbBackend::MySql => {
                // First, for the foreign key must have an index throughout.
                schema.add_index("reports", "reporter_id, subject").await?;
                if schema.mysql_has(("statistics", "index_name"), "reports", "reporter_id").await? {
                    schema.run("ALTER TABLE reports DROP INDEX reporter_id").await?;
                }
            }
            _ => rebuild_reports(schema).await?,
        }
        schema.add_index("moderation_entries", "subject, id").await
    }
}

/// SQLite cannot drop a constraint, nor rename a table into the place of one that a trigger names.
async fn rebuild_reports(schema: &Schema<'_>) -> Result<(), DbErr> {
    let Schema { key, text, serial, .. } = schema;
    schema.run("CREATE TABLE reports_before_m014 AS SELECT * FROM reports").await?;
    schema.run("DROP TABLE reports").await?;
    let columns = format!(
        "id {serial}, subject {key} NOT NULL, reporter_id BIGINT, reason {text} NOT NULL,
         is_resolved {FLAG}, created_at {NUMBER}, {}",
        refers_to_user("reporter_id")
    );
    schema.create_table("reports", &columns).await?;
    schema.run("INSERT INTO reports SELECT * FROM reports_before_m014").await?;
    schema.run("DROP TABLE reports_before_m014").await?;
    schema.add_index("reports", "is_resolved, id").await?;
    schema.add_index("reports", "reporter_id, subject").await
}
