//! What one field of a mutation asks for.

use freshet_cache::{guest::Key, query::Predicate};
use freshet_host::LockKey;
use xxhash_rust::xxh3::xxh3_64;

use super::assignment::Assignment;
use crate::{
    file::Verb,
    model::{Columns, Input, Model, Nesting},
};

/// That one operation may write, nested ones included.
pub const MOST_ROWS: usize = 5000;

pub struct Write {
    /// That of its table.
    pub place: usize,
    pub change: Change,
}

pub enum Change {
    Insert(Vec<Draft>),
    /// With the unique key that decides which it is.
    Upsert(Draft, Columns),
    Update(Target, Draft, Vec<Increment>),
    Delete(Target),
}

/// What a client gives for one row.
#[derive(Default)]
pub struct Draft {
    pub values: Vec<Assignment>,
    pub nested: Vec<(Nesting<'static>, Nested)>,
}

pub enum Nested {
    Child(Draft),
    /// A junction's row to the far row with this key, and the field that names that.
    Added(Key, String),
    Removed(Key, String),
}

pub struct Increment {
    pub input: &'static Input,
    pub amount: String,
}

pub enum Target {
    One { key: Key, guard: ClientFilter },
    Many { filter: ClientFilter, at_most: usize },
}

/// A client's `where` or `if`. Its subqueries have yet to be narrowed to what that client may read.
pub struct ClientFilter(pub Predicate);

impl Write {
    /// Each table that it may write, with how.
    pub(super) fn sections(&self) -> Vec<(usize, Verb)> {
        let (verbs, drafts): (&[Verb], &[Draft]) = match &self.change {
            Change::Insert(drafts) => (&[Verb::Insert], drafts),
            Change::Upsert(draft, _) => {
                (&[Verb::Insert, Verb::Update], std::slice::from_ref(draft))
            }
            Change::Update(_, draft, _) => (&[Verb::Update], std::slice::from_ref(draft)),
            Change::Delete(_) => (&[Verb::Delete], &[]),
        };
        let mut sections = Vec::from_iter(verbs.iter().map(|verb| (self.place, *verb)));
        let mut waiting = Vec::from_iter(drafts.iter().flat_map(|it| &it.nested));
        while let Some((nesting, nested)) = waiting.pop() {
            let verb =
                if matches!(nested, Nested::Removed(..)) { Verb::Delete } else { Verb::Insert };
            sections.push((nesting.place, verb));
            if let Nested::Child(child) = nested {
                waiting.extend(&child.nested);
            }
        }
        sections
    }

    pub(super) fn needs_serializable(&self, model: &Model) -> bool {
        let mut sections = self
            .sections()
            .into_iter()
            .filter_map(|(place, verb)| model.tables[place].section(verb));
        sections.any(|it| it.needs_serializable)
    }

    /// The row that it locks first, if that is known.
    pub(super) fn lock_key(&self, model: &'static Model) -> LockKey {
        let (Change::Update(Target::One { key, .. }, ..) | Change::Delete(Target::One { key, .. })) =
            &self.change
        else {
            return LockKey::None;
        };
        LockKey::Row(
            &model.tables[self.place].table.label,
            xxh3_64(format!("{key:?}").as_bytes()) as i64,
        )
    }
}
