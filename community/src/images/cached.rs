use freshet_cache::{Catalog, List, Rows};
use freshet_entity::{former_image_path, image_file};
use sea_orm::DerivePartialModel;

use crate::validation;

pub struct ImageCache {
    pub files: Rows<String, ()>,
    /// For a path on an old blog, each article that had an image there, with that image's name.
    pub former_uses: List<String, (i64, String)>,
}

#[derive(DerivePartialModel)]
#[sea_orm(entity = "image_file::Entity")]
struct FileName {
    #[expect(dead_code, reason = "a model needs a column, and only the row's existence is kept")]
    name: String,
}

impl ImageCache {
    /// Whether a path fits its column.
    pub fn can_have_been_at(path: &str) -> bool {
        validation::text("path", path, 1..=255).is_ok()
    }

    pub fn declare(catalog: &mut Catalog) -> Self {
        use former_image_path::Column::{ArticleId, Image, Path};
        Self {
            files: catalog.computed_rows(
                "image_file",
                [image_file::Column::Name],
                |_: FileName| (),
            ),
            former_uses: catalog
                .list("former_image_uses")
                .partition_by(Path)
                .asc(ArticleId)
                .asc(Image)
                .declare(),
        }
    }
}
