//! Rows that a write has returned, from which its own answer can be made with no further read.
//!
//! Invariant: such a row is never kept, nor is anything that was made from it. It is as of its commit, which is
//! earlier than the loader that shows it:
//!
//! 1. A like commits, and returns a count of 5.
//! 2. A second like commits, and is announced.
//! 3. The first one's loader begins. A copy of 5 would be dated after that announcement, and so would last.

use std::{fmt, sync::Arc};

use crate::{Key, Rows, catalog::Row, store::Subject};

/// Rows as a write has left them, for [`Loader::starting_from`](crate::Loader::starting_from).
#[derive(Clone, Default)]
#[must_use]
pub struct Returned(Vec<(Subject, Option<Row>)>);

impl Returned {
    /// Adds a row that the write has read under its lock. `None` is one that it has deleted.
    pub fn row<K: Key, V: Send + Sync + 'static>(
        mut self,
        rows: Rows<K, V>,
        key: &K,
        value: Option<V>,
    ) -> Self {
        self.0
            .push((Subject::row(rows, key), value.map(|it| Row { value: Arc::new(it), size: 0 })));
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn find(&self, subject: &Subject) -> Option<Option<Row>> {
        self.0.iter().rfind(|(known, _)| known == subject).map(|(_, row)| row.clone())
    }
}

impl fmt::Debug for Returned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Returned({} rows)", self.0.len())
    }
}
