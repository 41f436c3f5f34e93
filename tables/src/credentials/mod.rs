//! Finds the tables that hold credentials or sessions, which `reflect` never opens.
//!
//! `names` judges by what a table and its columns are called, and `values` by what `sample` reads of them.
//! A wrong suspicion costs one edit of the file, and a missed one publishes a key, so doubt counts against
//! a table. No value leaves this module.

mod names;
mod sample;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use sea_orm::ConnectionTrait;

use super::structure::{Column, Table};
use sample::Sample;

/// The tables under suspicion, by label.
#[derive(Default)]
pub struct Credentials(BTreeMap<String, Suspicion>);

struct Suspicion {
    /// The first that was found.
    reason: String,
    columns: BTreeSet<String>,
}

impl Credentials {
    /// Reads no row.
    pub fn by_names<'a>(tables: impl IntoIterator<Item = &'a Table>) -> Self {
        let mut found = Self::default();
        tables.into_iter().for_each(|table| found.judge_names(table));
        found
    }

    pub async fn by_names_and_values(db: &impl ConnectionTrait, tables: &[&Table]) -> Self {
        let mut found = Self::by_names(tables.iter().copied());
        // A view may take long to run. It is judged by the tables that it reads.
        for table in tables.iter().filter(|it| it.view.is_none()) {
            match Sample::read(db, table).await {
                Ok(sample) => found.judge_values(table, &sample),
                // The database's words may quote a value.
                Err(_) => found.suspect(table, [], "its rows could not be read to judge them"),
            }
        }
        while found.follow_references(tables) {}
        found
    }

    /// Why the table is under suspicion, if it is.
    pub fn reason(&self, table: &Table) -> Option<&str> {
        self.0.get(&table.label).map(|it| it.reason.as_str())
    }

    pub fn are_in(&self, table: &Table, column: &Column) -> bool {
        self.names_column(&table.label, &column.name)
    }

    /// Then an id would show one.
    pub fn are_in_key_of(&self, table: &Table) -> bool {
        table.key().into_iter().any(|column| self.are_in(table, column))
    }

    fn names_column(&self, label: &str, column: &str) -> bool {
        self.0.get(label).is_some_and(|it| it.columns.contains(column))
    }

    fn judge_names(&mut self, table: &Table) {
        if names::is_of_credentials(table) {
            // Any of its text may be the credential, under a name such as `id` or `payload`.
            let text = table.columns.iter().filter(|it| it.holds_text() && !table.refers_by(it));
            self.suspect(table, text, "its name says that it holds credentials or sessions");
        }
        for column in table.columns.iter().filter(|it| names::is_credential(it)) {
            self.suspect(table, [column], format!("`{}` is named like a credential", column.name));
        }
        if let Some((_, value)) = names::name_and_value(table)
            && names::is_of_settings(table)
        {
            self.suspect(table, [value], "it holds settings of any kind, and so perhaps keys");
        }
    }

    fn judge_values(&mut self, table: &Table, sample: &Sample) {
        for (column, texts) in &sample.0 {
            if let Some(kind) = values::recognise(texts, names::purpose(table, column)) {
                self.suspect(table, [*column], format!("`{}` {kind}", column.name));
            }
        }
        if let Some((name, value)) = names::name_and_value(table)
            && sample.of(name).iter().any(|it| names::is_setting_for_credential(it))
        {
            let reason = format!("`{}` says that some of its rows are credentials", name.name);
            self.suspect(table, [value], reason);
        }
    }

    /// A foreign key holds what it refers to. Returns whether that has shown anything new.
    fn follow_references(&mut self, tables: &[&Table]) -> bool {
        let mut has_found = false;
        for (table, key) in
            tables.iter().flat_map(|it| it.foreign_keys.iter().map(move |key| (it, key)))
        {
            for (own, far) in key.columns.iter().zip(&key.target_columns) {
                if self.names_column(&key.target, far) && !self.names_column(&table.label, own) {
                    let Some(column) = table.column(own) else { continue };
                    self.suspect(
                        table,
                        [column],
                        format!("`{own}` refers to `{}.{far}`", key.target),
                    );
                    has_found = true;
                }
            }
        }
        has_found
    }

    fn suspect<'a>(
        &mut self,
        table: &Table,
        columns: impl IntoIterator<Item = &'a Column>,
        reason: impl Into<String>,
    ) {
        let first = || Suspicion { reason: reason.into(), columns: BTreeSet::new() };
        let suspicion = self.0.entry(table.label.clone()).or_insert_with(first);
        suspicion.columns.extend(columns.into_iter().map(|it| it.name.clone()));
    }
}
