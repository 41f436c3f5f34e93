//! The `where-` keys, which hide some of a table's rows from everyone.

use anyhow::Result;
use freshet_cache::query::{Comparison, Condition, Predicate, Test};

use super::finding;
use crate::{
    file::File,
    structure::{Column, Table},
};

/// What a row must pass to be seen at all.
#[derive(Clone, Default)]
pub struct Shown {
    pub columns: Vec<&'static Column>,
    pub conditions: Vec<Condition>,
}

impl Shown {
    /// The table need not be served, nor be in the file.
    pub fn of(file: &File, table: &'static Table) -> Result<Self> {
        let mut shown = Self::default();
        let Some(entry) = file.tables.get(table.label.as_str()) else { return Ok(shown) };
        let mut add = |column, test| {
            shown.columns.push(column);
            shown.conditions.push(Condition { column: table.declared_column(column), test });
        };
        // Nothing keeps a view's key from being null, and such a row could have no id.
        for (names, test) in [
            (&entry.where_null, Test::Null),
            (&entry.where_not_null, Test::NotNull),
            (&entry.key, Test::NotNull),
        ] {
            for name in names {
                add(finding::column(file, table, name)?, test.clone());
            }
        }
        for (name, value) in &entry.where_equal {
            let column = finding::comparable(file, table, name)?;
            let text = match value {
                toml::Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            let part = column
                .ty
                .part(&text)
                .ok_or_else(|| file.mistake(name, format!("`{name}` cannot hold {value}")))?;
            add(column, Test::Compare(Comparison::Equal, part.into()));
        }
        Ok(shown)
    }

    pub fn predicates(&self) -> impl Iterator<Item = Predicate> {
        self.conditions.iter().cloned().map(Predicate::from)
    }
}
