//! A table and its columns as the cache's queries have them.

use freshet_cache::{
    guest::Key,
    query::{self, ColumnCodec, Equality, Predicate},
};

use super::{Column, Table};

impl Table {
    pub fn declared(&'static self) -> query::Table {
        query::Table::new(self.schema.as_deref(), &self.name)
    }

    /// As keys, orders and joins use it.
    pub fn declared_column(&'static self, column: &'static Column) -> query::Column {
        self.with_codec(column, column.ty.codec.clone())
    }

    /// As a `where` compares it.
    pub fn compared_column(&'static self, column: &'static Column) -> query::Column {
        let Some(both) = column.ty.compared else { return self.declared_column(column) };
        let (compared, bound) = (Some(both.to_owned()), both.to_owned());
        self.with_codec(
            column,
            ColumnCodec { compared, bound, equality: Equality::Exact, ..column.ty.codec.clone() },
        )
    }

    /// As who the caller is compares with it: `Alice` and `alice` are two people, whatever the column's collation.
    pub fn exact_column(&'static self, column: &'static Column) -> query::Column {
        let codec = column.ty.codec.clone();
        let equality = if column.ty.is_loose() { Equality::Strict } else { codec.equality };
        self.with_codec(column, ColumnCodec { equality, ..codec })
    }

    /// As its field shows it.
    pub fn shown_column(&'static self, column: &'static Column) -> query::Column {
        self.with_codec(
            column,
            ColumnCodec {
                read: column.ty.shown.clone(),
                is_integer: false,
                ..column.ty.codec.clone()
            },
        )
    }

    /// Passes the rows whose `columns` have one of these keys.
    pub fn has_any_key(&'static self, columns: &[&'static Column], keys: &[Key]) -> Predicate {
        let columns = Vec::from_iter(columns.iter().map(|it| self.declared_column(it)));
        let has = |key: &Key| {
            Predicate::all(columns.iter().zip(key).map(|(it, part)| it.equals(part.clone())))
        };
        match &columns[..] {
            [only] => only.is_among(keys.iter().flatten().cloned()),
            _ => Predicate::any(keys.iter().map(has)),
        }
    }

    fn with_codec(&'static self, column: &'static Column, codec: ColumnCodec) -> query::Column {
        self.declared().column(&column.name, column.is_nullable, codec)
    }
}
