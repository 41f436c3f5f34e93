use std::sync::Arc;

use async_graphql::{Context, Enum, ID, Object};
use freshet_cache::{Key, List, Page, PageArgs, graphql::Connection};

use super::{Ahead, Articles, Comment, Comments, Tag, User, Users};
use crate::{
    cached::{ArticleCounts, ArticleSummary},
    domain::relations::{Reaction, Relation},
    error::Result,
    graphql::{
        id::Kind,
        reuse::{Flag, Part, Reusable},
        scalars::DateTime,
        scope::Scope,
    },
    text::slug,
};

#[derive(Clone)]
pub struct Article {
    pub row: Arc<ArticleSummary>,
    author: User,
}

/// Whether an article is public.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum ArticleStatus {
    /// Only its author sees it.
    Draft,
    /// Only its author sees it, until `publishedAt`.
    Scheduled,
    /// Everyone sees it.
    Published,
}

/// The order of an article's top-level comments.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum CommentOrder {
    /// By `createdAt`, then id.
    Oldest,
    /// The reverse.
    Newest,
}

impl Article {
    /// Those that the viewer may not see are `None`, like those that do not exist.
    pub async fn load_many(scope: &Scope, ids: &[i64], ahead: Ahead) -> Result<Vec<Option<Self>>> {
        let (rows, ()) =
            tokio::join!(scope.loader.load_many(scope.rows().article, ids), ahead.load(scope, ids));
        let is_visible = |row: &Arc<ArticleSummary>| {
            row.published_at.is_some() || scope.viewer_id() == Some(row.author_id)
        };
        let rows: Vec<_> = rows?.into_iter().map(|row| row.filter(is_visible)).collect();
        let authors =
            User::load_each(scope, rows.iter().map(|row| row.as_ref().map(|row| row.author_id)))
                .await?;
        Ok(rows
            .into_iter()
            .zip(authors)
            .map(|(row, author)| Some(Self { row: row?, author: author? }))
            .collect())
    }

    pub async fn load(scope: &Scope, id: i64, ahead: Ahead) -> Result<Option<Self>> {
        Ok(Self::load_many(scope, &[id], ahead).await?.pop().flatten())
    }

    pub async fn load_published(scope: &Scope, id: i64) -> Result<Option<Self>> {
        Ok(Self::load(scope, id, Ahead::default()).await?.filter(Self::is_published))
    }

    pub async fn list<P: Key>(
        ctx: &Context<'_>,
        list: List<P, i64>,
        partition: &P,
        args: &PageArgs,
    ) -> Result<Articles> {
        Self::connection(ctx, Scope::of(ctx).loader.page(list, partition, args).await?).await
    }

    pub async fn connection(ctx: &Context<'_>, page: Page<i64>) -> Result<Articles> {
        Self::connection_of(ctx, page.ids(), page).await
    }

    pub async fn connection_of<K>(
        ctx: &Context<'_>,
        ids: Vec<i64>,
        page: Page<K>,
    ) -> Result<Articles> {
        let scope = Scope::of(ctx);
        let nodes = Self::load_many(scope, &ids, Ahead::of(ctx)).await?;
        Ok(Connection::new(&scope.loader, page, nodes.into_iter().map(|node| node.map(Part))))
    }

    pub fn is_published(&self) -> bool {
        self.row.published_at.is_some()
    }

    pub async fn counts(&self, scope: &Scope) -> Result<ArticleCounts> {
        Ok(scope
            .loader
            .load(scope.rows().article_counts, &self.row.id)
            .await?
            .map_or_else(Default::default, |counts| *counts))
    }

    fn viewer_has(&self, reaction: Reaction) -> Flag {
        Flag::Has(Relation::Reaction(reaction), self.row.id)
    }
}

impl Reusable for Article {
    fn identity(&self) -> [i64; 3] {
        [self.row.id, 0, 0]
    }

    async fn reread(&self, scope: &Scope) -> Result<()> {
        scope.loader.load(scope.rows().article, &self.row.id).await?;
        self.author.reread(scope).await
    }
}

/// A piece of writing. A draft or scheduled one is visible only to its author.
#[Object]
impl Article {
    /// Differs from the id of every other object, of any type.
    pub async fn id(&self) -> ID {
        Kind::Article.id(self.row.id)
    }

    /// Words of the title and the article's number. An old slug still finds a retitled article.
    async fn slug(&self) -> String {
        slug::make(&self.row.title, self.row.id)
    }

    /// Plain text, of 1 to 300 characters.
    async fn title(&self) -> &str {
        &self.row.title
    }

    /// The start of the body as plain text, at most 200 characters.
    async fn excerpt(&self) -> &str {
        &self.row.excerpt
    }

    /// Markdown, which may contain HTML, exactly as it was written.
    async fn body(&self, ctx: &Context<'_>) -> Result<String> {
        let scope = Scope::of(ctx);
        let row = scope.loader.load(scope.rows().article_body, &self.row.id).await?;
        Ok(scope.long_text(row.as_ref().map_or("", |row| &row.body))?.to_owned())
    }

    /// The body rendered and sanitised: safe to insert into a page.
    async fn body_html(&self, ctx: &Context<'_>) -> Result<String> {
        let scope = Scope::of(ctx);
        let html = scope.loader.load(scope.rows().article_html, &self.row.id).await?;
        Ok(scope.long_text(html.as_deref().map_or("", String::as_str))?.to_owned())
    }

    /// The http or https address of a cover image.
    async fn cover_url(&self) -> Option<&str> {
        self.row.cover_url.as_deref()
    }

    /// At 230 words a minute, and at least 1.
    async fn reading_minutes(&self) -> i32 {
        self.row.reading_minutes
    }

    /// Whether it is a draft, scheduled or published.
    async fn status(&self) -> ArticleStatus {
        match (self.row.published_at, self.row.scheduled_at) {
            (Some(_), _) => ArticleStatus::Published,
            (None, Some(_)) => ArticleStatus::Scheduled,
            (None, None) => ArticleStatus::Draft,
        }
    }

    /// Who wrote it.
    async fn author(&self) -> Part<User> {
        Part(self.author.clone())
    }

    /// In the order that the author gave.
    async fn tags(&self) -> Vec<Tag> {
        self.row.tags.iter().cloned().map(Tag).collect()
    }

    /// Null for a draft; in the future for a scheduled article.
    async fn published_at(&self) -> Option<DateTime> {
        self.row.published_at.or(self.row.scheduled_at).map(Into::into)
    }

    /// When it was first saved.
    async fn created_at(&self) -> DateTime {
        self.row.created_at.into()
    }

    /// When its author last edited, published or unpublished it.
    async fn updated_at(&self) -> DateTime {
        self.row.updated_at.into()
    }

    /// Starts at 1. It and `updatedAt` change with the author's edits and publishing, never with counts.
    async fn version(&self) -> i32 {
        self.row.version
    }

    /// How many users like it.
    async fn like_count(&self, ctx: &Context<'_>) -> Result<i32> {
        Ok(self.counts(Scope::of(ctx)).await?.like_count)
    }

    /// Comments and replies, without deleted ones.
    async fn comment_count(&self, ctx: &Context<'_>) -> Result<i32> {
        Ok(self.counts(Scope::of(ctx)).await?.comment_count)
    }

    /// How many users have reposted it.
    async fn repost_count(&self, ctx: &Context<'_>) -> Result<i32> {
        Ok(self.counts(Scope::of(ctx)).await?.repost_count)
    }

    /// `likeCount + repostCount + commentCount`, by which `trending` ranks.
    async fn heat(&self, ctx: &Context<'_>) -> Result<i32> {
        let counts = self.counts(Scope::of(ctx)).await?;
        Ok(counts
            .like_count
            .saturating_add(counts.repost_count)
            .saturating_add(counts.comment_count))
    }

    /// Counted in batches, so it alone may trail, by up to 10 seconds. It stops at the largest Int.
    async fn view_count(&self, ctx: &Context<'_>) -> Result<i32> {
        let scope = Scope::of(ctx);
        let views = scope.loader.load(scope.rows().article_views, &self.row.id).await?;
        Ok(views.map_or(0, |views| views.view_count.try_into().unwrap_or(i32::MAX)))
    }

    /// Whether the viewer likes it. Like every viewer field, false without a token.
    async fn viewer_has_liked(&self) -> Flag {
        self.viewer_has(Reaction::Like)
    }

    /// Whether the viewer has bookmarked it.
    async fn viewer_has_bookmarked(&self) -> Flag {
        self.viewer_has(Reaction::Bookmark)
    }

    /// Whether the viewer has reposted it.
    async fn viewer_has_reposted(&self) -> Flag {
        self.viewer_has(Reaction::Repost)
    }

    /// Whether the viewer is its author.
    async fn viewer_can_edit(&self) -> Flag {
        Flag::Is(self.row.author_id)
    }

    /// Whether the viewer is its author or a moderator.
    async fn viewer_can_delete(&self) -> Flag {
        Flag::IsEitherOrModerates(self.row.author_id, self.row.author_id)
    }

    /// Top-level comments: by `createdAt`, then id.
    async fn comments(
        &self,
        ctx: &Context<'_>,
        #[graphql(
            desc = "NEWEST reverses the order.",
            default_with = "Some(CommentOrder::Oldest)"
        )]
        order: Option<CommentOrder>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Comments> {
        let args = PageArgs { first, after, last, before, skip };
        let lists = Scope::of(ctx).lists();
        let list = match order {
            Some(CommentOrder::Newest) => lists.newest_comments,
            Some(CommentOrder::Oldest) | None => lists.oldest_comments,
        };
        Comment::list(ctx, self, list, self.row.id, &args).await
    }

    /// Latest first, then by user id descending.
    async fn likers(
        &self,
        ctx: &Context<'_>,
        first: Option<i32>,
        after: Option<String>,
        last: Option<i32>,
        before: Option<String>,
        skip: Option<i32>,
    ) -> Result<Users> {
        let args = PageArgs { first, after, last, before, skip };
        User::list(ctx, Scope::of(ctx).lists().likers, self.row.id, &args).await
    }
}
