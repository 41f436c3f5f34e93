use std::sync::Arc;

use async_graphql::{ID, InputObject};
use freshet_graphql::{Arg, MUTATION, Type};
use freshet_host::Result;

use crate::{
    api::{SchemaBuilder, Writing, writer},
    app::Listener,
    comments::{
        cached::CommentCache,
        rules,
        rules::{Commented, NO_ARTICLE_ID, NO_COMMENT, NO_PARENT, NewComment, RemovedComment},
    },
    id::NodeKind,
};

/// By the comment's id.
const COMMENT_PAYLOAD: Type<i64> = Type::named("CommentPayload");
const DELETION_PAYLOAD: Type<RemovedComment> = Type::named("DeleteCommentPayload");

/// A new comment or reply.
#[derive(InputObject)]
struct AddCommentInput {
    /// A published article.
    article_id: ID,
    /// The comment that this answers. A reply to a reply joins the same top-level comment.
    parent_id: Option<ID>,
    /// Markdown, of 1 to 50,000 characters.
    body: String,
    /// A caller's retry with the same key within a day returns the first result; other input is CONFLICT.
    idempotency_key: Option<String>,
}

/// A comment's new text.
#[derive(InputObject)]
struct UpdateCommentInput {
    /// One of the caller's comments.
    id: ID,
    /// Markdown, of 1 to 50,000 characters.
    body: String,
}

pub fn define(
    schema: &mut SchemaBuilder,
    comments: &'static CommentCache,
    on_comment: Listener<Commented>,
) {
    schema
        .define(COMMENT_PAYLOAD, "The result of writing or editing a comment.")
        .field("comment", "The comment as it now is.")
        .if_gone(NO_COMMENT)
        .reference(&comments.finder(), |id| *id);

    let mut deletion = schema.define(DELETION_PAYLOAD, "The result of deleting a comment.");
    deletion
        .field("deletedId", "Null when the comment stays for its replies.")
        .computed(|it| (!it.stays).then(|| ID(NodeKind::Comment.id(it.id))));
    deletion
        .field("comment", "The comment, when it stays.")
        .optional(&comments.finder(), |it| Some(it.id));
    deletion
        .field("parent", "The top-level comment of a deleted reply. Null if that was deleted too, and has gone with its last reply.")
        .optional(&comments.finder(), |it| it.parent_id);
    deletion
        .field("article", "The article, with its new counts.")
        .if_gone(NO_COMMENT)
        .reference(&comments.articles.finder(), |it| it.article_id);

    let mut mutation = schema.extend(MUTATION);
    mutation
        .field("addComment", "Comments on an article, or replies to a comment.")
        .takes(Arg::new("input", "The comment."))
        .mutate(COMMENT_PAYLOAD, move |cx, input| add(cx, input, on_comment));
    mutation
        .field("updateComment", "Edits one of the caller's comments.")
        .takes(Arg::new("input", "The change."))
        .mutate(COMMENT_PAYLOAD, update);
    mutation
        .field(
            "deleteComment",
            "Open to its author, the article's author and moderators. Replies to it stay.",
        )
        .takes(Arg::new("id", "The comment."))
        .mutate(DELETION_PAYLOAD, delete);
}

async fn add(
    cx: Writing,
    input: AddCommentInput,
    on_comment: Listener<Commented>,
) -> Result<Arc<i64>> {
    let (app, caller) = writer(&cx).await?;
    let new = NewComment {
        article_id: NodeKind::Article.number(&input.article_id).ok_or(NO_ARTICLE_ID)?,
        reply_to_id: input
            .parent_id
            .map(|id| NodeKind::Comment.number(&id).ok_or(NO_PARENT))
            .transpose()?,
        body: input.body,
    };
    rules::create(app, &caller, &new, input.idempotency_key.as_deref(), on_comment)
        .await
        .map(Arc::new)
}

async fn update(
    cx: Writing,
    UpdateCommentInput { id, body }: UpdateCommentInput,
) -> Result<Arc<i64>> {
    let ((app, caller), id) =
        (writer(&cx).await?, NodeKind::Comment.number(&id).ok_or(NO_COMMENT)?);
    rules::update(app, &caller, id, &body).await.map(|()| Arc::new(id))
}

async fn delete(cx: Writing, id: ID) -> Result<Arc<RemovedComment>> {
    let ((app, caller), id) =
        (writer(&cx).await?, NodeKind::Comment.number(&id).ok_or(NO_COMMENT)?);
    rules::delete(app, &caller, id).await.map(Arc::new)
}
