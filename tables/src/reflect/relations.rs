//! The fields that a table's foreign keys give.

use std::fmt::Write;

use super::{
    Scope, Writer, joined,
    syntax::{array, text},
};
use crate::{
    names,
    structure::{Column, ForeignKey, Table},
};

struct Reference<'a> {
    columns: Vec<&'a Column>,
    target: &'a Table,
    target_columns: Vec<&'a Column>,
}

impl<'a> Writer<'a> {
    /// Only those that go by some column which `is_wanted`.
    pub(super) fn relations(
        &mut self,
        table: &'a Table,
        is_wanted: impl Fn(&str) -> bool,
    ) -> String {
        let mut references = Vec::<Reference>::new();
        let guessed = self.keys_of_view(table);
        for key in table
            .foreign_keys
            .iter()
            .chain(&guessed)
            .filter(|it| it.columns.iter().any(|it| is_wanted(it)))
        {
            match self.follow(table, key) {
                Some(new) if references.iter().any(|it| it.columns == new.columns && it.target.label == new.target.label) => {}
                Some(new) => references.push(new),
                None if !self.scope.only.is_empty() && !self.fields.contains_key(key.target.as_str()) => {}
                None => self.warnings.push(format!(
                    "The foreign key from `{}` to `{}` is left out: its table or its columns are, or they are no unique key.",
                    table.label, key.target
                )),
            }
        }
        references
            .sort_by_key(|it| table.columns.iter().position(|column| column == it.columns[0]));

        let (mut lines, mut named, scope) = (String::new(), Vec::new(), self.scope);
        let owner = &format!("a relation of `{}`", table.label);
        for reference @ Reference { columns, target, target_columns } in &references {
            let (stem, one) = (reference.stem(scope), names::singular(scope.bare_name(target)));
            let name = self.field(
                table,
                &fields([
                    &stem,
                    &format!("{stem}_{one}"),
                    &format!("{one}_by_{}", joined(columns)),
                ]),
                owner,
            );
            let many = names::plural(scope.bare_name(table));
            let is_ambiguous = target.label == table.label
                || references.iter().filter(|it| it.target.label == target.label).count() > 1;
            let back = self.field(
                target,
                &fields([&many, &format!("{many}_by_{stem}")])[usize::from(is_ambiguous)..],
                owner,
            );
            let key = if *target_columns == target.key() {
                String::new()
            } else {
                format!(", key = {}", array(target_columns))
            };
            _ = writeln!(
                lines,
                "relations.{name} = {{ by = {}, to = {}{key}, back = \"{back}\" }}",
                array(columns),
                text(&target.label)
            );
            named.push((name, reference));
        }

        for (from_name, from) in &named {
            for (to_name, to) in
                named.iter().filter(|(name, to)| name != from_name && is_junction(table, from, to))
            {
                let many = names::plural(&if from.target.label == to.target.label {
                    to.stem(scope)
                } else {
                    scope.bare_name(to.target).to_owned()
                });
                let name = self.field(
                    from.target,
                    &fields([
                        &many,
                        &format!("{many}_through_{}", names::words(scope.bare_name(table))),
                    ]),
                    owner,
                );
                // Two tables may each get a field of one name, which the file could not tell apart.
                let name = match lines.contains(&format!("through.{name} ")) {
                    true => self.field(from.target, &[format!("{name}2")], owner),
                    false => name,
                };
                _ = writeln!(
                    lines,
                    "through.{name} = {{ from = \"{from_name}\", to = \"{to_name}\" }}"
                );
            }
        }
        lines
    }

    fn follow(&self, table: &'a Table, key: &ForeignKey) -> Option<Reference<'a>> {
        let target = *self
            .tables
            .iter()
            .find(|it| it.label == key.target && !self.credentials.are_in_key_of(it))?;
        let usable = |table: &'a Table, names: &[String]| {
            names
                .iter()
                .map(|name| {
                    table
                        .column(name)
                        .filter(|it| it.ty.is_key() && !self.credentials.are_in(table, it))
                })
                .collect::<Option<Vec<_>>>()
        };
        let (columns, target_columns) =
            (usable(table, &key.columns)?, usable(target, &key.target_columns)?);
        target.unique_keys().any(|it| is_same_set(&it, &target_columns)).then_some(Reference {
            columns,
            target,
            target_columns,
        })
    }
}

impl Reference<'_> {
    /// `artist` for the column `artist_id`.
    fn stem(&self, scope: &Scope) -> String {
        match &self.columns[..] {
            [column] if names::words(&column.name) != "id" => {
                let words = names::words(&column.name);
                words.strip_suffix("_id").unwrap_or(&words).to_owned()
            }
            _ => names::singular(scope.bare_name(self.target)),
        }
    }
}

/// Each pair of the two tables' rows is in it at most once.
fn is_junction(table: &Table, from: &Reference, to: &Reference) -> bool {
    let both = [&from.columns[..], &to.columns].concat();
    let is_either = |key: &Vec<_>| is_same_set(key, &from.columns) || is_same_set(key, &to.columns);
    table.unique_keys().any(|key| is_same_set(&key, &both) && !is_either(&key))
}

fn is_same_set(one: &[&Column], other: &[&Column]) -> bool {
    one.iter().all(|it| other.contains(it)) && other.iter().all(|it| one.contains(it))
}

fn fields<const N: usize>(words: [&String; N]) -> [String; N] {
    words.map(|it| names::of_field(it))
}
