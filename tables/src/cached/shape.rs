//! The query of a list, apart from the values of its partition and a client's own filter.

use freshet_cache::{
    guest::Key,
    query::{self, CursorTag, Predicate, Query, Sorting, Term, Test},
};

use super::columns::CacheColumns;
use crate::{model::Relation, structure::Column};

/// The cursors that clients hold of some orders have these bytes before their values.
const PADDING: [u8; 4] = [0; 4];

/// Columns, each with whether it descends.
#[derive(Clone, Default, PartialEq)]
pub struct Order {
    pub terms: Vec<(&'static Column, bool)>,
    /// Whether ties go by the key, descending.
    pub ends_descending: bool,
}

#[derive(Clone)]
pub struct ListShape {
    /// Cursors carry it, so it follows only from the columns, and outlasts other edits of the file.
    pub(super) name: String,
    padding: &'static [u8],
    /// There is a list for each value of these.
    pub(super) partition: Vec<query::Column>,
    ordered: Query,
    is_served: Vec<Predicate>,
}

impl ListShape {
    /// The rows that have given values in `partition`, and then in the table's owner. `id` is a unique key.
    pub fn new(
        columns: &CacheColumns,
        partition: &[&Column],
        order: &Order,
        id: &[&'static Column],
    ) -> Self {
        let partition = partition.iter().map(|it| columns.get(it)).chain(&columns.owner);
        Self::named(columns, partition.cloned().collect(), (order, id), (&[], None))
    }

    /// The rows that the database equates with given values, whoever owns them.
    pub(super) fn of_lookup(columns: &CacheColumns, key: &[&Column]) -> Self {
        let partition = key.iter().map(|it| columns.get(it).clone()).collect();
        Self::named(
            columns,
            partition,
            (&Order::default(), &columns.config.table.key()),
            (&[], None),
        )
    }

    /// A junction's rows for one row of `from`. Its members are the keys that they have of `far`.
    pub(super) fn of_junction(
        columns: &CacheColumns,
        [from, to]: [&Relation; 2],
        far: &CacheColumns,
    ) -> Self {
        let partition = from.columns.iter().map(|it| columns.get(it)).chain(&columns.owner);
        let through = if far.hides_rows() { &to.target_columns[..] } else { &[] };
        let order = (&Order::default(), &to.columns[..]);
        let mut shape = Self::named(
            columns,
            partition.cloned().collect(),
            order,
            (through, far.owner.as_ref()),
        );
        let nullable = to.columns.iter().filter(|it| it.is_nullable);
        shape.is_served.extend(nullable.map(|it| columns.get(it).passes(Test::NotNull)));
        shape
    }

    /// `through` has the key and the owner of a far table, which are only part of the name.
    fn named(
        columns: &CacheColumns,
        partition: Vec<query::Column>,
        (order, id): (&Order, &[&'static Column]),
        (through, far_owner): (&[&Column], Option<&query::Column>),
    ) -> Self {
        let id = Vec::from_iter(id.iter().map(|it| (*it, order.ends_descending)));
        let all = || order.terms.iter().chain(&id);
        let identity = format!(
            "{:?} {:?} {:?} {}",
            Vec::from_iter(partition.iter().chain(far_owner).map(query::Column::name)),
            Vec::from_iter(all().map(|(it, descends)| (&it.name, descends))),
            Vec::from_iter(through.iter().map(|it| &it.name)),
            id.len(),
        );
        let is_plain =
            all().all(|(it, _)| !it.is_nullable && it.ty.codec.sorting == Sorting::Plain);
        let term = |(column, descends): &(&Column, bool)| -> Term {
            if *descends { columns.get(column).desc() } else { columns.get(column).asc() }
        };
        Self {
            name: columns.name_for(&identity),
            padding: if is_plain { &[] } else { &PADDING },
            partition,
            ordered: Query::new(id.iter().map(term)).order_by(order.terms.iter().map(term)),
            is_served: columns.is_served().collect(),
        }
    }

    /// `key` has a value for each column of the partition. Any more only tell its cursors from other lists'.
    pub(super) fn query(&self, key: &Key, filter: impl IntoIterator<Item = Predicate>) -> Query {
        let partition =
            self.partition.iter().zip(key).map(|(column, part)| column.equals(part.clone()));
        let tests = partition.chain(filter).chain(self.is_served.iter().cloned());
        let tag = CursorTag::new(&self.name, key).padded(self.padding);
        tests.fold(self.ordered.clone(), Query::filter).tagged(tag)
    }
}
