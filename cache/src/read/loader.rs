//! Gathers the reads of one request into batches.

use std::{
    fmt::{self, Debug},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;

use super::{
    batcher::{Batched, Batchers, Loadable},
    returned::Returned,
    trace::{Sources, Trace},
};
use crate::{
    catalog::{Row, Rows},
    engine::Engine,
    error::Result,
    key::Key,
    process::{announcements::Slot, copies::Reads, counters::Origin},
    store::{Store, Subject},
};

/// Reads rows, pages and functions for one request. Clones share their batches.
///
/// Reads that are awaited together, as a GraphQL executor awaits sibling fields, become one command in
/// Redis and one statement for each kind of thing that Redis lacks.
#[derive(Clone)]
pub struct Loader {
    request: Arc<Request>,
    record: Option<Arc<Record>>,
    returned: Option<Arc<Returned>>,
}

struct Request {
    sources: Sources,
    /// How far the announcements had been followed when it began, if they were.
    round: Option<u64>,
    batchers: Batchers,
}

/// What one computation has read. That counts for the computation around it too.
#[derive(Default)]
struct Record {
    slots: Mutex<Vec<Slot>>,
    /// It read something whose changes are not announced.
    spoiled: AtomicBool,
    outer: Option<Arc<Record>>,
}

impl Loader {
    pub(crate) fn new(
        engine: Arc<Engine>,
        store: Option<Arc<Store>>,
        round: Option<u64>,
        trace: Option<Trace>,
    ) -> Self {
        let (sources, batchers) = (Sources { engine, store, trace }, Batchers::default());
        Self {
            request: Arc::new(Request { sources, round, batchers }),
            record: None,
            returned: None,
        }
    }

    /// Loads one row, or `None` if there is none. That too is cached, but a failure never is.
    pub async fn load<K: Key, V: Send + Sync + 'static>(
        &self,
        rows: Rows<K, V>,
        key: &K,
    ) -> Result<Option<Arc<V>>> {
        Ok(self.fetch_one(Subject::row(rows, key)).await?.map(Row::typed))
    }

    /// Loads rows in the order of their keys.
    pub async fn load_many<K: Key, V: Send + Sync + 'static>(
        &self,
        rows: Rows<K, V>,
        keys: &[K],
    ) -> Result<Vec<Option<Arc<V>>>> {
        let found = self.fetch(keys.iter().map(|key| Subject::row(rows, key)).collect()).await?;
        Ok(found.into_iter().map(|row| row.map(Row::typed)).collect())
    }

    /// A loader that shares this one's batches and notes what it reads, for a [`Memo`](crate::Memo).
    #[must_use]
    pub fn recording(&self) -> Self {
        let record = Record { outer: self.record.clone(), ..Record::default() };
        Self {
            request: self.request.clone(),
            record: Some(Arc::new(record)),
            returned: self.returned.clone(),
        }
    }

    /// The same loader, whose reads are noted nowhere. That is for what nothing will depend on, such as a hint.
    #[must_use]
    pub fn unrecorded(&self) -> Self {
        Self { record: None, ..self.clone() }
    }

    /// The same loader, whose reads show in no trace. That is for reads which would tell of a row that is kept secret.
    #[must_use]
    pub fn untraced(&self) -> Self {
        if self.sources().trace.is_none() {
            return self.clone();
        }
        let sources = Sources { trace: None, ..self.sources().clone() };
        let request = Request { sources, round: self.round(), batchers: Batchers::default() };
        Self { request: Arc::new(request), ..self.clone() }
    }

    /// A loader for the answer to a write that has [settled](crate::Cache::settle). It gives the rows that the
    /// write has returned as they were then, and reads the rest. No [`Memo`](crate::Memo) keeps what is made of them.
    #[must_use]
    pub fn starting_from(self, returned: Returned) -> Self {
        Self { returned: (!returned.is_empty()).then(|| Arc::new(returned)), ..self }
    }

    /// What [`load`](Self::load) would give, if that is a row which this loader [started from](Self::starting_from).
    pub fn returned<K: Key, V: Send + Sync + 'static>(
        &self,
        rows: Rows<K, V>,
        key: &K,
    ) -> Option<Option<Arc<V>>> {
        self.returned.as_ref()?;
        Some(self.among_returned(&Subject::row(rows, key))?.map(Row::typed))
    }

    fn among_returned<K: Loadable>(&self, wanted: &K) -> Option<K::Answer> {
        let answer = wanted.among(self.returned.as_ref()?)?;
        self.spoil();
        self.sources().trace_copy(wanted.subject().space);
        Some(answer)
    }

    /// Whether a [`Memo`](crate::Memo) can serve or keep anything for this loader.
    pub fn can_memoise(&self) -> bool {
        self.round().is_some() && self.engine().copies.is_some()
    }

    /// A number that two loaders of one cache share only if nothing has changed between them. `None` if
    /// changes are not being followed, as without Redis.
    pub fn round(&self) -> Option<u64> {
        self.request.round
    }

    /// What this [`recording`](Self::recording) loader has read. `None` if a change to it could go unseen.
    pub fn reads(&self) -> Option<Reads> {
        let (round, record) = (self.round()?, self.record.as_ref()?);
        let mut slots = record.slots.lock();
        slots.sort_unstable();
        slots.dedup();
        (!record.spoiled.load(Relaxed)).then(|| Reads::new(&slots, round))
    }

    /// Whether this loader would read the same. It may say no when nothing has changed.
    pub fn agrees_with(&self, reads: &Reads) -> bool {
        self.round().is_some_and(|round| reads.hold_at(round, &self.engine().announcements))
    }

    pub(crate) async fn fetch_one<K: Loadable>(&self, wanted: K) -> Result<K::Answer> {
        match self.copy(&wanted) {
            Some(answer) => Ok(answer),
            // Boxed, so that the futures of all the resolvers above stay small.
            None => Ok(Box::pin(self.fetch_missing(vec![wanted])).await?.swap_remove(0)),
        }
    }

    pub(crate) async fn fetch<K: Loadable>(&self, wanted: Vec<K>) -> Result<Vec<K::Answer>> {
        let (mut copies, mut missing) = (Vec::with_capacity(wanted.len()), Vec::new());
        for wanted in wanted {
            let copy = self.uncounted_copy(&wanted);
            missing.extend(copy.is_none().then_some(wanted));
            copies.push(copy);
        }
        // Once, since all cores contend for the counter.
        self.engine().counters.add(Origin::Process, copies.len() - missing.len());
        let loaded = if missing.is_empty() {
            Vec::new()
        } else {
            Box::pin(self.fetch_missing(missing)).await?
        };
        let mut loaded = loaded.into_iter();
        Ok(copies.into_iter().filter_map(|copy| copy.or_else(|| loaded.next())).collect())
    }

    pub(crate) fn copy<K: Loadable>(&self, wanted: &K) -> Option<K::Answer> {
        self.uncounted_copy(wanted).inspect(|_| self.engine().counters.add(Origin::Process, 1))
    }

    fn uncounted_copy<K: Loadable>(&self, wanted: &K) -> Option<K::Answer> {
        if let Some(answer) = self.among_returned(wanted) {
            return Some(answer);
        }
        let Engine { copies, announcements, .. } = self.engine();
        let entry = K::copies(copies.as_ref()?).get(wanted, self.round()?, announcements)?;
        self.note(&entry.reads.slots);
        self.sources().trace_copy(wanted.subject().space);
        Some(entry.value.clone())
    }

    async fn fetch_missing<K: Loadable>(&self, missing: Vec<K>) -> Result<Vec<K::Answer>> {
        let catalog = &self.engine().catalog;
        let is_unfollowed =
            |it: &K| it.subject().space.table(catalog).is_some_and(|it| catalog.is_unfollowed(it));
        if missing.first().is_some_and(is_unfollowed) {
            self.spoil();
            let sources = Sources { store: None, ..self.sources().clone() };
            return Box::pin(K::load(&sources, &missing)).await.into_iter().collect();
        }
        let missing = Arc::new(missing);
        let answers = self.load_in_batch(&missing).await?;
        if self.round().is_some() {
            for (wanted, answer) in missing.iter().zip(&answers) {
                let slots = self.engine().slots_of(wanted.subject());
                self.note(&slots);
                self.keep_copy(wanted, answer, &slots);
            }
        }
        Ok(answers)
    }

    pub(super) async fn load_in_batch<K: Batched>(
        &self,
        wanted: &Arc<Vec<K>>,
    ) -> Result<Vec<K::Answer>> {
        let loading = K::batcher(&self.request.batchers).load(self.sources(), wanted);
        loading.await.inspect_err(|_| self.spoil())
    }

    pub(crate) fn keep_copy<K: Loadable>(&self, wanted: &K, answer: &K::Answer, slots: &[Slot]) {
        if let (Some(copies), Some(round)) = (&self.engine().copies, self.round()) {
            let (reads, bytes) = (Reads::new(slots, round), wanted.heap_bytes(answer));
            K::copies(copies).insert(wanted.clone(), answer.clone(), reads, bytes);
        }
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.request.sources
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.request.sources.engine
    }

    fn records(&self) -> impl Iterator<Item = &Record> {
        std::iter::successors(self.record.as_deref(), |record| record.outer.as_deref())
    }

    pub(crate) fn note(&self, slots: &[Slot]) {
        self.records().for_each(|record| record.slots.lock().extend_from_slice(slots));
    }

    pub(crate) fn spoil(&self) {
        self.records().for_each(|record| record.spoiled.store(true, Relaxed));
    }
}

impl Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("cached", &self.sources().store.is_some())
            .finish_non_exhaustive()
    }
}
