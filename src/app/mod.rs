//! The handle that every operation is given.

pub mod events;
pub mod passwords;
pub mod policy;
pub mod views;

use std::{ops::Deref, sync::Arc};

use freshet_cache::{Cache, LEASE, Options, Redis};

use crate::{
    cached::Cached,
    calendar::Calendar,
    database::{Database, Row, Tx},
    error::Result,
};
use {events::Events, passwords::Passwords, policy::Policy, views::Views};

/// One running instance. Clones share it.
#[derive(Clone)]
pub struct App(Arc<Services>);

pub struct Services {
    pub db: Database,
    pub cache: Cache,
    pub cached: Cached,
    pub passwords: Passwords,
    pub views: Views,
    pub events: Events,
    pub policy: Policy,
}

impl App {
    pub async fn start(
        db: Database,
        redis: Option<Redis>,
        (options, readers): (Options, usize),
        calendar: Calendar,
        policy: Policy,
    ) -> Result<Self> {
        let (catalog, cached) = Cached::declare(&calendar, readers);
        let options = redis.clone().into_iter().fold(options, Options::redis);
        let cache = Cache::with_pool(&catalog, db.pool().clone(), options).await?;
        let (passwords, views, events) =
            (Passwords::new(), Views::new(redis, cache.clone()), Events::new());
        Ok(Self(Arc::new(Services { db, cache, cached, passwords, views, events, policy })))
    }

    /// Runs a transaction, and returns once every instance shows it.
    pub async fn write<T, F: Future<Output = Result<T>>>(
        &self,
        row: Row,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        self.settled(self.db.transaction(row, work)).await
    }

    /// A long [`write`](Self::write), in one transaction after another for as long as `step` says that there
    /// may be more to do.
    pub async fn write_in_steps<F: Future<Output = Result<bool>>>(
        &self,
        row: Row,
        step: impl Fn(Tx) -> F,
    ) -> Result<()> {
        self.settled(async {
            while self.db.step(row, &step).await? {
                // This keeps the change log short. While drains fail it would only add a second to each step.
                if self.cache.status().drain_lag < LEASE {
                    self.cache.settle().await;
                }
            }
            Ok(())
        })
        .await
    }

    /// Waits for freshness even after a failure or a write that changed nothing. The first may have
    /// committed all the same, and the second may have met a write that has not settled yet.
    pub async fn settled<T>(&self, write: impl Future<Output = T>) -> T {
        let outcome = write.await;
        self.cache.settle().await;
        outcome
    }
}

impl Deref for App {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}
