//! The records of images. Their bytes go through the store, and not straight into a table.

use std::io::Write;

use anyhow::{Result, ensure};
use freshet_entity::{image_content, image_file};
use indicatif::ProgressBar;
use sea_orm::{DatabaseTransaction, EntityTrait, PaginatorTrait, QueryOrder};

use super::{
    record::{ImageFile, Record},
    spool::Spool,
};
use crate::images::ImageStore;

pub async fn export(
    tx: &DatabaseTransaction,
    store: &ImageStore,
    output: &mut impl Write,
) -> Result<()> {
    let files = image_file::Entity::find().order_by_asc(image_file::Column::Name).all(tx).await?;
    let (mut missing, mut found) = (Vec::new(), 0);
    for image_file::Model { name, unused_since } in files {
        match store.read(tx, &name).await? {
            Some(bytes) => {
                found += 1;
                Record::Image(ImageFile::new(name, &bytes)).write(output)?;
            }
            // A sweep may have removed it since the snapshot, or its upload has failed.
            None if unused_since.is_some() && !store.is_database() => {}
            None => missing.push(name),
        }
    }
    if let Some(name) = missing.first() {
        // One lost file must not stop every backup, but a store that has none is the wrong one.
        let has_store_any = found > image_content::Entity::find().count(tx).await?;
        ensure!(has_store_any, "the image {name} was not found; give the servers' --media-store");
    }
    for name in missing {
        tracing::warn!("--media-store lacks the image {name}, which is left out");
    }
    Ok(())
}

/// A file that the site has already is no duplicate, since its name says what is in it.
pub async fn load(
    tx: &DatabaseTransaction,
    store: &ImageStore,
    spool: &Spool,
    progress: &ProgressBar,
) -> Result<()> {
    for spooled in spool.read()? {
        if let Record::Image(image) = spooled?.record {
            store.add_within(tx, &image.into_file()?).await?;
            progress.inc(1);
        }
    }
    Ok(())
}
