//! Recognises the queries that are a partition of a declared list.

use foldhash::HashMap;

use crate::{
    Catalog,
    catalog::{ListDef, Partition},
    encoding,
    query::{Column, Comparison, Condition, Query, Test},
    scalar::{Scalar, Values},
    store::{Space, Subject},
};

/// The places of the lists that a query can be, by the names of their table and of their order's first column.
pub(crate) struct Windows(HashMap<(&'static str, &'static str), Vec<usize>>);

impl Windows {
    pub fn of(catalog: &Catalog) -> Self {
        let mut lists = HashMap::<_, Vec<_>>::default();
        for (index, def) in catalog.lists.iter().enumerate().filter(|(_, def)| is_a_query(def)) {
            let (first, _) = &def.order[0];
            lists.entry((first.table.name, first.name)).or_default().push(index);
        }
        Self(lists)
    }

    pub fn find(&self, catalog: &Catalog, query: &Query) -> Option<Subject> {
        let (first, _) = &query.order[0];
        self.0.get(&(first.table.name, first.name))?.iter().find_map(|&index| {
            let key = encoding::encode_key(&partition(&catalog.lists[index], query)?);
            Some(Subject { space: Space::List(index), key })
        })
    }
}

/// A list's filter compares an entity's text in its collation, where a query compares its bytes.
fn is_a_query(def: &ListDef) -> bool {
    let is_collated =
        |it: &Condition| it.column.is_plain_text() && matches!(it.test, Test::Compare(..));
    def.join.is_none()
        && matches!(def.partition, Partition::Columns(_))
        && !def.filter.iter().any(is_collated)
}

/// `None` unless the query has the list's order and filter, a value for each column of its partition, and no more.
fn partition(def: &ListDef, query: &Query) -> Option<Values> {
    let columns = def.partition_columns();
    if query.filter.len() != def.filter.len() + columns.len()
        || (&query.order, query.id_length) != (&def.order, def.id_length)
    {
        return None;
    }
    let mut unused: Vec<_> = query.conditions().collect();
    for condition in &def.filter {
        unused.remove(unused.iter().position(|it| *it == condition)?);
    }
    let value_of = |column: &Column| {
        let Condition { test, .. } =
            unused.remove(unused.iter().position(|it| it.column == *column)?);
        let Test::Compare(Comparison::Equal, value) = test else { return None };
        Scalar::of(value).filter(|it| it.kind() == column.kind)
    };
    columns.iter().map(value_of).collect()
}
