use freshet_cache::{Catalog, List};
use freshet_entity::block;

use crate::app::{Relation, latest};

pub struct BlockCache {
    pub blocks: Relation,
    pub latest: List<i64, i64>,
}

impl BlockCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use block::Column::{CreatedAt, TargetId, UserId};
        Self {
            blocks: Relation::declare::<block::Model>(catalog, "block", [UserId, TargetId]),
            latest: latest(catalog.list("blocked"), UserId, CreatedAt, TargetId).declare(),
        }
    }
}
