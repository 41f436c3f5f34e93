//! A row of its own, so that a view refills nothing else.

use freshet_cache::{Catalog, Rows};
use freshet_entity::article;
use sea_orm::DerivePartialModel;
use serde::{Deserialize, Serialize};

pub struct ViewCache {
    pub count: Rows<i64, ArticleViews>,
}

#[derive(Default, DerivePartialModel, Serialize, Deserialize)]
#[sea_orm(entity = "article::Entity")]
pub struct ArticleViews {
    pub view_count: i64,
}

impl ViewCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self { count: catalog.rows("article_views", [article::Column::Id]) }
    }
}
