//! Declares the model's rows and lists to the cache. `record` is a cached row, and `lists` has the lists.

mod declarer;
mod lists;
mod record;
mod table_cache;

use std::collections::HashMap;

use freshet_cache::{Catalog, Rows, runtime::Key};

use super::model::{Columns, Model};
use crate::own_names::APPLICATION;
use declarer::{Declarer, declared_column, filter_of, name_for};
use record::Contents;
pub use record::Record;
pub use table_cache::{KeyedRows, ListVariant, TableCache};

/// The caches are in the order of the model's tables.
pub fn declare(model: &'static Model) -> (Catalog, &'static [TableCache]) {
    let mut declarer =
        Declarer { model, catalog: Catalog::guest(APPLICATION), lists: HashMap::new() };
    let caches: Vec<_> = (0..model.tables.len()).map(|place| declarer.cache(place)).collect();
    (declarer.catalog, caches.leak())
}

impl Declarer {
    fn cache(&mut self, place: usize) -> TableCache {
        let (config, links) = (&self.model.tables[place], self.model.links_of(place));
        let whole = Contents { config, links: links.clone(), only: None };
        let by_key = self.model.keys_of(place).into_iter().map(|key| KeyedRows {
            rows: self.rows(&key, whole.clone()),
            loose_lookup: self.loose_lookup(config, &key),
            columns: key,
        });
        let by_key = by_key.collect();
        let long_values = (0..config.fields.len()).map(|at| {
            let (columns, alone) =
                (config.table.key(), Contents { only: Some(at), ..whole.clone() });
            let rows = whole.measures(at).then(|| self.rows(&columns, alone))?;
            Some(KeyedRows { columns, rows, loose_lookup: None })
        });
        TableCache {
            config,
            by_key,
            long_values: long_values.collect(),
            variants: self.variants(config),
            junctions: config.junctions.iter().map(|it| self.junction(config, it)).collect(),
            links,
        }
    }

    fn rows(&mut self, key: &Columns, contents: Contents) -> Rows<Key, Record> {
        let Contents { config, only, .. } = contents;
        let types = Vec::from_iter(config.fields.iter().map(|it| (it.ty.scalar, it.ty.is_list)));
        let names = Vec::from_iter(key.iter().map(|it| &it.name));
        let name = name_for(config.table, &format!("{names:?} {types:?} {only:?}"));

        let key = key.iter().map(|it| declared_column(config.table, it)).collect();
        let select = contents.select(self.model.structure);
        let build = move |row: &_| Ok(contents.read(row));
        self.catalog.runtime_rows(&name, (key, filter_of(config)), &select, build)
    }
}
