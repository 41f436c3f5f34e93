use freshet_cache::{Catalog, List, Loader, Page, PageArgs, Ranking, Rows};
use freshet_entity::{article_tag, tag};
use freshet_host::Result;
use sea_orm::{ColumnTrait, DerivePartialModel, EntityTrait, QueryFilter, QueryOrder, QuerySelect};
use serde::{Deserialize, Serialize};

use crate::{
    app::latest,
    result_cache::{ConcurrencyLimit, ResultCache, ResultKey, Version, with_ids},
    text::words::last_with,
    validation,
};

const MOST_RESULTS: usize = 1000;

const LONGEST_PREFIX: usize = 100;

pub struct TagCache {
    pub count: Rows<String, TagCount>,
    pub most_used: List<(), String>,
    pub articles: List<String, i64>,
    version: Version,
    /// Each name after the count that it is ranked by.
    by_prefix: ResultCache<Vec<(i32, String)>>,
}

#[derive(Default, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "tag::Entity")]
pub struct TagCount {
    pub article_count: i32,
}

impl TagCache {
    pub fn declare(catalog: &mut Catalog, limit: &ConcurrencyLimit) -> Self {
        use article_tag::Column as Tagged;
        use tag::Column::{ArticleCount, Name};
        Self {
            count: catalog.rows("tag", [Name]),
            most_used: catalog
                .list("tags")
                .where_gt(ArticleCount, 0)
                .desc(ArticleCount)
                .asc(Name)
                .declare(),
            articles: latest(
                catalog.list("tag_articles"),
                Tagged::Tag,
                Tagged::PublishedAt,
                Tagged::ArticleId,
            )
            .declare(),
            version: Version::of(catalog.function("tag_names").reads_table(tag::Entity)),
            by_prefix: ResultCache::declare(catalog, "tags_by_prefix", limit),
        }
    }

    pub async fn starting_with(
        &self,
        loader: &Loader,
        prefix: &str,
        args: &PageArgs,
    ) -> Result<Page<String>> {
        use tag::Column::{ArticleCount, Name};
        validation::text("prefix", prefix, 0..=LONGEST_PREFIX)?;
        // One that is too long for a tag finds none as it is.
        let prefix = &validation::tag(prefix).unwrap_or_else(|_| prefix.to_owned());
        let find = |db| async move {
            let tags = tag::Entity::find()
                .filter(Name.between(prefix, &last_with(prefix)))
                .filter(ArticleCount.gt(0));
            let ranked =
                tags.order_by_desc(ArticleCount).order_by_asc(Name).limit(MOST_RESULTS as u64);
            Ok(ranked.select_only().columns([ArticleCount, Name]).into_tuple().all(&db).await?)
        };
        let found = self
            .by_prefix
            .get(loader, ResultKey::new((prefix, self.version.get(loader).await?)), find)
            .await?;
        let ranking = Ranking::new(&format!("tags {prefix}")).ascending(1);
        Ok(with_ids(ranking.page(&found.value, args)?, |(_, name)| name))
    }
}
