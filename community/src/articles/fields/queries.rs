//! The fields that lead to articles, and the preview of one.

use async_graphql::ID;
use freshet_graphql::{Arg, QUERY, Scalar};
use freshet_host::{Error, Result};

use super::article::{BodyFormat, EmbedHosts};
use crate::{
    api::{Personal, SchemaBuilder, Shared},
    articles::{cached::ArticleCache, slugs},
    id::NodeKind,
    text::body::{Format, Html},
    users::{USER, UserCache, VIEWER},
    validation,
};

pub fn define(
    schema: &mut SchemaBuilder,
    articles: &'static ArticleCache,
    users: &'static UserCache,
    embed_hosts: EmbedHosts,
) {
    let mut query = schema.extend(QUERY);
    query
        .field("article", "Takes exactly one argument. A draft or scheduled article is visible only to its author and to editors.")
        .takes((Arg::new("id", "The article's `id`."), Arg::new("slug", "A `slug` that the article has, or once had.")))
        .lookup(&articles.finder(), move |cx, arguments| article_id(cx, articles, arguments));
    query
        .field(
            "preview",
            "What `bodyHtml` would be for this text, for an editor's preview. Needs a token.",
        )
        .cost(5000)
        .nullable()
        .takes((
            Arg::new("body", "At most 200,000 characters."),
            Arg::new("bodyFormat", "How it is written.").or(Some(BodyFormat::Markdown)),
        ))
        .resolve(Scalar::new(), move |cx, (body, format): (_, Option<BodyFormat>)| {
            preview(cx, body, format.map(Format::from).unwrap_or_default(), embed_hosts)
        });

    let mut user = schema.extend(USER);
    user.field("articleCount", "How many published articles the user has.")
        .leaf_of(users.counts, |row| &row.article_count);
    user.field("articles", "Published articles, newest first.")
        .connection(&articles.finder(), move |it, ()| (articles.by_author, it.id));
    schema
        .extend(VIEWER)
        .field("drafts", "Draft and scheduled articles, last edited first.")
        .connection(&articles.finder(), move |it, ()| (articles.drafts, it.user_id));
}

async fn article_id(
    cx: Shared,
    articles: &ArticleCache,
    arguments: (Option<ID>, Option<String>),
) -> Result<Option<i64>> {
    match arguments {
        (Some(id), None) => Ok(NodeKind::Article.number(&id)),
        (None, Some(slug)) => slugs::find(articles, cx.loader(), &slug).await,
        _ => Err(Error::invalid("id", "or `slug` must be given, and not both")),
    }
}

async fn preview(cx: Personal, body: String, format: Format, hosts: EmbedHosts) -> Result<String> {
    cx.signed_in()?;
    validation::article_body(&body)?;
    let render = move || Html::of_article(&body, format).embedding(hosts);
    tokio::task::spawn_blocking(render).await.map_err(|_| Error::BUSY)
}
