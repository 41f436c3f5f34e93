//! Names what is cached, apart from where it is kept.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Catalog, Key, Rows, encoding::Encoded, key, query::Table};

/// A declaration, by its place in the catalog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Space {
    Rows(usize),
    List(usize),
    /// The versions of one thing that a function reads.
    Watch {
        function: usize,
        watch: usize,
    },
    Results(usize),
    /// Those of a versioned table.
    Versions(usize),
    /// The results of queries over a versioned table.
    Selected(usize),
}

/// One cached thing, in any epoch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Subject {
    pub space: Space,
    pub key: Encoded,
}

impl Space {
    pub fn name(self, catalog: &Catalog) -> &str {
        match self {
            Self::Rows(index) => &catalog.rows[index].name,
            Self::List(index) => &catalog.lists[index].name,
            Self::Watch { function, .. } | Self::Results(function) => {
                &catalog.functions[function].name
            }
            Self::Versions(index) | Self::Selected(index) => catalog.versioned[index].table.name,
        }
    }

    /// The table that it is of, if that may be a view.
    pub fn table(self, catalog: &Catalog) -> Option<&Table> {
        match self {
            Self::Rows(index) => Some(catalog.rows[index].table()),
            Self::Versions(index) => Some(&catalog.versioned[index].table),
            _ => None,
        }
    }

    fn number(self) -> u64 {
        let number = match self {
            Self::Versions(index) => return !Self::Rows(index).number(),
            Self::Selected(index) => return !Self::List(index).number(),
            Self::Rows(index) => index << 2,
            Self::List(index) => index << 2 | 1,
            Self::Watch { function, watch } => (function << 8 | watch) << 2 | 2,
            Self::Results(index) => index << 2 | 3,
        };
        number as u64
    }
}

impl Subject {
    pub fn row<K: Key, V>(rows: Rows<K, V>, key: &K) -> Self {
        Self { space: Space::Rows(rows.index), key: key::encode(key) }
    }

    /// The same on every instance that has the same declarations.
    pub fn digest(&self) -> u64 {
        xxh3_64_with_seed(&self.key, self.space.number())
    }
}

/// In two steps, where the derived one takes four. A row is hashed in each layer that it passes.
impl Hash for Subject {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.space.number());
        state.write(&self.key);
    }
}
