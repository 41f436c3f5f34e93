//! Brings all that a user wrote in line with their `content_hidden`, in steps that hold up no other write.
//!
//! A row of `content_sweeps` says that this may be needed. Each step holds its lock, and so does each
//! change of `content_hidden`. If the instance dies, any other finds the row untouched and goes on.

use freshet_entity::{
    article, comment,
    content_sweep::{Column, Entity, Model},
    user,
};
use freshet_host::{Database, Progress, Result, Resumable, Tx};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, ExprTrait, IntoActiveModel, QueryFilter,
    QuerySelect, sea_query::OnConflict,
};

use crate::{
    app::{HidingCause, lock_key, lock_rows, removals},
    articles,
    articles::PublicationState,
    calendar, comments,
};

const TEXTS_PER_STEP: u64 = 50;

/// Call it before locking the user, which is the order in which a step takes its locks.
pub async fn request(tx: &Tx, user_id: i64) -> Result<()> {
    let mut or_touch = OnConflict::column(Column::UserId);
    or_touch.update_column(Column::TouchedAt);
    let row = Model { user_id, touched_at: calendar::now() }.into_active_model();
    Ok(Entity::insert(row).on_conflict(or_touch).exec_without_returning(tx).await.map(drop)?)
}

/// An export may have been made in the middle of a sweep, so an instance looks again.
pub async fn request_after_import(db: &impl ConnectionTrait) -> Result<(), DbErr> {
    let sql = "INSERT INTO content_sweeps SELECT id, 0 FROM users u WHERE (content_hidden
                   OR id IN (SELECT author_id FROM articles WHERE published_at IS NULL AND hidden_by > 1)
                   OR id IN (SELECT author_id FROM comments WHERE hidden_by > 1))
               AND NOT EXISTS (SELECT 1 FROM content_sweeps s WHERE s.user_id = u.id)";
    db.execute_unprepared(sql).await.map(drop)
}

pub struct ContentSweep {
    pub user_id: i64,
}

impl Resumable for ContentSweep {
    async fn waiting(db: &Database) -> Result<Vec<Self>> {
        let untouched = Column::TouchedAt.lt(calendar::now() - removals::ABANDONED_AFTER);
        let sweeps = Entity::find().filter(untouched).all(db.pool()).await?;
        Ok(sweeps.into_iter().map(|it| Self { user_id: it.user_id }).collect())
    }

    async fn step(&self, db: &Database) -> Result<Progress> {
        db.step(lock_key::user(self.user_id), |tx| sweep_some(tx, self.user_id)).await
    }
}

async fn sweep_some(tx: Tx, user_id: i64) -> Result<Progress> {
    request(&tx, user_id).await?;
    let hides =
        user::Entity::find_by_id(user_id).one(&tx).await?.is_some_and(|it| it.content_hidden);
    let has_worked =
        sweep_articles(&tx, user_id, hides).await? || sweep_comments(&tx, user_id, hides).await?;
    if !has_worked {
        Entity::delete_by_id(user_id).exec(&tx).await?;
    }
    Ok(Progress::done_if(!has_worked))
}

/// The values of `hidden_by` that have yet to change.
fn behind(hides: bool) -> [i32; 2] {
    [0, HidingCause::Moderator as i32]
        .map(|hidden_by| HidingCause::Suspension.set(hidden_by, !hides))
}

async fn sweep_articles(tx: &Tx, author_id: i64, hides: bool) -> Result<bool> {
    use article::{Column, Entity};
    let hidden = Column::PublishedAt.is_null().and(Column::HiddenPublishedAt.is_not_null());
    let hidden = hidden.and(Column::HiddenBy.is_in(behind(hides)));
    let public = [Column::PublishedAt, Column::PagePublishedAt].map(|it| it.is_not_null());
    // One after the other, so that no step reads through those that earlier steps have done.
    for which in public.into_iter().filter(|_| hides).chain([hidden]) {
        let some = Entity::find().filter(Column::AuthorId.eq(author_id)).filter(which);
        let some: Vec<PublicationState> =
            some.limit(TEXTS_PER_STEP).lock_exclusive().into_partial_model().all(tx).await?;
        if !some.is_empty() {
            return articles::set_hidden(tx, &some, HidingCause::Suspension, hides)
                .await
                .map(|_| true);
        }
    }
    Ok(false)
}

async fn sweep_comments(tx: &Tx, author_id: i64, hides: bool) -> Result<bool> {
    use comment::{Column, Entity};
    let own = Entity::find().filter(Column::AuthorId.eq(author_id));
    let some = own.clone().filter(Column::HiddenBy.is_in(behind(hides))).limit(TEXTS_PER_STEP);
    let some: Vec<(i64, i64)> =
        some.select_only().columns([Column::Id, Column::ArticleId]).into_tuple().all(tx).await?;
    let (ids, article_ids): (Vec<_>, Vec<_>) = some.into_iter().unzip();
    lock_rows(tx, "articles", &article_ids).await?;
    for comment in own.filter(Column::Id.is_in(ids)).all(tx).await? {
        comments::set_hidden(tx, &comment, HidingCause::Suspension, hides).await?;
    }
    Ok(!article_ids.is_empty())
}
