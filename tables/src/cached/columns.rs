//! A table's columns as the cache knows them.

use freshet_cache::query::{self, ColumnCodec, Comparison, Condition, Equality, Predicate};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    model::{Exposed, TableConfig, Test},
    names,
    structure::{Column, Table},
};

pub struct CacheColumns {
    pub config: &'static TableConfig,
    /// One for each of the table's columns.
    all: Vec<query::Column>,
    /// `Alice` and `alice` are two owners, whatever the column's collation.
    pub owner: Option<query::Column>,
    /// What a row must pass to be served.
    pub conditions: Vec<Condition>,
    pub queryable: Vec<Queryable>,
}

/// A column that clients may use.
pub struct Queryable {
    pub field: &'static Exposed,
    /// As a `where` compares it.
    pub tested: query::Column,
    /// As its field shows it, for the keys and extremes of groups.
    pub shown: query::Column,
}

impl CacheColumns {
    pub fn of(config: &'static TableConfig) -> Self {
        let table = config.table;
        let with = |column: &'static Column, codec| {
            declared_table(table).column(&column.name, column.is_nullable, codec)
        };
        let owner = config.owner().map(|column| {
            let codec = column.ty.codec.clone();
            let equality =
                if codec.equality == Equality::Loose { Equality::Strict } else { codec.equality };
            with(column, ColumnCodec { equality, ..codec })
        });
        let queryable = |field: &'static Exposed| {
            let (column, ty) = (field.column, &field.column.ty);
            let tested = match ty.compared {
                Some(both) => ColumnCodec {
                    compared: Some(both.to_owned()),
                    bound: both.to_owned(),
                    equality: Equality::Exact,
                    ..ty.codec.clone()
                },
                None => ty.codec.clone(),
            };
            let shown =
                ColumnCodec { read: ty.shown.clone(), is_integer: false, ..ty.codec.clone() };
            Queryable { field, tested: with(column, tested), shown: with(column, shown) }
        };
        let mut columns = Self {
            config,
            all: table.columns.iter().map(|it| declared_column(table, it)).collect(),
            owner,
            conditions: Vec::new(),
            queryable: config.queryable_fields().map(queryable).collect(),
        };
        columns.conditions = config.conditions.iter().map(|it| columns.condition(it)).collect();
        columns
    }

    /// # Panics
    /// If the column is another table's.
    pub fn get(&self, column: &Column) -> &query::Column {
        let place = self.config.table.columns.iter().position(|it| std::ptr::eq(it, column));
        &self.all[place.expect("a column is looked for in its own table")]
    }

    /// Whether some callers may not see some of its rows.
    pub fn hides_rows(&self) -> bool {
        self.owner.is_some() || !self.conditions.is_empty()
    }

    /// Its `conditions`.
    pub fn is_served(&self) -> impl Iterator<Item = Predicate> {
        self.conditions.iter().cloned().map(Predicate::from)
    }

    /// Pairs some of its columns with those of another table that they are equal to.
    pub fn joined_to(
        &self,
        own: &[&Column],
        (other, theirs): (&Self, &[&Column]),
    ) -> Vec<(query::Column, query::Column)> {
        let pair = |(own, theirs): (&&Column, &&Column)| {
            (self.get(own).clone(), other.get(theirs).clone())
        };
        own.iter().zip(theirs).map(pair).collect()
    }

    /// A declaration's name: its table for those who read a trace, and a hash of what tells it from others.
    pub fn name_for(&self, identity: &str) -> String {
        let table = self.config.table;
        let hash = xxh3_64(format!("{} {identity}", table.label).as_bytes()) >> 16;
        format!(
            "{}_{hash:012x}",
            format!("{:.17}", names::words(&table.name)).trim_end_matches('_')
        )
    }

    fn condition(&self, (column, test): &(&Column, Test)) -> Condition {
        let test = match test {
            Test::Null => query::Test::Null,
            Test::NotNull => query::Test::NotNull,
            Test::Equal(value) => query::Test::Compare(Comparison::Equal, value.clone().into()),
        };
        Condition { column: self.get(column).clone(), test }
    }
}

pub fn declared_table(table: &'static Table) -> query::Table {
    query::Table::new(table.schema.as_deref(), &table.name)
}

pub fn declared_column(table: &'static Table, column: &'static Column) -> query::Column {
    declared_table(table).column(&column.name, column.is_nullable, column.ty.codec.clone())
}
