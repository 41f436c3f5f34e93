//! Names what is cached, apart from where it is kept.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Catalog, encoding::Encoded};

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
}

/// One cached thing, in any epoch.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
        }
    }
}

impl Subject {
    /// The same on every instance that has the same declarations.
    pub fn digest(&self) -> u64 {
        let seed = match self.space {
            Space::Rows(index) => index << 2,
            Space::List(index) => index << 2 | 1,
            Space::Watch { function, watch } => (function << 8 | watch) << 2 | 2,
            Space::Results(index) => index << 2 | 3,
        };
        xxh3_64_with_seed(&self.key, seed as u64)
    }
}
