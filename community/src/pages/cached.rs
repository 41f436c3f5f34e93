use freshet_cache::{Catalog, List, Loader, Page, PageArgs, Ranking};
use freshet_entity::article::Column::{Id, PagePublishedAt};
use freshet_host::Result;

use crate::{articles::ArticleCache, result_cache::with_ids, text::words};

pub struct PageCache {
    published: List<(), i64>,
    pub articles: &'static ArticleCache,
}

impl PageCache {
    pub fn declare(catalog: &mut Catalog, articles: &'static ArticleCache) -> Self {
        let published = catalog.list("pages").where_not_null(PagePublishedAt).asc(Id).declare();
        Self { published, articles }
    }

    /// Sorted here, since a declared list would put `Zoo` before `about`, and a site has few pages.
    pub async fn by_title(&self, loader: &Loader, args: &PageArgs) -> Result<Page<i64>> {
        let ids = loader.ids(self.published, &(), u32::MAX).await?;
        let pages = loader.load_many(self.articles.summary, &ids).await?;
        let keys = Vec::from_iter(pages.iter().flatten().map(|it| (words::fold(&it.title), it.id)));
        let ranking = Ranking::new("pages").ascending(0).ascending(1);
        Ok(with_ids(ranking.page(&keys, args)?, |(_, id)| id))
    }
}
