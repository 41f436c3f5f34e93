//! Notes where answers came from: in totals for the instance, and in detail for a traced request.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Instant,
};

use futures_util::FutureExt;
use parking_lot::Mutex;
use serde::{Serialize, Serializer};

use crate::{
    Result,
    engine::Engine,
    process::counters::Origin,
    sql::witness::Primary,
    store::{Space, Store},
};

/// Collects what the loaders of one request did. It holds names and counts, never keys or values.
///
/// It serialises as `{roundTrips, statements, loads: [{name, source, keys, roundTrips, milliseconds}]}`.
/// `roundTrips` are those to Redis, and the loads of one batch each report the whole batch's cost.
#[derive(Clone, Debug, Default)]
pub struct Trace(Arc<Mutex<Report>>);

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    round_trips: u32,
    statements: u32,
    loads: Vec<Load>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Load {
    name: String,
    source: Origin,
    keys: usize,
    round_trips: u32,
    milliseconds: f64,
}

impl Trace {
    pub(crate) fn count_round_trip(&self) {
        self.0.lock().round_trips += 1;
    }

    fn add(&self, load: Load) {
        let loads = &mut self.0.lock().loads;
        // Copies are found one at a time, and read best as one line for each declaration.
        match loads.iter_mut().find(|it| {
            load.source == Origin::Process && (it.source, &it.name) == (load.source, &load.name)
        }) {
            Some(earlier) => earlier.keys += load.keys,
            None => loads.push(load),
        }
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.lock().serialize(serializer)
    }
}

/// What one request may read from.
#[derive(Clone)]
pub(crate) struct Sources {
    pub engine: Arc<Engine>,
    /// `None` without a lease.
    pub store: Option<Arc<Store>>,
    pub trace: Option<Trace>,
}

impl Sources {
    pub fn report_copy(&self, space: Space) {
        self.report(space, Origin::Process, 1, 0, 0.0);
    }

    fn report(
        &self,
        space: Space,
        source: Origin,
        keys: usize,
        round_trips: u32,
        milliseconds: f64,
    ) {
        self.engine.counters.add(source, keys);
        if let Some(trace) = &self.trace {
            trace.add(Load {
                name: space.name(&self.engine.catalog).to_owned(),
                source,
                keys,
                round_trips,
                milliseconds,
            });
        }
    }

    pub fn batch(&self) -> Batch {
        Batch { sources: self.clone(), started: Instant::now(), round_trips: Arc::default() }
    }
}

/// One batch's way to Redis and to the database, which counts what it costs.
#[derive(Clone)]
pub(crate) struct Batch {
    sources: Sources,
    started: Instant,
    round_trips: Arc<AtomicU32>,
}

impl Batch {
    pub fn engine(&self) -> &Engine {
        &self.sources.engine
    }

    pub fn primary(&self) -> Primary<'_> {
        let expected = self.sources.store.as_ref().map(|store| store.server.as_str());
        Primary { pool: &self.engine().db, expected }
    }

    /// Makes one round trip. `None` stands for any fault of Redis, which is the drain's to report.
    pub async fn redis<'a, T, F>(&'a self, call: impl FnOnce(&'a Store) -> F) -> Option<T>
    where
        F: Future<Output = Result<T, freshet_redis::Error>>,
    {
        let reply = self.gathered(|store| call(store).map(Some)).await?;
        reply.inspect_err(|error| tracing::debug!(%error, "reading from the database instead")).ok()
    }

    /// The same, for a round trip that other requests may share.
    pub async fn gathered<'a, T, F>(&'a self, ask: impl FnOnce(&'a Arc<Store>) -> F) -> Option<T>
    where
        F: Future<Output = Option<T>>,
    {
        let store = self.sources.store.as_ref().filter(|store| !store.link.is_broken())?;
        self.round_trips.fetch_add(1, Relaxed);
        self.sources.trace.iter().for_each(Trace::count_round_trip);
        ask(store).await
    }

    /// Runs a query once it has its turn.
    pub async fn sql<T, E: From<crate::Error>>(
        &self,
        query: impl Future<Output = Result<T, impl Into<E>>>,
    ) -> Result<T, E> {
        let _turn = self.engine().turn().await?;
        if let Some(trace) = &self.sources.trace {
            trace.0.lock().statements += 1;
        }
        query.await.map_err(Into::into)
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
            self.sources.report(space, origin, keys, self.round_trips.load(Relaxed), milliseconds);
        }
    }
}
