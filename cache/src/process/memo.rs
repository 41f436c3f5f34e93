//! Keeps values in the process for as long as nothing that they read has changed.
//!
//! Invariant: a value is served only if none of its slots was announced after the round at which its
//! loader *began*. The round at which its computation ended would not do:
//!
//! 1. A request reads the old title.
//! 2. An edit is announced, and another request moves this instance past that announcement.
//! 3. The first request keeps its response, dated after the edit.

use std::{
    hash::Hash,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;
use quick_cache::{Equivalent, Weighter};

use super::announcements::Slot;
use crate::Loader;

/// The key, the entry and the table's own bookkeeping, roughly.
const ENTRY_BYTES: usize = 256;
const TYPICAL_BYTES: usize = 2048;

/// Keeps what was computed from a [`Loader`], such as a finished response, in the process.
///
/// An entry is as fresh as the rows and pages that it was made from. Whatever else it depends on,
/// such as the viewer or the clock, belongs in its key. Use a memo with the loaders of one cache only.
///
/// ```
/// # use freshet_cache::{Loader, Memo};
/// # async fn render(_: &Loader) -> String { String::new() }
/// async fn front_page(pages: &Memo<&'static str, String>, loader: &Loader) -> String {
///     if let Some(page) = pages.get(loader, &"front") {
///         return page;
///     }
///     let recording = loader.recording();
///     let page = render(&recording).await;
///     pages.keep(&recording, "front", page.clone(), page.len());
///     page
/// }
/// ```
pub struct Memo<K, V>(quick_cache::sync::Cache<K, Arc<Entry<V>>, ByBytes>);

struct Entry<V> {
    value: V,
    slots: Box<[Slot]>,
    /// The latest round at which the value is known to have been fresh.
    fresh_at: AtomicU64,
    bytes: usize,
}

#[derive(Clone)]
struct ByBytes;

impl<K, V> Weighter<K, Arc<Entry<V>>> for ByBytes {
    fn weight(&self, _: &K, entry: &Arc<Entry<V>>) -> u64 {
        entry.bytes as u64
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Makes a memo that holds about `bytes`, and evicts what is least used.
    pub fn new(bytes: usize) -> Self {
        Self(quick_cache::sync::Cache::with_weighter(
            bytes / TYPICAL_BYTES + 1,
            bytes as u64,
            ByBytes,
        ))
    }

    /// Returns the value if it is fresh for this loader, which then counts as having read its sources.
    pub fn get<Q: Hash + Equivalent<K> + ?Sized>(&self, loader: &Loader, key: &Q) -> Option<V> {
        let round = loader.round()?;
        let entry = self.0.get(key)?;
        let fresh_at = entry.fresh_at.load(Relaxed);
        if fresh_at < round {
            if !loader.engine().announcements.none_since(fresh_at, &entry.slots) {
                return None;
            }
            entry.fresh_at.fetch_max(round, Relaxed);
        }
        loader.note(&entry.slots);
        Some(entry.value.clone())
    }

    /// Keeps a value that was made from the reads of a [`recording`](Loader::recording) loader.
    /// `bytes` is the size of the key and the value. Nothing is kept if a read failed or was uncached.
    pub fn keep(&self, recording: &Loader, key: K, value: V, bytes: usize) {
        if let Some(slots) = recording.record().and_then(Record::slots) {
            self.insert(recording, slots, key, value, bytes);
        }
    }

    pub(crate) fn insert(
        &self,
        loader: &Loader,
        slots: Box<[Slot]>,
        key: K,
        value: V,
        bytes: usize,
    ) {
        if let Some(round) = loader.round() {
            let bytes = bytes + ENTRY_BYTES + size_of_val(&*slots);
            self.0.insert(
                key,
                Arc::new(Entry { value, slots, fresh_at: AtomicU64::new(round), bytes }),
            );
        }
    }
}

impl<K, V> std::fmt::Debug for Memo<K, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}

/// What one computation has read. That counts for the computation around it too.
#[derive(Default)]
pub(crate) struct Record {
    slots: Mutex<Vec<Slot>>,
    /// It read something whose changes are not announced.
    spoiled: AtomicBool,
    outer: Option<Arc<Record>>,
}

impl Record {
    pub fn within(outer: Option<Arc<Self>>) -> Self {
        Self { outer, ..Self::default() }
    }

    fn and_outer(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |record| record.outer.as_deref())
    }

    pub fn note(&self, slots: &[Slot]) {
        self.and_outer().for_each(|record| record.slots.lock().extend_from_slice(slots));
    }

    pub fn spoil(&self) {
        self.and_outer().for_each(|record| record.spoiled.store(true, Relaxed));
    }

    fn slots(&self) -> Option<Box<[Slot]>> {
        let mut slots = self.slots.lock();
        slots.sort_unstable();
        slots.dedup();
        (!self.spoiled.load(Relaxed)).then(|| slots.as_slice().into())
    }
}
