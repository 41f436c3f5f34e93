//! Brings all that a user wrote in line with their `content_hidden`, in steps that hold up no other write.
//!
//! A row of `content_sweeps` says that this may be needed. Each step holds its lock, and so does each
//! change of `content_hidden`. If the instance dies, any other finds the row untouched and goes on.

use freshet_entity::{
    article, comment,
    content_sweep::{Column, Entity, Model},
    user,
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, ExprTrait, IntoActiveModel, QueryFilter,
    QuerySelect, sea_query::OnConflict,
};

use super::hiding::{self, Cause};
use crate::{
    app::App,
    calendar::{self, Millis},
    database::{Row, Tx},
    domain::{publication::PublicationState, removal},
    error::Result,
};

const TEXTS_PER_STEP: u64 = 50;
const ABANDONED_AFTER: Millis = 3000;

/// Call it before locking the user, which is the order in which a step takes its locks.
pub(super) async fn request(tx: &Tx, user_id: i64) -> Result<()> {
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

pub(super) async fn finish(app: &App, user_id: i64) -> Result<()> {
    app.write_in_steps(Row::User(user_id), |tx| step(tx, user_id)).await
}

pub async fn resume_abandoned(app: &App) -> Result<()> {
    let untouched = Column::TouchedAt.lt(calendar::now() - ABANDONED_AFTER);
    for sweep in Entity::find().filter(untouched).all(app.db.pool()).await? {
        finish(app, sweep.user_id).await?;
    }
    Ok(())
}

/// Returns whether there may be more to do.
async fn step(tx: Tx, user_id: i64) -> Result<bool> {
    request(&tx, user_id).await?;
    let hides =
        user::Entity::find_by_id(user_id).one(&tx).await?.is_some_and(|it| it.content_hidden);
    let has_worked = articles(&tx, user_id, hides).await? || comments(&tx, user_id, hides).await?;
    if !has_worked {
        Entity::delete_by_id(user_id).exec(&tx).await?;
    }
    Ok(has_worked)
}

/// The values of `hidden_by` that have yet to change.
fn behind(hides: bool) -> [i32; 2] {
    [0, Cause::Moderator as i32].map(|hidden_by| Cause::Suspension.set(hidden_by, !hides))
}

async fn articles(tx: &Tx, author_id: i64, hides: bool) -> Result<bool> {
    use article::{Column, Entity};
    let hidden = Column::PublishedAt.is_null().and(Column::HiddenPublishedAt.is_not_null());
    let hidden = hidden.and(Column::HiddenBy.is_in(behind(hides)));
    // One after the other, so that no step reads through those that earlier steps have done.
    for which in hides.then(|| Column::PublishedAt.is_not_null()).into_iter().chain([hidden]) {
        let some = Entity::find().filter(Column::AuthorId.eq(author_id)).filter(which);
        let some: Vec<PublicationState> =
            some.limit(TEXTS_PER_STEP).lock_exclusive().into_partial_model().all(tx).await?;
        if !some.is_empty() {
            return hiding::set_articles(tx, &some, Cause::Suspension, hides).await.map(|_| true);
        }
    }
    Ok(false)
}

async fn comments(tx: &Tx, author_id: i64, hides: bool) -> Result<bool> {
    use comment::{Column, Entity};
    let own = Entity::find().filter(Column::AuthorId.eq(author_id));
    let some = own.clone().filter(Column::HiddenBy.is_in(behind(hides))).limit(TEXTS_PER_STEP);
    let some: Vec<(i64, i64)> =
        some.select_only().columns([Column::Id, Column::ArticleId]).into_tuple().all(tx).await?;
    let (ids, article_ids): (Vec<_>, Vec<_>) = some.into_iter().unzip();
    removal::lock(tx, "articles", &article_ids).await?;
    for comment in own.filter(Column::Id.is_in(ids)).all(tx).await? {
        hiding::set_comment(tx, &comment, Cause::Suspension, hides).await?;
    }
    Ok(!article_ids.is_empty())
}
