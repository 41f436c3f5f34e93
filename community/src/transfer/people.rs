//! The records of keys, notifications and moderation, to and from their rows.

use freshet_entity::{api_key, moderation_entry, notification, report};
use freshet_host::{Error, Result};
use sea_orm::Value;
use serde::{Deserialize, Serialize};

use super::{
    columns::{hash, row},
    values::{Id, Time},
};
use crate::{moderation_log::check_reason, notifications::NotificationKind, validation};

/// A part of a user's record.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Suspension {
    pub until: Option<Time>,
    #[serde(default)]
    pub hide_content: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiKey {
    id: Id,
    pub user: Id,
    name: String,
    token_hash: String,
    #[serde(default)]
    read_only: bool,
    expires_at: Option<Time>,
    created_at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    id: Id,
    user: Id,
    actor: Id,
    kind: NotificationKind,
    article: Option<Id>,
    comment: Option<Id>,
    #[serde(default)]
    read: bool,
    created_at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    id: Id,
    subject: String,
    pub reporter: Option<Id>,
    reason: String,
    #[serde(default)]
    resolved: bool,
    created_at: Time,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModerationEntry {
    id: Id,
    action: String,
    pub moderator: Option<Id>,
    subject: String,
    reason: Option<String>,
    created_at: Time,
    #[serde(skip_serializing_if = "Option::is_none")]
    until: Option<Time>,
}

impl ApiKey {
    pub fn of(row: api_key::Model) -> Self {
        Self {
            id: Id(row.id),
            user: Id(row.user_id),
            name: row.name,
            token_hash: row.token_hash,
            read_only: row.read_only,
            expires_at: row.expires_at.map(Time),
            created_at: Time(row.created_at),
        }
    }

    pub fn into_row(self) -> Result<Vec<Value>> {
        let Self { id, user, name, token_hash, read_only, expires_at, created_at } = self;
        validation::name(&name)?;
        let (token_hash, expires_at) = (hash("tokenHash", token_hash)?, expires_at.map(|it| it.0));
        Ok(row![id.0, user.0, name, token_hash, read_only, expires_at, created_at.0])
    }
}

impl Notification {
    pub fn of(row: notification::Model) -> Self {
        Self {
            id: Id(row.id),
            user: Id(row.user_id),
            actor: Id(row.actor_id),
            kind: NotificationKind::of_column(&row.kind),
            article: row.article_id.map(Id),
            comment: row.comment_id.map(Id),
            read: row.is_read,
            created_at: Time(row.created_at),
        }
    }

    pub fn into_row(self) -> Result<Vec<Value>> {
        let Self { id, user, actor, kind, article, comment, read, created_at } = self;
        let about = [article, comment].map(|id| id.map(|id| id.0));
        if about.iter().any(|id| id.is_none() != (kind == NotificationKind::Follow)) {
            return Err(Error::invalid(
                "comment",
                "and `article` must be null exactly for a FOLLOW",
            ));
        }
        Ok(row![id.0, user.0, actor.0, kind.column(), about[0], about[1], read, created_at.0])
    }
}

impl Report {
    pub fn of(row: report::Model) -> Self {
        Self {
            id: Id(row.id),
            subject: row.subject,
            reporter: row.reporter_id.map(Id),
            reason: row.reason,
            resolved: row.is_resolved,
            created_at: Time(row.created_at),
        }
    }

    pub fn into_row(self) -> Result<Vec<Value>> {
        let Self { id, subject, reporter, reason, resolved, created_at } = self;
        check_reason(Some(&reason))?;
        Ok(row![
            id.0,
            hash("subject", subject)?,
            reporter.map(|it| it.0),
            reason,
            resolved,
            created_at.0
        ])
    }
}

impl ModerationEntry {
    pub fn of(row: moderation_entry::Model) -> Self {
        Self {
            id: Id(row.id),
            action: row.action,
            moderator: row.moderator_id.map(Id),
            subject: row.subject,
            reason: row.reason,
            created_at: Time(row.created_at),
            until: row.ends_at.map(Time),
        }
    }

    pub fn into_row(self) -> Result<Vec<Value>> {
        let Self { id, action, moderator, subject, reason, created_at, until } = self;
        check_reason(reason.as_deref())?;
        let (action, subject) = (hash("action", action)?, hash("subject", subject)?);
        Ok(row![
            id.0,
            action,
            moderator.map(|it| it.0),
            subject,
            reason,
            created_at.0,
            until.map(|it| it.0)
        ])
    }
}
