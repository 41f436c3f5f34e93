use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, MUTATION};
use freshet_host::Result;

use super::{cached::ViewCache, counter::ViewCounter};
use crate::{
    api::{SUCCESS, SchemaBuilder, Writing},
    articles::{ARTICLE, ArticleCache, NO_ARTICLE},
    id::NodeKind,
};

pub fn define(
    schema: &mut SchemaBuilder,
    views: &'static ViewCache,
    counter: &'static ViewCounter,
    articles: &'static ArticleCache,
) {
    schema.extend(ARTICLE).field("viewCount", "Counted in batches, so it alone may trail, by up to 10 seconds. It stops at the largest Int.")
        .computed_from(views.count, |row| i32::try_from(row.view_count).unwrap_or(i32::MAX));
    schema
        .extend(MUTATION)
        .field("recordView", "Counts one view. Needs no token.")
        .takes(Arg::new("id", "A published article."))
        .mutate(SUCCESS, move |cx, id| record_view(cx, counter, articles, id));
}

async fn record_view(
    cx: Writing,
    counter: &ViewCounter,
    articles: &ArticleCache,
    id: ID,
) -> Result<Arc<()>> {
    let (app, number) = (&cx.backend().app, NodeKind::Article.number(&id).ok_or(NO_ARTICLE)?);
    let article = cx.loader().await.load(articles.summary, &number).await?;
    article.and_then(|it| it.published_at).ok_or(NO_ARTICLE)?;
    if cx.is_first(format_args!("view {number}")) {
        counter.record(app, number).await;
    }
    Ok(Arc::new(()))
}
