//! Tells this instance's subscribers what has happened on any instance.
//!
//! An event is a row, written in its mutation's transaction. So it is not lost when Redis is down or
//! an instance is killed just after its commit. An instance polls only while it has subscribers, and
//! all of them share one loader for each poll, so their number does not add to the SQL.

use std::{collections::BTreeMap, time::Duration};

use freshet_cache::{Cache, Loader};
use freshet_entity::event;
use freshet_host::Result;
use sea_orm::{
    ActiveValue::Set, ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter,
    QueryOrder, QuerySelect,
};
use tokio::{
    sync::{Mutex, broadcast},
    time::Instant,
};

use crate::calendar;

/// How many events a subscriber may fall behind before it has lost some.
const BACKLOG: usize = 1024;
const EVENTS_PER_POLL: u64 = 500;
/// Ids do not commit in order, so one that is passed over is looked for again for this long.
const LONGEST_TRANSACTION: Duration = Duration::from_secs(60);
const MOST_GAPS: usize = 2000;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    Published { article_id: i64, author_id: i64 },
    Reposted { article_id: i64, reposter_id: i64 },
    Commented { article_id: i64, author_id: i64, comment_id: i64 },
    Notified { user_id: i64, notification_id: i64 },
}

impl Event {
    pub async fn record(self, db: &impl ConnectionTrait) -> Result<()> {
        let (article_id, actor_id, comment_id, notification_id) = match self {
            Self::Published { article_id, author_id } => (article_id, author_id, None, None),
            Self::Reposted { article_id, reposter_id } => (article_id, reposter_id, None, None),
            Self::Commented { article_id, author_id, comment_id } => {
                (article_id, author_id, Some(comment_id), None)
            }
            Self::Notified { user_id, notification_id } => {
                (0, user_id, None, Some(notification_id))
            }
        };
        let row = event::ActiveModel {
            article_id: Set(article_id),
            actor_id: Set(actor_id),
            is_repost: Set(matches!(self, Self::Reposted { .. })),
            comment_id: Set(comment_id),
            notification_id: Set(notification_id),
            created_at: Set(calendar::now()),
            ..Default::default()
        };
        event::Entity::insert(row).exec_without_returning(db).await?;
        Ok(())
    }

    fn from_row(row: event::Model) -> Self {
        let event::Model { article_id, actor_id, .. } = row;
        match (row.notification_id, row.comment_id) {
            (Some(notification_id), _) => Self::Notified { user_id: actor_id, notification_id },
            (_, Some(comment_id)) => {
                Self::Commented { article_id, author_id: actor_id, comment_id }
            }
            _ if row.is_repost => Self::Reposted { article_id, reposter_id: actor_id },
            _ => Self::Published { article_id, author_id: actor_id },
        }
    }
}

/// An event, and a loader that shows it. `None` says that events may have been lost.
pub type Delivery = Option<(Event, Loader)>;

pub struct EventBus {
    deliveries: broadcast::Sender<Delivery>,

    /// `None` while nobody subscribes.
    position: Mutex<Option<Position>>,
}

struct Position {
    highest: i64,
    gaps: BTreeMap<i64, Instant>,
}

impl EventBus {
    pub fn new() -> Self {
        Self { deliveries: broadcast::Sender::new(BACKLOG), position: Mutex::new(None) }
    }

    /// Receives every event whose mutation starts from now on.
    pub async fn subscribe(
        &self,
        db: &impl ConnectionTrait,
    ) -> Result<broadcast::Receiver<Delivery>> {
        let mut position = self.position.lock().await;
        if position.is_none() {
            *position = Some(Position { highest: highest_id(db).await?, gaps: BTreeMap::new() });
        }
        Ok(self.deliveries.subscribe())
    }

    pub async fn deliver(&self, db: &impl ConnectionTrait, cache: &Cache) -> Result<()> {
        let Self { deliveries, position } = self;
        let events = {
            let mut position = position.lock().await;
            position.take_if(|_| deliveries.receiver_count() == 0);
            let Some(known) = position.as_mut() else { return Ok(()) };
            known.advance(db).await.inspect_err(|_| {
                *position = None;
                let _ = deliveries.send(None);
            })?
        };
        if !events.is_empty() {
            // The events have committed, but their writers may not have waited for the cache yet.
            cache.settle().await;
            let loader = cache.loader().await;
            events.into_iter().for_each(|event| _ = deliveries.send(Some((event, loader.clone()))));
        }
        Ok(())
    }
}

/// Which events have expired. It spares the latest, which tells a first subscriber's instance where to begin.
pub async fn expired(db: &impl ConnectionTrait) -> Result<String> {
    let long_ago = calendar::now() - 10 * calendar::MINUTE;
    Ok(format!("created_at < {long_ago} AND id < {}", highest_id(db).await?))
}

async fn highest_id(db: &impl ConnectionTrait) -> Result<i64> {
    Ok(event::Entity::find()
        .order_by_desc(event::Column::Id)
        .one(db)
        .await?
        .map_or(0, |event| event.id))
}

impl Position {
    async fn advance(&mut self, db: &impl ConnectionTrait) -> Result<Vec<Event>> {
        let unseen = Condition::any()
            .add(event::Column::Id.gt(self.highest))
            .add(event::Column::Id.is_in(self.gaps.keys().copied()));
        let rows = event::Entity::find()
            .filter(unseen)
            .order_by_asc(event::Column::Id)
            .limit(EVENTS_PER_POLL)
            .all(db)
            .await?;
        let now = Instant::now();
        for row in &rows {
            self.gaps.remove(&row.id);
            self.gaps.extend((self.highest + 1..row.id).rev().take(MOST_GAPS).map(|id| (id, now)));
            self.highest = self.highest.max(row.id);
        }
        self.gaps.retain(|_, since| now - *since < LONGEST_TRANSACTION);
        while self.gaps.len() > MOST_GAPS {
            self.gaps.pop_first();
        }
        Ok(rows.into_iter().map(Event::from_row).collect())
    }
}
