use freshet_graphql::QUERY;

use super::cached::PageCache;
use crate::api::{SchemaBuilder, Shared};

pub fn define(schema: &mut SchemaBuilder, pages: &'static PageCache) {
    schema
        .extend(QUERY)
        .field("pages", "The published standing pages, by title.")
        .paged(&pages.articles.finder(), move |cx: Shared, _, (), args| async move {
            pages.by_title(cx.loader(), &args).await
        });
}
