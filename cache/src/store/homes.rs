//! Which table each of a guest's declarations belongs to, and so which generation its keys have.

use std::sync::Arc;

use super::Space;

/// For each declaration, its table's place among the followed ones.
pub(crate) struct Homes {
    pub rows: Vec<usize>,
    pub lists: Vec<usize>,
    pub watches: Vec<Vec<usize>>,
    pub versioned: Vec<usize>,
}

pub(super) struct Generations {
    pub homes: Arc<Homes>,
    pub of_all: String,
    pub by_table: foldhash::HashMap<usize, String>,
}

impl Homes {
    /// Results have none, since the versions that they are kept under have.
    pub fn of(&self, space: Space) -> Option<usize> {
        match space {
            Space::Rows(index) => Some(self.rows[index]),
            Space::List(index) => Some(self.lists[index]),
            Space::Watch { function, watch } => Some(self.watches[function][watch]),
            Space::Versions(index) => Some(self.versioned[index]),
            Space::Results(_) | Space::Selected(_) => None,
        }
    }
}

impl Generations {
    pub fn of(&self, space: Space) -> Option<&str> {
        self.homes.of(space).map(|table| &**self.by_table.get(&table).unwrap_or(&self.of_all))
    }
}
