//! Reads and writes the outbox.
//!
//! Beside the messages it holds *pauses*: rows that name a receiver, and are due when it may be sent to.

use freshet_entity::outbox::{Column, Entity, Model};
use freshet_host::{Result, Tx};
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, ExprTrait, IntoActiveModel, QueryFilter, QueryOrder,
    QuerySelect,
    sea_query::{Expr, LockBehavior, LockType, OnConflict},
};

use super::{Channel, Message, Receiver};
use crate::{calendar, calendar::Millis};

/// How long the others wait for an instance that has stopped renewing its claim.
pub(super) const CLAIM: Millis = 15_000;
pub(super) const NEVER: Millis = Millis::MAX;

/// Replaces any message about the same subject, so a dead receiver does not fill the table.
///
/// The new message inherits the old one's claim, so a subject has one attempt under way at most. A
/// claim looks like any other delay, so no delay is inherited that is longer than a claim.
pub async fn post(
    tx: &Tx,
    channel: Channel,
    subject: String,
    body: String,
    due_at: Millis,
) -> Result<()> {
    let message_id = rand::random_range(1..i64::MAX);
    let message =
        Model { channel: channel.name.into(), subject, message_id, body, attempts: 0, due_at };
    put(tx, message, Ord::max(due_at, calendar::now() + CLAIM)).await
}

/// Holds back all messages for a receiver. It never shortens an earlier pause.
pub async fn pause(tx: &Tx, channel: Channel, receiver: &str, until: Millis) -> Result<()> {
    let (channel, subject, body) = (pauses_of(channel), receiver.to_owned(), String::new());
    put(tx, Model { channel, subject, message_id: 0, body, attempts: 0, due_at: until }, NEVER)
        .await
}

/// A row that it replaces keeps its time, if that is between the new row's and `latest`.
async fn put(tx: &Tx, row: Model, latest: Millis) -> Result<()> {
    let due_at = Expr::case(Column::DueAt.lt(row.due_at), row.due_at)
        .case(Column::DueAt.gt(latest), latest)
        .finally(Column::DueAt.into_expr());
    let mut or_replace = OnConflict::columns([Column::Channel, Column::Subject]);
    or_replace.update_columns([Column::MessageId, Column::Body, Column::Attempts]);
    or_replace.value(Column::DueAt, due_at);
    let insert = Entity::insert(row.into_active_model()).on_conflict(or_replace);
    Ok(insert.exec_without_returning(tx).await.map(drop)?)
}

/// Whether the receiver has asked never to be sent to again.
pub async fn is_gone(
    db: &impl ConnectionTrait,
    channel: Channel,
    receiver: &impl Receiver,
) -> Result<bool> {
    Ok(paused_until(db, channel, &receiver.name()).await? == NEVER)
}

/// Whether a claim is worth its transaction.
pub async fn has_work(db: &impl ConnectionTrait, channel: Channel, receiver: &str) -> Result<bool> {
    Ok(Entity::find().filter(is_due(channel)).one(db).await?.is_some()
        && paused_until(db, channel, receiver).await? <= calendar::now())
}

async fn paused_until(
    db: &impl ConnectionTrait,
    channel: Channel,
    receiver: &str,
) -> Result<Millis> {
    let pause = Entity::find_by_id((pauses_of(channel), receiver.to_owned())).one(db).await?;
    Ok(pause.map_or(0, |pause| pause.due_at))
}

/// Takes the message that has been due longest, unless its subject is among `except`.
pub async fn claim(tx: &Tx, channel: Channel, except: &[String]) -> Result<Option<Message>> {
    let due = Entity::find().filter(is_due(channel)).filter(Column::Subject.is_not_in(except));
    let due = due.order_by_asc(Column::DueAt);
    let due = due.lock_with_behavior(LockType::Update, LockBehavior::SkipLocked).one(tx).await?;
    if let Some(message) = &due {
        let update = Entity::update_many()
            .col_expr(Column::Attempts, message.attempts.saturating_add(1).into())
            .col_expr(Column::DueAt, (calendar::now() + CLAIM).into());
        update.filter(has_subject_of(message)).exec(tx).await?;
    }
    Ok(due)
}

/// It holds for a message that has replaced this one too.
pub async fn renew_claim(tx: &Tx, message: &Message) -> Result<()> {
    set_due(tx, has_subject_of(message), calendar::now() + CLAIM).await
}

/// Ends a claim. The message is tried again at `next`, or without that deleted.
pub async fn release(tx: &Tx, message: &Message, next: Option<Millis>) -> Result<()> {
    let is_itself = has_subject_of(message).and(Column::MessageId.eq(message.message_id));
    match next {
        Some(next) => set_due(tx, is_itself, next).await?,
        None => _ = Entity::delete_many().filter(is_itself).exec(tx).await?,
    }
    let is_its_replacement = has_subject_of(message).and(Column::Attempts.eq(0));
    set_due(tx, is_its_replacement, calendar::now()).await
}

async fn set_due(tx: &Tx, rows: Expr, at: Millis) -> Result<()> {
    let update = Entity::update_many().col_expr(Column::DueAt, at.into());
    Ok(update.filter(rows).exec(tx).await.map(drop)?)
}

fn pauses_of(channel: Channel) -> String {
    format!("{} paused", channel.name)
}

fn is_due(channel: Channel) -> Expr {
    Column::Channel.eq(channel.name).and(Column::DueAt.lte(calendar::now()))
}

fn has_subject_of(message: &Message) -> Expr {
    Column::Channel.eq(&message.channel).and(Column::Subject.eq(&message.subject))
}
