//! Where an imported article's image was on the old blog.

use sea_orm::entity::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "former_image_paths")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    /// Decoded, and without a leading slash.
    pub path: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub article_id: i64,
    /// The name of its widest file.
    pub image: String,
}

#[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
