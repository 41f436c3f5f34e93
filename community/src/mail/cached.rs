use freshet_cache::{Catalog, Function};
use freshet_entity::user;

pub struct MailCache {
    /// A user's confirmed address, which never reaches Redis.
    pub address: Function<i64, Option<String>>,
}

impl MailCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self {
            address: catalog
                .function("email")
                .reads_column(user::Column::Email)
                .process_only()
                .declare(),
        }
    }
}
