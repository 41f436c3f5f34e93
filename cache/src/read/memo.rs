//! The public face of what the process keeps.

use std::{hash::Hash, ops::Deref, sync::Arc};

use quick_cache::Equivalent;

use super::loader::Loader;
use crate::process::copies::{Entry, Kept};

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
pub struct Memo<K, V>(Kept<K, V>);

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// Makes a memo that holds about `bytes`, and evicts what is least used.
    pub fn new(bytes: usize) -> Self {
        Self(Kept::new(bytes))
    }

    /// Returns the value if it is fresh for this loader, which then counts as having read its sources.
    pub fn get<Q: Hash + Equivalent<K> + ?Sized>(&self, loader: &Loader, key: &Q) -> Option<V> {
        Some(self.peek(loader, key)?.read_by(loader))
    }

    /// The same for a value that may not be used after all, so that the loader does not yet count as having read anything.
    pub fn peek<Q: Hash + Equivalent<K> + ?Sized>(
        &self,
        loader: &Loader,
        key: &Q,
    ) -> Option<Remembered<V>> {
        let round = loader.round().filter(|_| loader.can_memoise())?;
        self.0.get(key, round, &loader.engine().announcements).map(Remembered)
    }

    /// Keeps a value that was made from the reads of a [`recording`](Loader::recording) loader.
    /// `bytes` is the size of the key and the value. Nothing is kept if a read failed or was uncached.
    pub fn keep(&self, recording: &Loader, key: K, value: V, bytes: usize) {
        if let Some(reads) = recording.reads().filter(|_| recording.can_memoise()) {
            self.0.insert(key, value, reads, bytes);
        }
    }
}

/// A value that [`Memo::peek`] has found.
pub struct Remembered<V>(Arc<Entry<V>>);

impl<V: Clone> Remembered<V> {
    /// Takes it. The loader then counts as having read its sources.
    pub fn read_by(self, loader: &Loader) -> V {
        loader.note(&self.0.reads.slots);
        self.0.value.clone()
    }
}

impl<V> Deref for Remembered<V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.0.value
    }
}

impl<K, V> std::fmt::Debug for Memo<K, V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Memo").finish_non_exhaustive()
    }
}
