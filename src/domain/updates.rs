//! Shorthands for SeaORM's updates.

use sea_orm::{
    ActiveValue::{self, NotSet, Set},
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, ExprTrait, QueryFilter,
    sea_query::Expr,
};

/// Adds to a counter in the rows that match, and returns how many those were.
pub async fn add<E: EntityTrait>(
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
