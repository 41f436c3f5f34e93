//! One batch's way to Redis and to the database, which counts what it costs.

use std::{
    hash::Hash,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Instant,
};

use futures_util::FutureExt;

use super::trace::{Sources, Trace};
use crate::{
    Error, Result,
    engine::Engine,
    process::{
        counters::Origin,
        gathering::Gathering,
        turns::{Effort, Permits},
    },
    sql::witness::Primary,
    store::{Space, Store},
};

#[derive(Clone)]
pub(crate) struct Batch {
    sources: Sources,
    started: Instant,
    round_trips: Arc<AtomicU32>,
}

pub(crate) struct DatabaseTurn<'a> {
    pub primary: Primary<'a>,
    _turn: Permits<'a>,
}

impl DatabaseTurn<'_> {
    pub async fn end(self) -> Result<()> {
        Ok(self.primary.end().await?)
    }
}

impl Sources {
    pub fn batch(&self) -> Batch {
        let (started, round_trips) = (Instant::now(), Arc::default());
        Batch { sources: self.clone(), started, round_trips }
    }
}

impl Batch {
    pub fn engine(&self) -> &Engine {
        &self.sources.engine
    }

    pub fn primary(&self) -> Primary<'_> {
        let expected = self.sources.store.as_ref().map(|store| store.server.as_str());
        Primary::new(&self.engine().db, expected)
    }

    /// Makes one round trip. `None` stands for any fault of Redis, which is the drain's to report.
    pub async fn redis<'a, T, F>(&'a self, call: impl FnOnce(&'a Store) -> F) -> Option<T>
    where
        F: Future<Output = Result<T, freshet_redis::Error>>,
    {
        unless_failed(call(self.count_round_trip()?).await)
    }

    /// The same, for a round trip that other requests may share.
    pub async fn shared_redis<Q, A, F>(
        &self,
        gathering: &Gathering<Q, A>,
        questions: &[Q],
        call: impl FnOnce(Arc<Store>, Vec<Q>) -> F + Send + 'static,
    ) -> Option<Vec<A>>
    where
        Q: Clone + Eq + Hash + Send + 'static,
        A: Clone + Send + Sync + 'static,
        F: Future<Output = Result<Vec<A>, freshet_redis::Error>> + Send,
    {
        let send = |store, all| call(store, all).map(unless_failed);
        gathering.ask(self.count_round_trip()?, questions, send).await
    }

    /// Runs a job of several steps once for these questions and other requests' too. A traced request
    /// runs its own, so that its trace shows what it costs.
    pub async fn shared_job<Q, A, F>(
        &self,
        gathering: &Gathering<Q, Result<A>>,
        questions: Vec<Q>,
        job: impl FnOnce(Self, Vec<Q>) -> F + Send + 'static,
    ) -> Vec<Result<A>>
    where
        Q: Clone + Eq + Hash + Send + 'static,
        A: Clone + Send + Sync + 'static,
        F: Future<Output = Vec<Result<A>>> + Send,
    {
        let batch = self.clone();
        match (&self.sources.store, &self.sources.trace) {
            _ if questions.is_empty() => Vec::new(),
            (Some(store), None) => {
                let send = |_, all| job(batch, all).map(Some);
                let answers = gathering.ask(store, &questions, send).await;
                answers.unwrap_or_else(|| vec![Err(Error::panicked()); questions.len()])
            }
            _ => Box::pin(job(batch, questions)).await,
        }
    }

    /// `None` if there is no Redis to make one to.
    fn count_round_trip(&self) -> Option<&Arc<Store>> {
        let store = self.sources.store.as_ref().filter(|store| !store.link.is_broken())?;
        self.round_trips.fetch_add(1, Relaxed);
        self.sources.trace.iter().for_each(Trace::count_round_trip);
        Some(store)
    }

    /// Runs a query once it has its turn.
    pub async fn sql<T, E: From<Error>>(
        &self,
        query: impl Future<Output = Result<T, impl Into<E>>>,
    ) -> Result<T, E> {
        let _turn = self.engine().turns.take(Effort::Indexed).await?;
        self.count_statement();
        query.await.map_err(Into::into)
    }

    /// Waits for a turn, for statements that may take this much.
    pub async fn turn(&self, effort: Effort) -> Result<DatabaseTurn<'_>> {
        let (turn, mut primary) = (self.engine().turns.take(effort).await?, self.primary());
        if effort != Effort::Indexed {
            primary.begin_deadlines().await?;
        }
        Ok(DatabaseTurn { primary, _turn: turn })
    }

    pub fn count_statement(&self) {
        self.sources.trace.iter().for_each(Trace::count_statement);
    }

    pub fn finish(&self, answers: impl IntoIterator<Item = (Space, Origin)>) {
        let mut tally: Vec<((Space, Origin), usize)> = Vec::new();
        for answer in answers {
            match tally.iter_mut().find(|(known, _)| *known == answer) {
                Some((_, keys)) => *keys += 1,
                None => tally.push((answer, 1)),
            }
        }
        let milliseconds = self.started.elapsed().as_micros() as f64 / 1000.0;
        for ((space, origin), keys) in tally {
            self.engine().counters.add(origin, keys);
            self.sources.trace(space, origin, keys, self.round_trips.load(Relaxed), milliseconds);
        }
    }
}

fn unless_failed<T>(reply: Result<T, freshet_redis::Error>) -> Option<T> {
    reply.inspect_err(|error| tracing::debug!(%error, "reading from the database instead")).ok()
}
