//! Looks after the rows that add up to the number of published articles.

use freshet_cache::sql;
use freshet_entity::published_tally::{Column, Entity, Model};
use freshet_host::{Database, LockKey, Result, Tx};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, PaginatorTrait, QueryFilter,
    QuerySelect,
    sea_query::{LockBehavior, LockType},
};

use crate::dialect;

const ROWS_PER_FOLD: u64 = 200;

/// Replaces many rows by their sum, so that adding them up stays quick.
pub async fn fold(db: &Database) -> Result<()> {
    if Entity::find().count(db.pool()).await? < ROWS_PER_FOLD {
        return Ok(());
    }
    let step = |tx: Tx| async move {
        let unclaimed =
            Entity::find().lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
        let rows = unclaimed.limit(ROWS_PER_FOLD).all(&tx).await?;
        // One by one, since for a long list of ids MySQL would scan, and wait for every open writer.
        for row in &rows {
            Entity::delete_many().filter(Column::Id.eq(row.id)).exec(&tx).await?;
        }
        add(&tx, rows.iter().map(|row| row.amount).sum()).await?;
        Ok(rows.len() as u64)
    };
    while db.step(LockKey::None, step).await? == ROWS_PER_FOLD {}
    Ok(())
}

/// What the sum lacks, as after a write that triggers do not see. Other writes leave that as it is.
pub async fn shortfall(db: &impl ConnectionTrait) -> Result<i64, DbErr> {
    let integer = dialect::of(db).integer_type();
    let shortfall = sql!(
        "SELECT CAST(COUNT(published_at) - (SELECT COALESCE(SUM(amount), 0) FROM published_tally) AS {integer}) \
         FROM articles"
    );
    Ok(shortfall.one(db).await?.unwrap_or(0))
}

/// The cache must be reset afterwards, for it does not follow this table.
pub async fn mend(db: &impl ConnectionTrait) -> Result<(), DbErr> {
    add(db, shortfall(db).await?).await
}

async fn add(db: &impl ConnectionTrait, amount: i64) -> Result<(), DbErr> {
    if amount != 0 {
        // Far from the triggers' ids, even SQLite's, which go on from the highest.
        let row = Model { id: rand::random_range(i64::MIN..i64::MIN / 2), amount };
        Entity::insert(row.into_active_model()).exec_without_returning(db).await?;
    }
    Ok(())
}
