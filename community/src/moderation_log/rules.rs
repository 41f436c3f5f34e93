//! Writes entries. Each shares its act's transaction.

use freshet_entity::moderation_entry::{ActiveModel, Column, Entity};
use freshet_host::{Result, Tx};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use crate::{access::Caller, calendar, validation};

/// `action` is the mutation's name. `by` is `None` for a command, or the server itself.
pub async fn record(
    tx: &Tx,
    by: Option<&Caller>,
    action: &str,
    subject: String,
    reason: Option<&str>,
) -> Result<()> {
    let entry = ActiveModel {
        action: Set(action.to_owned()),
        moderator_id: Set(by.map(|it| it.user_id)),
        subject: Set(subject),
        reason: Set(reason.map(str::to_owned)),
        created_at: Set(calendar::now()),
        ..Default::default()
    };
    Ok(Entity::insert(entry).exec_without_returning(tx).await.map(drop)?)
}

/// For an act that found its locked subject as it would have left it. A new reason is still worth an
/// entry, and a retry is not.
pub async fn record_repeat(
    tx: &Tx,
    by: Option<&Caller>,
    action: &str,
    subject: String,
    reason: Option<&str>,
) -> Result<()> {
    if reason.is_none() {
        return Ok(());
    }
    let alike =
        Entity::find().filter(Column::Subject.eq(&subject)).filter(Column::Action.eq(action));
    match alike.order_by_desc(Column::Id).one(tx).await? {
        Some(latest) if latest.reason.as_deref() == reason => Ok(()),
        _ => record(tx, by, action, subject, reason).await,
    }
}

pub const LONGEST_REASON: usize = 1000;

pub fn check_reason(reason: Option<&str>) -> Result<()> {
    reason.map_or(Ok(()), |reason| validation::text("reason", reason, 0..=LONGEST_REASON))
}
