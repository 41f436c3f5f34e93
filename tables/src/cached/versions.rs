//! Tells the cache which columns queries and rules may use, and what each view reads.

use std::collections::BTreeSet;

use super::Declarer;
use crate::structure::Column;

impl Declarer {
    pub(super) fn views(&mut self) {
        let structure = self.model.structure;
        let read = |(label, names): (&String, &BTreeSet<String>)| {
            let table = structure.table(label)?;
            let columns = table.columns.iter().filter(|it| names.contains(&it.name));
            Some((table.declared(), columns.map(|it| table.declared_column(it)).collect()))
        };
        for table in self.model.tables_read() {
            let Some(view) = &table.view else { continue };
            let reads = view.doubt.is_none().then(|| view.tables.iter().map(read).collect());
            self.catalog.view(table.declared(), reads.flatten());
        }
    }

    pub(super) fn versions_for_rules(&mut self) {
        let uses = &self.model.uses;
        let columns = uses.columns.iter().map(|(table, column)| table.declared_column(column));
        self.catalog.watch(columns, uses.anchors.iter().map(|(_, anchor)| anchor.clone()));
    }

    /// A table's lists can be any query if it is queryable or has a rule, and so can those of a junction that leads to it.
    pub(super) fn versions(&mut self, place: usize) {
        let (model, columns) = (self.model, &self.columns[place]);
        let config = columns.config;
        let targets =
            config.junctions.iter().map(|it| &model.tables[config.relations[it.to].target]);
        if !targets.chain([config]).any(|it| it.is_queryable() || it.rule.tells_rows_apart()) {
            return;
        }
        let listed = config
            .lists
            .iter()
            .flat_map(|it| it.filter.iter().chain(it.order.iter().map(|(it, _)| it)));
        let used = (config.queryable_fields().map(|it| it.column))
            .chain(model.links_of(place))
            .chain(config.shown.columns.iter().copied())
            .chain(listed.copied());
        let used = Vec::from_iter(used);

        // The values of a virtual column are in no change, so as an anchor it would cost each write the whole table.
        let keys = model.keys_of(place);
        let firsts = (keys.iter().filter(|it| it.len() == 1))
            .chain(config.relations.iter().map(|it| &it.columns))
            .chain(config.lists.iter().map(|it| &it.filter))
            .filter_map(|columns| columns.first());
        let is_anchor = |it: &&Column| {
            let is_exact = it.ty.is_key() && !it.ty.is_loose() && !it.is_virtual;
            is_exact && (config.table.refers_by(it) || firsts.clone().any(|first| first == it))
        };
        let anchors = used.iter().copied().filter(is_anchor).map(|it| columns.get(it));
        let anchors = anchors.filter(|_| config.table.view.is_none());
        self.catalog.watch(used.iter().map(|it| columns.get(it).clone()), anchors.cloned());
    }
}
