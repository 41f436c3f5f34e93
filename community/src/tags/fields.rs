use std::sync::Arc;

use async_graphql::ID;
use freshet_cache::{Page, PageArgs};
use freshet_graphql::{Arg, Keyed, QUERY, Shape, Type};
use freshet_host::Result;

use super::cached::TagCache;
use crate::{
    api::{Finder, ID_DESCRIPTION, NODE, SchemaBuilder, Shared},
    articles::{ARTICLE, ArticleCache},
    id, validation,
};

pub const TAG: Type<Tag> = Type::named("Tag");

pub struct Tag {
    pub name: String,
}

impl Keyed for Tag {
    type Key = String;

    fn key(&self) -> String {
        self.name.clone()
    }
}

impl TagCache {
    /// A tag exists while a published article has it. Its name may be in any letter case.
    pub async fn find_one(&self, cx: &Shared, name: &str) -> Result<Option<Arc<Tag>>> {
        let Ok(name) = validation::tag(name) else { return Ok(None) };
        let row = cx.loader().load(self.count, &name).await?;
        Ok(row.filter(|it| it.article_count > 0).map(|_| Arc::new(Tag { name })))
    }
}

pub fn define(
    schema: &mut SchemaBuilder,
    tags: &'static TagCache,
    articles: &'static ArticleCache,
) {
    let mut tag = schema.define(TAG, "A topic that articles are filed under.");
    tag.implements(NODE);
    tag.field("id", ID_DESCRIPTION).computed(|it| ID(id::of_tag(&it.name)));
    tag.field("name", "Lower case, without spaces: `c++`, `3.2-beer`, `缓存`.").leaf(|it| &it.name);
    tag.field("articleCount", "How many published articles have it.")
        .leaf_of(tags.count, |row| &row.article_count);
    tag.field("articles", "Published articles, newest first.")
        .connection(&articles.finder(), move |it, ()| (tags.articles, it.name.clone()));

    schema
        .extend(ARTICLE)
        .field("tags", "In the order that the author gave.")
        .repeats(10)
        .child(TAG.list(), |it| {
            it.tags.iter().cloned().map(|name| Arc::new(Tag { name })).collect()
        });

    let mut query = schema.extend(QUERY);
    query
        .field("tag", "Null unless a published article has the tag.")
        .takes(Arg::new("name", "The tag's `name`, in any letter case."))
        .resolve(TAG.nullable(), move |cx: Shared, name: String| async move {
            tags.find_one(&cx, &name).await
        });
    query
        .field("tags", "Tags in use: by `articleCount` descending, then name in byte order.")
        .takes(Arg::new(
            "prefix",
            "Keeps those whose name begins with this. The list then ends at 1,000.",
        ))
        .paged(&listed(), move |cx, _, prefix, args| page(cx, tags, prefix, args));
}

/// For the names in a list of tags, which are known to be in use.
fn listed() -> Finder<String, Tag> {
    Finder::new(TAG, async |_, names: Arc<[String]>| {
        Ok(names.iter().map(|name| Some(Arc::new(Tag { name: name.clone() }))).collect())
    })
}

async fn page(
    cx: Shared,
    tags: &TagCache,
    prefix: Option<String>,
    args: PageArgs,
) -> Result<Page<String>> {
    match prefix.filter(|it| !it.trim().is_empty()) {
        Some(prefix) => tags.starting_with(cx.loader(), &prefix, &args).await,
        None => Ok(cx.loader().page(tags.most_used, &(), &args).await?),
    }
}
