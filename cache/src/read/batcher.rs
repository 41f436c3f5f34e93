//! Merges the reads that one request awaits together, and answers a repeated one from the first.
//!
//! A key of the dataloader is a caller's whole list. That costs it one entry where there would be a
//! hundred, and a list that failed is never the key of another call, so no failure is kept.

use std::{
    collections::HashMap,
    fmt::{self, Debug},
    hash::{Hash, Hasher},
    sync::{Arc, OnceLock},
};

use dataloader::{BatchFn, cached};
use parking_lot::Mutex;

use super::{lists, returned::Returned, rows, selections, selections::Planned, trace::Sources};
use crate::{
    catalog::Row,
    encoding::Encoded,
    error::{Error, Result},
    process::copies::{Copies, Kept},
    store::{
        Subject,
        window::{Scan, Slice},
    },
};

/// What is loaded in batches.
pub(crate) trait Batched: Clone + Eq + Hash + Send + Sync + Sized {
    type Answer: Clone + Send + Sync;

    fn batcher(batchers: &Batchers) -> &Batcher<Self>;
    fn load(
        sources: &Sources,
        batch: &[Self],
    ) -> impl Future<Output = Vec<Result<Self::Answer>>> + Send;
}

/// What rows and scans have in common, so that both take one way through the layers.
pub(crate) trait Loadable: Batched {
    fn subject(&self) -> &Subject;
    fn heap_bytes(&self, answer: &Self::Answer) -> usize;
    fn copies(copies: &Copies) -> &Kept<Self, Self::Answer>;
    fn among(&self, _: &Returned) -> Option<Self::Answer> {
        None
    }
}

/// Made on demand, for a request that a memo answers needs none.
#[derive(Default)]
pub(crate) struct Batchers {
    rows: OnceLock<Batcher<Subject>>,
    slices: OnceLock<Batcher<Scan>>,
    selections: OnceLock<Batcher<Planned>>,
}

type Answers<K> = Arc<Mutex<foldhash::HashMap<K, <K as Batched>::Answer>>>;

pub(crate) struct Batcher<K: Batched> {
    answers: Answers<K>,
    dataloader: OnceLock<cached::Loader<Demand<K>, Result<()>, Dispatch<K>>>,
}

impl<K: Batched> Default for Batcher<K> {
    fn default() -> Self {
        Self { answers: Answers::default(), dataloader: OnceLock::new() }
    }
}

impl<K: Batched> Batcher<K> {
    pub async fn load(&self, sources: &Sources, wanted: &Arc<Vec<K>>) -> Result<Vec<K::Answer>> {
        let dataloader = || {
            let dispatch = Dispatch { sources: sources.clone(), answers: self.answers.clone() };
            cached::Loader::new(dispatch).with_max_batch_size(usize::MAX).with_yield_count(1)
        };
        loop {
            if let Some(answers) = self.known(wanted) {
                return Ok(answers);
            }
            // Tokio's budget would interrupt a level halfway, and split its batch. The dataloader's only
            // error is that the caller who ran the batch was cancelled, and then another must run it.
            let loading = self.dataloader.get_or_init(dataloader).try_load(Demand(wanted.clone()));
            tokio::task::unconstrained(loading).await.unwrap_or(Ok(()))?;
        }
    }

    fn known(&self, wanted: &[K]) -> Option<Vec<K::Answer>> {
        let answers = self.answers.lock();
        wanted.iter().map(|wanted| answers.get(wanted).cloned()).collect()
    }
}

/// One caller's list, which equals only itself.
#[derive(Clone)]
struct Demand<K>(Arc<Vec<K>>);

impl<K> PartialEq for Demand<K> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<K> Eq for Demand<K> {}

impl<K> Hash for Demand<K> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl<K> Debug for Demand<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} keys", self.0.len())
    }
}

struct Dispatch<K: Batched> {
    sources: Sources,
    answers: Answers<K>,
}

impl<K: Batched> BatchFn<Demand<K>, Result<()>> for Dispatch<K> {
    async fn load(&mut self, demands: &[Demand<K>]) -> HashMap<Demand<K>, Result<()>> {
        let batch: Vec<K> = {
            let (answers, mut seen) = (self.answers.lock(), foldhash::HashSet::default());
            seen.reserve(demands.iter().map(|demand| demand.0.len()).sum());
            let wanted = demands.iter().flat_map(|demand| demand.0.iter());
            wanted.filter(|it| !answers.contains_key(*it) && seen.insert(*it)).cloned().collect()
        };
        let loaded = if batch.is_empty() {
            Vec::new()
        } else {
            Box::pin(K::load(&self.sources, &batch)).await
        };

        let (mut answers, mut failures) =
            (self.answers.lock(), foldhash::HashMap::<K, Error>::default());
        answers.reserve(batch.len());
        for (wanted, outcome) in batch.into_iter().zip(loaded) {
            match outcome {
                Ok(answer) => _ = answers.insert(wanted, answer),
                Err(error) => _ = failures.insert(wanted, error),
            }
        }
        let outcome = |demand: &Demand<K>| {
            demand.0.iter().find_map(|wanted| failures.get(wanted)).cloned().map_or(Ok(()), Err)
        };
        demands.iter().map(|demand| (demand.clone(), outcome(demand))).collect()
    }
}

pub(super) fn heap_bytes(encoded: &Encoded) -> usize {
    if encoded.spilled() { encoded.capacity() } else { 0 }
}

impl Batched for Subject {
    type Answer = Option<Row>;

    fn batcher(batchers: &Batchers) -> &Batcher<Self> {
        batchers.rows.get_or_init(Batcher::default)
    }

    async fn load(sources: &Sources, batch: &[Self]) -> Vec<Result<Option<Row>>> {
        rows::load(&sources.batch(), batch).await
    }
}

impl Loadable for Subject {
    fn subject(&self) -> &Subject {
        self
    }

    fn heap_bytes(&self, row: &Option<Row>) -> usize {
        heap_bytes(&self.key) + row.as_ref().map_or(0, |row| row.size)
    }

    fn copies(copies: &Copies) -> &Kept<Self, Option<Row>> {
        &copies.rows
    }

    fn among(&self, returned: &Returned) -> Option<Option<Row>> {
        returned.find(self)
    }
}

impl Batched for Scan {
    type Answer = Arc<Slice>;

    fn batcher(batchers: &Batchers) -> &Batcher<Self> {
        batchers.slices.get_or_init(Batcher::default)
    }

    async fn load(sources: &Sources, batch: &[Self]) -> Vec<Result<Arc<Slice>>> {
        lists::scan(&sources.batch(), batch).await
    }
}

impl Loadable for Scan {
    fn subject(&self) -> &Subject {
        &self.subject
    }

    fn heap_bytes(&self, slice: &Arc<Slice>) -> usize {
        let held = slice.positions.iter().chain(&self.from).chain([&self.subject.key]);
        size_of::<Slice>()
            + slice.positions.capacity() * size_of::<Encoded>()
            + held.map(heap_bytes).sum::<usize>()
    }

    fn copies(copies: &Copies) -> &Kept<Self, Arc<Slice>> {
        &copies.slices
    }
}

impl Batched for Planned {
    type Answer = Arc<Vec<Encoded>>;

    fn batcher(batchers: &Batchers) -> &Batcher<Self> {
        batchers.selections.get_or_init(Batcher::default)
    }

    async fn load(sources: &Sources, batch: &[Self]) -> Vec<Result<Self::Answer>> {
        selections::load(&sources.batch(), batch).await
    }
}
