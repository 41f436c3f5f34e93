//! The archive, its months, and `older` and `newer`.

use std::sync::Arc;

use freshet_cache::{Page, PageArgs};
use freshet_graphql::{Arg, QUERY, Shape, Type};
use freshet_host::{Error, Result};
use futures_util::future::try_join_all;

use super::cached::{ArchiveCache, Side};
use crate::{
    api::{Month, SchemaBuilder, Shared},
    articles::{ARTICLE, ArticleCache, ArticleSummary},
    calendar::Unit,
};

const ARCHIVE_MONTH: Type<ArchiveMonth> = Type::named("ArchiveMonth");

struct ArchiveMonth {
    month: Month,
    article_count: i32,
}

pub fn define(
    schema: &mut SchemaBuilder,
    archive: &'static ArchiveCache,
    articles: &'static ArticleCache,
) {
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
        .paged(&articles.finder(), move |cx, _, months, args| page(cx, archive, months, args));
    query
        .field("archiveMonths", "The months that have published articles, newest first.")
        .cost(1000)
        .repeats(120)
        .resolve(ARCHIVE_MONTH.list(), move |cx, ()| months(cx, archive));

    let mut article = schema.extend(ARTICLE);
    for (name, description, side) in [
        (
            "older",
            "The next in `articles`. Null for the last, and unless this one is published.",
            Side::Older,
        ),
        (
            "newer",
            "The one before in `articles`. Null for the first, and unless this one is published.",
            Side::Newer,
        ),
    ] {
        article
            .field(name, description)
            .cost(5)
            .resolve_all(ARTICLE.nullable(), move |cx, shown, ()| {
                neighbours(cx, archive, articles, shown, side)
            });
    }
}

async fn page(
    cx: Shared,
    archive: &ArchiveCache,
    (from, to): (Month, Option<Month>),
    page: PageArgs,
) -> Result<Page<i64>> {
    let from = from.read("from")?;
    let to = to.map_or(Ok(from), |to| to.read("to"))?;
    if to < from {
        return Err(Error::invalid("to", "must not be before `from`"));
    }
    archive.page(cx.loader(), from..=to, &page).await
}

async fn months(cx: Shared, archive: &ArchiveCache) -> Result<Vec<Arc<ArchiveMonth>>> {
    let loader = cx.loader();
    let describe = |at| async move {
        let count = loader.total(archive.newest.by(Unit::Month), at).get(loader).await?;
        let (month, article_count) =
            (archive.calendar.month(*at).into(), count.try_into().unwrap_or(i32::MAX));
        Ok::<_, Error>(Arc::new(ArchiveMonth { month, article_count }))
    };
    let mut months = try_join_all(archive.months(loader).await?.iter().map(describe)).await?;
    months.retain(|month| month.article_count > 0);
    Ok(months)
}

async fn neighbours(
    cx: Shared,
    archive: &ArchiveCache,
    articles: &ArticleCache,
    shown: Vec<Arc<ArticleSummary>>,
    side: Side,
) -> Result<Vec<Option<Arc<ArticleSummary>>>> {
    let find = async |article: Arc<ArticleSummary>| match article.published_at {
        Some(at) => archive.neighbour(cx.loader(), (at, article.id), side).await,
        None => Ok(None),
    };
    let ids = try_join_all(shown.into_iter().map(find)).await?;
    let mut found =
        articles.find_published(cx, ids.iter().flatten().copied().collect()).await?.into_iter();
    Ok(ids.into_iter().map(|id| id.and_then(|_| found.next()?)).collect())
}
