//! The indexes that the file's lists want, and that the database lacks.

use std::collections::BTreeSet;

use super::{
    model::{Model, TableConfig},
    structure::{Column, Index},
};

/// A `CREATE INDEX` for each.
pub fn wanted(model: &Model) -> BTreeSet<String> {
    let tables = model.tables.iter().filter(|config| config.table.view.is_none());
    tables.flat_map(|config| wanted_by(model, config)).collect()
}

fn wanted_by(model: &Model, config: &TableConfig) -> Vec<String> {
    let (table, quote) = (config.table, |name| model.structure.quote(name));
    let lists = config.lists.iter().map(|it| (it.filter.clone(), &it.order[..]));
    let is_listed = |(at, it): &(usize, &super::model::Relation)| {
        it.back.is_some() || config.junctions.iter().any(|it| it.from == *at)
    };
    let relations = config
        .relations
        .iter()
        .enumerate()
        .filter(is_listed)
        .map(|(_, it)| (it.columns.clone(), &[][..]));
    let owner = config.owner().map(|it| (vec![it], &[][..]));

    let mut statements = Vec::new();
    for (filter, order) in lists.chain(relations).chain(owner) {
        if table.indexes.iter().any(|index| serves(index, &filter, order)) {
            continue;
        }
        let terms = filter.iter().map(|it| (*it, false)).chain(order.iter().copied());
        let name =
            terms.clone().fold(table.name.clone(), |name, (it, _)| format!("{name}_{}", it.name));
        let terms =
            terms.map(|(it, descends)| quote(&it.name) + if descends { " DESC" } else { "" });
        let target =
            Vec::from_iter(table.schema.iter().chain([&table.name]).map(|it| quote(it))).join(".");
        let name = model.structure.quote(&format!("{name:.59}_idx"));
        statements.push(format!(
            "CREATE INDEX {name} ON {target} ({});",
            Vec::from_iter(terms).join(", ")
        ));
    }
    statements
}

/// It starts with the filter's columns in any order, and goes on with those of the order.
fn serves(index: &Index, filter: &[&Column], order: &[(&Column, bool)]) -> bool {
    let Some((start, rest)) = index.columns.split_at_checked(filter.len()) else { return false };
    index.is_plain
        && filter.iter().all(|column| start.iter().any(|(name, _)| *name == column.name))
        && order
            .iter()
            .map(|(it, _)| &it.name)
            .eq(rest.iter().map(|(name, _)| name).take(order.len()))
}
