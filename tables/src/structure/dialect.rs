//! What each database's module must say of its catalog and its SQL.

use std::collections::BTreeMap;

use freshet_cache::{Pool, sql::Sql};
use sea_orm::{DbErr, prelude::async_trait::async_trait};

use super::{table::Table, view::Definition, write_dialect::WriteDialect};
use crate::types::ColumnType;

#[async_trait]
pub trait Dialect: WriteDialect + Sync {
    fn catalog(&self) -> CatalogQueries;

    /// Adds what the catalog does not tell.
    async fn complete(&self, _db: &Pool, _table: &mut Table) -> Result<(), DbErr> {
        Ok(())
    }

    /// The definitions of the views among these, by label.
    async fn views(
        &self,
        db: &Pool,
        tables: &[Table],
    ) -> Result<BTreeMap<String, Definition>, DbErr>;

    /// SQL for about the number of bytes in a value, with `{}` for its column.
    fn length_of(&self, is_bytes: bool) -> &'static str;

    fn null_text(&self) -> &'static str {
        "CAST(NULL AS TEXT)"
    }
}

/// Queries whose rows start with a table's label. Each value is text, and `1` stands for true.
pub struct CatalogQueries {
    /// Then schema, name, comment, obstacle, row security, versioned, view, triggered updates, replacing.
    pub tables: &'static str,
    /// Then name, comment, nullable, short, virtual, fill, and five values for `column_type`.
    pub columns: &'static str,
    /// One row for each column, in order: index, primary, unique, plain, column, descending.
    pub indexes: &'static str,
    /// One row for each column, in order: key, column, target, its column, acts on update, on delete.
    pub foreign_keys: &'static str,
    pub column_type: fn([&str; 5]) -> ColumnType,
}

/// Null is read as empty text.
pub async fn ask<const N: usize>(db: &Pool, sql: &str) -> Result<Vec<[String; N]>, DbErr> {
    let mut rows = Vec::new();
    for row in Sql::text(sql).rows(db).await? {
        let mut texts = [const { String::new() }; N];
        for (at, text) in texts.iter_mut().enumerate() {
            *text = row.try_get_by_index::<Option<String>>(at)?.unwrap_or_default();
        }
        rows.push(texts);
    }
    Ok(rows)
}
