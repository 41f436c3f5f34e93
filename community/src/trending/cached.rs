use freshet_cache::{Catalog, List, ListBuilder, Loader, Page, PageArgs};
use freshet_entity::article;
use freshet_host::Result;

use crate::{
    archive::{ArchiveCache, PeriodLists},
    articles::{ArticleCache, newest_first},
    calendar::{Calendar, Span},
};

pub struct TrendingCache {
    of_all_time: List<(), i64>,
    of_periods: PeriodLists,
    articles: &'static ArticleCache,
    archive: &'static ArchiveCache,
}

impl TrendingCache {
    pub fn declare(
        catalog: &mut Catalog,
        articles: &'static ArticleCache,
        archive: &'static ArchiveCache,
    ) -> Self {
        Self {
            of_all_time: hottest_first(catalog.list("trending")).declare(),
            of_periods: PeriodLists::declare(catalog, &archive.calendar, "trending", hottest_first),
            articles,
            archive,
        }
    }

    pub fn calendar(&self) -> &Calendar {
        &self.archive.calendar
    }

    /// The ranking of some periods together, or of all time.
    pub async fn page(
        &self,
        loader: &Loader,
        span: Option<Span>,
        args: &PageArgs,
    ) -> Result<Page<i64>> {
        // Any like would make a long ranking count itself again. Its twin in order of time need not.
        let Some(span @ Span { unit, at, .. }) = span else {
            let total = loader.total(self.articles.newest, &());
            return Ok(Page { total, ..loader.page(self.of_all_time, &(), args).await? });
        };
        let (newest, hottest) = (self.archive.newest.by(unit), self.of_periods.by(unit));
        let earlier =
            Vec::from_iter(span.periods(self.calendar()).skip(1).map(|it| (hottest, it.start)));
        let total =
            earlier.iter().map(|(_, at)| at).chain([&at]).map(|at| loader.total(newest, at)).sum();
        Ok(Page { total, ..loader.merged_page((hottest, &at), &earlier, args).await? })
    }
}

fn hottest_first(list: ListBuilder<'_>) -> ListBuilder<'_> {
    newest_first(list.desc(article::Column::Heat))
}
