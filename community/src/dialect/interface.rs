//! What each database must say. A method has a body where two of them agree.

use freshet_cache::{sql, sql::Sql};
use sea_orm::{DatabaseTransaction, DbErr, prelude::async_trait::async_trait};

use crate::calendar::Millis;

#[async_trait]
pub trait Dialect: Sync {
    /// What `CAST` calls an integer of 64 bits.
    fn integer_type(&self) -> &'static str {
        "BIGINT"
    }

    // Migrating

    /// Selects the name of each table and view that belongs neither to the system nor to an extension.
    fn tables_query(&self) -> &'static str;

    /// Whether a migration that fails or is still running leaves no table to be seen.
    fn has_transactional_definitions(&self) -> bool {
        true
    }

    /// Whether a trigger stops working when the user who made it is dropped.
    fn triggers_have_owners(&self) -> bool {
        false
    }

    /// Makes the triggers of these tables anew, as the present user.
    async fn adopt_triggers(
        &self,
        _tx: &DatabaseTransaction,
        _tables: &[&str],
    ) -> Result<(), DbErr> {
        Ok(())
    }

    /// Keeps these tables from any API that the database's host offers.
    async fn keep_private(
        &self,
        _tx: &DatabaseTransaction,
        _tables: &[&str],
    ) -> anyhow::Result<()> {
        Ok(())
    }

    // Writing

    fn has_row_locks(&self) -> bool {
        true
    }

    /// Whether checking a foreign key takes a lock that an update of the other row must wait for.
    fn foreign_keys_block_updates(&self) -> bool {
        false
    }

    /// `rows` is all of a query from `FROM` on, with a `LIMIT`.
    fn deleting_some(&self, table: &str, rows: &str) -> String;

    /// Deletes `count` rows of a queue, and waits for no other. `rows` is all of a query from `FROM` on.
    fn dequeuing(&self, _table: &str, _key: &str, rows: &str, _count: usize) -> String {
        format!("DELETE {rows}")
    }

    /// One statement that adds or removes a like with its count, if the database has one. It selects whether the
    /// article's author has blocked the user, whether it has changed anything, and if so the article's counts of
    /// likes, comments and reposts. It selects no row unless the article is published.
    fn toggling_like(&self, _toggle: LikeToggle) -> Option<Sql> {
        None
    }

    /// Sets each comment's `reply_count`, if an update cannot read its own table in a subquery.
    fn counting_replies(&self) -> Option<&'static str> {
        None
    }

    // Search

    fn full_text(&self) -> FullText;

    /// A document's terms, as the index takes them.
    fn indexable(&self, terms: &str) -> Sql {
        sql!({ terms })
    }

    /// Holds for the documents that satisfy an expression in the index's own syntax.
    fn matching(&self, expression: String) -> Sql;

    /// The byte of `weights` that follows `key` there, or 0.
    fn level_after(&self, key: Vec<u8>) -> Sql;

    // Importing

    /// What a first import may do after the rows, in place of for each.
    fn deferrable(&self, _tables: &str) -> Option<Deferrable> {
        None
    }

    /// Statements for after rows have been loaded with their ids.
    fn after_loading(&self, _tables_with_ids: &[&str], _tables: &str) -> Vec<String> {
        Vec::new()
    }

    /// Takes ids for so many users, articles and comments, and ends the transaction.
    async fn reserve_ids(
        &self,
        tx: DatabaseTransaction,
        counts: [usize; 3],
    ) -> anyhow::Result<[Vec<i64>; 3]>;
}

#[derive(Clone, Copy)]
pub struct LikeToggle {
    pub user_id: i64,
    pub article_id: i64,
    /// `None` takes the like back.
    pub liked_at: Option<Millis>,
}

/// How a full-text index is asked.
pub struct FullText {
    /// What follows `SELECT` for the `id` of each indexed article.
    pub ids: &'static str,
    /// Begins a group of terms, one of which must match.
    pub open: &'static str,
    pub or: &'static str,
    pub and: &'static str,
    /// Ends a term that is a prefix.
    pub wildcard: &'static str,
    /// In one expression.
    pub most_groups: usize,
    /// Makes a subquery give the best scores first, if that spares looking up the rest.
    pub presort: &'static str,
    /// Joins the articles to the matches, and not the other way round.
    pub join: &'static str,
    /// Whether the index is part of a statement's snapshot.
    pub is_transactional: bool,
}

/// Each query selects pairs of a statement that removes something, and one that restores it.
pub struct Deferrable {
    pub indexes_and_keys: Vec<Sql>,
    pub logging: Sql,
}

/// The `count` ids that end with `last`.
pub fn ids_up_to(last: i64, count: usize) -> Vec<i64> {
    (last - count as i64 + 1..=last).collect()
}
