//! The cached rows. Bodies and busy counters stand apart, so that a list carries no bodies, and a like
//! or a view refills a few bytes.

use freshet_cache::Catalog;
use freshet_entity::{
    article, bookmark, comment, follow, former_slug, like, once_numbered_article, repost, session,
    tag, user,
};
use sea_orm::DerivePartialModel;
use serde::{Deserialize, Serialize};

use crate::{
    calendar::Millis,
    text::body::{Format, Html, PlainText},
};

type ById<V> = freshet_cache::Rows<i64, V>;
type ByText<V> = freshet_cache::Rows<String, V>;
/// Whether a user has done something to an article or to another user.
type Pair = freshet_cache::Rows<(i64, i64), ()>;

pub struct Rows {
    pub article: ById<ArticleSummary>,
    pub article_counts: ById<ArticleCounts>,
    pub article_views: ById<ArticleViews>,
    pub article_body: ById<ArticleBody>,
    pub article_html: ById<Html>,
    pub article_meta: ById<ArticleMeta>,
    /// Both lead to an article's id.
    pub chosen_slug: ByText<i64>,
    pub former_slug: ByText<i64>,
    pub once_numbered: ById<()>,
    pub comment: ById<comment::Model>,
    pub comment_html: ById<String>,
    pub user: ById<UserProfile>,
    pub user_counts: ById<UserCounts>,
    pub handle: ByText<UserId>,
    pub session: ByText<session::Model>,
    pub tag: ByText<TagCount>,
    /// By article and reposter.
    pub reposted_at: freshet_cache::Rows<(i64, i64), Millis>,
    pub like: Pair,
    pub bookmark: Pair,
    pub repost: Pair,
    pub follow: Pair,
}

impl Rows {
    pub fn declare(catalog: &mut Catalog) -> Self {
        let (article, comment, user) =
            ([article::Column::Id], [comment::Column::Id], [user::Column::Id]);
        macro_rules! pair {
            ($entity:ident, $target:ident) => {
                catalog.computed_rows(
                    stringify!($entity),
                    [$entity::Column::UserId, $entity::Column::$target],
                    |_: $entity::Model| (),
                )
            };
        }
        let rows = Self {
            article: catalog.computed_rows("article", article, ArticleSummary::new),
            article_counts: catalog.rows("article_counts", article),
            article_views: catalog.rows("article_views", article),
            article_body: catalog.rows("article_body", article),
            article_html: catalog.computed_rows("article_html", article, |it: ArticleMarkup| {
                Html::of_article(&it.body, Format::of(it.body_is_html))
            }),
            article_meta: catalog.rows("article_meta", article),
            chosen_slug: catalog.computed_rows(
                "chosen_slug",
                [article::Column::Slug],
                |it: ArticleId| it.id,
            ),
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
            comment: catalog.rows("comment", comment),
            comment_html: catalog.computed_rows("comment_html", comment, |it: CommentBody| {
                Html::of_comment(it.id, &it.body)
            }),
            user: catalog.rows("user", user),
            user_counts: catalog.rows("user_counts", user),
            handle: catalog.rows("handle", [user::Column::Handle]),
            session: catalog.rows("session", [session::Column::TokenHash]),
            tag: catalog.rows("tag", [tag::Column::Name]),
            reposted_at: catalog.computed_rows(
                "reposted_at",
                [repost::Column::ArticleId, repost::Column::UserId],
                |it: repost::Model| it.created_at,
            ),
            like: pair!(like, ArticleId),
            bookmark: pair!(bookmark, ArticleId),
            repost: pair!(repost, ArticleId),
            follow: pair!(follow, TargetId),
        };
        catalog.fill_together(rows.article, rows.article_counts);
        rows
    }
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
}

impl ArticleSummary {
    fn new(source: ArticleSource) -> Self {
        let body_format = Format::of(source.body_is_html);
        let text = PlainText::new(&source.body, body_format);
        let hidden_published_at =
            source.hidden_published_at.filter(|_| source.published_at.is_none());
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
            comments_closed: source.comments_closed,
        }
    }

    pub fn is_hidden(&self) -> bool {
        self.hidden_published_at.is_some()
    }

    /// When it was published, even if it has been hidden since.
    pub fn date(&self) -> Option<Millis> {
        self.published_at.or(self.hidden_published_at)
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
pub struct ArticleViews {
    pub view_count: i64,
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

#[derive(DerivePartialModel)]
#[sea_orm(entity = "comment::Entity")]
struct CommentBody {
    id: i64,
    body: String,
}

/// A user, without the password's hash and the email address, which never reach Redis.
#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "user::Entity")]
pub struct UserProfile {
    pub id: i64,
    pub handle: String,
    pub name: String,
    pub bio: Option<String>,
    pub avatar_url: Option<String>,
    pub moderator: bool,
    pub role_rank: i32,
    pub suspended_until: Option<Millis>,
    pub content_hidden: bool,
    pub created_at: Millis,
}

#[derive(Clone, Copy, Default, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "user::Entity")]
pub struct UserCounts {
    pub article_count: i32,
    pub follower_count: i32,
    pub following_count: i32,
}

#[derive(DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "user::Entity")]
pub struct UserId {
    pub id: i64,
}

#[derive(Default, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "tag::Entity")]
pub struct TagCount {
    pub article_count: i32,
}
