//! Deletes an article in short steps, so that one with many comments or likes holds up no other write.
//!
//! The first step takes it out of sight. Each leaves every public count right.

use freshet_entity::{article, removal};
use freshet_host::{Database, Progress, Result, Resumable, Tx};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{
    counts::uncount,
    publishing::withdraw,
    state::{PublicationState, lock, lock_for},
};
use crate::{
    access::{Caller, Right},
    app::{App, Removal, delete_some, id_list, lock_key, removals},
};

const ROWS_PER_STEP: u64 = 500;

/// The rest of a deletion whose first step did not suffice.
pub struct ArticleDeletion {
    id: i64,
}

/// Returns the author's id.
pub async fn delete(app: &App, caller: &Caller, id: i64) -> Result<i64> {
    let first_step = app.write(lock_key::article(id), |tx| async move {
        let state = lock_for(&tx, caller, id, (Right::Delete, "deleteArticle")).await?;
        let author_id = state.author_id;
        let progress = shrink(&tx, &[state]).await?;
        if progress == Progress::Unfinished {
            _ = Removal::Article(id).record(&tx, progress).await?;
        }
        Ok((author_id, progress))
    });
    let (author_id, progress) = first_step.await?;
    if progress == Progress::Unfinished {
        app.finish(ArticleDeletion { id }).await?;
    }
    Ok(author_id)
}

impl Resumable for ArticleDeletion {
    async fn waiting(db: &Database) -> Result<Vec<Self>> {
        let ids = removals::abandoned(db, removal::Column::ArticleId).await?;
        Ok(ids.into_iter().map(|id| Self { id }).collect())
    }

    async fn step(&self, db: &Database) -> Result<Progress> {
        let id = self.id;
        let step = |tx| async move {
            let progress = shrink(&tx, lock(&tx, id).await?.as_slice()).await?;
            Removal::Article(id).record(&tx, progress).await
        };
        db.step(lock_key::article(id), step).await
    }
}

/// Deletes locked articles. If too much depends on them, it deletes a part of that
/// and makes them drafts, whose counts show nowhere.
pub async fn shrink(tx: &Tx, articles: &[PublicationState]) -> Result<Progress> {
    if articles.is_empty() {
        return Ok(Progress::Done);
    }
    let (ids, mut budget) = (articles.iter().map(|it| it.id).collect::<Vec<_>>(), ROWS_PER_STEP);
    for table in ["comments", "likes", "bookmarks", "reposts"] {
        budget -=
            delete_some(tx, table, &format!("article_id IN ({})", id_list(&ids)), budget).await?;
        if budget == 0 {
            withdraw(tx, articles).await?;
            return Ok(Progress::Unfinished);
        }
    }
    article::Entity::delete_many().filter(article::Column::Id.is_in(ids)).exec(tx).await?;
    uncount(tx, articles).await.map(|()| Progress::Done)
}
