//! Works out what must be logged of each table, and which declarations react to it.

use crate::{
    Catalog,
    catalog::{FunctionDef, ListDef, VersionedTable},
    query::{Column, Condition, Table},
    source::{LAST_BIT, Mask, bit},
    store::{Homes, Space},
};

/// Counts as set in each of a guest's changes. So few of its columns are compared, and the rest may change.
pub(crate) const ANY_UPDATE: Mask = 1 << LAST_BIT;

#[derive(Debug)]
pub(crate) struct Tracked {
    pub table: Table,
    /// An update is logged if any of these changed, with a mask of those that did.
    pub compared: Vec<Column>,
    /// What is logged of the old and of the new row. Reactions refer to these by index.
    pub logged: Vec<Logged>,
    pub reactions: Vec<Reaction>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Logged {
    Value(Column),
    /// Whether the row meets all the conditions.
    Passes(Vec<Condition>),
}

#[derive(Debug)]
pub(crate) enum Reaction {
    Delete {
        space: Space,
        mask: Mask,
        key: Vec<usize>,
    },
    /// Without an `id`, the row stands for many members, and the list is dropped.
    Mark {
        list: usize,
        mask: Mask,
        passes: usize,
        partition: PartitionSource,
        id: Option<Vec<usize>>,
    },
    /// Ends versions of this versioned table.
    EndVersions {
        table: usize,
        /// For each of its columns, the bit that tells of a change.
        bits: Vec<Mask>,
        anchors: Vec<usize>,
    },
    /// Ends the generation of the view at this place among the tracked tables.
    EndView {
        view: usize,
        mask: Mask,
    },
}

/// How to find the partitions that a changed row belongs to.
#[derive(Debug)]
pub(crate) enum PartitionSource {
    Own(Vec<usize>),
    /// They are in the rows of the other table that this value joins.
    Joined(usize),
}

pub(crate) fn track(catalog: &Catalog) -> Vec<Tracked> {
    let mut tables = Vec::new();
    for (index, def) in catalog.rows.iter().enumerate() {
        let tracked = entry(&mut tables, def.table());
        let mask = if catalog.is_guest { ANY_UPDATE } else { tracked.compare(&def.sources) };
        tracked.delete(Space::Rows(index), mask, &def.key);
    }
    for (function, def) in catalog.functions.iter().enumerate() {
        for (watch, it) in def.watches.iter().enumerate() {
            let tracked = entry(&mut tables, &it.columns[0].table);
            let mask = tracked.compare(&it.columns);
            tracked.delete(Space::Watch { function, watch }, mask, &it.partition);
        }
    }
    for (index, def) in catalog.lists.iter().enumerate() {
        for table in def.tables() {
            entry(&mut tables, table).mark(index, def, catalog.is_guest);
        }
    }
    for (index, def) in catalog.versioned.iter().enumerate() {
        entry(&mut tables, &def.table).end_versions(index, def);
    }
    add_views(catalog, &mut tables);
    tables
}

/// Views come last, so that the places of the other tables are those that a source knows them by.
fn add_views(catalog: &Catalog, tables: &mut Vec<Tracked>) {
    let reads =
        catalog.views.iter().flat_map(|view| view.reads.iter().flatten().map(move |it| (view, it)));
    for (view, (table, _)) in reads.clone() {
        entry(tables, &view.table);
        entry(tables, table);
    }
    tables.sort_by_key(|it| catalog.view_of(&it.table).is_some());
    for (view, (table, columns)) in reads {
        let view = tables.iter().take_while(|it| it.table != view.table).count();
        let tracked = entry(tables, table);
        let mask = tracked.compare(columns);
        tracked.reactions.push(Reaction::EndView { view, mask });
    }
}

pub(crate) fn homes(catalog: &Catalog, tables: &[Tracked]) -> Homes {
    let place = |table: &Table| {
        tables.iter().position(|it| it.table == *table).expect("each declared table is tracked")
    };
    let watched =
        |def: &FunctionDef| def.watches.iter().map(|it| place(&it.columns[0].table)).collect();
    Homes {
        rows: catalog.rows.iter().map(|def| place(def.table())).collect(),
        lists: catalog.lists.iter().map(|def| place(def.table())).collect(),
        watches: catalog.functions.iter().map(watched).collect(),
        versioned: catalog.versioned.iter().map(|def| place(&def.table)).collect(),
    }
}

fn entry<'a>(tables: &'a mut Vec<Tracked>, table: &Table) -> &'a mut Tracked {
    let index = tables.iter().position(|tracked| tracked.table == *table).unwrap_or_else(|| {
        tables.push(Tracked {
            table: table.clone(),
            compared: Vec::new(),
            logged: Vec::new(),
            reactions: Vec::new(),
        });
        tables.len() - 1
    });
    &mut tables[index]
}

fn index_of<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

impl Tracked {
    fn compare<'a>(&mut self, columns: impl IntoIterator<Item = &'a Column>) -> Mask {
        let own = columns.into_iter().filter(|column| column.table == self.table);
        own.fold(0, |mask, column| mask | bit(index_of(&mut self.compared, column.clone())))
    }

    fn log(&mut self, column: &Column) -> usize {
        index_of(&mut self.logged, Logged::Value(column.clone()))
    }

    fn delete(&mut self, space: Space, mask: Mask, key: &[Column]) {
        let key = key.iter().map(|column| self.log(column)).collect();
        self.reactions.push(Reaction::Delete { space, mask, key });
    }

    fn end_versions(&mut self, table: usize, def: &VersionedTable) {
        let bits = def.columns.iter().map(|column| self.compare([column])).collect();
        let anchors = def.anchors.iter().map(|column| self.log(column)).collect();
        self.reactions.push(Reaction::EndVersions { table, bits, anchors });
    }

    fn mark(&mut self, list: usize, def: &ListDef, is_guest: bool) {
        let joined = || def.join.iter().flat_map(|(near, far)| [near, far]);
        let own_join = joined().find(|column| column.table == self.table);
        let mut filter: Vec<_> =
            def.filter.iter().filter(|it| it.column.table == self.table).cloned().collect();
        // A filter's columns must be logged when they change, but move nothing unless its verdict does.
        let filtered = self.compare(filter.iter().map(|condition| &condition.column));
        let mut mask = self.compare(
            def.order
                .iter()
                .map(|(column, _)| column)
                .chain(def.partition_columns())
                .chain(joined()),
        );
        // A guest's source has values, and cannot compare them as the database does.
        if is_guest {
            mask |= filtered;
            filter.clear();
        }

        let mut log_all = |columns: &mut dyn Iterator<Item = &Column>| -> Option<Vec<usize>> {
            // The two columns of a join hold the same value, so either can stand for the other.
            let own = |column: &Column| match column.table == self.table {
                true => Some(column.clone()),
                false => own_join.filter(|_| joined().any(|it| it == column)).cloned(),
            };
            let columns: Vec<_> = columns.map(own).collect::<Option<_>>()?;
            Some(columns.iter().map(|column| self.log(column)).collect())
        };
        let id = log_all(&mut def.id_columns());
        let partition = match (log_all(&mut def.partition_columns().iter()), own_join) {
            (None, Some(column)) => PartitionSource::Joined(self.log(column)),
            (own, _) => PartitionSource::Own(own.unwrap_or_default()),
        };
        let passes = index_of(&mut self.logged, Logged::Passes(filter));
        self.reactions.push(Reaction::Mark { list, mask, passes, partition, id });
    }
}
