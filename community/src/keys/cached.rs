use freshet_cache::{Catalog, List, Rows};
use freshet_entity::api_key::{Column, Model};

pub struct KeyCache {
    pub by_token: Rows<String, Model>,
    pub by_id: Rows<i64, Model>,
    pub of_user: List<i64, i64>,
}

impl KeyCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self {
            by_token: catalog.rows("api_key_token", [Column::TokenHash]),
            by_id: catalog.rows("api_key", [Column::Id]),
            of_user: catalog
                .list("api_keys")
                .partition_by(Column::UserId)
                .asc(Column::Id)
                .declare(),
        }
    }
}
