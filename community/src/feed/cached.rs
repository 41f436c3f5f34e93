use freshet_cache::{Catalog, List, Loader, Page, PageArgs, Rows};
use freshet_entity::{activity, follow, repost};
use freshet_host::Result;

use crate::{app::latest, calendar::Millis};

/// The article, and the reposter or 0.
pub type FeedKey = (i64, i64);

pub struct FeedCache {
    /// The items of those whom a user follows, where they are pushed.
    pushed: List<i64, FeedKey>,
    /// Those whom a user follows, where their items must be merged in from `activities`.
    merged_authors: List<i64, i64>,
    activities: List<i64, FeedKey>,
    /// By article and reposter.
    pub reposted_at: Rows<(i64, i64), Millis>,
}

impl FeedCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use activity::Column as Activity;
        use follow::Column as Follow;
        Self {
            pushed: latest(
                catalog.list("feed"),
                Follow::UserId,
                Activity::HappenedAt,
                Activity::ArticleId,
            )
            .desc(Activity::ReposterId)
            .join(Activity::ActorId, Follow::TargetId)
            .where_eq(Follow::Pushed, true)
            .declare(),
            merged_authors: catalog
                .list("merged_into_feed")
                .partition_by(Follow::UserId)
                .desc(Follow::TargetId)
                .where_eq(Follow::Pushed, false)
                .declare(),
            activities: latest(
                catalog.list("activities"),
                Activity::ActorId,
                Activity::HappenedAt,
                Activity::ArticleId,
            )
            .desc(Activity::ReposterId)
            .declare(),
            reposted_at: catalog.computed_rows(
                "reposted_at",
                [repost::Column::ArticleId, repost::Column::UserId],
                |it: repost::Model| it.created_at,
            ),
        }
    }

    /// The viewer's pushed feed, merged with the own lists of the authors who had too many followers to push to.
    pub async fn page(
        &self,
        loader: &Loader,
        viewer_id: i64,
        args: &PageArgs,
    ) -> Result<Page<FeedKey>> {
        let authors = loader.ids(self.merged_authors, &viewer_id, u32::MAX).await?;
        let merged: Vec<_> = authors.into_iter().map(|author| (self.activities, author)).collect();
        Ok(loader.merged_page((self.pushed, &viewer_id), &merged, args).await?)
    }
}
