//! A cache whose entries come with their size, so that a flood of distinct requests cannot grow it.

use std::hash::Hash;

use quick_cache::{Equivalent, Weighter, sync::Cache};

const BYTES: usize = 8 << 20;
/// The entry and the table's own bookkeeping, roughly.
const ENTRY_BYTES: u64 = 256;

pub(crate) struct Bounded<K, V>(Cache<K, (V, usize), BySize>);

#[derive(Clone)]
struct BySize;

impl<K, V> Weighter<K, (V, usize)> for BySize {
    fn weight(&self, _: &K, (_, bytes): &(V, usize)) -> u64 {
        *bytes as u64 + ENTRY_BYTES
    }
}

impl<K: Hash + Eq, V: Clone> Bounded<K, V> {
    pub fn new() -> Self {
        // Few items means few shards, and a large document must fit in one.
        Self::of(BYTES, BYTES / 64)
    }

    /// Holds up to `bytes`, in entries of about `typical_bytes`.
    pub fn of(bytes: usize, typical_bytes: usize) -> Self {
        Self(Cache::with_weighter(bytes / typical_bytes + 1, bytes as u64, BySize))
    }

    pub fn get(&self, key: &(impl Hash + Equivalent<K> + ?Sized)) -> Option<V> {
        self.0.get(key).map(|(value, _)| value)
    }

    /// `bytes` is all that the key and the value hold.
    pub fn insert(&self, key: K, value: V, bytes: usize) {
        self.0.insert(key, (value, bytes));
    }
}
