use freshet_cache::{Catalog, List, Rows};
use freshet_entity::moderation_entry::{Column, Model};

pub struct LogCache {
    pub entry: Rows<i64, Model>,
    pub newest: List<(), i64>,
}

impl LogCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self {
            entry: catalog.rows("moderation_entry", [Column::Id]),
            newest: catalog.list("moderation_log").desc(Column::Id).declare(),
        }
    }
}
