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
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use quick_cache::{Equivalent, Weighter};
use smallvec::SmallVec;

use super::announcements::{Announcements, Slot};
use crate::{
    catalog::Row,
    store::{
        Subject,
        window::{Scan, Slice},
    },
};

/// The entry and the table's own bookkeeping, roughly.
const ENTRY_BYTES: usize = 256;
const TYPICAL_BYTES: usize = 2048;

pub(crate) struct Copies {
    /// Rows, absent rows and the results of functions.
    pub rows: Kept<Subject, Option<Row>>,
    pub slices: Kept<Scan, Arc<Slice>>,
}

impl Copies {
    pub fn new(bytes: usize) -> Self {
        Self { rows: Kept::new(bytes / 3 * 2), slices: Kept::new(bytes / 3) }
    }
}

/// What a computation read through a [`recording`](crate::Loader::recording) loader.
#[derive(Debug)]
pub struct Reads {
    pub(crate) slots: SmallVec<[Slot; 4]>,
    /// The latest round at which none of it is known to have changed.
    fresh_at: AtomicU64,
}

impl Reads {
    pub(crate) fn new(slots: &[Slot], round: u64) -> Self {
        Self { slots: slots.into(), fresh_at: AtomicU64::new(round) }
    }

    pub(crate) fn hold_at(&self, round: u64, announcements: &Announcements) -> bool {
        let fresh_at = self.fresh_at.load(Relaxed);
        if fresh_at < round {
            if !announcements.none_since(fresh_at, &self.slots) {
                return false;
            }
            self.fresh_at.fetch_max(round, Relaxed);
        }
        true
    }
}

pub(crate) struct Kept<K, V>(quick_cache::sync::Cache<K, Arc<Entry<V>>, ByBytes>);

pub(crate) struct Entry<V> {
    pub value: V,
    pub reads: Reads,
    bytes: usize,
}

#[derive(Clone)]
struct ByBytes;

impl<K, V> Weighter<K, Arc<Entry<V>>> for ByBytes {
    fn weight(&self, _: &K, entry: &Arc<Entry<V>>) -> u64 {
        // The allocator rounds each block up, and its pages are never all full.
        (entry.bytes + entry.bytes / 4) as u64
    }
}

impl<K: Hash + Eq, V> Kept<K, V> {
    pub fn new(bytes: usize) -> Self {
        Self(quick_cache::sync::Cache::with_weighter(
            bytes / TYPICAL_BYTES + 1,
            bytes as u64,
            ByBytes,
        ))
    }

    pub fn get<Q: Hash + Equivalent<K> + ?Sized>(
        &self,
        key: &Q,
        round: u64,
        announcements: &Announcements,
    ) -> Option<Arc<Entry<V>>> {
        self.0.get(key).filter(|entry| entry.reads.hold_at(round, announcements))
    }

    /// `bytes` is what the key and the value hold on the heap.
    pub fn insert(&self, key: K, value: V, reads: Reads, bytes: usize) {
        let bytes = bytes + ENTRY_BYTES + size_of::<(K, V)>() + size_of_val(&*reads.slots);
        self.0.insert(key, Arc::new(Entry { value, reads, bytes }));
    }
}
