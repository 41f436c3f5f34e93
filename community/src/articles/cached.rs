//! What is cached of articles. Bodies and busy counters stand apart, so that a list carries no bodies, and a like
//! refills a few bytes. A list's name is part of its cursors, so it never changes.

use freshet_cache::{Catalog, Function, List, ListBuilder, Rows};
use freshet_entity::{
    article, article_change, former_slug, once_numbered_article, published_tally,
};
use sea_orm::DerivePartialModel;
use serde::{Deserialize, Serialize};

use crate::{
    app::latest,
    calendar::Millis,
    text::{
        body::{Format, Html, PlainText},
        slug,
    },
};

/// A reader's place among the changes of articles, and the latest place when they began.
pub type ChangeCursor = (i64, i64);

/// The ids of changed articles, the cursor after them, and whether there are more.
pub type ChangePage = (Vec<i64>, ChangeCursor, bool);

pub struct ArticleCache {
    pub summary: Rows<i64, ArticleSummary>,
    pub counts: Rows<i64, ArticleCounts>,
    pub body: Rows<i64, ArticleBody>,
    pub html: Rows<i64, Html>,
    pub meta: Rows<i64, ArticleMeta>,
    /// Both lead to an article's id.
    pub chosen_slug: Rows<String, i64>,
    pub former_slug: Rows<String, i64>,
    pub once_numbered: Rows<i64, ()>,
    pub newest: List<(), i64>,
    pub by_author: List<i64, i64>,
    pub drafts: List<i64, i64>,
    pub scheduled: List<(), (Millis, i64)>,
    /// By cursor and size. Anyone can make up cursors, so none reaches Redis.
    pub changes: Function<(Option<ChangeCursor>, u64), ChangePage>,
}

impl ArticleCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        use article::Column::{
            AuthorId, HiddenPublishedAt, Id, PagePublishedAt, PublishedAt, ScheduledAt, Slug,
            UpdatedAt,
        };
        let html = |it: ArticleMarkup| Html::of_article(&it.body, Format::of(it.body_is_html));
        let articles = Self {
            summary: catalog.computed_rows("article", [Id], ArticleSummary::new),
            counts: catalog.rows("article_counts", [Id]),
            body: catalog.rows("article_body", [Id]),
            html: catalog.computed_rows("article_html", [Id], html),
            meta: catalog.rows("article_meta", [Id]),
            chosen_slug: catalog.computed_rows("chosen_slug", [Slug], |it: ArticleId| it.id),
            former_slug: catalog.computed_rows(
                "former_slug",
                [former_slug::Column::Slug],
                |it: former_slug::Model| it.article_id,
            ),
            once_numbered: catalog.computed_rows(
                "once_numbered",
                [once_numbered_article::Column::ArticleId],
                |_: once_numbered_article::Model| (),
            ),
            newest: newest_first(catalog.list("articles"))
                .length_from(published_tally::Column::Amount)
                .declare(),
            by_author: newest_first(catalog.list("author_articles").partition_by(AuthorId))
                .declare(),
            drafts: latest(catalog.list("drafts"), AuthorId, UpdatedAt, Id)
                .where_null(PublishedAt)
                .where_null(PagePublishedAt)
                .where_null(HiddenPublishedAt)
                .declare(),
            scheduled: catalog
                .list("scheduled")
                .where_not_null(ScheduledAt)
                .asc(ScheduledAt)
                .asc(Id)
                .declare(),
            changes: catalog
                .function("changes")
                .reads_table(article_change::Entity)
                .process_only()
                .declare(),
        };
        catalog.fill_together(articles.summary, articles.counts);
        articles
    }
}

/// Ends a list's order, and keeps it to published articles.
pub fn newest_first(list: ListBuilder<'_>) -> ListBuilder<'_> {
    use article::Column::{Id, PublishedAt};
    list.where_not_null(PublishedAt).desc(PublishedAt).desc(Id)
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
struct ArticleSource {
    id: i64,
    author_id: i64,
    title: String,
    body: String,
    tags: String,
    cover_url: Option<String>,
    published_at: Option<Millis>,
    scheduled_at: Option<Millis>,
    created_at: Millis,
    updated_at: Millis,
    version: i32,
    slug: Option<String>,
    excerpt: Option<String>,
    body_is_html: bool,
    canonical_url: Option<String>,
    first_published_at: Option<Millis>,
    hidden_by: i32,
    hidden_published_at: Option<Millis>,
    comments_closed: bool,
    is_page: bool,
    page_published_at: Option<Millis>,
    pinned_at: Option<Millis>,
}

/// What a list shows of an article. The excerpt is computed here, so that it follows any writer's edit.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct ArticleSummary {
    pub id: i64,
    pub author_id: i64,
    pub title: String,
    pub excerpt: String,
    pub reading_minutes: i32,
    pub tags: Vec<String>,
    pub cover_url: Option<String>,
    pub published_at: Option<Millis>,
    pub scheduled_at: Option<Millis>,
    pub created_at: Millis,
    pub updated_at: Millis,
    pub version: i32,
    // Most articles have none of these, and a page parses twenty summaries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen_slug: Option<String>,
    #[serde(default, skip_serializing_if = "Format::is_markdown")]
    pub body_format: Format,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub canonical_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published_before_at: Option<Millis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden_published_at: Option<Millis>,
    /// The column of that name, while the article is hidden.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden_by: Option<i32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub comments_closed: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_page: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page_published_at: Option<Millis>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_pinned: bool,
}

impl ArticleSummary {
    fn new(source: ArticleSource) -> Self {
        let body_format = Format::of(source.body_is_html);
        let text = PlainText::new(&source.body, body_format);
        let public_date = source.published_at.or(source.page_published_at);
        let hidden_published_at = source.hidden_published_at.filter(|_| public_date.is_none());
        Self {
            id: source.id,
            author_id: source.author_id,
            title: source.title,
            excerpt: source.excerpt.unwrap_or_else(|| text.excerpt()),
            reading_minutes: text.reading_minutes(),
            tags: serde_json::from_str(&source.tags).unwrap_or_default(),
            cover_url: source.cover_url,
            published_at: source.published_at,
            scheduled_at: source.scheduled_at,
            created_at: source.created_at,
            updated_at: source.updated_at,
            version: source.version,
            chosen_slug: source.slug,
            body_format,
            canonical_url: source.canonical_url,
            published_before_at: source.first_published_at,
            hidden_published_at,
            hidden_by: hidden_published_at.map(|_| source.hidden_by),
            comments_closed: source.comments_closed || source.is_page,
            is_page: source.is_page,
            page_published_at: source.page_published_at,
            is_pinned: source.pinned_at.is_some(),
        }
    }

    pub fn slug(&self) -> String {
        self.chosen_slug.clone().unwrap_or_else(|| slug::make(&self.title, self.id))
    }

    /// Whether it is a post or a page that everyone sees.
    pub fn is_public(&self) -> bool {
        self.published_at.or(self.page_published_at).is_some()
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden_published_at.is_some()
    }

    /// When it was published, even if it has been hidden since.
    pub fn date(&self) -> Option<Millis> {
        self.published_at.or(self.page_published_at).or(self.hidden_published_at)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "article::Entity")]
pub struct ArticleCounts {
    pub like_count: i32,
    pub comment_count: i32,
    pub repost_count: i32,
}

#[derive(Default, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "article::Entity")]
pub struct ArticleBody {
    pub body: String,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
pub struct ArticleMarkup {
    pub body: String,
    pub body_is_html: bool,
}

#[derive(Default, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "article::Entity")]
pub struct ArticleMeta {
    pub meta: Option<String>,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "article::Entity")]
struct ArticleId {
    id: i64,
}
