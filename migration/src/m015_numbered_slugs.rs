//! Which articles had a numbered slug before one was chosen for them.

use sea_orm_migration::prelude::*;

use crate::spelling::{NUMBER, Schema};

#[derive(DeriveMigrationName)]
pub struct Migration;

const REMEMBER: &str = "INSERT INTO once_numbered_articles SELECT NEW.id FROM (SELECT 1) AS one
    WHERE NOT EXISTS (SELECT 1 FROM once_numbered_articles WHERE article_id = NEW.id);";
const FORGET: &str = "DELETE FROM once_numbered_articles WHERE article_id = OLD.id;";
/// Nothing recorded it before. An article from another blog came with its slug, and so did one that has
/// never been edited. Any other may have links to its number.
const FIRST_ROWS: &str = "INSERT INTO once_numbered_articles SELECT id FROM articles
    WHERE slug IS NOT NULL AND origin IS NULL AND version > 1
    AND NOT EXISTS (SELECT 1 FROM once_numbered_articles WHERE article_id = articles.id)";

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let schema = Schema::of(manager);
        let columns = format!("article_id {NUMBER} PRIMARY KEY");
        schema.create_table("once_numbered_articles", &columns).await?;
        let (renaming, deletion) =
            (("UPDATE", "articles", &["slug"][..]), ("DELETE", "articles", &[][..]));
        schema
            .add_trigger("numbered_slug_replaced", renaming, "OLD.slug IS NULL", REMEMBER)
            .await?;
        schema.add_trigger("numbered_slug_removed", deletion, "TRUE", FORGET).await?;
        schema.run(FIRST_ROWS).await
    }
}
