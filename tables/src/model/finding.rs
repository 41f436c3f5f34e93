//! Finds the file's names in the database, and says which is nearest to one that is not there.

use anyhow::Result;

use crate::{
    file::{File, Name},
    names,
    structure::{Column, Fill, Structure, Table},
};

pub fn table(file: &File, structure: &'static Structure, label: &Name) -> Result<&'static Table> {
    let known = structure.tables.iter().map(|it| it.label.as_str());
    structure
        .table(label.get_ref())
        .ok_or_else(|| file.unknown(label, "the database has no table", known))
}

pub fn column(file: &File, table: &'static Table, name: &Name) -> Result<&'static Column> {
    let known = table.columns.iter().map(|it| it.name.as_str());
    table
        .column(name.get_ref())
        .ok_or_else(|| file.unknown(name, &format!("`{}` has no column", table.label), known))
}

/// One that can be a key or a filter.
pub fn comparable(file: &File, table: &'static Table, name: &Name) -> Result<&'static Column> {
    let problem =
        || file.mistake(name, format!("`{name}` has a type that cannot be a key or a filter"));
    Some(column(file, table, name)?).filter(|it| it.ty.is_key()).ok_or_else(problem)
}

pub fn writable(file: &File, table: &'static Table, name: &Name) -> Result<&'static Column> {
    let problem = || {
        file.mistake(
            name,
            format!("`{name}` is always made by the database, so it cannot be written"),
        )
    };
    Some(column(file, table, name)?).filter(|it| it.fill != Fill::Always).ok_or_else(problem)
}

pub fn valid<'a>(file: &File, name: &'a Name) -> Result<&'a str> {
    let problem =
        || file.mistake(name, format!("`{name}` is no GraphQL name; use letters, digits and `_`"));
    Some(name.get_ref().as_str()).filter(|it| names::is_valid(it)).ok_or_else(problem)
}
