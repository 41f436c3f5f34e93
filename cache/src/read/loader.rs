//! Gathers the reads of one request into batches.

use std::{
    collections::HashMap,
    fmt::{self, Debug},
    hash::Hash,
    sync::{Arc, OnceLock},
};

use dataloader::{BatchFn, cached};

use super::{
    lists::{self, Slice},
    rows,
    trace::Sources,
};
use crate::{
    Key, Result, Rows, Trace,
    catalog::Row,
    engine::Engine,
    key,
    process::{
        Copies,
        announcements::Slot,
        memo::{Memo, Record},
    },
    store::{Space, Store, Subject, window::Scan},
};

/// Reads rows, pages and functions for one request. Clones share their batches.
///
/// Reads that are awaited together, as a GraphQL executor awaits sibling fields, become one command in
/// Redis and one statement for each kind of thing that Redis lacks.
#[derive(Clone)]
pub struct Loader {
    request: Arc<Request>,
    record: Option<Arc<Record>>,
}

struct Request {
    sources: Sources,
    /// How far the announcements had been followed when it began. `None` if copies cannot be used.
    round: Option<u64>,
    /// Made on demand, for a request that a memo answers needs neither.
    rows: OnceLock<Batcher<Subject>>,
    slices: OnceLock<Batcher<Scan>>,
}

type Batcher<K> = cached::Loader<K, Result<<K as Wanted>::Answer>, Sources>;

/// What rows and scans have in common, so that both take one way through the layers.
pub(crate) trait Wanted: Clone + Debug + Eq + Hash + Send + Sync + Sized {
    type Answer: Clone + Send + Sync;

    fn subject(&self) -> &Subject;
    fn size(answer: &Self::Answer) -> usize;
    fn copies(copies: &Copies) -> &Memo<Self, Self::Answer>;
    fn batcher(loader: &Loader) -> &OnceLock<Batcher<Self>>;
    fn load(
        sources: &Sources,
        batch: &[Self],
    ) -> impl Future<Output = Vec<Result<Self::Answer>>> + Send;
}

impl Wanted for Subject {
    type Answer = Option<Row>;

    fn subject(&self) -> &Subject {
        self
    }

    fn size(row: &Option<Row>) -> usize {
        row.as_ref().map_or(0, |row| row.size)
    }

    fn copies(copies: &Copies) -> &Memo<Self, Option<Row>> {
        &copies.rows
    }

    fn batcher(loader: &Loader) -> &OnceLock<Batcher<Self>> {
        &loader.request.rows
    }

    async fn load(sources: &Sources, batch: &[Self]) -> Vec<Result<Option<Row>>> {
        rows::load(&sources.batch(), batch).await
    }
}

impl Wanted for Scan {
    type Answer = Arc<Slice>;

    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn size(slice: &Arc<Slice>) -> usize {
        slice
            .positions
            .iter()
            .map(|position| {
                size_of_val(position) + if position.spilled() { position.capacity() } else { 0 }
            })
            .sum()
    }

    fn copies(copies: &Copies) -> &Memo<Self, Arc<Slice>> {
        &copies.slices
    }

    fn batcher(loader: &Loader) -> &OnceLock<Batcher<Self>> {
        &loader.request.slices
    }

    async fn load(sources: &Sources, batch: &[Self]) -> Vec<Result<Arc<Slice>>> {
        lists::scan(&sources.batch(), batch).await
    }
}

impl<K: Wanted> BatchFn<K, Result<K::Answer>> for Sources {
    async fn load(&mut self, keys: &[K]) -> HashMap<K, Result<K::Answer>> {
        keys.iter().cloned().zip(Box::pin(K::load(self, keys)).await).collect()
    }
}

impl Loader {
    pub(crate) fn new(
        engine: Arc<Engine>,
        store: Option<Arc<Store>>,
        round: Option<u64>,
        trace: Option<Trace>,
    ) -> Self {
        let sources = Sources { engine, store, trace };
        Self {
            request: Arc::new(Request {
                sources,
                round,
                rows: OnceLock::new(),
                slices: OnceLock::new(),
            }),
            record: None,
        }
    }

    /// Loads one row, or `None` if there is none. That too is cached, but a failure never is.
    pub async fn load<K: Key, V: Send + Sync + 'static>(
        &self,
        rows: Rows<K, V>,
        key: &K,
    ) -> Result<Option<Arc<V>>> {
        let subject = Subject { space: Space::Rows(rows.index), key: key::encode(key) };
        Ok(self.fetch_one(subject).await?.map(Row::typed))
    }

    /// Loads rows in the order of their keys.
    pub async fn load_many<K: Key, V: Send + Sync + 'static>(
        &self,
        rows: Rows<K, V>,
        keys: &[K],
    ) -> Result<Vec<Option<Arc<V>>>> {
        let subjects = keys
            .iter()
            .map(|key| Subject { space: Space::Rows(rows.index), key: key::encode(key) });
        Ok(self
            .fetch(subjects.collect())
            .await?
            .into_iter()
            .map(|row| row.map(Row::typed))
            .collect())
    }

    /// A loader that shares this one's batches and notes what it reads, for a [`Memo`](crate::Memo).
    #[must_use]
    pub fn recording(&self) -> Self {
        Self {
            request: self.request.clone(),
            record: Some(Arc::new(Record::within(self.record.clone()))),
        }
    }

    /// Whether a [`Memo`](crate::Memo) can serve or keep anything for this loader.
    pub fn can_memoise(&self) -> bool {
        self.round().is_some()
    }

    pub(crate) async fn fetch_one<K: Wanted>(&self, wanted: K) -> Result<K::Answer> {
        match self.copy(&wanted) {
            Some(answer) => Ok(answer),
            // Boxed, so that the futures of all the resolvers above stay small.
            None => Ok(Box::pin(self.fetch_missing(vec![wanted])).await?.swap_remove(0)),
        }
    }

    pub(crate) async fn fetch<K: Wanted>(&self, wanted: Vec<K>) -> Result<Vec<K::Answer>> {
        let copies: Vec<_> = wanted.iter().map(|wanted| self.copy(wanted)).collect();
        let missing: Vec<_> = wanted
            .into_iter()
            .zip(&copies)
            .filter(|(_, copy)| copy.is_none())
            .map(|(key, _)| key)
            .collect();
        let loaded = if missing.is_empty() {
            Vec::new()
        } else {
            Box::pin(self.fetch_missing(missing)).await?
        };
        let mut loaded = loaded.into_iter();
        Ok(copies.into_iter().filter_map(|copy| copy.or_else(|| loaded.next())).collect())
    }

    pub(crate) fn copy<K: Wanted>(&self, wanted: &K) -> Option<K::Answer> {
        let answer = K::copies(self.engine().copies.as_ref()?).get(self, wanted)?;
        self.sources().report_copy(wanted.subject().space);
        Some(answer)
    }

    async fn fetch_missing<K: Wanted>(&self, missing: Vec<K>) -> Result<Vec<K::Answer>> {
        let batcher = K::batcher(self).get_or_init(|| {
            cached::Loader::new(self.sources().clone())
                .with_max_batch_size(usize::MAX)
                .with_yield_count(1)
        });
        // `try_load_many` yields even for keys that it has, which most single keys are after loading ahead.
        let attempt = || async {
            match &missing[..] {
                [wanted] => batcher.try_load(wanted.clone()).await.map(|answer| vec![answer]),
                _ => batcher
                    .try_load_many(missing.clone())
                    .await
                    .map(|all| missing.iter().map(|it| all[it].clone()).collect()),
            }
        };
        let loaded = loop {
            // Tokio's budget would interrupt a large page halfway, and split its batch. The only error
            // is that the caller who ran the batch was cancelled, and then another must run it.
            if let Ok(loaded) = tokio::task::unconstrained(attempt()).await {
                break loaded;
            }
        };
        let keep = |(wanted, answer): (K, Result<K::Answer>)| {
            let answer = answer.inspect_err(|_| self.spoil())?;
            let slots = [Slot::of(wanted.subject())];
            self.note(&slots);
            self.keep_copy(wanted, &answer, &slots);
            Ok(answer)
        };
        missing.into_iter().zip(loaded).map(keep).collect()
    }

    pub(crate) fn keep_copy<K: Wanted>(&self, wanted: K, answer: &K::Answer, slots: &[Slot]) {
        if let Some(copies) = &self.engine().copies {
            let bytes = K::size(answer) + wanted.subject().key.len();
            K::copies(copies).insert(self, slots.into(), wanted, answer.clone(), bytes);
        }
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.request.sources
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.request.sources.engine
    }

    pub(crate) fn round(&self) -> Option<u64> {
        self.request.round
    }

    pub(crate) fn record(&self) -> Option<&Record> {
        self.record.as_deref()
    }

    pub(crate) fn note(&self, slots: &[Slot]) {
        self.record().inspect(|record| record.note(slots));
    }

    pub(crate) fn spoil(&self) {
        self.record().inspect(|record| record.spoil());
    }
}

impl Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("cached", &self.sources().store.is_some())
            .finish_non_exhaustive()
    }
}
