//! Writes entries. Each shares its act's transaction.

use freshet_entity::moderation_entry::{ActiveModel, Column, Entity};
use freshet_host::{Result, Tx};
use sea_orm::{ActiveValue::Set, ColumnTrait, EntityTrait, QueryFilter, QueryOrder};

use crate::{access::Caller, calendar, calendar::Millis, validation};

/// One act, short of its time.
pub struct Act<'a> {
    /// `None` for a command, or the server itself.
    pub by: Option<&'a Caller>,
    /// The mutation's name.
    pub action: &'a str,
    pub subject: String,
    pub reason: Option<&'a str>,
    /// The end of a suspension that has one.
    pub until: Option<Millis>,
}

/// For an act that has no end.
pub async fn record(
    tx: &Tx,
    by: Option<&Caller>,
    action: &str,
    subject: String,
    reason: Option<&str>,
) -> Result<()> {
    Act { by, action, subject, reason, until: None }.record(tx).await
}

impl Act<'_> {
    pub async fn record(self, tx: &Tx) -> Result<()> {
        let entry = ActiveModel {
            action: Set(self.action.to_owned()),
            moderator_id: Set(self.by.map(|it| it.user_id)),
            subject: Set(self.subject),
            reason: Set(self.reason.map(str::to_owned)),
            created_at: Set(calendar::now()),
            ends_at: Set(self.until),
            ..Default::default()
        };
        Ok(Entity::insert(entry).exec_without_returning(tx).await.map(drop)?)
    }

    /// For an act that found its locked subject as it would have left it. A new reason is still worth an
    /// entry, and a retry is not.
    pub async fn record_repeat(self, tx: &Tx) -> Result<()> {
        if self.reason.is_none() {
            return Ok(());
        }
        let alike = Entity::find()
            .filter(Column::Subject.eq(&self.subject))
            .filter(Column::Action.eq(self.action));
        match alike.order_by_desc(Column::Id).one(tx).await? {
            Some(latest) if latest.reason.as_deref() == self.reason => Ok(()),
            _ => self.record(tx).await,
        }
    }
}

pub const LONGEST_REASON: usize = 1000;

pub fn check_reason(reason: Option<&str>) -> Result<()> {
    reason.map_or(Ok(()), |reason| validation::text("reason", reason, 0..=LONGEST_REASON))
}
