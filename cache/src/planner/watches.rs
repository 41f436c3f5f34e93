//! Finds the versions that a selection's result depends on.
//!
//! Invariant: a change that could alter the result ends one of them. A row matters only if it passes its filter before
//! the change or after it, and it then has one of that filter's pins. A subquery matters only for outer rows that
//! may pass, so their pins are its pins too.

use super::pins;
use crate::{
    Catalog, Error, Result,
    catalog::VersionedTable,
    encoding,
    query::{Column, Predicate, Selection, Subquery, Table},
    scalar::Scalar,
    source::{Mask, bit},
    store::versions::{ROWS, Scope},
};

/// Some versions of one table, or of one value of its anchor.
#[derive(Clone, Debug)]
pub(crate) struct Watched {
    pub scope: Scope,
    pub versions: Mask,
}

/// Those of the query's own table come first.
pub(crate) fn watches_of(catalog: &Catalog, selection: &Selection) -> Result<Vec<Watched>> {
    let (mut watches, query) = (Vec::new(), &selection.query);
    add(&mut watches, catalog, query.table(), selection.columns(), &query.filter)?;
    Ok(watches)
}

/// Whether the rows that pass have a few values of the table's anchors.
pub(crate) fn is_pinned(catalog: &Catalog, table: &Table, filter: &Predicate) -> bool {
    let def = catalog.versioned.iter().find(|it| it.table == *table);
    def.is_some_and(|def| pins::of_all(std::slice::from_ref(filter), &def.anchors).is_some())
}

fn add<'a>(
    watches: &mut Vec<Watched>,
    catalog: &Catalog,
    table: &Table,
    mut columns: Vec<&'a Column>,
    filter: &'a [Predicate],
) -> Result<()> {
    let place = catalog.versioned.iter().position(|it| it.table == *table);
    let place = place.ok_or_else(|| unwatched(table, table.name))?;
    let (def, mut subqueries) = (&catalog.versioned[place], Vec::new());
    filter.iter().for_each(|it| it.visit(&mut columns, &mut subqueries));
    let versions = versions_of(def, &columns)?;

    let anchor = |(anchor, value): (usize, Scalar)| Some((anchor, encoding::encode_key([&value])));
    let anchors = pins::of_all(filter, &def.anchors)
        .map_or_else(|| vec![None], |pins| pins.into_iter().map(anchor).collect());
    for scope in anchors.into_iter().map(|anchor| Scope { table: place, anchor }) {
        match watches.iter_mut().find(|it| it.scope == scope) {
            Some(known) => known.versions |= versions,
            None => watches.push(Watched { scope, versions }),
        }
    }
    for subquery in subqueries {
        let joined: Vec<_> = subquery.on.iter().map(|(_, inner)| inner).collect();
        add(watches, catalog, &joined[0].table, joined, &with_outer_pins(subquery, filter))?;
    }
    Ok(())
}

fn versions_of(def: &VersionedTable, columns: &[&Column]) -> Result<Mask> {
    columns.iter().try_fold(ROWS, |versions, column| {
        let place = def.columns.iter().position(|it| it.is(column));
        Ok(versions | bit(place.ok_or_else(|| unwatched(&def.table, column))?))
    })
}

/// The outer pins come first, since those are likelier to be of one tenant.
fn with_outer_pins(subquery: &Subquery, outer_filter: &[Predicate]) -> Vec<Predicate> {
    let exact = subquery.on.iter().filter(|(outer, inner)| outer.joins_exactly(inner));
    let inherited = exact.filter_map(|(outer, inner)| {
        let pins = pins::of_all(outer_filter, std::slice::from_ref(outer))?;
        Some(inner.is_among(pins.iter().map(|(_, value)| value.to_value())))
    });
    inherited.chain(subquery.filter.iter().cloned()).collect()
}

fn unwatched(table: &Table, what: impl std::fmt::Display) -> Error {
    let problem = format!("a query uses {what}, which is not watched; add it to `Catalog::watch`");
    Error::Declaration { name: table.name.to_owned(), problem }
}
