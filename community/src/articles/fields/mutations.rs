use std::sync::Arc;

use async_graphql::{ID, InputObject, MaybeUndefined};
use freshet_graphql::{Arg, MUTATION, Type};
use freshet_host::Result;

use super::article::{ArticleKind, BodyFormat};
use crate::{
    access::Caller,
    api::{DateTime, JsonObject, SchemaBuilder, Writing, writer},
    app::App,
    articles::{
        cached::ArticleCache,
        deletion, publishing, rules,
        rules::{ArticleEdit, Extras, NewArticle},
        state::NO_ARTICLE,
    },
    id::NodeKind,
    users::{NO_USER, UserCache},
};

/// By the article's id.
pub const ARTICLE_PAYLOAD: Type<i64> = Type::named("ArticlePayload");

const DELETION_PAYLOAD: Type<Deletion> = Type::named("DeleteArticlePayload");

struct Deletion {
    id: i64,
    author_id: i64,
}

/// A new article.
#[derive(InputObject)]
struct CreateArticleInput {
    /// 1 to 300 characters.
    title: String,
    /// In its `bodyFormat`, of at most 200,000 characters.
    body: String,
    /// At most 10, each of 1 to 50 characters. They are lowered, spaces become `-`, repeats are dropped.
    #[graphql(default)]
    tags: Vec<String>,
    /// An http or https address, or the `url` of an upload.
    cover_url: Option<String>,
    /// False publishes it at once.
    #[graphql(default = true)]
    draft: bool,
    /// A caller's retry with the same key within a day returns the first result; other input is CONFLICT.
    idempotency_key: Option<String>,
    /// In place of the made slug: up to 255 characters of an address's path, such as `2019/05/tides`. Another article's is CONFLICT.
    slug: Option<String>,
    /// In place of the made excerpt: plain text of at most 1,000 characters.
    excerpt: Option<String>,
    /// How `body` is written. Without it, MARKDOWN.
    body_format: Option<BodyFormat>,
    /// The http or https address where it first appeared.
    canonical_url: Option<String>,
    /// The site's own fields, which are public with the article.
    meta: Option<JsonObject>,
    /// It cannot be changed later.
    #[graphql(default_with = "Some(ArticleKind::Post)")]
    kind: Option<ArticleKind>,
}

/// An omitted field is kept; null clears an optional one.
#[derive(InputObject)]
struct UpdateArticleInput {
    /// One of the caller's articles, or for an editor anyone's.
    id: ID,
    /// 1 to 300 characters.
    title: Option<String>,
    /// In its `bodyFormat`, of at most 200,000 characters.
    body: Option<String>,
    /// Replaces all the tags.
    tags: Option<Vec<String>>,
    /// An http or https address, or the `url` of an upload.
    cover_url: MaybeUndefined<String>,
    /// The edit fails with CONFLICT if the article's version is another.
    expected_version: Option<i32>,
    /// In place of the made slug: up to 255 characters of an address's path, such as `2019/05/tides`. Another article's is CONFLICT.
    slug: MaybeUndefined<String>,
    /// In place of the made excerpt: plain text of at most 1,000 characters.
    excerpt: MaybeUndefined<String>,
    /// How `body` is written.
    body_format: Option<BodyFormat>,
    /// The http or https address where it first appeared.
    canonical_url: MaybeUndefined<String>,
    /// The site's own fields, which are public with the article. It replaces them all.
    meta: MaybeUndefined<JsonObject>,
}

pub fn define(
    schema: &mut SchemaBuilder,
    articles: &'static ArticleCache,
    users: &'static UserCache,
) {
    schema
        .define(ARTICLE_PAYLOAD, "The result of acting on an article.")
        .field("article", "The article as it now is.")
        .if_gone(NO_ARTICLE)
        .reference(&articles.finder(), |id| *id);

    let mut payload = schema.define(DELETION_PAYLOAD, "The result of deleting an article.");
    payload
        .field("deletedId", "The id that it had, for removing it from a client's store.")
        .computed(|it| ID(NodeKind::Article.id(it.id)));
    payload
        .field("author", "Its author, with their new counts.")
        .if_gone(NO_USER)
        .reference(&users.finder(), |it| it.author_id);

    let own_article = || Arg::new("id", "One of the caller's articles, or for an editor anyone's.");
    let mut mutation = schema.extend(MUTATION);
    mutation
        .field("createArticle", "Saves a draft, or publishes at once.")
        .takes(Arg::new("input", "The article."))
        .mutate(ARTICLE_PAYLOAD, create);
    mutation
        .field("updateArticle", "Edits an article.")
        .takes(Arg::new("input", "The changes."))
        .mutate(ARTICLE_PAYLOAD, update);
    mutation
        .field("publishArticle", "Publishes now, or at `at`, which also moves a published article.")
        .takes((
            own_article(),
            Arg::new("at", "A past time backdates, and a future one schedules. `firstPublishedAt` gives it its old date back."),
        ))
        .mutate(ARTICLE_PAYLOAD, publish);
    mutation
        .field("unpublishArticle", "Makes it a draft again. It leaves every count and list but its author's drafts. Its comments, likes, bookmarks and reposts are kept, and show again when it is published again.")
        .takes(own_article())
        .mutate(ARTICLE_PAYLOAD, unpublish);
    mutation
        .field(
            "deleteArticle",
            "Deletes an article with its comments. Open to its author and to moderators.",
        )
        .takes(Arg::new("id", "The article."))
        .mutate(DELETION_PAYLOAD, delete);
}

async fn create(cx: Writing, input: CreateArticleInput) -> Result<Arc<i64>> {
    let CreateArticleInput { title, body, tags, cover_url, draft, idempotency_key, .. } = input;
    let extras = Extras {
        slug: input.slug.map(Some),
        excerpt: input.excerpt.map(Some),
        body_format: input.body_format.map(Into::into),
        canonical_url: input.canonical_url.map(Some),
        meta: input.meta.map(|meta| Some(meta.0)),
    };
    let is_page = input.kind == Some(ArticleKind::Page);
    let new = NewArticle { title, body, tags, cover_url, draft, is_page, extras };
    let (app, caller) = writer(&cx).await?;
    rules::create(app, &caller, new, idempotency_key.as_deref()).await.map(Arc::new)
}

async fn update(cx: Writing, input: UpdateArticleInput) -> Result<Arc<i64>> {
    let UpdateArticleInput { id, title, body, tags, cover_url, expected_version, .. } = input;
    let extras = Extras {
        slug: input.slug.into(),
        excerpt: input.excerpt.into(),
        body_format: input.body_format.map(Into::into),
        canonical_url: input.canonical_url.into(),
        meta: input.meta.map_value(|meta| meta.0).into(),
    };
    let edit =
        ArticleEdit { title, body, tags, cover_url: cover_url.into(), extras, expected_version };
    let (app, caller, id) = article_writer(&cx, &id).await?;
    rules::update(app, &caller, id, edit).await.map(|()| Arc::new(id))
}

async fn publish(cx: Writing, (id, at): (ID, Option<DateTime>)) -> Result<Arc<i64>> {
    let (app, caller, id) = article_writer(&cx, &id).await?;
    let at = at.map(|at| at.read("at")).transpose()?;
    publishing::publish(app, &caller, id, at).await.map(|()| Arc::new(id))
}

async fn unpublish(cx: Writing, id: ID) -> Result<Arc<i64>> {
    let (app, caller, id) = article_writer(&cx, &id).await?;
    publishing::unpublish(app, &caller, id).await.map(|()| Arc::new(id))
}

async fn delete(cx: Writing, id: ID) -> Result<Arc<Deletion>> {
    let (app, caller, id) = article_writer(&cx, &id).await?;
    Ok(Arc::new(Deletion { id, author_id: deletion::delete(app, &caller, id).await? }))
}

/// A [`writer`], and the number of the article that they act on.
pub async fn article_writer<'a>(cx: &'a Writing, id: &str) -> Result<(&'a App, Caller, i64)> {
    let (app, caller) = writer(cx).await?;
    Ok((app, caller, NodeKind::Article.number(id).ok_or(NO_ARTICLE)?))
}
