//! The updates, locks and deletions that several features need.

use freshet_host::{Result, Tx};
use sea_orm::{
    ActiveValue,
    ActiveValue::{NotSet, Set},
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, ExprTrait, QueryFilter,
    sea_query::Expr,
};

use crate::dialect;

/// Adds to a counter in the rows that match, and returns how many those were.
pub async fn add_to<E: EntityTrait>(
    db: &impl ConnectionTrait,
    counter: E::Column,
    amount: i32,
    rows: Expr,
) -> Result<u64, DbErr> {
    let update = E::update_many().col_expr(counter, counter.into_expr().add(amount)).filter(rows);
    Ok(update.exec(db).await?.rows_affected)
}

/// `None` leaves a column as it is.
pub fn set<T: Into<sea_orm::Value>>(change: Option<T>) -> ActiveValue<T> {
    change.map_or(NotSet, Set)
}

/// In the order of their ids, so that two who lock the same rows cannot deadlock.
pub async fn lock_rows(tx: &Tx, table: &str, ids: &[i64]) -> Result<()> {
    if !ids.is_empty() && dialect::of(tx).has_row_locks() {
        let ids = id_list(ids);
        tx.execute_unprepared(&format!(
            "SELECT id FROM {table} WHERE id IN ({ids}) ORDER BY id FOR UPDATE"
        ))
        .await?;
    }
    Ok(())
}

/// Returns how many rows it deleted.
pub async fn delete_some(tx: &Tx, table: &str, condition: &str, most: u64) -> Result<u64> {
    let delete = dialect::of(tx)
        .deleting_some(table, &format!("FROM {table} WHERE {condition} LIMIT {most}"));
    Ok(tx.execute_unprepared(&delete).await?.rows_affected())
}

/// Takes finished work out of a table that triggers fill: one row for each of `conditions`, which name a value
/// of the primary key `key`.
pub async fn dequeue(tx: &Tx, table: &str, key: &str, conditions: Vec<String>) -> Result<()> {
    if !conditions.is_empty() {
        let rows = format!("FROM {table} WHERE {}", conditions.join(" OR "));
        tx.execute_unprepared(&dialect::of(tx).dequeuing(table, key, &rows, conditions.len()))
            .await?;
    }
    Ok(())
}

/// Written out, since each length of a bound list would be one more prepared statement.
pub fn id_list(ids: &[i64]) -> String {
    Vec::from_iter(ids.iter().map(i64::to_string)).join(", ")
}
