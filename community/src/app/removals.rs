//! Records the deletions that take many steps, so that another instance can go on with one.
//!
//! Each step touches the record. One that has not been touched for a while has lost its instance.

use freshet_entity::removal::{Column, Entity, Model};
use freshet_host::{Database, Progress, Result, Tx};
use sea_orm::{
    ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QuerySelect, sea_query::OnConflict,
};

use crate::{calendar, calendar::Millis};

pub const ABANDONED_AFTER: Millis = 3000;

/// What is being deleted.
#[derive(Clone, Copy)]
pub enum Removal {
    Account(i64),
    Article(i64),
}

impl Removal {
    /// Notes that it has begun or is still being worked on, or else that it is done.
    pub async fn record(self, tx: &Tx, progress: Progress) -> Result<Progress> {
        let (user_id, article_id) = match self {
            Self::Account(id) => (id, 0),
            Self::Article(id) => (0, id),
        };
        if progress == Progress::Done {
            Entity::delete_by_id((user_id, article_id)).exec(tx).await?;
        } else {
            let row = Model { user_id, article_id, touched_at: calendar::now() };
            let mut or_touch = OnConflict::columns([Column::UserId, Column::ArticleId]);
            or_touch.update_column(Column::TouchedAt);
            Entity::insert(row.into_active_model())
                .on_conflict(or_touch)
                .exec_without_returning(tx)
                .await?;
        }
        Ok(progress)
    }
}

/// The ids in `column` of the removals that no instance is working on.
pub async fn abandoned(db: &Database, column: Column) -> Result<Vec<i64>> {
    let untouched = Column::TouchedAt.lt(calendar::now() - ABANDONED_AFTER);
    let rows = Entity::find().filter(untouched).filter(column.ne(0));
    Ok(rows.select_only().column(column).into_tuple().all(db.pool()).await?)
}
