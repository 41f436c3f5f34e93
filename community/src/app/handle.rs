//! One running instance.

use std::{ops::Deref, sync::Arc};

use freshet_cache::{Cache, Redis};
use freshet_host::{Database, Error, LockKey, Result, Resumable, Tx};

use super::events::EventBus;
use crate::access::{Passwords, Policy, REVOKED};

/// Clones share it.
#[derive(Clone)]
pub struct App(Arc<Services>);

pub struct Services {
    pub db: Arc<Database>,
    pub cache: Cache,
    pub redis: Option<Redis>,
    pub passwords: Passwords,
    pub events: EventBus,
    pub policy: Policy,
}

impl App {
    pub fn new(db: Arc<Database>, cache: Cache, redis: Option<Redis>, policy: Policy) -> Self {
        let (passwords, events) = (Passwords::new(), EventBus::new());
        Self(Arc::new(Services { db, cache, redis, passwords, events, policy }))
    }

    /// Runs a transaction, and returns once every instance shows it.
    pub async fn write<T, F: Future<Output = Result<T>>>(
        &self,
        lock: LockKey,
        work: impl Fn(Tx) -> F,
    ) -> Result<T> {
        self.settled(self.db.transaction(lock, work)).await
    }

    /// Waits for freshness even after a failure or a write that changed nothing. The first may have
    /// committed all the same, and the second may have met a write that has not settled yet.
    pub async fn settled<T>(&self, write: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = write.await;
        self.cache.settle().await;
        // Articles are locked before they are referred to, so only the caller can have vanished.
        outcome.map_err(|error| if error.is_dangling_reference() { REVOKED } else { error })
    }

    /// Takes the remaining steps of long work that a mutation has begun.
    pub async fn finish(&self, work: impl Resumable) -> Result<()> {
        work.finish(&self.db, &self.cache).await.map_err(Error::after_possible_commit)
    }
}

impl Deref for App {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}
