use async_graphql::{ID, InputObject};
use freshet_graphql::{Arg, QUERY};
use freshet_host::{Error, Result};

use super::{cached::ListingCache, filter::Filter};
use crate::{
    api::{DateTime, SchemaBuilder, Shared},
    articles::ArticleCache,
    id::NodeKind,
    validation,
};

const MOST_TAGS: usize = 5;

/// Every part that is given must hold.
#[derive(Clone, InputObject)]
pub struct ArticleFilter {
    /// Up to 5.
    tags: Option<Vec<String>>,
    /// A user's `id`.
    author_id: Option<ID>,
    /// Published at this time or later.
    published_from: Option<DateTime>,
    /// Published before this time.
    published_before: Option<DateTime>,
}

pub fn define(
    schema: &mut SchemaBuilder,
    listing: &'static ListingCache,
    articles: &'static ArticleCache,
) {
    schema
        .extend(QUERY)
        .field(
            "articles",
            "Published articles, newest first: by `publishedAt`, then id, both descending.",
        )
        .takes(filter_argument())
        .paged(&articles.finder(), move |cx: Shared, _, filter, args| async move {
            listing.newest(cx.loader(), &read_filter(filter)?, &args).await
        });
}

pub fn filter_argument() -> Arg<Option<ArticleFilter>> {
    Arg::new("filter", "Keeps only some of the articles.")
}

/// A tag or an author that cannot exist is no mistake, as in a look-up.
pub fn read_filter(filter: Option<ArticleFilter>) -> Result<Filter> {
    let Some(ArticleFilter { tags, author_id, published_from, published_before }) = filter else {
        return Ok(Filter::default());
    };
    let tags = tags.unwrap_or_default();
    if tags.len() > MOST_TAGS {
        return Err(Error::invalid("tags", format!("must be at most {MOST_TAGS}")));
    }
    let from = published_from.map(|it| it.read("publishedFrom")).transpose()?;
    let before = published_before.map(|it| it.read("publishedBefore")).transpose()?;
    let possible = || {
        let tags = tags.iter().map(|it| validation::tag(it).ok()).collect::<Option<_>>()?;
        let author_id =
            if let Some(id) = author_id { Some(NodeKind::User.number(&id)?) } else { None };
        Some(Filter { tags, author_id, from, before })
    };
    Ok(possible().unwrap_or_else(Filter::nothing))
}
