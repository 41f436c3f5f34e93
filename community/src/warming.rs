//! Fills the pages that most visitors see, whenever the cache has started empty.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use freshet_cache::{Cache, Loader, PageArgs};
use freshet_host::Result;

use crate::{
    calendar,
    calendar::{Span, Unit},
    declarations::Caches,
};

const TAGS_TO_WARM: i32 = 20;

/// `warmed` is the last epoch for which this was done.
pub async fn warm_new_epoch(cache: &Cache, caches: &Caches, warmed: &AtomicI64) -> Result<()> {
    if let Some(epoch) = cache.status().epoch.filter(|epoch| *epoch != warmed.load(Relaxed)) {
        warm_up(&cache.loader().await, caches).await?;
        warmed.store(epoch, Relaxed);
    }
    Ok(())
}

async fn warm_up(
    loader: &Loader,
    Caches { articles, tags, trending, users, .. }: &Caches,
) -> Result<()> {
    let first = &PageArgs::default();
    let mut pages = vec![loader.page(articles.newest, &(), first).await?];
    let periods = [Unit::Day, Unit::Week, Unit::Month, Unit::Year]
        .map(|unit| Some(Span { unit, count: 1, at: calendar::now() }));
    for span in [None].into_iter().chain(periods) {
        pages.push(trending.page(loader, span, first).await?);
    }
    let names = loader.page(tags.most_used, &(), &PageArgs::first(TAGS_TO_WARM)).await?.ids();
    loader.load_many(tags.count, &names).await?;
    for name in &names {
        pages.push(loader.page(tags.articles, name, first).await?);
    }

    let mut ids = Vec::new();
    for page in &pages {
        page.total.get(loader).await?;
        ids.extend(page.ids());
    }
    let summaries = loader.load_many(articles.summary, &ids).await?;
    loader.load_many(articles.counts, &ids).await?;
    let authors: Vec<_> = summaries.iter().flatten().map(|article| article.author_id).collect();
    loader.load_many(users.profile, &authors).await?;
    Ok(())
}
