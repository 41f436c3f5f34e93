//! How firmly an operation holds the rows that its rules rest on.
//!
//! A lock for share is enough to keep a rule true. But it will not do for a row that the operation goes on to change:
//!
//! 1. Two writers each add a comment to one task, and each locks the task for share.
//! 2. A trigger of each counts the comment in the task, and waits for the other's lock.
//! 3. Both wait until their time is up.

use freshet_cache::query;

use super::plan::Write;
use crate::{
    file::Verb,
    model::Model,
    structure::{Lock, Table},
};

pub struct Locks {
    model: &'static Model,
    /// Each table that it writes, with the kind of statement.
    written: Vec<(&'static Table, Verb)>,
}

impl Locks {
    pub fn of(model: &'static Model, writes: &[Write]) -> Self {
        let statement = |(place, verb): (usize, Verb)| {
            let config = &model.tables[place];
            let has_presets = config.section(verb).is_some_and(|it| !it.rules.presets.is_empty());
            (config.table, if verb == Verb::Delete && has_presets { Verb::Update } else { verb })
        };
        let mut sections = Vec::from_iter(writes.iter().flat_map(Write::sections));
        sections.sort_by_key(|(place, verb)| (*place, verb.name()));
        sections.dedup();
        Self { model, written: sections.into_iter().map(statement).collect() }
    }

    /// What ends a `SELECT` of this table's rows for a rule. A view's cannot be locked.
    pub fn clause(&self, table: &Table) -> &'static str {
        let changes_it = |(written, verb): &(&Table, Verb)| {
            written.label == table.label && *verb != Verb::Insert
                || written.updates_by_trigger(verb.name(), table)
        };
        let lock = if self.written.iter().any(changes_it) { Lock::Update } else { Lock::Share };
        if table.view.is_some() { "" } else { self.model.structure.dialect.lock_clause(lock) }
    }

    /// The same for a table as a predicate names it.
    pub fn clause_for(&self, declared: &query::Table) -> &'static str {
        let table = self.model.structure.tables.iter().find(|it| it.declared() == *declared);
        self.clause(table.expect("a rule names only the database's tables"))
    }
}
