use async_graphql::{Context, ID, InputObject, Object};

use super::Payload;
use crate::{
    domain::comments::{self, NO_ARTICLE, NO_PARENT, NOT_FOUND, NewComment, Removal},
    error::Result,
    graphql::{
        id::Kind,
        scope::Scope,
        types::{Ahead, Article, Comment, Nullable, nullable},
    },
};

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

struct CommentPayload(i64);

/// The result of writing or editing a comment.
#[Object]
impl CommentPayload {
    /// The comment as it now is.
    async fn comment(&self, ctx: &Context<'_>) -> Result<Comment> {
        Comment::load(Scope::of(ctx), self.0).await?.ok_or(NOT_FOUND)
    }
}

struct DeleteCommentPayload {
    id: i64,
    removal: Removal,
}

/// The result of deleting a comment.
#[Object]
impl DeleteCommentPayload {
    /// Null when the comment stays for its replies.
    async fn deleted_id(&self) -> Option<ID> {
        (!self.removal.stays).then(|| Kind::Comment.id(self.id))
    }

    /// The comment, when it stays.
    async fn comment(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        Comment::load(Scope::of(ctx), self.id).await.transpose()
    }

    /// The top-level comment of a deleted reply. Null if that was deleted too, and has gone with its last reply.
    async fn parent(&self, ctx: &Context<'_>) -> Nullable<Comment> {
        Comment::load(Scope::of(ctx), self.removal.parent_id?).await.transpose()
    }

    /// The article, with its new counts.
    async fn article(&self, ctx: &Context<'_>) -> Result<Article> {
        Article::load(Scope::of(ctx), self.removal.article_id, Ahead::of(ctx))
            .await?
            .ok_or(NOT_FOUND)
    }
}

#[derive(Default)]
pub struct Comments;

#[Object]
impl Comments {
    /// Comments on an article, or replies to a comment.
    async fn add_comment(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The comment.")] input: AddCommentInput,
    ) -> Payload<CommentPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let caller = scope.writer().await?;
            let new = NewComment {
                article_id: Kind::Article.number(&input.article_id).ok_or(NO_ARTICLE)?,
                reply_to_id: input
                    .parent_id
                    .map(|id| Kind::Comment.number(&id).ok_or(NO_PARENT))
                    .transpose()?,
                body: input.body,
            };
            let id = comments::create(scope.app(), caller, &new, input.idempotency_key.as_deref())
                .await?;
            Ok(scope.payload(CommentPayload(id)).await)
        })
        .await
    }

    /// Edits one of the caller's comments.
    async fn update_comment(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The change.")] input: UpdateCommentInput,
    ) -> Payload<CommentPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let (caller, id) =
                (scope.writer().await?, Kind::Comment.number(&input.id).ok_or(NOT_FOUND)?);
            comments::update(scope.app(), caller, id, &input.body).await?;
            Ok(scope.payload(CommentPayload(id)).await)
        })
        .await
    }

    /// Open to its author, the article's author and moderators. Replies to it stay.
    async fn delete_comment(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The comment.")] id: ID,
    ) -> Payload<DeleteCommentPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let (caller, id) = (scope.writer().await?, Kind::Comment.number(&id).ok_or(NOT_FOUND)?);
            let removal = comments::delete(scope.app(), caller, id).await?;
            Ok(scope.payload(DeleteCommentPayload { id, removal }).await)
        })
        .await
    }
}
