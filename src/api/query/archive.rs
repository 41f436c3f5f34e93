//! Articles by month.

use std::sync::Arc;

use freshet_cache::{Page, PageArgs};
use freshet_graphql::{Arg, QUERY, Query, Shape, Type};
use futures_util::future::try_join_all;

use crate::{
    api::{
        backend::{SchemaBuilder, Shared},
        objects,
        scalars::Month,
    },
    calendar::Unit,
    domain::browsing,
    error::{Error, Result},
};

const ARCHIVE_MONTH: Type<ArchiveMonth> = Type::named("ArchiveMonth");

struct ArchiveMonth {
    month: Month,
    article_count: i32,
}

pub fn define(schema: &mut SchemaBuilder) {
    let mut month = schema.define(ARCHIVE_MONTH, "A month that has published articles.");
    month.field("month", "The month, for `archive`.").leaf(|it| &it.month);
    month
        .field("articleCount", "How many articles were published in it.")
        .leaf(|it| &it.article_count);

    let mut query = schema.extend(QUERY);
    query
        .field(
            "archive",
            "Articles published from the start of `from` to the end of `to`, newest first.",
        )
        .cost(1000)
        .takes((
            Arg::new("from", "The earliest month."),
            Arg::new("to", "The latest month; by default `from`."),
        ))
        .paged(&objects::articles(), archive);
    query
        .field("archiveMonths", "The months that have published articles, newest first.")
        .cost(1000)
        .repeats(120)
        .resolve(ARCHIVE_MONTH.list(), months);
}

async fn archive(
    cx: Shared,
    _: Arc<Query>,
    (from, to): (Month, Option<Month>),
    page: PageArgs,
) -> Result<Page<i64>> {
    let from = from.read("from")?;
    let to = to.map_or(Ok(from), |to| to.read("to"))?;
    if to < from {
        return Err(Error::invalid("to", "must not be before `from`"));
    }
    browsing::archive(cx.declared(), cx.loader(), from..=to, &page).await
}

async fn months(cx: Shared, (): ()) -> Result<Vec<Arc<ArchiveMonth>>> {
    let (cached, loader) = (cx.declared(), cx.loader());
    let describe = |at| async move {
        let count = loader.total(cached.lists.by(Unit::Month).newest, at).get(loader).await?;
        let (month, article_count) =
            (cached.calendar.month(*at).into(), count.try_into().unwrap_or(i32::MAX));
        Ok::<_, Error>(Arc::new(ArchiveMonth { month, article_count }))
    };
    let mut months =
        try_join_all(browsing::months(cached, loader).await?.iter().map(describe)).await?;
    months.retain(|month| month.article_count > 0);
    Ok(months)
}
