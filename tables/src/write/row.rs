//! A row as the transaction has read it.

use freshet_cache::guest::Key;
use sea_orm::QueryResult;

use super::assignment::Assignment;
use crate::structure::{Column, Table};

/// The text of a value that a client could not be shown, such as the day `0000-00-00`. It is no key, and is not null.
const UNREADABLE: &str = "\0";

#[derive(Clone)]
pub struct Row {
    pub key: Key,
    /// Each value that is not null, as a client would see it.
    texts: Vec<(&'static Column, String)>,
}

impl Row {
    /// From a result that has these columns from the place `first` on. `None` if its key can be no id.
    pub fn of(
        table: &Table,
        found: &QueryResult,
        first: usize,
        columns: &[&'static Column],
    ) -> Option<Self> {
        let texts =
            (first..).zip(columns).filter_map(|(at, it)| Some((*it, text_at(found, at, it)?)));
        let row = Self { key: Key::new(), texts: texts.collect() };
        let key = table.key().into_iter().map(|it| it.ty.part(row.text(it)?));
        Some(Self { key: key.collect::<Option<_>>()?, ..row })
    }

    pub fn text(&self, column: &Column) -> Option<&str> {
        self.texts.iter().find(|(it, _)| *it == column).map(|(_, text)| text.as_str())
    }

    /// Whether it has this value already. The column must have been read.
    pub fn has(&self, value: &Assignment) -> bool {
        match (self.text(value.column), value.text()) {
            (Some(own), Some(given)) => value.column.ty.is_same(own, given),
            (own, given) => own == given,
        }
    }
}

pub fn text_at(found: &QueryResult, at: usize, column: &Column) -> Option<String> {
    let text = found
        .try_get_by_index::<Option<String>>(at)
        .unwrap_or_else(|_| Some(UNREADABLE.to_owned()))?;
    Some(column.ty.public_text(text).unwrap_or_else(|| UNREADABLE.to_owned()))
}
