//! An article: published, scheduled, hidden, or with none of those times a draft.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "articles")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub author_id: i64,
    pub title: String,
    pub body: String,
    /// A JSON array of names, in the author's order.
    pub tags: String,
    pub cover_url: Option<String>,
    /// Set exactly while the article is a public post.
    pub published_at: Option<i64>,
    pub scheduled_at: Option<i64>,
    pub created_at: i64,
    pub updated_at: i64,
    pub version: i32,
    pub like_count: i32,
    pub comment_count: i32,
    pub repost_count: i32,
    /// The sum of the three counts above. The database computes it, so never set it.
    pub heat: i32,
    pub view_count: i64,
    /// In place of the slug that is made from the title.
    #[sea_orm(unique)]
    pub slug: Option<String>,
    /// In place of the excerpt that is made from the body.
    pub excerpt: Option<String>,
    pub body_is_html: bool,
    pub canonical_url: Option<String>,
    /// A JSON object.
    pub meta: Option<String>,
    /// The earliest `published_at` that it had before its present one.
    pub first_published_at: Option<i64>,
    /// A hash of what it was in the blog that it was imported from.
    pub origin: Option<String>,
    /// The sum of 1 if a moderator has hidden it, and 2 if its author's suspension has.
    pub hidden_by: i32,
    /// Holds `published_at` while it is hidden.
    pub hidden_published_at: Option<i64>,
    pub comments_closed: bool,
    /// A standing page, such as About.
    pub is_page: bool,
    /// What a page has in place of `published_at`, which keeps it out of every list and count.
    pub page_published_at: Option<i64>,
    pub pinned_at: Option<i64>,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
