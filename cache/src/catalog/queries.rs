//! Declares what queries may use, and the shapes of query that are worth a window.

use super::{Catalog, ListDef, Partition, VersionedTable, verdict::ensure};
use crate::query::{Column, Predicate, Query, sorting};

impl Catalog {
    /// Lets any [`Query`] filter, order and summarise by these columns. Each gets a *version*, which a change of it
    /// ends, and so does the set of the table's rows. A result lasts while the versions that it has used stand, so a
    /// write costs the same however many results are cached.
    ///
    /// An *anchor* is a column such as a tenant's id, each of whose values has versions of its own. A query that keeps to
    /// one value, or to 16 at most, is not touched by writes to the others.
    pub fn watch(
        &mut self,
        columns: impl IntoIterator<Item: Into<Column>>,
        anchors: impl IntoIterator<Item: Into<Column>>,
    ) {
        columns.into_iter().for_each(|column| _ = self.give_version(column.into()));
        for anchor in anchors.into_iter().map(Into::into) {
            let is_exact = ensure(anchor.has_exact_tests(), || {
                format!("{anchor} cannot be an anchor; use an integer, text, a UUID or a Boolean")
            });
            self.report(anchor.table.name, is_exact);
            add(&mut self.give_version(anchor.clone()).anchors, anchor);
        }
    }

    /// Prepares for the queries that are `query` with a value for each of `parameters`, as `equals` gives it.
    ///
    /// They get windows, as a [`list`](Self::list) has, if the cache can tell where a changed row belongs. It cannot
    /// for an order that only the database knows, a subquery or a view, and then [watches](Self::watch) their columns.
    pub fn expect(&mut self, name: &str, query: &Query, parameters: &[Column]) {
        self.admit(name, Ok(()));
        let is_simple = |it: &Predicate| it.as_condition().is_some_and(|it| it.is_simple());
        if query.filter.iter().all(is_simple)
            && query.order.iter().all(|(column, _)| sorting::can_keep(column))
            && parameters.iter().all(Column::has_exact_tests)
            && self.view_of(query.table()).is_none()
        {
            return self.lists.push(ListDef {
                partition: Partition::Columns(parameters.to_vec()),
                filter: query.conditions().cloned().collect(),
                order: query.order.clone(),
                id_length: query.id_length,
                ..ListDef::new(name)
            });
        }
        let columns = query.order.iter().map(|(column, _)| column).chain(parameters);
        self.watch(columns.cloned(), parameters.iter().filter(|it| it.has_exact_tests()).cloned());
        self.watch_all_in(&query.filter);
    }

    fn watch_all_in(&mut self, filter: &[Predicate]) {
        let (mut columns, mut subqueries) = (Vec::new(), Vec::new());
        filter.iter().for_each(|it| it.visit(&mut columns, &mut subqueries));
        for subquery in subqueries {
            columns.extend(subquery.on.iter().map(|(_, inner)| inner));
            self.watch_all_in(&subquery.filter);
        }
        columns.into_iter().for_each(|column| _ = self.give_version(column.clone()));
    }

    fn give_version(&mut self, column: Column) -> &mut VersionedTable {
        let place = self.versioned.iter().position(|it| it.table == column.table);
        let place = place.unwrap_or_else(|| {
            let (table, columns, anchors) = (column.table.clone(), Vec::new(), Vec::new());
            self.versioned.push(VersionedTable { table, columns, anchors });
            self.versioned.len() - 1
        });
        add(&mut self.versioned[place].columns, column);
        &mut self.versioned[place]
    }
}

fn add(columns: &mut Vec<Column>, new: Column) {
    if !columns.iter().any(|it| it.is(&new)) {
        columns.push(new);
    }
}
