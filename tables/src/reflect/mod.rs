//! Writes a first file for a database. `scope` and `bookkeeping` choose the tables, and `lists`, `relations`
//! and `views` those parts of each one's entry. `update` adds to a file that has been edited.

mod bookkeeping;
mod lists;
mod relations;
mod scope;
pub mod syntax;
mod update;
mod views;

use std::{collections::HashMap, fmt::Write};

use anyhow::{Result, ensure};
use freshet_cache::Pool;

use super::{
    credentials::Credentials,
    names,
    names::Taken,
    structure::{Column, Structure, Table},
    types::Scalar,
};
pub use scope::{Public, Scope};
use syntax::{array, comments, key, text, wrapped};
pub use update::update;

/// A file for `--tables`.
pub struct Reflection {
    /// Its text.
    pub toml: String,
    /// What the file's comments say of the things that are left out, closed or renamed.
    pub warnings: Vec<String>,
}

struct Writer<'a> {
    /// Those that get an entry.
    tables: Vec<&'a Table>,
    scope: &'a Scope,
    credentials: &'a Credentials,
    types: Taken,
    query: Taken,
    /// By label.
    fields: HashMap<&'a str, Taken>,
    warnings: Vec<String>,
}

pub async fn reflect(db: &Pool, structure: &Structure, scope: Scope) -> Result<Reflection> {
    ensure!(!structure.tables.is_empty(), "the database has no tables; correct --database-url");
    let scope = &scope.checked(structure)?;
    let (tables, notes) = choose(structure, scope);
    let credentials = &Credentials::by_names_and_values(db, &tables).await;

    let mut toml = include_str!("preface.toml").to_owned();
    if !notes.is_empty() {
        toml += &format!("\n{}", comments(&notes));
    }
    let mut writer = Writer::new(tables.clone(), scope, credentials);
    writer.warnings = notes;
    toml += &writer.entries(&tables);
    Ok(Reflection { toml, warnings: writer.warnings })
}

fn types(table: &Table, credentials: &Credentials) -> String {
    let served = table.columns.iter().filter(|it| !credentials.are_in(table, it));
    served.map(|it| format!("types.{} = \"{}\"\n", key(&it.name), it.field_type())).collect()
}

/// The tables that get an entry, and why others do not.
fn choose<'a>(structure: &'a Structure, scope: &Scope) -> (Vec<&'a Table>, Vec<String>) {
    let (mut tables, mut notes, mut passed_over) = (Vec::new(), Vec::new(), Vec::new());
    for table in structure.tables.iter().filter(|it| scope.covers(it)) {
        match table.unfitness() {
            _ if scope.passes_over(structure, table) => passed_over.push(table.label.as_str()),
            Some(obstacle) => notes.push(format!("`{}` is left out: {obstacle}.", table.label)),
            None => tables.push(table),
        }
    }
    // A table has the first choice of names.
    tables.sort_by_key(|it| it.view.is_some());
    if !passed_over.is_empty() {
        notes.push(format!("A framework's own tables are left out: {}.", passed_over.join(", ")));
    }
    (tables, notes)
}

impl<'a> Writer<'a> {
    fn new(tables: Vec<&'a Table>, scope: &'a Scope, credentials: &'a Credentials) -> Self {
        let mut types = Taken::among_types();
        types.take_comparisons().expect("no other name has been taken");
        let fields = tables.iter().map(|it| (it.label.as_str(), Taken::in_type())).collect();
        Self {
            tables,
            scope,
            credentials,
            types,
            query: Taken::in_query(),
            fields,
            warnings: Vec::new(),
        }
    }

    fn entries(&mut self, tables: &[&'a Table]) -> String {
        // Columns have the first choice of names.
        let mut entries: Vec<_> = tables.iter().map(|table| self.entry(table)).collect();
        for (entry, table) in entries.iter_mut().zip(tables) {
            if !self.credentials.are_in_key_of(table) {
                *entry += &self.noting(|it| it.relations(table, |_| true));
                *entry += &types(table, self.credentials);
            }
        }
        entries.iter().flat_map(|entry| ["\n", entry]).collect()
    }

    /// Adds to some lines the warnings that writing them has given.
    fn noting(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        let earlier = self.warnings.len();
        write(self) + &comments(&self.warnings[earlier..])
    }

    fn entry(&mut self, table: &'a Table) -> String {
        let head = format!("[tables.{}]\n{}", key(&table.label), self.access(table));
        if self.credentials.are_in_key_of(table) {
            return head + "# Its ids would show its key, so nothing leads to its rows.\n";
        }
        head + &self.noting(|it| it.type_and_fields(table))
    }

    fn access(&mut self, table: &Table) -> String {
        let reason = self.reason_to_close(table);
        match (reason, self.scope.opens(table)) {
            (None, true) => "access = \"public\"\n".to_owned(),
            (None, false) => "access = \"none\"\n".to_owned(),
            (Some(reason), is_wanted) => {
                let warning = format!("`{}` is not made public: {reason}.", table.label);
                self.warnings.extend(is_wanted.then_some(warning));
                format!("access = \"none\" {}", comments(&[format!("Closed, since {reason}.")]))
            }
        }
    }

    fn reason_to_close(&self, table: &Table) -> Option<String> {
        let row_security = "it has row-level security, which Freshet does not apply to its callers";
        let own = self.credentials.reason(table).or(table.has_row_security.then_some(row_security));
        own.map(str::to_owned).or_else(|| self.reason_to_close_view(table.view.as_ref()?))
    }

    fn type_and_fields(&mut self, table: &'a Table) -> String {
        let (label, credentials) = (&table.label, self.credentials);
        let is_secret = |column: &Column| credentials.are_in(table, column);
        let (owner, bare) = (format!("the table `{label}`"), self.scope.bare_label(table));
        let type_name = free(
            &mut self.types,
            &mut self.warnings,
            &[names::of_type(&bare), names::of_type(label)],
            &owner,
            |it| [names::family(it), names::query_family(it)].concat(),
        );
        let mut entry = format!("type = \"{type_name}\"\n");

        if table.view.is_some() {
            entry += &self.key_to_choose(table);
        }

        let (secrets, columns): (Vec<_>, Vec<_>) =
            table.columns.iter().partition(|it| is_secret(it));
        if !secrets.is_empty() {
            entry += &comments(&[format!("Left out as secrets: {}", array(&secrets))]);
        }
        entry += &wrapped("columns", columns.iter().map(|it| text(&it.name)).collect());
        // Each update would have to compare the files that a column of bytes may hold.
        let is_comparable = |it: &&&Column| {
            it.ty.is_ordered
                && (it.ty.scalar != Scalar::Base64 || it.is_short || table.refers_by(it))
        };
        entry += &wrapped(
            "queryable",
            columns.iter().filter(is_comparable).map(|it| text(&it.name)).collect(),
        );
        for column in columns {
            let usual = names::of_column(&column.name);
            let name = self.field(
                table,
                std::slice::from_ref(&usual),
                &format!("the column `{label}.{}`", column.name),
            );
            if name != usual {
                _ = writeln!(entry, "rename.{} = \"{name}\"", key(&column.name));
            }
        }

        let (one, mut seen) = (names::singular(&bare), Vec::new());
        for columns in [table.key()].into_iter().chain(table.unique_keys()) {
            if columns.is_empty()
                || seen.contains(&columns)
                || columns.iter().any(|it| is_secret(it))
            {
                continue;
            }
            let by = format!("{one}_by_{}", joined(&columns));
            let wanted = if seen.is_empty() { vec![&one, &by] } else { vec![&by] };
            let name = self.root_field(&wanted, &format!("a look-up of `{label}`"));
            _ = writeln!(entry, "lookups.{name} = {}", array(&columns));
            seen.push(columns);
        }
        let list = self.root_field(
            &[&names::plural(&bare), &format!("{one}_list")],
            &format!("the list of `{label}`"),
        );
        entry + &format!("list = \"{list}\"\n") + &wrapped("lists", lists::of(table, credentials))
    }

    fn root_field(&mut self, wanted: &[&String], owner: &str) -> String {
        let wanted = Vec::from_iter(wanted.iter().map(|it| names::of_field(it)));
        free(&mut self.query, &mut self.warnings, &wanted, owner, |it| vec![it.to_owned()])
    }

    fn field(&mut self, table: &Table, wanted: &[String], owner: &str) -> String {
        let taken = self.fields.get_mut(table.label.as_str()).expect("the table has an entry");
        free(taken, &mut self.warnings, wanted, owner, |it| vec![it.to_owned()])
    }
}

/// Takes the first of the wanted names that is free, or else the first with a number.
fn free(
    taken: &mut Taken,
    warnings: &mut Vec<String>,
    wanted: &[String],
    owner: &str,
    family: fn(&str) -> Vec<String>,
) -> String {
    let mut clash = String::new();
    for name in wanted {
        match taken.take(&family(name), owner) {
            Ok(()) => return name.clone(),
            Err(problem) => clash = problem,
        }
    }
    let mut numbered = (2..).map(|number| format!("{}{number}", wanted[0]));
    let name = numbered
        .find(|name| taken.take(&family(name), owner).is_ok())
        .expect("numbers do not run out");
    warnings.push(format!("{clash}, so the former is `{name}`."));
    name
}

fn joined(columns: &[&Column]) -> String {
    Vec::from_iter(columns.iter().map(|it| names::words(&it.name))).join("_and_")
}
