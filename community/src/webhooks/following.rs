//! Puts a message in the outbox for each change that has had none.

use freshet_entity::article_change::{Column, Entity};
use freshet_host::{Database, LockKey, Progress, Result, Resumable, Tx};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use serde_json::{Value, json};

use crate::{
    articles::{changes, changes::LATEST},
    calendar,
    calendar::Millis,
    outbox,
    outbox::Channel,
};

/// Names the outbox's channel, and the mark of how far the changes have been followed.
const WEBHOOKS: &str = "webhooks";

pub const CHANNEL: Channel = Channel { name: WEBHOOKS, most_at_once: 16 };

const CHANGES_AT_ONCE: u64 = 100;

/// A large import's changes are placed in many steps, each of which puts its one message off again.
const IMPORT_DELAY: Millis = 2000;

/// The changes that have had no message yet.
pub struct UnannouncedChanges;

impl Resumable for UnannouncedChanges {
    async fn waiting(db: &Database) -> Result<Vec<Self>> {
        begin_following(db).await?;
        let is_behind =
            changes::mark(db.pool(), WEBHOOKS).await? < changes::mark(db.pool(), LATEST).await?;
        Ok(Vec::from_iter(is_behind.then_some(Self)))
    }

    async fn step(&self, db: &Database) -> Result<Progress> {
        db.step(LockKey::None, |tx| async move { follow_some(&tx).await }).await
    }
}

/// The first instance to be given an address starts from the present.
pub async fn begin_following(db: &Database) -> Result<()> {
    if changes::mark(db.pool(), WEBHOOKS).await?.is_some() {
        return Ok(());
    }
    let begin = |tx: Tx| async move {
        let latest = changes::lock_mark(&tx, LATEST).await?;
        let place = changes::mark(&tx, WEBHOOKS).await?.unwrap_or(latest);
        changes::set_mark(&tx, WEBHOOKS, place).await
    };
    db.transaction(LockKey::None, begin).await
}

async fn follow_some(tx: &Tx) -> Result<Progress> {
    let from = changes::lock_mark(tx, WEBHOOKS).await?;
    let latest = changes::mark(tx, LATEST).await?.unwrap_or(from);
    let up_to = |end, is_imported: bool| {
        let between = Entity::find().filter(Column::Place.gt(from)).filter(Column::Place.lte(end));
        between.filter(Column::IsImported.eq(is_imported)).order_by_asc(Column::Place)
    };
    let edits = up_to(latest, false).limit(CHANGES_AT_ONCE).all(tx).await?;
    let end = edits.get(CHANGES_AT_ONCE as usize - 1).map_or(latest, |last| last.place);

    for edit in edits {
        let id = format!("Article:{}", edit.article_id);
        post(tx, &id, "article.changed", json!({ "id": id }), 0).await?;
    }
    if up_to(end, true).one(tx).await?.is_some() {
        post(tx, "import", "articles.imported", json!({}), IMPORT_DELAY).await?;
    }
    changes::set_mark(tx, WEBHOOKS, end).await.map(|()| Progress::done_if(end >= latest))
}

/// A message says only where to look, so the order in which messages arrive does not matter.
async fn post(tx: &Tx, subject: &str, kind: &str, data: Value, delay: Millis) -> Result<()> {
    let now = calendar::now();
    let body = json!({ "type": kind, "timestamp": calendar::format_instant(now), "data": data });
    outbox::post(tx, CHANNEL, subject.to_owned(), body.to_string(), now + delay).await
}
