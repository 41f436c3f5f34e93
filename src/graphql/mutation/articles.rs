use async_graphql::{Context, ID, InputObject, MaybeUndefined, Object};

use super::{Payload, SUCCESS, SuccessPayload, change};
use crate::{
    app::App,
    domain::{
        articles::{self, ArticleEdit, NOT_FOUND, NewArticle},
        publishing, relations,
        sessions::Caller,
    },
    error::Result,
    graphql::{
        id::Kind,
        scalars::DateTime,
        scope::Scope,
        types::{Ahead, Article, Nullable, User, nullable},
    },
};

/// A new article.
#[derive(InputObject)]
struct CreateArticleInput {
    /// 1 to 300 characters.
    title: String,
    /// Markdown, of at most 200,000 characters.
    body: String,
    /// At most 10, each of 1 to 50 characters. They are lowered, spaces become `-`, repeats are dropped.
    #[graphql(default)]
    tags: Vec<String>,
    /// An http or https address.
    cover_url: Option<String>,
    /// False publishes it at once.
    #[graphql(default = true)]
    draft: bool,
    /// A caller's retry with the same key within a day returns the first result; other input is CONFLICT.
    idempotency_key: Option<String>,
}

/// An omitted field is kept; null clears an optional one.
#[derive(InputObject)]
struct UpdateArticleInput {
    /// One of the caller's articles.
    id: ID,
    /// 1 to 300 characters.
    title: Option<String>,
    /// Markdown, of at most 200,000 characters.
    body: Option<String>,
    /// Replaces all the tags.
    tags: Option<Vec<String>>,
    /// An http or https address.
    cover_url: MaybeUndefined<String>,
    /// The edit fails with CONFLICT if the article's version is another.
    expected_version: Option<i32>,
}

pub struct ArticlePayload(i64);

/// The result of acting on an article.
#[Object]
impl ArticlePayload {
    /// The article as it now is.
    async fn article(&self, ctx: &Context<'_>) -> Result<Article> {
        Article::load(Scope::of(ctx), self.0, Ahead::of(ctx)).await?.ok_or(NOT_FOUND)
    }
}

struct DeleteArticlePayload {
    id: i64,
    author_id: i64,
}

/// The result of deleting an article.
#[Object]
impl DeleteArticlePayload {
    /// The id that it had, for removing it from a client's store.
    async fn deleted_id(&self) -> ID {
        Kind::Article.id(self.id)
    }

    /// Its author, with their new counts.
    async fn author(&self, ctx: &Context<'_>) -> Result<User> {
        User::load(Scope::of(ctx), self.author_id).await?.ok_or(relations::NO_USER)
    }
}

/// Runs an operation on one article as the caller, and returns that article.
pub async fn act_on<'a, F>(
    ctx: &Context<'a>,
    id: &str,
    operation: impl FnOnce(&'a App, &'a Caller, i64) -> F,
) -> Payload<ArticlePayload>
where
    F: Future<Output = Result<()>>,
{
    let scope = Scope::of(ctx);
    nullable(async {
        let (caller, id) = (scope.writer().await?, Kind::Article.number(id).ok_or(NOT_FOUND)?);
        operation(scope.app(), caller, id).await?;
        Ok(scope.payload(ArticlePayload(id)).await)
    })
    .await
}

#[derive(Default)]
pub struct Articles;

#[Object]
impl Articles {
    /// Saves a draft, or publishes at once.
    async fn create_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] input: CreateArticleInput,
    ) -> Payload<ArticlePayload> {
        let scope = Scope::of(ctx);
        let CreateArticleInput { title, body, tags, cover_url, draft, idempotency_key } = input;
        nullable(async {
            let new = NewArticle { title, body, tags, cover_url, draft };
            let caller = scope.writer().await?;
            let id = articles::create(scope.app(), caller, new, idempotency_key.as_deref()).await?;
            Ok(scope.payload(ArticlePayload(id)).await)
        })
        .await
    }

    /// Edits one of the caller's articles.
    async fn update_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The changes.")] input: UpdateArticleInput,
    ) -> Payload<ArticlePayload> {
        let UpdateArticleInput { id, title, body, tags, cover_url, expected_version } = input;
        let edit =
            ArticleEdit { title, body, tags, cover_url: change(cover_url), expected_version };
        act_on(ctx, &id, |app, caller, id| articles::update(app, caller, id, edit)).await
    }

    /// Publishes now, or at `at`, which also moves a published article.
    async fn publish_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "One of the caller's articles.")] id: ID,
        #[graphql(desc = "A past time backdates, and a future one schedules.")] at: Option<
            DateTime,
        >,
    ) -> Payload<ArticlePayload> {
        act_on(ctx, &id, |app, caller, id| async move {
            publishing::publish(app, caller, id, at.map(|at| at.read("at")).transpose()?).await
        })
        .await
    }

    /// Makes it a draft again. It leaves every count and list but its author's drafts. Its comments, likes, bookmarks and reposts are kept, and show again when it is published again.
    async fn unpublish_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "One of the caller's articles.")] id: ID,
    ) -> Payload<ArticlePayload> {
        act_on(ctx, &id, publishing::unpublish).await
    }

    /// Deletes an article with its comments. Open to its author and to moderators.
    async fn delete_article(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "The article.")] id: ID,
    ) -> Payload<DeleteArticlePayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let (caller, id) = (scope.writer().await?, Kind::Article.number(&id).ok_or(NOT_FOUND)?);
            let author_id = articles::delete(scope.app(), caller, id).await?;
            Ok(scope.payload(DeleteArticlePayload { id, author_id }).await)
        })
        .await
    }

    /// Counts one view. Needs no token.
    async fn record_view(
        &self,
        ctx: &Context<'_>,
        #[graphql(desc = "A published article.")] id: ID,
    ) -> Nullable<SuccessPayload> {
        let scope = Scope::of(ctx);
        nullable(async {
            let id = Kind::Article.number(&id).ok_or(NOT_FOUND)?;
            Article::load_published(&scope.latest().await, id).await?.ok_or(NOT_FOUND)?;
            scope.app().views.record(id).await;
            Ok(SUCCESS)
        })
        .await
    }
}
