//! The type `Comment`, and the fields that lead to it.

use std::sync::Arc;

use async_graphql::{Enum, ID};
use freshet_graphql::{Arg, SUBSCRIPTION};
use freshet_host::Result;

use super::finding::{COMMENT, Comment};
use crate::{
    api::{
        DateTime, EventStream, Flag, ID_DESCRIPTION, NODE, SchemaBuilder, Shared, Subscribing,
        event_stream,
    },
    app::Event,
    articles::ARTICLE,
    comments::{cached::CommentCache, rules::NO_ARTICLE_ID},
    id::NodeKind,
    users::{USER, UserCache},
};

/// The order of an article's top-level comments.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum CommentOrder {
    /// By `createdAt`, then id.
    Oldest,
    /// The reverse.
    Newest,
}

pub fn define(
    schema: &mut SchemaBuilder,
    comments: &'static CommentCache,
    users: &'static UserCache,
) {
    comment(schema, comments, users);

    let mut article = schema.extend(ARTICLE);
    article
        .field("commentCount", "Comments and replies, without deleted or hidden ones.")
        .leaf_of(comments.articles.counts, |row| &row.comment_count);
    article
        .field("comments", "Top-level comments: by `createdAt`, then id.")
        .takes(Arg::new("order", "NEWEST reverses the order.").or(Some(CommentOrder::Oldest)))
        .connection(&comments.finder(), move |it, order| match order {
            Some(CommentOrder::Newest) => (comments.newest, it.id),
            Some(CommentOrder::Oldest) | None => (comments.oldest, it.id),
        });
    schema
        .extend(USER)
        .field("comments", "Newest first, on public articles.")
        .connection(&comments.finder(), move |it, ()| (comments.by_author, it.id));
    schema
        .extend(SUBSCRIPTION)
        .field("commentAdded", "Each new comment or reply on an article.")
        .takes(Arg::new("articleId", "A published article."))
        .subscribe(COMMENT, move |cx, id| added(cx, comments, id));
}

fn comment(schema: &mut SchemaBuilder, comments: &'static CommentCache, users: &'static UserCache) {
    let finder = &comments.finder();
    let mut comment = schema.define(COMMENT, "A comment on an article, or a reply to one.");
    comment.implements(NODE);
    comment.field("id", ID_DESCRIPTION).computed(|it| ID(NodeKind::Comment.id(it.row.id)));
    comment
        .field(
            "body",
            "Markdown, which may contain HTML, exactly as it was written. Empty once deleted.",
        )
        .long()
        .leaf(|it| &it.row.body);
    comment
        .field("bodyHtml", "The body rendered and sanitised: safe to insert into a page.")
        .long()
        .leaf_of(comments.html, |html| html);
    comment.field("author", "Null once deleted.").optional(&users.finder(), |it| it.row.author_id);
    comment
        .field("deleted", "A deleted comment stays in its list, with an empty body, for as long as it has replies.")
        .computed(|it| it.row.author_id.is_none());
    comment.field("article", "The article that it is on.").child(ARTICLE, |it| it.article.clone());
    comment
        .field("parent", "The top-level comment of this reply's thread.")
        .optional(finder, |it| it.row.parent_id);
    comment
        .field("replyTo", "The comment that this reply answers: `parent` or another of its replies, while that exists.")
        .optional(finder, |it| it.row.reply_to_id);
    comment
        .field(
            "viewerCanEdit",
            "Whether the viewer is its author. Like every viewer field, false without a token.",
        )
        .flag(|it| editor(it).map_or(Flag::Never, Flag::MayEditComment));
    comment
        .field(
            "viewerCanDelete",
            "Whether the viewer is its author, the article's author or a moderator.",
        )
        .flag(|it| editor(it).map_or(Flag::Never, |id| Flag::MayDelete(id, it.article.author_id)));
    comment
        .field("createdAt", "When it was written.")
        .computed(|it| DateTime::from(it.row.created_at));
    comment
        .field("updatedAt", "When it was last edited, or deleted.")
        .computed(|it| DateTime::from(it.row.updated_at));
    comment.field("replyCount", "How many replies it has.").leaf(|it| &it.row.reply_count);
    comment
        .field("replies", "Oldest first: by `createdAt`, then id. A reply has none of its own.")
        .connection(finder, move |it, ()| (comments.replies, it.row.id));
}

/// The author, if the comment can still be changed.
fn editor(comment: &Comment) -> Option<i64> {
    comment.row.author_id.filter(|_| comment.article.published_at.is_some())
}

async fn added(
    cx: Subscribing,
    comments: &'static CommentCache,
    article_id: ID,
) -> Result<impl EventStream<Arc<Comment>>> {
    let watched = NodeKind::Article.number(&article_id).ok_or(NO_ARTICLE_ID)?;
    let pick = move |event| match event {
        Event::Commented { article_id, comment_id, .. } if article_id == watched => {
            Some(comment_id)
        }
        _ => None,
    };
    comments.articles.find_one(&*cx.read().await?, watched).await?.ok_or(NO_ARTICLE_ID)?;
    event_stream(cx, pick, move |cx: Shared, id: i64| async move {
        let is_public =
            |it: &Arc<Comment>| it.article.published_at.is_some() && it.row.hidden_by == 0;
        Ok(comments.find_one(&cx, id).await?.filter(is_public))
    })
    .await
}
