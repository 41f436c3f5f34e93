use std::sync::Arc;

use async_graphql::Enum;
use freshet_cache::{Page, PageArgs};
use freshet_graphql::{Arg, QUERY, Scalar};
use freshet_host::Result;

use super::cached::{Search, SearchCache};
use crate::{
    api::{SchemaBuilder, Shared},
    articles::{ARTICLE, ArticleCache, ArticleSummary},
    listing::{ArticleFilter, filter_argument, read_filter},
};

const QUERY_TEXT: &str =
    "Words, never syntax, of at most 300 characters. Letter case, accents and endings are ignored.";

/// The order of search results.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum SearchOrder {
    /// Rare words count most, the title more than the body, and a word's exact form more than another. Ties are newest first.
    Relevance,
    /// By `publishedAt`, then id, both descending.
    Newest,
}

pub fn define(
    schema: &mut SchemaBuilder,
    index: &'static SearchCache,
    articles: &'static ArticleCache,
) {
    schema.extend(QUERY).field("search", "Published articles whose title or body has every word of `query`. The list ends at 1,000.")
        .cost(1000)
        .nullable()
        .takes((
            Arg::new("query", QUERY_TEXT),
            Arg::new("order", "Best matches first, or newest.").or(Some(SearchOrder::Relevance)),
            filter_argument(),
            Arg::new("prefix", "Whether the last word may be unfinished."),
        ))
        .paged(&articles.finder(), move |cx, _, arguments, args| search(cx, index, arguments, args));
    schema
        .extend(ARTICLE)
        .field("snippet", "About 200 characters of the body around the words of `query`, escaped, with those words in `<mark>`.")
        .cost(200)
        .takes(Arg::new("query", QUERY_TEXT))
        .resolve_all(Scalar::new(), move |cx, shown, query| snippets(cx, index, shown, query));
}

async fn search(
    cx: Shared,
    index: &SearchCache,
    (query, order, filter, prefix): (
        String,
        Option<SearchOrder>,
        Option<ArticleFilter>,
        Option<bool>,
    ),
    args: PageArgs,
) -> Result<Page<i64>> {
    let filter = &read_filter(filter)?;
    let (is_unfinished, by_relevance) = (prefix == Some(true), order != Some(SearchOrder::Newest));
    let search = Search { query: &query, is_unfinished, by_relevance, filter };
    index.page(cx.loader(), search, &args).await
}

async fn snippets(
    cx: Shared,
    index: &SearchCache,
    articles: Vec<Arc<ArticleSummary>>,
    query: String,
) -> Result<Vec<String>> {
    let ids = Vec::from_iter(articles.iter().map(|it| it.id));
    let language = index.language(cx.loader()).await?;
    index.snippets.of_articles(cx.loader(), &ids, &query, language).await
}
