//! SQLite.

use anyhow::Context;
use freshet_cache::{sql, sql::Sql};
use sea_orm::{DatabaseTransaction, prelude::async_trait::async_trait};

use super::interface::{Dialect, FullText, ids_up_to};

pub struct Sqlite;

#[async_trait]
impl Dialect for Sqlite {
    fn tables_query(&self) -> &'static str {
        "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*'"
    }

    fn has_row_locks(&self) -> bool {
        false
    }

    fn deleting_some(&self, table: &str, rows: &str) -> String {
        format!("DELETE FROM {table} WHERE rowid IN (SELECT rowid {rows})")
    }

    fn full_text(&self) -> FullText {
        FullText {
            ids: "rowid AS id FROM search_index",
            open: "(",
            or: " OR ",
            and: " AND ",
            wildcard: "*",
            most_groups: usize::MAX,
            presort: "ORDER BY score DESC LIMIT -1",
            // This keeps it from walking the articles, and asking the index about each.
            join: "CROSS JOIN",
            is_transactional: true,
        }
    }

    fn matching(&self, expression: String) -> Sql {
        sql!("search_index MATCH " {expression})
    }

    fn level_after(&self, key: Vec<u8>) -> Sql {
        sql!("unicode(substr(weights, instr(weights, " {key} ") + 3, 1))")
    }

    async fn reserve_ids(
        &self,
        tx: DatabaseTransaction,
        [users, articles, comments]: [usize; 3],
    ) -> anyhow::Result<[Vec<i64>; 3]> {
        let ids = [
            reserve(&tx, "users", users).await?,
            reserve(&tx, "articles", articles).await?,
            reserve(&tx, "comments", comments).await?,
        ];
        Ok(tx.commit().await.map(|()| ids)?)
    }
}

async fn reserve(tx: &DatabaseTransaction, table: &str, count: usize) -> anyhow::Result<Vec<i64>> {
    let begin = sql!(
        "INSERT INTO sqlite_sequence SELECT '{table}', 0 \
         WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = '{table}')"
    );
    begin.execute(tx).await?;
    let advance =
        sql!("UPDATE sqlite_sequence SET seq = seq + {count} WHERE name = '{table}' RETURNING seq");
    Ok(ids_up_to(advance.one(tx).await?.context("no id is left")?, count))
}
