use freshet_cache::{Catalog, Rows};
use freshet_entity::session;

pub struct SessionCache {
    pub by_token: Rows<String, session::Model>,
}

impl SessionCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self { by_token: catalog.rows("session", [session::Column::TokenHash]) }
    }
}
