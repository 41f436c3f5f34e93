//! Declares cached lists.

use std::{ops::Range, sync::Arc};

use sea_orm::Value;

use super::{Catalog, List, ListDef, Partition};
use crate::{
    Key,
    encoding::Direction,
    query::{Column, Comparison, Condition, EntityColumn, Test},
};

/// Describes a list. See [`Catalog::list`].
#[must_use = "end the declaration with `declare`"]
pub struct ListBuilder<'a> {
    catalog: &'a mut Catalog,
    def: ListDef,
}

impl Catalog {
    /// Starts to declare a list: optionally a partition, a filter and a join, then an order that ends
    /// in the id. The name is part of the list's cursors, so keep it.
    pub fn list(&mut self, name: &str) -> ListBuilder<'_> {
        ListBuilder { catalog: self, def: ListDef::new(name) }
    }
}

impl ListBuilder<'_> {
    /// Makes one list for each value of `column`. Repeat it to partition by several columns.
    pub fn partition_by(mut self, column: impl EntityColumn) -> Self {
        let mut columns = self.def.partition_columns().to_vec();
        columns.push(Column::of(column));
        self.def.partition = Partition::Columns(columns);
        self
    }

    /// Makes one list for each range of an integer column, such as each month of a timestamp. Any
    /// value in a range names its list.
    ///
    /// `range_of` gives the range that holds a value, and ranges must not overlap. `variant` names the
    /// settings that it depends on, such as a time zone: instances that differ in it share no entries.
    pub fn partition_by_range(
        mut self,
        column: impl EntityColumn,
        variant: &str,
        range_of: impl Fn(i64) -> Range<i64> + Send + Sync + 'static,
    ) -> Self {
        self.def.partition = Partition::Ranges {
            column: Column::of(column),
            variant: variant.to_owned(),
            range_of: Arc::new(range_of),
        };
        self
    }

    /// Joins a second table where the two columns are equal. The order's columns come from one of the
    /// tables; the partition's from either, and the filter's from both.
    pub fn join(mut self, left: impl EntityColumn, right: impl EntityColumn) -> Self {
        self.def.join = Some((Column::of(left), Column::of(right)));
        self
    }

    /// Keeps the rows where `column` is null, such as those that are not soft-deleted.
    pub fn where_null(self, column: impl EntityColumn) -> Self {
        self.filter(column, Test::Null)
    }

    /// Keeps the rows where `column` is not null.
    pub fn where_not_null(self, column: impl EntityColumn) -> Self {
        self.filter(column, Test::NotNull)
    }

    /// Keeps the rows where `column` equals `value`.
    pub fn where_eq(self, column: impl EntityColumn, value: impl Into<Value>) -> Self {
        self.filter(column, Test::Compare(Comparison::Equal, value.into()))
    }

    /// Keeps the rows where `column` is greater than `value`.
    pub fn where_gt(self, column: impl EntityColumn, value: impl Into<Value>) -> Self {
        self.filter(column, Test::Compare(Comparison::Greater, value.into()))
    }

    fn filter(mut self, column: impl EntityColumn, test: Test) -> Self {
        self.def.filter.push(Condition { column: Column::of(column), test });
        self
    }

    /// Orders by `column` next, smallest first. Null is the smallest value, and text compares as bytes.
    pub fn asc(mut self, column: impl EntityColumn) -> Self {
        self.def.order.push((Column::of(column), Direction::Ascending));
        self
    }

    /// Orders by `column` next, largest first.
    pub fn desc(mut self, column: impl EntityColumn) -> Self {
        self.def.order.push((Column::of(column), Direction::Descending));
        self
    }

    /// Sets how many of the first positions Redis holds: 1,000 by default. Later pages use SQL.
    pub fn window(mut self, positions: usize) -> Self {
        self.def.window = positions;
        self
    }

    /// Takes the list's length from the sum of `column`, in a small table of yours, where it would
    /// otherwise count the members. That suits a list that holds most of a large table.
    ///
    /// The sum must change in the transaction that changes the members, so keep it with triggers.
    pub fn length_from(mut self, column: impl EntityColumn) -> Self {
        self.def.tally = Some(Column::of(column));
        self
    }

    /// Adds the list. `P` matches the partition's columns, and `K` the last columns of the order.
    pub fn declare<P: Key, K: Key>(self) -> List<P, K> {
        let Self { catalog, mut def } = self;
        def.id_length = K::kinds().len();
        if let (Some((left, right)), Some((first, _))) = (&mut def.join, def.order.first())
            && right.table == first.table
        {
            std::mem::swap(left, right);
        }
        catalog.admit(&def.name, def.check::<P, K>());
        catalog.lists.push(def);
        List::at(catalog.lists.len() - 1)
    }
}
