//! MySQL and MariaDB.

use std::collections::BTreeSet;

use anyhow::Context;
use freshet_cache::{sql, sql::Sql};
use sea_orm::{ConnectionTrait, DatabaseTransaction, DbErr, prelude::async_trait::async_trait};

use super::interface::{Dialect, FullText, ids_up_to};

/// More than other writers can take between two statements that reserve ids.
const ID_MARGIN: i64 = 100;

pub struct MySql;

#[async_trait]
impl Dialect for MySql {
    fn integer_type(&self) -> &'static str {
        "SIGNED"
    }

    fn tables_query(&self) -> &'static str {
        "SELECT CAST(table_name AS CHAR) FROM information_schema.tables WHERE table_schema = DATABASE()"
    }

    fn has_transactional_definitions(&self) -> bool {
        false
    }

    fn triggers_have_owners(&self) -> bool {
        true
    }

    /// The lock keeps writes out in between.
    async fn adopt_triggers(&self, db: &DatabaseTransaction, own: &[&str]) -> Result<(), DbErr> {
        let query = "SELECT CAST(event_object_table AS CHAR), CAST(trigger_name AS CHAR), \
               CAST(CONCAT_WS(' ', action_timing, event_manipulation) AS CHAR), CAST(action_statement AS CHAR) \
               FROM information_schema.triggers WHERE event_object_schema = DATABASE() ORDER BY action_order";

        let mut triggers: Vec<(String, String, String, String)> = Sql::text(query).all(db).await?;
        triggers.retain(|(table, ..)| own.iter().any(|it| it.eq_ignore_ascii_case(table)));
        let tables: BTreeSet<_> =
            triggers.iter().map(|(table, ..)| format!("`{table}` WRITE")).collect();
        db.execute_unprepared(&format!("LOCK TABLES {}", Vec::from_iter(tables).join(", ")))
            .await?;
        for (table, name, event, body) in triggers {
            db.execute_unprepared(&format!("DROP TRIGGER `{name}`")).await?;
            db.execute_unprepared(&format!(
                "CREATE TRIGGER `{name}` {event} ON `{table}` FOR EACH ROW {body}"
            ))
            .await?;
        }
        db.execute_unprepared("UNLOCK TABLES").await.map(drop)
    }

    fn foreign_keys_block_updates(&self) -> bool {
        true
    }

    fn deleting_some(&self, _: &str, rows: &str) -> String {
        format!("DELETE {rows}")
    }

    /// A `DELETE` that scans waits for the uncommitted rows of every open transaction, and MariaDB scans a short
    /// table whatever index it is told to use. Only a `SELECT` can pass over those rows.
    fn dequeuing(&self, table: &str, key: &str, rows: &str, count: usize) -> String {
        format!(
            "DELETE it FROM (SELECT {key} {rows} LIMIT {count} FOR UPDATE SKIP LOCKED) AS seen \
             STRAIGHT_JOIN {table} AS it FORCE INDEX (PRIMARY) USING ({key})"
        )
    }

    fn counting_replies(&self) -> Option<&'static str> {
        Some(
            "UPDATE comments t JOIN (SELECT parent_id, COUNT(*) AS n FROM comments WHERE hidden_by = 0 GROUP BY parent_id) c \
             ON c.parent_id = t.id SET t.reply_count = c.n",
        )
    }

    fn full_text(&self) -> FullText {
        FullText {
            ids: "article_id AS id FROM search_documents",
            open: "+(",
            or: " ",
            and: " ",
            wildcard: "*",
            // More are refused as "too many nested", even side by side.
            most_groups: 32,
            presort: "",
            join: "JOIN",
            is_transactional: false,
        }
    }

    fn matching(&self, expression: String) -> Sql {
        sql!("MATCH (terms) AGAINST (" {expression} " IN BOOLEAN MODE)")
    }

    fn level_after(&self, key: Vec<u8>) -> Sql {
        sql!("ASCII(SUBSTRING(weights, INSTR(weights, " {key} ") + 3, 1))")
    }

    /// Only a row moves the counter without locking the table, and it stays moved after a rollback.
    async fn reserve_ids(
        &self,
        tx: DatabaseTransaction,
        [users, articles, comments]: [usize; 3],
    ) -> anyhow::Result<[Vec<i64>; 3]> {
        let reserve = async |table: &str, columns: &str, values: String, count: usize| {
            let insert =
                |id: &str| format!("INSERT INTO {table} (id, {columns}) VALUES ({id}, {values})");
            let first =
                i64::try_from(tx.execute_unprepared(&insert("NULL")).await?.last_insert_id())?;
            let last = first.checked_add(ID_MARGIN + count as i64).context("no id is left")?;
            tx.execute_unprepared(&insert(&last.to_string())).await?;
            anyhow::Ok((first, ids_up_to(last, count)))
        };
        let values = "LEFT(MD5(RAND()), 30), '', 0".to_owned();
        let (user, users) = reserve("users", "handle, name, created_at", values, users).await?;
        let columns = "author_id, title, body, tags, created_at, updated_at";
        let values = format!("{user}, '', '', '[]', 0, 0");
        let (article, articles) = reserve("articles", columns, values, articles).await?;
        let (columns, values) =
            ("article_id, body, created_at, updated_at", format!("{article}, '', 0, 0"));
        let (_, comments) = reserve("comments", columns, values, comments).await?;
        Ok(tx.rollback().await.map(|()| [users, articles, comments])?)
    }
}
