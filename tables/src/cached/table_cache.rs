//! The handles of what is cached of one table.

use freshet_cache::{Rows, guest::Key};

use super::{
    columns::CacheColumns,
    guard::Guard,
    lists::{ListVariant, NamedOrder},
    record::Record,
    shape::ListShape,
};
use crate::{
    model::{Columns, TableConfig},
    structure::Column,
};

/// What is cached of one table.
pub struct TableCache {
    pub config: &'static TableConfig,
    pub columns: &'static CacheColumns,
    /// The columns of each [`Record`]'s links.
    pub links: Columns,
    /// The first is by the table's key.
    pub by_key: Vec<KeyedRows>,
    /// For each field whose values may be long, the records of those, by the table's key.
    pub long_values: Vec<Option<KeyedRows>>,
    pub variants: Vec<ListVariant>,
    pub orders: Vec<NamedOrder>,
    /// One for each of its junctions.
    pub junctions: Vec<ListShape>,
    pub(super) guard: Guard,
}

/// Its rows by one unique key.
pub struct KeyedRows {
    pub columns: Columns,
    pub(super) rows: Rows<Key, Record>,
    /// Where the database equates different texts, this finds the row that another spelling means.
    pub(super) loose_lookup: Option<ListShape>,
}

impl TableCache {
    /// A row's text in one of the `links`, or `None` for null.
    pub fn link<'a>(&self, record: &'a Record, column: &Column) -> Option<&'a str> {
        record.link(self.links.iter().position(|it| std::ptr::eq(*it, column))?)
    }

    /// The key that a row's `columns` hold, for the columns `far` that they are equal to.
    pub fn key_in(&self, record: &Record, columns: &Columns, far: &Columns) -> Option<Key> {
        columns.iter().zip(far).map(|(own, far)| far.ty.part(self.link(record, own)?)).collect()
    }

    pub fn rows_by(&self, columns: &Columns) -> &KeyedRows {
        self.by_key.iter().find(|it| it.columns == *columns).expect("each key in use is declared")
    }
}
