//! The type `Article`.

use std::sync::Arc;

use async_graphql::{Enum, ID};
use freshet_graphql::{ObjectBuilder, Shape, Type};
use freshet_host::Result;
use serde::Serialize;

use super::finding::ARTICLE;
use crate::{
    access::Right,
    api::{Community, DateTime, Flag, ID_DESCRIPTION, JsonObject, NODE, SchemaBuilder, Shared},
    articles::cached::{ArticleCache, ArticleSummary},
    id::NodeKind,
    text::{body::Heading, image_name::ImageName},
    users::UserCache,
};

const HEADING: Type<Heading> = Type::named("Heading");

/// The hosts whose frames an article may have. Resolvers are `Copy`, so they last as long as the process.
pub type EmbedHosts = &'static [String];

type Article<'s> = ObjectBuilder<'s, Community, ArticleSummary>;

/// Whether an article is public.
#[derive(Clone, Copy, PartialEq, Eq, Enum, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum ArticleStatus {
    /// Only its author and editors see it.
    Draft,
    /// Only its author and editors see it, until `publishedAt`.
    Scheduled,
    /// Everyone sees it, unless it is `hidden`.
    Published,
}

/// What an article is for.
#[derive(Clone, Copy, PartialEq, Eq, Enum, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ArticleKind {
    /// A dated article.
    Post,
    /// A standing page, such as About. It is in no dated list, ranking, search or feed, and takes no comments or reactions. Only editors write one.
    Page,
}

/// How a body is written.
#[derive(Clone, Copy, PartialEq, Eq, Enum, Serialize)]
#[graphql(remote = "crate::text::body::Format")]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum BodyFormat {
    /// GitHub Flavored Markdown, which may contain HTML.
    Markdown,
    /// Sanitised, but never read as Markdown.
    Html,
}

pub fn define(
    schema: &mut SchemaBuilder,
    articles: &'static ArticleCache,
    users: &'static UserCache,
    embed_hosts: EmbedHosts,
) {
    let mut heading = schema.define(HEADING, "A heading in an article's body.");
    heading.field("level", "From 1 to 6.").leaf(|it| &it.level);
    heading.field("text", "Plain text.").long().leaf(|it| &it.text);
    heading.field("anchor", "Its `id` in `bodyHtml`.").long().leaf(|it| &it.anchor);

    let article = &mut schema.define(
        ARTICLE,
        "A piece of writing. A draft or scheduled one is visible only to its author and to editors.",
    );
    article.implements(NODE);
    content(article, articles, embed_hosts);
    publication(article, users);
    article
        .field(
            "viewerCanEdit",
            "Whether the viewer is its author and may write articles, or is an editor.",
        )
        .flag(|it| unless_page(it, Flag::MayEditArticle(it.author_id)));
    article
        .field("viewerCanDelete", "Whether the viewer is its author or a moderator.")
        .flag(|it| unless_page(it, Flag::MayDelete(it.author_id, it.author_id)));
}

fn unless_page(article: &ArticleSummary, flag: Flag) -> Flag {
    if article.is_page { Flag::May(Right::WritePages) } else { flag }
}

fn content(article: &mut Article<'_>, articles: &'static ArticleCache, embed_hosts: EmbedHosts) {
    article.field("id", ID_DESCRIPTION).computed(|it| ID(NodeKind::Article.id(it.id)));
    article
        .field("slug", "The chosen one, or else words of the title and the article's number. An old slug still finds the article.")
        .computed(|it| it.slug());
    article.field("title", "Plain text, of 1 to 300 characters.").leaf(|it| &it.title);
    article
        .field("excerpt", "Plain text: the chosen one, or else at most 200 characters from the start of the body's prose.")
        .leaf(|it| &it.excerpt);
    article
        .field("body", "In its `bodyFormat`, exactly as it was written.")
        .long()
        .leaf_of(articles.body, |row| &row.body);
    article
        .field("bodyHtml", "The body rendered and sanitised: safe to insert into a page.")
        .long()
        .computed_from(articles.html, move |html| html.embedding(embed_hosts));
    article
        .field(
            "coverUrl",
            "The address of a cover image: http, https, or `/media/…` on this server.",
        )
        .leaf(|it| &it.cover_url);
    article
        .field("coverSrcset", "The cover's widths, for `srcset`, if it is on this server.")
        .computed(|it| Some(ImageName::at(it.cover_url.as_deref()?)?.srcset()));
    article
        .field("readingMinutes", "At 230 words a minute, and at least 1.")
        .leaf(|it| &it.reading_minutes);
    article
        .field("bodyFormat", "How `body` is written.")
        .computed(|it| BodyFormat::from(it.body_format));
    article
        .field("headings", "Those of the body in order, for a table of contents.")
        .repeats(10)
        .resolve_all(HEADING.list(), move |cx, shown, ()| headings(cx, articles, shown));
    article
        .field("canonicalUrl", "The http or https address where it first appeared.")
        .leaf(|it| &it.canonical_url);
    article
        .field(
            "meta",
            "The site's own fields, such as a title for search engines. Public with the article.",
        )
        .long()
        .computed_from(articles.meta, |row| row.meta.as_deref().and_then(JsonObject::of_column));
}

fn publication(article: &mut Article<'_>, users: &'static UserCache) {
    article.field("status", "Whether it is a draft, scheduled or published.").computed(
        |it| match (it.date(), it.scheduled_at) {
            (Some(_), _) => ArticleStatus::Published,
            (None, Some(_)) => ArticleStatus::Scheduled,
            (None, None) => ArticleStatus::Draft,
        },
    );
    article
        .field("kind", "Whether it is a post or a standing page.")
        .computed(|it| if it.is_page { ArticleKind::Page } else { ArticleKind::Post });
    article.field("author", "Who wrote it.").reference(&users.finder(), |it| it.author_id);
    article
        .field("publishedAt", "Null for a draft; in the future for a scheduled article.")
        .computed(|it| it.date().or(it.scheduled_at).map(DateTime::from));
    article
        .field("firstPublishedAt", "The earliest date that it has been public under. It is kept while it is a draft again, so that it can be published under its old date.")
        .computed(|it| it.published_before_at.into_iter().chain(it.date()).min().map(DateTime::from));
    article
        .field("createdAt", "When it was first saved.")
        .computed(|it| DateTime::from(it.created_at));
    article
        .field("updatedAt", "When its author last edited, published or unpublished it.")
        .computed(|it| DateTime::from(it.updated_at));
    article
        .field("version", "Starts at 1. It and `updatedAt` change with the author's edits and publishing, never with counts.")
        .leaf(|it| &it.version);
}

async fn headings(
    cx: Shared,
    articles: &ArticleCache,
    shown: Vec<Arc<ArticleSummary>>,
) -> Result<Vec<Vec<Arc<Heading>>>> {
    let ids: Vec<_> = shown.iter().map(|article| article.id).collect();
    let bodies = cx.loader().load_many(articles.html, &ids).await?;
    Ok(bodies.into_iter().map(|html| html.unwrap_or_default().headings.clone()).collect())
}
