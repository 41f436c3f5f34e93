//! Removes the images that nothing has referred to for a month.
//!
//! Any writer may put an image's address in a text, so there is no count of uses to trust. A sweep reads the texts.
//! The month covers text that is still in a writer's browser, and an address that moves while a sweep is reading.

use foldhash::HashSet;
use freshet_cache::sql;
use freshet_entity::image_file::{Column, Entity, Model};
use freshet_host::{Database, LockKey, Result};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, QueryFilter};

use super::store::ImageStore;
use crate::{
    calendar,
    calendar::{DAY, Millis},
    dialect,
    text::image_name::{FOLDER, ImageName},
};

const GRACE: Millis = 30 * DAY;
const ROWS_AT_ONCE: usize = 200;
/// Each table with the columns that can hold an address.
const TEXTS: [(&str, &[&str]); 4] = [
    ("articles", &["body", "cover_url", "meta"]),
    ("comments", &["body"]),
    ("users", &["avatar_url", "bio"]),
    ("publication_settings", &["logo_url", "menu"]),
];

pub async fn sweep(db: &Database, store: &ImageStore) -> Result<()> {
    let (files, now) = (Entity::find().all(db.pool()).await?, calendar::now());
    if files.is_empty() {
        return Ok(());
    }
    let used = used_images(db.pool()).await?;
    for file @ Model { name, unused_since } in &files {
        let is_used = ImageName::of_file(name).is_none_or(|image| used.contains(&image.hash));
        match (is_used, unused_since) {
            (true, Some(_)) => mark(db, name, None).await?,
            (false, None) => mark(db, name, Some(now)).await?,
            (false, Some(since)) if since + GRACE < now => remove(db, store, file).await?,
            _ => {}
        }
    }
    Ok(())
}

/// It goes by ranges of ids, so that no statement reads a whole table in search of a few.
async fn used_images(db: &impl ConnectionTrait) -> Result<HashSet<u128>> {
    let mut used = HashSet::default();
    for (table, columns) in TEXTS {
        let (integer, mut after) = (dialect::of(db).integer_type(), i64::MIN);
        let next = |after| {
            sql!(
                "SELECT CAST(id AS {integer}) FROM {table} WHERE id > " {after} " ORDER BY {table}.id LIMIT {ROWS_AT_ONCE}"
            )
        };
        while let Some(last) = next(after).all::<i64>(db).await?.pop() {
            for column in columns {
                let texts = sql!(
                    "SELECT {column} FROM {table} WHERE id > " {after} " AND id <= " {last} " AND {column} LIKE '%{FOLDER}%'"
                );
                used.extend(
                    texts.all::<String>(db).await?.iter().flat_map(|it| ImageName::hashes_in(it)),
                );
            }
            after = last;
        }
    }
    Ok(used)
}

async fn mark(db: &Database, name: &str, unused_since: Option<Millis>) -> Result<()> {
    let step = |tx| async move {
        let update = Entity::update_many().col_expr(Column::UnusedSince, unused_since.into());
        Ok(update.filter(Column::Name.eq(name)).exec(&tx).await.map(drop)?)
    };
    db.step(LockKey::None, step).await
}

async fn remove(
    db: &Database,
    store: &ImageStore,
    Model { name, unused_since }: &Model,
) -> Result<()> {
    let step = |tx| async move {
        // An upload of the same image may have renewed it.
        let unchanged = Entity::delete_by_id(name).filter(Column::UnusedSince.eq(*unused_since));
        match unchanged.exec(&tx).await?.rows_affected {
            0 => Ok(()),
            _ => store.erase(&tx, name).await,
        }
    };
    db.step(LockKey::None, step).await
}
