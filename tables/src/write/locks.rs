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
    /// The labels of the tables in which it may change rows that are there.
    changed: Vec<&'static String>,
}

impl Locks {
    pub fn of(model: &'static Model, writes: &[Write]) -> Self {
        let mut changed = Vec::new();
        for (place, verb) in writes.iter().flat_map(Write::sections) {
            let table = model.tables[place].table;
            changed.extend((verb != Verb::Insert).then_some(&table.label));
            if verb != Verb::Update && table.may_count_in_parents {
                changed.extend(table.foreign_keys.iter().map(|it| &it.target));
            }
        }
        changed.sort();
        changed.dedup();
        Self { model, changed }
    }

    /// What ends a `SELECT` of this table's rows for a rule. A view's cannot be locked.
    pub fn clause(&self, table: &Table) -> &'static str {
        let lock = if self.changed.contains(&&table.label) { Lock::Update } else { Lock::Share };
        if table.view.is_some() { "" } else { self.model.structure.dialect.lock_clause(lock) }
    }

    /// The same for a table as a predicate names it.
    pub fn clause_for(&self, declared: &query::Table) -> &'static str {
        let table = self.model.structure.tables.iter().find(|it| it.declared() == *declared);
        self.clause(table.expect("a rule names only the database's tables"))
    }
}
