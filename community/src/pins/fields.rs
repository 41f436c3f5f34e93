use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, MUTATION, QUERY};
use freshet_host::Result;

use super::{cached::PinCache, rules};
use crate::{
    api::{SchemaBuilder, Writing},
    articles::{ARTICLE, ARTICLE_PAYLOAD, ArticleCache, article_writer},
};

pub fn define(
    schema: &mut SchemaBuilder,
    pins: &'static PinCache,
    articles: &'static ArticleCache,
) {
    schema
        .extend(ARTICLE)
        .field(
            "isPinned",
            "Whether an editor has pinned it. It is in `pinnedArticles` while it is public.",
        )
        .leaf(|it| &it.is_pinned);
    schema
        .extend(QUERY)
        .field("pinnedArticles", "Latest pinned first. They keep their place in `articles` too.")
        .connection(&articles.finder(), move |_, ()| (pins.latest, ()));

    let mut mutation = schema.extend(MUTATION);
    for (name, description, is_pinned) in [
        ("pinArticle", "For editors. One that is pinned already keeps its place.", true),
        ("unpinArticle", "For editors. Takes it out of `pinnedArticles`.", false),
    ] {
        mutation
            .field(name, description)
            .takes(Arg::new("id", "A post."))
            .mutate(ARTICLE_PAYLOAD, move |cx, id| set(cx, id, is_pinned));
    }
}

async fn set(cx: Writing, id: ID, is_pinned: bool) -> Result<Arc<i64>> {
    let (app, caller, id) = article_writer(&cx, &id).await?;
    rules::set(app, &caller, id, is_pinned).await.map(|()| Arc::new(id))
}
