//! Keeps an article's derived rows right when SQLite's `REPLACE` writes it anew.
//!
//! That runs the triggers of an insert alone. The old article's rows are then still there, and its
//! publication among them tells that it was public.

use sea_orm_migration::{prelude::*, sea_orm::DbBackend};

use crate::spelling::Schema;

#[derive(DeriveMigrationName)]
pub struct Migration;

const WAS_PUBLIC: &str = "FROM activities WHERE article_id = NEW.id AND reposter_id = 0";
const IS_PUBLIC: &str = "NEW.published_at IS NOT NULL";

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let schema = Schema::of(manager);
        if schema.backend != DbBackend::Sqlite {
            return Ok(());
        }
        // One trigger undoes and derives, since SQLite runs several in no promised order.
        let body = format!(
            "INSERT INTO published_tally SELECT NULL, -1 {WAS_PUBLIC};
             INSERT INTO pending_changes (article_id, nonce) SELECT NEW.id, random() {WAS_PUBLIC};
             DELETE FROM article_tags WHERE article_id = NEW.id;
             DELETE FROM activities WHERE article_id = NEW.id;
             INSERT INTO article_tags SELECT DISTINCT NEW.id, value, NEW.published_at
                 FROM json_each(NEW.tags) WHERE {IS_PUBLIC};
             INSERT INTO activities SELECT NEW.id, 0, NEW.author_id, NEW.published_at WHERE {IS_PUBLIC};
             INSERT INTO activities SELECT article_id, user_id, user_id, created_at
                 FROM reposts WHERE article_id = NEW.id AND {IS_PUBLIC};"
        );
        schema.run("DROP TRIGGER article_added").await?;
        schema.add_trigger("article_added", ("INSERT", "articles", &[]), "TRUE", &body).await
    }
}
