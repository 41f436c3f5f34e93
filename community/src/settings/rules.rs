//! Changes the settings.

use freshet_entity::publication_settings::{Column, Entity};
use freshet_host::{LockKey, Result};
use sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel, sea_query::OnConflict};

use super::values::{Link, ONLY_ROW, SiteSettings};
use crate::{
    access::{Caller, Right},
    app::App,
    moderation_log,
};

/// `None` keeps a field, and `Some(None)` clears it.
#[derive(Clone)]
pub struct SettingsEdit {
    pub name: Option<String>,
    pub description: Option<Option<String>>,
    pub logo_url: Option<Option<String>>,
    pub language: Option<String>,
    pub menu: Option<Vec<Link>>,
}

pub async fn update(app: &App, caller: &Caller, edit: &SettingsEdit) -> Result<()> {
    caller.role.require(Right::ChangeSettings)?;
    app.write(LockKey::None, |tx| async move {
        // This makes the row or locks it, so that of two edits of different fields both hold.
        let mut or_lock = OnConflict::column(Column::Id);
        or_lock.update_column(Column::Id);
        let first = SiteSettings::default().into_row()?.into_active_model();
        Entity::insert(first).on_conflict(or_lock).exec_without_returning(&tx).await?;

        let before =
            Entity::find_by_id(ONLY_ROW).one(&tx).await?.map(SiteSettings::of).unwrap_or_default();
        let after = edit.clone().applied_to(before.clone());
        if after == before {
            return Ok(());
        }
        Entity::update_many()
            .set(after.into_row()?.into_active_model().reset_all())
            .exec(&tx)
            .await?;
        moderation_log::record(&tx, Some(caller), "updateSite", "Site".to_owned(), None).await
    })
    .await
}

impl SettingsEdit {
    fn applied_to(self, before: SiteSettings) -> SiteSettings {
        SiteSettings {
            name: self.name.unwrap_or(before.name),
            description: self.description.unwrap_or(before.description),
            logo_url: self.logo_url.unwrap_or(before.logo_url),
            language: self.language.unwrap_or(before.language),
            menu: self.menu.unwrap_or(before.menu),
        }
    }
}
