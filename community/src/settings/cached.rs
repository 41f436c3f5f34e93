use std::sync::Arc;

use freshet_cache::{Catalog, Loader, Rows};
use freshet_entity::publication_settings::Column;
use freshet_host::Result;

use super::values::{ONLY_ROW, SiteSettings};

pub struct SettingsCache(Rows<i32, SiteSettings>);

impl SettingsCache {
    pub fn declare(catalog: &mut Catalog) -> Self {
        Self(catalog.computed_rows("site_settings", [Column::Id], SiteSettings::of))
    }

    pub async fn get(&self, loader: &Loader) -> Result<Arc<SiteSettings>> {
        Ok(loader.load(self.0, &ONLY_ROW).await?.unwrap_or_default())
    }
}
