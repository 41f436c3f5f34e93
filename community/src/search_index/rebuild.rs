//! Makes the search index anew, after an upgrade or a change of language, in steps while the site serves.
//!
//! Search answers throughout, from each article's old document or its new one.

use std::time::{Duration, Instant};

use freshet_entity::{
    article,
    reindexing::{Column, Entity, Model},
    search_settings,
};
use freshet_host::{Database, LockKey, Progress, Result, Resumable, Tx};
use parking_lot::Mutex;
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, PaginatorTrait, QueryFilter,
    QuerySelect,
};

use super::{writing, writing::ONLY_ROW};
use crate::text::stemming::Language;

const REPORT_EVERY: Duration = Duration::from_secs(10);

/// The article after which documents may still be outdated, if any may be.
pub async fn remaining_after(db: &impl ConnectionTrait) -> Result<Option<i64>> {
    Ok(Entity::find().one(db).await?.map(|progress| progress.after_id))
}

/// Starts a rebuild, unless the index is in this language already.
pub async fn set_language(db: &Database, language: Language) -> Result<()> {
    if writing::language(db.pool()).await? == language {
        return Ok(());
    }
    db.transaction(LockKey::None, |tx| async move {
        let name = search_settings::Column::Language;
        search_settings::Entity::update_many()
            .col_expr(name, language.name().into())
            .exec(&tx)
            .await?;
        Entity::delete_many().exec(&tx).await?;
        if article::Entity::find()
            .select_only()
            .column(article::Column::Id)
            .into_tuple::<i64>()
            .one(&tx)
            .await?
            .is_some()
        {
            let start = Model { id: ONLY_ROW, after_id: i64::MIN };
            Entity::insert(start.into_active_model()).exec_without_returning(&tx).await?;
        }
        Ok(())
    })
    .await
}

/// A rebuild that is under way. Instances that work on it at once repeat each other's steps, which does no harm.
#[derive(Default)]
pub struct Rebuild {
    reported: Mutex<Option<Instant>>,
}

impl Resumable for Rebuild {
    async fn waiting(db: &Database) -> Result<Vec<Self>> {
        Ok(Vec::from_iter(remaining_after(db.pool()).await?.map(|_| Self::default())))
    }

    async fn step(&self, db: &Database) -> Result<Progress> {
        let Some(after) = remaining_after(db.pool()).await? else {
            tracing::info!("the search index is up to date");
            return Ok(Progress::Done);
        };
        self.report(db, after).await?;
        let language = writing::language(db.pool()).await?;
        let (outdated, last) = writing::outdated_after(db.pool(), after).await?;
        writing::reindex_each(db, outdated).await?;
        db.step(LockKey::None, |tx| async move { advance(&tx, language, after, last).await })
            .await?;
        Ok(Progress::Unfinished)
    }
}

impl Rebuild {
    async fn report(&self, db: &Database, after: i64) -> Result<()> {
        if self.reported.lock().is_some_and(|at| at.elapsed() < REPORT_EVERY) {
            return Ok(());
        }
        let left =
            article::Entity::find().filter(article::Column::Id.gt(after)).count(db.pool()).await?;
        tracing::info!("rebuilding the search index; {left} articles to go");
        *self.reported.lock() = Some(Instant::now());
        Ok(())
    }
}

/// The step does not count if the language has changed during it.
async fn advance(tx: &Tx, language: Language, from: i64, to: Option<i64>) -> Result<()> {
    search_settings::Entity::find().lock_exclusive().all(tx).await?;
    let unmoved = Column::AfterId.eq(from);
    match to {
        _ if writing::language(tx).await? != language => {}
        Some(to) => {
            _ = Entity::update_many()
                .col_expr(Column::AfterId, to.into())
                .filter(unmoved)
                .exec(tx)
                .await?
        }
        None => _ = Entity::delete_many().filter(unmoved).exec(tx).await?,
    }
    Ok(())
}
