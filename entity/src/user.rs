//! An account.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "users")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    /// Lower case.
    #[sea_orm(unique)]
    pub handle: String,
    pub name: String,
    pub bio: Option<String>,
    pub avatar_url: Option<String>,

    /// Argon2id in the PHC format. Without one, the user cannot sign in.
    pub password_hash: Option<String>,
    pub created_at: i64,
    /// Published articles only.
    pub article_count: i32,
    pub follower_count: i32,
    pub following_count: i32,
    /// A hash of what it was in the blog that it was imported from.
    pub origin: Option<String>,
    /// 0 to 4 for member, author, moderator, editor and admin.
    pub role_rank: i32,
    /// Counted only where newcomers are limited. Deleting does not lower them.
    pub first_day_articles: i32,
    pub first_day_comments: i32,
    /// A hash of the issuer and subject by which an outside provider knows the user.
    #[sea_orm(unique)]
    pub outside_id: Option<String>,
    /// Confirmed.
    pub email: Option<String>,
    /// Of the address in lower case. Unlike that, it may show in a database's errors.
    #[sea_orm(unique)]
    pub email_hash: Option<String>,
    /// `i64::MAX` for a suspension without an end.
    pub suspended_until: Option<i64>,
    /// Whether the suspension hides what the user wrote.
    pub content_hidden: bool,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
