//! Carries a file over what migrations have done to its tables.
//!
//! A column that is gone gets a stand-in, so that all which names it keeps its place in the schema and fails
//! alone. A table that is gone is left out.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;

use super::rules::Uses;
use crate::{
    file::{File, Name},
    names,
    structure::{Column, Structure, Table},
};

/// Adds the stand-ins, and says what is gone. In a file that has just been read, a name that is nearly
/// another is taken for a slip of the pen, unless the file records a type for it.
pub fn add_stand_ins(file: &File, structure: &mut Structure) -> Result<Vec<String>> {
    let mut losses = Vec::new();
    for (label, entry) in file.config() {
        let Some(table) = structure.table_mut(label.get_ref()) else {
            losses.push(missing_table(file, structure, label)?);
            continue;
        };
        for name in file.columns_named_in(label) {
            if table.column(name.get_ref()).is_some() {
                continue;
            }
            let (known, recorded) =
                (table.columns.iter().map(|it| &*it.name), entry.types.get(name));
            let problem = file.unknown(name, &format!("`{label}` has no column"), known.clone());
            if file.is_new && recorded.is_none() && names::is_nearly_among(name.get_ref(), known) {
                return Err(problem);
            }
            losses.push(problem.to_string());
            table.columns.push(Column::lost(name.get_ref(), recorded.copied()));
        }
    }
    Ok(losses)
}

pub fn missing_table(file: &File, structure: &Structure, label: &Name) -> Result<String> {
    let known = structure.tables.iter().map(|it| it.label.as_str());
    let problem = file.unknown(label, "the database has no table", known.clone());
    match file.is_new && names::is_nearly_among(label.get_ref(), known) {
        true => Err(problem),
        false => Ok(problem.to_string()),
    }
}

/// A hash of all that the served tables are made from.
pub fn bearing_on(file: &File, structure: &Structure) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (label, entry) in file.config() {
        let Some(table) = structure.table(label.get_ref()) else { continue };
        if entry.takes_writes() {
            hash_constraints(table, &mut hasher);
        }
        let named = file.columns_named_in(label);
        let mut used: Vec<_> = named.iter().filter_map(|it| table.column(it.get_ref())).collect();
        used.extend(table.key());
        let keys = table.unique_keys().filter(|key| key.iter().all(|it| used.contains(it)));
        let keys = Vec::from_iter(keys.map(|key| Vec::from_iter(key.iter().map(|it| &it.name))));
        (&table.label, &table.schema, &table.comment, &table.obstacle, keys).hash(&mut hasher);
        format!("{used:?}").hash(&mut hasher);
        hash_view(table, structure, &mut hasher);
    }
    hasher.finish()
}

/// The same for what rules use. It is not changed by stand-ins, or by the key that a view is given.
pub fn bearing_on_rules(uses: &Uses, structure: &Structure) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (table, column) in uses.columns.iter().chain(&uses.uncached_columns) {
        let Some(table) = structure.table(&table.label) else { continue };
        let column = table.column(&column.name).filter(|it| !it.is_lost);
        format!("{:?}", column.map(|it| (&it.ty, it.is_virtual))).hash(&mut hasher);
        (&table.schema, &table.obstacle).hash(&mut hasher);
        hash_view(table, structure, &mut hasher);
    }
    hasher.finish()
}

/// What writes go by, though the file does not name it.
fn hash_constraints(table: &Table, hasher: &mut DefaultHasher) {
    for key in &table.foreign_keys {
        (&key.columns, &key.target, &key.target_columns).hash(hasher);
    }
    (&table.triggered_updates, table.replaces_on_conflict).hash(hasher);
}

fn hash_view(table: &Table, structure: &Structure, hasher: &mut DefaultHasher) {
    table.view.hash(hasher);
    for (label, columns) in table.view.iter().flat_map(|it| &it.tables) {
        let read = structure.table(label).into_iter().flat_map(|it| &it.columns);
        format!("{:?}", Vec::from_iter(read.filter(|it| columns.contains(&it.name)))).hash(hasher);
    }
}
