use std::sync::Arc;

use async_graphql::{Context, ID, Object};
use freshet_cache::{List, PageArgs, graphql::Connection};
use freshet_entity::comment;

use super::{Ahead, Article, Comments, Nullable, User};
use crate::{
    error::Result,
    graphql::{
        id::Kind,
        reuse::{Flag, Part, Reusable},
        scalars::DateTime,
        scope::Scope,
    },
};

pub struct Comment {
    row: Arc<comment::Model>,
    article: Article,
}

impl Comment {
    /// A comment is visible where its article is.
    pub async fn load(scope: &Scope, id: i64) -> Result<Option<Self>> {
        let Some(row) = scope.loader.load(scope.rows().comment, &id).await? else {
            return Ok(None);
        };
        Ok(Article::load(scope, row.article_id, Ahead::default())
            .await?
            .map(|article| Self { row, article }))
    }

    /// `owner` is the article, or one of its comments.
    pub async fn list(
        ctx: &Context<'_>,
        article: &Article,
        list: List<i64, i64>,
        owner: i64,
        args: &PageArgs,
    ) -> Result<Comments> {
        let scope = Scope::of(ctx);
        let page = scope.loader.page(list, &owner, args).await?;
        let rows = scope.loader.load_many(scope.rows().comment, &page.ids()).await?;
        let node = |row: Option<_>| row.map(|row| Part(Self { row, article: article.clone() }));
        Ok(Connection::new(&scope.loader, page, rows.into_iter().map(node)))
    }

    pub fn is_public(&self) -> bool {
        self.article.is_published()
    }

    async fn relative(&self, ctx: &Context<'_>, id: Option<i64>) -> Nullable<Part<Self>> {
        let scope = Scope::of(ctx);
        let row = scope.loader.load(scope.rows().comment, &id?).await.transpose()?;
        Some(row.map(|row| Part(Self { row, article: self.article.clone() })).map_err(Into::into))
    }

    /// The author, if the comment can still be changed.
    fn editor(&self) -> Option<i64> {
        self.row.author_id.filter(|_| self.is_public())
    }
}

impl Reusable for Comment {
    fn identity(&self) -> [i64; 3] {
        [self.row.id, 0, 0]
    }

    async fn reread(&self, scope: &Scope) -> Result<()> {
        scope.loader.load(scope.rows().comment, &self.row.id).await?;
        self.article.reread(scope).await
    }
}

/// A comment on an article, or a reply to one.
#[Object]
impl Comment {
    /// Differs from the id of every other object, of any type.
    pub async fn id(&self) -> ID {
        Kind::Comment.id(self.row.id)
    }

    /// Markdown, which may contain HTML, exactly as it was written. Empty once deleted.
    async fn body(&self, ctx: &Context<'_>) -> Result<&str> {
        Scope::of(ctx).long_text(&self.row.body)
    }

    /// The body rendered and sanitised: safe to insert into a page.
    async fn body_html(&self, ctx: &Context<'_>) -> Result<String> {
        let scope = Scope::of(ctx);
        let html = scope.loader.load(scope.rows().comment_html, &self.row.id).await?;
        Ok(scope.long_text(html.as_deref().map_or("", String::as_str))?.to_owned())
    }

    /// Null once deleted.
    async fn author(&self, ctx: &Context<'_>) -> Nullable<Part<User>> {
        User::load(Scope::of(ctx), self.row.author_id?).await.map(|user| user.map(Part)).transpose()
    }

    /// A deleted comment stays in its list, with an empty body, for as long as it has replies.
    async fn deleted(&self) -> bool {
        self.row.author_id.is_none()
    }

    /// The article that it is on.
    async fn article(&self) -> Part<Article> {
        Part(self.article.clone())
    }

    /// The top-level comment of this reply's thread.
    async fn parent(&self, ctx: &Context<'_>) -> Nullable<Part<Comment>> {
        self.relative(ctx, self.row.parent_id).await
    }

    /// The comment that this reply answers: `parent` or another of its replies, while that exists.
    async fn reply_to(&self, ctx: &Context<'_>) -> Nullable<Part<Comment>> {
        self.relative(ctx, self.row.reply_to_id).await
    }

    /// Whether the viewer is its author. Like every viewer field, false without a token.
    async fn viewer_can_edit(&self) -> Flag {
        self.editor().map_or(Flag::Never, Flag::Is)
    }

    /// Whether the viewer is its author, the article's author or a moderator.
    async fn viewer_can_delete(&self) -> Flag {
        self.editor().map_or(Flag::Never, |author| {
            Flag::IsEitherOrModerates(author, self.article.row.author_id)
        })
    }

    /// When it was written.
    async fn created_at(&self) -> DateTime {
        self.row.created_at.into()
    }

    /// When it was last edited, or deleted.
    async fn updated_at(&self) -> DateTime {
        self.row.updated_at.into()
    }

    /// How many replies it has.
    async fn reply_count(&self) -> i32 {
        self.row.reply_count
    }

    /// Oldest first: by `createdAt`, then id. A reply has none of its own.
    async fn replies(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Comments> {
        let args = PageArgs { first, after, last, before, skip };
        Self::list(ctx, &self.article, Scope::of(ctx).lists().replies, self.row.id, &args).await
    }
}
