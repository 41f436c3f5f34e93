//! Full-text search.

use std::sync::Arc;

use async_graphql::Enum;
use freshet_cache::{Page, PageArgs};
use freshet_graphql::{Arg, QUERY, Query};

use crate::{
    api::{
        backend::{SchemaBuilder, Shared},
        objects,
    },
    domain::search,
    error::Result,
};

/// The order of search results.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum SearchOrder {
    /// Words in the title count most, then words that the body repeats. Ties are newest first.
    Relevance,
    /// By `publishedAt`, then id, both descending.
    Newest,
}

pub fn define(schema: &mut SchemaBuilder) {
    schema
        .extend(QUERY)
        .field("search", "Published articles whose title or body has every word of `query`. The list ends at 1,000.")
        .cost(1000)
        .nullable()
        .takes((
            Arg::new("query", "Words, never syntax, of at most 300 characters. Letter case and accents are ignored."),
            Arg::new("order", "Best matches first, or newest.").or(Some(SearchOrder::Relevance)),
        ))
        .paged(&objects::articles(), search);
}

async fn search(
    cx: Shared,
    _: Arc<Query>,
    (query, order): (String, Option<SearchOrder>),
    page: PageArgs,
) -> Result<Page<i64>> {
    let by_relevance = order != Some(SearchOrder::Newest);
    let Page { edges, has_previous, has_next, total } =
        search::page(cx.declared(), cx.loader(), &query, by_relevance, &page).await?;
    let edges = edges.into_iter().map(|(cursor, (_, _, id))| (cursor, id)).collect();
    Ok(Page { edges, has_previous, has_next, total })
}
