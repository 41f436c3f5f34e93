//! Tells the cache which columns a client's query may use, and what each view reads.

use std::collections::BTreeSet;

use freshet_cache::query::Equality;

use super::{
    Declarer,
    columns::{declared_column, declared_table},
};
use crate::structure::Column;

impl Declarer {
    pub(super) fn views(&mut self) {
        let structure = self.model.structure;
        let read = |(label, names): (&String, &BTreeSet<String>)| {
            let table = structure.table(label)?;
            let columns = table.columns.iter().filter(|it| names.contains(&it.name));
            Some((declared_table(table), columns.map(|it| declared_column(table, it)).collect()))
        };
        for table in self.model.tables.iter().map(|it| it.table) {
            let Some(view) = &table.view else { continue };
            let reads = view.doubt.is_none().then(|| view.tables.iter().map(read).collect());
            self.catalog.view(declared_table(table), reads.flatten());
        }
    }

    /// A junction is part of the queries of the tables that it leads to, queryable or not.
    pub(super) fn versions(&mut self, place: usize) {
        let (model, columns) = (self.model, &self.columns[place]);
        let config = columns.config;
        let mut targets = config.junctions.iter().map(|it| config.relations[it.to].target);
        if !config.is_queryable() && !targets.any(|it| model.tables[it].is_queryable()) {
            return;
        }
        let listed = config
            .lists
            .iter()
            .flat_map(|it| it.filter.iter().chain(it.order.iter().map(|(it, _)| it)));
        let used = (config.queryable_fields().map(|it| it.column))
            .chain(model.links_of(place))
            .chain(config.conditions.iter().map(|(column, _)| *column))
            .chain(listed.copied());
        let used = Vec::from_iter(used);

        // The values of a virtual column are in no change, so as an anchor it would cost each write the whole table.
        let keys = model.keys_of(place);
        let firsts = (keys.iter().filter(|it| it.len() == 1))
            .chain(config.relations.iter().map(|it| &it.columns))
            .chain(config.lists.iter().map(|it| &it.filter))
            .filter_map(|columns| columns.first());
        let is_anchor = |it: &&Column| {
            let is_exact =
                it.ty.is_key() && it.ty.codec.equality != Equality::Loose && !it.is_virtual;
            is_exact && (config.table.refers_by(it) || firsts.clone().any(|first| first == it))
        };
        let anchors =
            used.iter().copied().filter(is_anchor).map(|it| columns.get(it)).chain(&columns.owner);
        let anchors = anchors.filter(|_| config.table.view.is_none());
        self.catalog.watch(used.iter().map(|it| columns.get(it).clone()), anchors.cloned());
    }
}
