//! Standing pages, pins, the site's settings, images, and the end of a suspension in the log.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

use crate::spelling::{FLAG, NUMBER, Schema};

#[derive(DeriveMigrationName)]
pub struct Migration;

const PUBLIC_COLUMNS: [&str; 11] = [
    "author_id",
    "page_published_at",
    "title",
    "tags",
    "cover_url",
    "slug",
    "excerpt",
    "canonical_url",
    "meta",
    "body_is_html",
    "body",
];

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let schema = &Schema::of(manager);
        schema.add_column("articles", "is_page", FLAG).await?;
        for column in ["page_published_at", "pinned_at"] {
            schema.add_column("articles", column, "BIGINT").await?;
            schema.add_sparse_index("articles", column).await?;
        }
        schema.add_column("moderation_entries", "ends_at", "BIGINT").await?;
        create_tables(schema).await?;
        add_triggers(schema).await
    }
}

async fn create_tables(schema @ Schema { key, text, .. }: &Schema<'_>) -> Result<(), DbErr> {
    let bytes = match schema.backend {
        DbBackend::Postgres => "BYTEA",
        DbBackend::MySql => "MEDIUMBLOB",
        _ => "BLOB",
    };
    for (table, columns) in [
        (
            "publication_settings",
            format!(
                "id INTEGER NOT NULL PRIMARY KEY, name {text} NOT NULL, description {text}, logo_url {text},
                 language {key} NOT NULL, menu {text} NOT NULL"
            ),
        ),
        ("image_files", format!("name {key} NOT NULL PRIMARY KEY, unused_since BIGINT")),
        ("image_contents", format!("name {key} NOT NULL PRIMARY KEY, content {bytes} NOT NULL")),
        (
            "former_image_paths",
            format!(
                "path {key} NOT NULL, article_id {NUMBER}, image {key} NOT NULL, PRIMARY KEY (path, article_id)"
            ),
        ),
    ] {
        schema.create_table(table, &columns).await?;
    }
    schema.add_index("former_image_paths", "article_id").await
}

/// A page's changes are recorded as those of posts are.
async fn add_triggers(schema: &Schema<'_>) -> Result<(), DbErr> {
    let nonce = match schema.backend {
        DbBackend::Postgres => "CAST(random() * 9e18 AS BIGINT)",
        DbBackend::MySql => "UUID_SHORT() & 9223372036854775807",
        _ => "random()",
    };
    let note =
        |id| format!("INSERT INTO pending_changes (article_id, nonce) SELECT {id}, {nonce};");
    let (was, is) = ("OLD.page_published_at IS NOT NULL", "NEW.page_published_at IS NOT NULL");
    let forget_paths = "DELETE FROM former_image_paths WHERE article_id = OLD.id;".to_owned();
    for (name, event, watched, condition, body) in [
        ("public_page_added", "INSERT", &[][..], is, note("NEW.id")),
        (
            "public_page_edited",
            "UPDATE",
            &PUBLIC_COLUMNS,
            &format!("{was} OR {is}"),
            note("NEW.id"),
        ),
        ("public_page_removed", "DELETE", &[], was, note("OLD.id")),
        ("image_paths_removed", "DELETE", &[], "TRUE", forget_paths),
    ] {
        schema.add_trigger(name, (event, "articles", watched), condition, &body).await?;
    }
    Ok(())
}
