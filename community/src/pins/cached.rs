use freshet_cache::{Catalog, List};
use freshet_entity::article::Column::{Id, PinnedAt, PublishedAt};

pub struct PinCache {
    pub latest: List<(), i64>,
}

impl PinCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        let pinned = catalog.list("pinned").where_not_null(PinnedAt).where_not_null(PublishedAt);
        Self { latest: pinned.desc(PinnedAt).desc(Id).declare() }
    }
}
