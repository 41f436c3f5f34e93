//! What a user has done to articles or to other users, such as liking or following.

use freshet_cache::{Catalog, EntityColumn, List, ListBuilder, Rows};
use sea_orm::PartialModelTrait;

#[derive(Clone, Copy, Debug)]
pub struct Relation {
    /// By user and target.
    pub pairs: Rows<(i64, i64), ()>,
    /// What each user has acted on, highest id first. One of these answers a whole page's viewer flags.
    pub targets: List<i64, i64>,
}

impl Relation {
    /// `M` is the model of the table.
    pub fn declare<M: PartialModelTrait + 'static>(
        catalog: &mut Catalog,
        name: &str,
        [user, target]: [impl EntityColumn; 2],
    ) -> Self {
        Self {
            pairs: catalog.computed_rows(name, [user, target], |_: M| ()),
            targets: catalog
                .list(&format!("{name}_targets"))
                .partition_by(user)
                .desc(target)
                .declare(),
        }
    }
}

impl PartialEq for Relation {
    fn eq(&self, other: &Self) -> bool {
        self.targets.id() == other.targets.id()
    }
}

/// One list for each `owner`, latest first.
pub fn latest(
    list: ListBuilder<'_>,
    owner: impl EntityColumn,
    time: impl EntityColumn,
    id: impl EntityColumn,
) -> ListBuilder<'_> {
    list.partition_by(owner).desc(time).desc(id)
}
