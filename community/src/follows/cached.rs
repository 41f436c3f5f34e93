use freshet_cache::{Catalog, List};
use freshet_entity::follow;

use crate::app::{Relation, latest};

pub struct FollowCache {
    pub follows: Relation,
    pub followers: List<i64, i64>,
    pub following: List<i64, i64>,
}

impl FollowCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use follow::Column::{CreatedAt, TargetId, UserId};
        Self {
            follows: Relation::declare::<follow::Model>(catalog, "follow", [UserId, TargetId]),
            followers: latest(catalog.list("followers"), TargetId, CreatedAt, UserId).declare(),
            following: latest(catalog.list("following"), UserId, CreatedAt, TargetId).declare(),
        }
    }
}
