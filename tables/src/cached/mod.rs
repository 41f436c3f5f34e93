//! Declares the model to the cache.
//!
//! - `columns` describes a table to it, and `table_cache` holds all that is declared of one.
//! - `record` is a cached row, `guard` a rule as it is asked, `shape` the query of a list, and `lists` the shapes that the file declares.
//! - `versions` says what any other query may use.
//! - `access` is the only way to read any of that, and decides who may.

pub mod access;
mod columns;
mod guard;
mod lists;
mod record;
mod shape;
mod table_cache;
mod versions;

use std::collections::HashSet;

use freshet_cache::{Catalog, Rows, guest::Key};

use super::model::{Columns, Model};
use crate::own_names::APPLICATION;
pub use columns::{CacheColumns, Queryable};
use guard::Guard;
pub use lists::{ListVariant, NamedOrder};
use record::Contents;
pub use record::{Record, json_of};
pub use shape::{ListShape, Order};
pub use table_cache::{KeyedRows, TableCache};

struct Declarer {
    model: &'static Model,
    catalog: Catalog,
    /// Those of each of the model's tables.
    columns: &'static [CacheColumns],
    /// The names of the lists so far.
    lists: HashSet<String>,
}

/// The caches are in the order of the model's tables.
pub fn declare(model: &'static Model) -> (Catalog, &'static [TableCache]) {
    let columns = Vec::from_iter(model.tables.iter().map(CacheColumns::of)).leak();
    let mut declarer =
        Declarer { model, catalog: Catalog::guest(APPLICATION), columns, lists: HashSet::new() };
    declarer.views();
    let caches: Vec<_> = (0..model.tables.len()).map(|place| declarer.cache(place)).collect();
    declarer.versions_for_rules();
    (declarer.catalog, caches.leak())
}

impl Declarer {
    fn cache(&mut self, place: usize) -> TableCache {
        let (config, links) = (&self.model.tables[place], self.model.links_of(place));
        let (columns, whole) =
            (&self.columns[place], Contents { config, links: links.clone(), only: None });
        let by_key = self.model.keys_of(place).into_iter().map(|key| KeyedRows {
            rows: self.rows(columns, &key, whole.clone()),
            loose_lookup: self.loose_lookup(columns, &key),
            columns: key,
        });
        let by_key = by_key.collect();
        let long_values = (0..config.fields.len()).map(|at| {
            let (key, alone) = (config.table.key(), Contents { only: Some(at), ..whole.clone() });
            let rows = whole.measures(at).then(|| self.rows(columns, &key, alone))?;
            Some(KeyedRows { columns: key, rows, loose_lookup: None })
        });
        let long_values = long_values.collect();
        self.versions(place);
        let variants = self.variants(columns);
        TableCache {
            config,
            columns,
            by_key,
            long_values,
            orders: NamedOrder::all(config, &variants),
            variants,
            junctions: config.junctions.iter().map(|it| self.junction(columns, it)).collect(),
            links,
            guard: Guard::of(config),
        }
    }

    fn rows(
        &mut self,
        columns: &CacheColumns,
        key: &Columns,
        contents: Contents,
    ) -> Rows<Key, Record> {
        let Contents { config, only, .. } = contents;
        let types = Vec::from_iter(config.fields.iter().map(|it| (it.ty.scalar, it.ty.is_list)));
        let names = Vec::from_iter(key.iter().map(|it| &it.name));
        let name = columns.name_for(&format!("{names:?} {types:?} {only:?}"));

        let key = key.iter().map(|it| columns.get(it).clone()).collect();
        let select = contents.select(self.model.structure);
        let build = move |row: &_| Ok(contents.read(row));
        self.catalog.guest_rows(&name, (key, config.shown.conditions.clone()), &select, build)
    }
}
