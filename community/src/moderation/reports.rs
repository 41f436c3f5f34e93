//! What users bring to the moderators' attention.

use freshet_entity::report::{ActiveModel, Column, Entity};
use freshet_host::{Error, LockKey, Result, Tx};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use crate::{
    access::{Caller, Right, still_admitted},
    app::{App, idempotency, lock_key},
    calendar,
    id::NodeKind,
    moderation_log,
    moderation_log::LONGEST_REASON,
    users, validation,
};

pub const NO_REPORT: Error = Error::not_found("id", "report");
/// By one user of one subject, so that nobody can bury the queue under one grievance.
const MOST_OPEN: usize = 10;

/// `subject` is the id of something that the caller can see.
///
/// New words make a new report. Added to an open one, they could be resolved unread by a moderator who
/// had loaded it before.
pub async fn create(
    app: &App,
    caller: &Caller,
    subject: &str,
    reason: &str,
    idempotency_key: Option<&str>,
) -> Result<()> {
    validation::visible_text("reason", reason, LONGEST_REASON)?;
    let (reporter_id, input) = (caller.user_id, &(subject, reason));
    let store = |tx| async move { store(&tx, reporter_id, subject, reason).await };
    let lock = lock_key::user(reporter_id);
    idempotency::create_once(app, lock, reporter_id, idempotency_key, input, store).await.map(drop)
}

/// Returns the id of the open report that has these words.
async fn store(tx: &Tx, reporter_id: i64, subject: &str, reason: &str) -> Result<i64> {
    // With the lock, the second of two requests that race finds the report of the first.
    still_admitted(users::lock(tx, reporter_id).await?)?;
    let open = Entity::find()
        .filter(Column::ReporterId.eq(reporter_id))
        .filter(Column::Subject.eq(subject))
        .filter(Column::IsResolved.eq(false));
    let open = open.all(tx).await?;
    if let Some(same) = open.iter().find(|it| it.reason == reason) {
        return Ok(same.id);
    }
    if open.len() >= MOST_OPEN {
        let problem = format!(
            "has {MOST_OPEN} open reports of yours already; wait until a moderator has looked"
        );
        return Err(Error::invalid("id", problem));
    }
    let report = ActiveModel {
        subject: Set(subject.to_owned()),
        reporter_id: Set(Some(reporter_id)),
        reason: Set(reason.to_owned()),
        created_at: Set(calendar::now()),
        ..Default::default()
    };
    Ok(Entity::insert(report).exec(tx).await?.last_insert_id)
}

pub async fn resolve(app: &App, caller: &Caller, id: i64) -> Result<()> {
    caller.role.require(Right::HandleReports)?;
    app.write(LockKey::None, |tx| async move {
        let report = Entity::find_by_id(id).lock_exclusive().one(&tx).await?.ok_or(NO_REPORT)?;
        if report.is_resolved {
            return Ok(());
        }
        Entity::update_many()
            .col_expr(Column::IsResolved, true.into())
            .filter(Column::Id.eq(id))
            .exec(&tx)
            .await?;
        moderation_log::record(&tx, Some(caller), "resolveReport", NodeKind::Report.id(id), None)
            .await
    })
    .await
}
