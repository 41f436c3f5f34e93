//! The site's operations and rules. They write with plain SeaORM, and read through the cache's loaders.

pub mod accounts;
pub mod articles;
pub mod browsing;
pub mod comments;
pub mod counts;
pub mod events;
pub mod housekeeping;
mod idempotency;
pub mod passwords;
pub mod publishing;
pub mod relations;
mod removal;
pub mod rules;
pub mod search;
pub mod sessions;
pub mod views;

use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, ExprTrait, QueryFilter, sea_query::Expr,
};

/// Adds to a counter in the rows that match, and returns how many those were.
async fn add<E: EntityTrait>(
    db: &impl ConnectionTrait,
    counter: E::Column,
    amount: i32,
    rows: Expr,
) -> Result<u64, DbErr> {
    let update = E::update_many().col_expr(counter, counter.into_expr().add(amount)).filter(rows);
    Ok(update.exec(db).await?.rows_affected)
}
