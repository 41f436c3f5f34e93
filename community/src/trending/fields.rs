use std::sync::Arc;

use freshet_cache::{Page, PageArgs};
use freshet_graphql::QUERY;
use freshet_host::Result;

use super::{cached::TrendingCache, periods, periods::Period};
use crate::{
    api::{DateTime, SchemaBuilder, Timed},
    articles::{ARTICLE, ArticleCache},
    calendar::Calendar,
    listing::{Filter, ListingCache},
    tags::{TAG, Tag},
};

pub fn define(
    schema: &mut SchemaBuilder,
    trending: &'static TrendingCache,
    listing: &'static ListingCache,
    articles: &'static ArticleCache,
) {
    schema
        .extend(ARTICLE)
        .field("heat", "`likeCount + repostCount + commentCount`, by which `trending` ranks.")
        .computed_from(articles.counts, |row| {
            row.like_count.saturating_add(row.repost_count).saturating_add(row.comment_count)
        });
    schema
        .extend(QUERY)
        .field("trending", "Articles published in one period: by `heat`, then newest first. An article whose rank changes between two pages can repeat or be passed over.")
        .nullable()
        .takes(periods::arguments())
        .paged(&articles.finder(), move |cx: Timed, _, period, page| async move { let span = periods::read(&cx, trending.calendar(), period)?;
trending.page(cx.loader(), span, &page).await
        });
    schema
        .extend(TAG)
        .field(
            "trending",
            "Its articles that were published in one period: by `heat`, then newest first.",
        )
        .cost(200)
        .takes(periods::arguments())
        .paged(&articles.finder(), move |cx, tag, period, args| {
            in_tag(cx, (trending.calendar(), listing), tag, period, args)
        });
}

async fn in_tag(
    cx: Timed,
    (calendar, listing): (&Calendar, &ListingCache),
    tag: Arc<Tag>,
    period: (Option<Period>, Option<DateTime>),
    args: PageArgs,
) -> Result<Page<i64>> {
    let range = periods::read(&cx, calendar, period)?.map(|it| it.range(calendar));
    let (from, before) = range.map(|it| (it.start, it.end)).unzip();
    let filter = Filter { tags: [tag.name.clone()].into(), author_id: None, from, before };
    listing.hottest(cx.loader(), &filter, &args).await
}
