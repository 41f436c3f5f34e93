//! The feed of changes, for static builds and indexers.

use std::sync::Arc;

use async_graphql::ID;
use freshet_graphql::{Arg, QUERY, Shape, Type};

use super::finding::ARTICLE;
use crate::{
    api::{Finder, SchemaBuilder, Shared},
    articles::{cached::ArticleCache, changes, changes::Changes},
    id::NodeKind,
};

/// By the article's id.
const CHANGE: Type<i64> = Type::named("ArticleChange");
const CHANGES: Type<Changes> = Type::named("ArticleChanges");

pub fn define(schema: &mut SchemaBuilder, articles: &'static ArticleCache) {
    let mut change =
        schema.define(CHANGE, "An article whose public text, tags or visibility has changed.");
    change.field("articleId", "The article's `id`.").computed(|id| ID(NodeKind::Article.id(*id)));
    change
        .field("article", "As it now is. Null if it is no longer public.")
        .read_anew()
        .optional(&Finder::new(ARTICLE, move |cx, ids| articles.find_published(cx, ids)), |id| {
            Some(*id)
        });

    let mut page = schema.define(CHANGES, "A page of changes.");
    page.field("changes", "Oldest first. An article comes once, at its latest change.")
        .repeats(100)
        .child(CHANGE.list(), |it| it.article_ids.iter().copied().map(Arc::new).collect());
    page.field("cursor", "Pass it as the next `after`. It stays valid.").leaf(|it| &it.cursor);
    page.field("hasMore", "Whether more changes follow already.").leaf(|it| &it.has_more);

    schema
        .extend(QUERY)
        .field("articleChanges", "For static builds and indexers: each article whose public text, tags or visibility changed since `after`, whoever changed it. Following `cursor` misses no change, even one whose transaction committed late. Counts are no change.")
        .cost(100)
        .takes((
            Arg::new("after", "An earlier answer's `cursor`. Without it, every public article."),
            Arg::new("first", "Takes 0 to 100 changes. Without it, 20."),
        ))
        .resolve(CHANGES, move |cx: Shared, (after, first): (Option<String>, Option<i32>)| async move {
            changes::page(articles, cx.loader(), after.as_deref(), first).await.map(Arc::new)
        });
}
