//! A publication or repost of a published article. Triggers derive these from `articles` and `reposts`.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "activities")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub article_id: i64,
    /// 0 for the publication itself.
    #[sea_orm(primary_key, auto_increment = false)]
    pub reposter_id: i64,
    /// The author or the reposter.
    pub actor_id: i64,
    pub happened_at: i64,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
