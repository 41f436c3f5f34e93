//! The tables whose columns have versions, and the views, as the rest of the crate sees them.

use crate::query::{Column, Table};

#[derive(Clone)]
pub(crate) struct VersionedTable {
    pub table: Table,
    /// A column's place here is the number of its version.
    pub columns: Vec<Column>,
    /// Each value of these has versions of its own.
    pub anchors: Vec<Column>,
}

#[derive(Clone)]
pub(crate) struct ViewDef {
    pub table: Table,
    /// Each table that it reads, with the columns. `None` if it reads something that cannot be followed.
    pub reads: Option<Vec<(Table, Vec<Column>)>>,
}
