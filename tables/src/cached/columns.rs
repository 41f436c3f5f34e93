//! A table's columns as the cache knows them.

use freshet_cache::query::{self, Predicate};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    model::{Exposed, TableConfig},
    names,
    structure::Column,
};

pub struct CacheColumns {
    pub config: &'static TableConfig,
    /// One for each of the table's columns.
    all: Vec<query::Column>,
    /// The column that each of its lists is also partitioned by, if its rule names one.
    pub owner: Option<query::Column>,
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
        let queryable = |field: &'static Exposed| Queryable {
            field,
            tested: table.compared_column(field.column),
            shown: table.shown_column(field.column),
        };
        Self {
            config,
            all: table.columns.iter().map(|it| table.declared_column(it)).collect(),
            owner: config.rule.owner().map(|it| it.exact.clone()),
            queryable: config.queryable_fields().map(queryable).collect(),
        }
    }

    /// # Panics
    /// If the column is another table's.
    pub fn get(&self, column: &Column) -> &query::Column {
        let place = self.config.table.columns.iter().position(|it| std::ptr::eq(it, column));
        &self.all[place.expect("a column is looked for in its own table")]
    }

    /// Whether some callers may not see some of its rows.
    pub fn hides_rows(&self) -> bool {
        self.config.rule.tells_rows_apart() || !self.config.shown.conditions.is_empty()
    }

    /// Passes the rows that the file does not hide.
    pub(super) fn is_served(&self) -> impl Iterator<Item = Predicate> {
        self.config.shown.predicates()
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
}
