//! Pins and unpins. Neither makes a new version, so neither disturbs an edit.

use freshet_entity::article::{Column, Entity};
use freshet_host::{Error, Result};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::{
    access::{Caller, Right},
    app::{App, lock_key},
    articles,
    articles::NO_ARTICLE,
    calendar,
    id::NodeKind,
    moderation_log,
};

pub async fn set(app: &App, caller: &Caller, id: i64, is_pinned: bool) -> Result<()> {
    caller.role.require(Right::Pin)?;
    app.write(lock_key::article(id), |tx| async move {
        if articles::lock_visible(&tx, caller, id).await?.ok_or(NO_ARTICLE)?.is_page {
            return Err(Error::invalid("id", "is a standing page; put that in the site's menu"));
        }
        let (action, must_change) = match is_pinned {
            true => ("pinArticle", Column::PinnedAt.is_null()),
            false => ("unpinArticle", Column::PinnedAt.is_not_null()),
        };
        let update =
            Entity::update_many().col_expr(Column::PinnedAt, is_pinned.then(calendar::now).into());
        if update.filter(Column::Id.eq(id)).filter(must_change).exec(&tx).await?.rows_affected > 0 {
            moderation_log::record(&tx, Some(caller), action, NodeKind::Article.id(id), None)
                .await?;
        }
        Ok(())
    })
    .await
}
