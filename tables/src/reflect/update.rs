//! Adds to a file what the database has gained. It only inserts lines, none of which opens anything.

use std::fmt::Write;

use anyhow::Result;
use freshet_cache::Pool;

use super::{Public, Reflection, Scope, Writer, choose, syntax::key};
use crate::{
    credentials::Credentials,
    file::{File, Name},
    names,
    structure::{Structure, Table, is_named_in},
};

const NEW_COLUMNS: &str =
    "# Not served yet. To serve a column, add it to `columns`, and take the `#` from its lines.\n";

/// Its warnings say what has been added.
pub async fn update(
    db: &Pool,
    structure: &Structure,
    file: &File,
    scope: Scope,
) -> Result<Reflection> {
    let scope = &Scope { public: Public::Tables(Vec::new()), ..scope }.checked(structure)?;
    let label_in_file = |table: &Table| file.tables.keys().find(|it| *it.get_ref() == table.label);
    let (mut new, _) = choose(structure, scope);
    new.retain(|table| label_in_file(table).is_none());
    let old =
        Vec::from_iter(structure.tables.iter().filter_map(|it| Some((it, label_in_file(it)?))));
    let all = Vec::from_iter(old.iter().map(|(table, _)| *table).chain(new.iter().copied()));
    let readable = Vec::from_iter(all.iter().copied().filter(|it| it.unfitness().is_none()));
    let credentials = &Credentials::by_names_and_values(db, &readable).await;
    let mut writer = Writer::new(all, scope, credentials);
    writer.take_names_of(file);

    let mut insertions = Vec::new();
    for (table, label) in old.into_iter().filter(|(table, _)| scope.covers(table)) {
        insertions.push((
            after_header(&file.text, label),
            writer.new_columns(table, &entry_text(file, label)),
        ));
    }
    insertions.sort();
    insertions.push((file.text.len(), writer.entries(&new)));
    writer.warnings.extend(new.iter().map(|it| format!("`{}` is new, and closed.", it.label)));

    let newline = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut toml, mut done) = (String::new(), 0);
    for (at, lines) in insertions.into_iter().filter(|(_, lines)| !lines.is_empty()) {
        toml += &file.text[std::mem::replace(&mut done, at)..at];
        if !toml.is_empty() && !toml.ends_with('\n') {
            toml += newline;
        }
        toml += &lines.replace('\n', newline);
    }
    Ok(Reflection { toml: toml + &file.text[done..], warnings: writer.warnings })
}

impl<'a> Writer<'a> {
    /// A name that the file has twice is its own mistake, which `serve` reports.
    fn take_names_of(&mut self, file: &File) {
        const OWNER: &str = "a name in the file";
        let mut fields = Vec::new();
        for (label, entry) in &file.tables {
            let type_name = entry
                .type_name
                .as_ref()
                .map_or_else(|| names::of_type(label.get_ref()), Name::to_string);
            for name in [names::family(&type_name), names::query_family(&type_name)].concat() {
                _ = self.types.take(&[name], OWNER);
            }
            for name in entry.lookups.keys().chain(&entry.list) {
                _ = self.query.take(&[name.to_string()], OWNER);
            }
            let field_of = |it: &Name| {
                entry.rename.get(it).map_or_else(|| names::of_column(it.get_ref()), Name::to_string)
            };
            fields.extend(entry.columns.iter().map(|it| (label, field_of(it))));
            for (name, relation) in &entry.relations {
                fields.push((label, name.to_string()));
                fields.extend(relation.back.iter().map(|it| (&relation.to, it.to_string())));
            }
            for (name, through) in &entry.through {
                fields.extend(
                    entry.relations.get(&through.from).map(|it| (&it.to, name.to_string())),
                );
            }
        }
        for (label, name) in fields {
            if let Some(taken) = self.fields.get_mut(label.get_ref().as_str()) {
                _ = taken.take(&[name], OWNER);
            }
        }
    }

    /// Comments for the columns that an entry does not mention at all.
    fn new_columns(&mut self, table: &'a Table, entry: &str) -> String {
        let new = Vec::from_iter(table.columns.iter().filter(|it| !is_named_in(entry, &it.name)));
        if new.is_empty() || self.credentials.are_in_key_of(table) {
            return String::new();
        }
        let mut lines = NEW_COLUMNS.to_owned();
        for column in &new {
            let caution = if self.credentials.are_in(table, column) {
                " # It may hold credentials."
            } else {
                ""
            };
            _ = writeln!(
                lines,
                "# types.{} = \"{}\"{caution}",
                key(&column.name),
                column.field_type()
            );
            self.warnings
                .push(format!("`{}.{}` is new, and not served.", table.label, column.name));
        }
        for line in self.relations(table, |name| new.iter().any(|it| it.name == name)).lines() {
            _ = writeln!(lines, "# {line}");
        }
        lines
    }
}

/// In small letters, from its label to the next entry's.
fn entry_text(file: &File, label: &Name) -> String {
    let starts = file.tables.keys().map(|it| it.span().start);
    let end = starts.filter(|start| *start > label.span().start).min().unwrap_or(file.text.len());
    let entry = &file.tables[label];
    // A section such as `[tables.issue.types]` may stand anywhere.
    let named = entry.columns.iter().chain(entry.types.keys()).map(|it| format!(" {it}"));
    (file.text[label.span().end..end].to_owned() + &String::from_iter(named)).to_lowercase()
}

/// The start of the line after the one that has the label.
fn after_header(text: &str, label: &Name) -> usize {
    let end = label.span().end;
    text[end..].find('\n').map_or(text.len(), |at| end + at + 1)
}
