use freshet_cache::{Catalog, Rows};
use freshet_entity::user;

use crate::users::UserId;

pub struct OutsideCache {
    pub by_identity: Rows<String, UserId>,
}

impl OutsideCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self { by_identity: catalog.rows("outside_user", [user::Column::OutsideId]) }
    }
}
