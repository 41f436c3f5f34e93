//! Where the bytes of images are. The database always lists the files, so that backups and sweeps know them.
//!
//! A file is listed before it is written, and is erased while its row is locked. The other way round:
//!
//! 1. An upload writes a file that is there already, and has long been unused.
//! 2. A sweep removes its row and its bytes.
//! 3. The upload lists it, and answers.

use std::sync::Arc;

use anyhow::{Context, bail};
use bytes::Bytes;
use freshet_entity::{image_content, image_file};
use freshet_host::{Database, Error, LockKey, Result};
use object_store::{
    ObjectStore, ObjectStoreExt, RetryConfig, aws::AmazonS3Builder, local::LocalFileSystem,
    prefix::PrefixStore,
};
use sea_orm::{ConnectionTrait, EntityTrait, IntoActiveModel, sea_query::OnConflict};
use url::Url;

use super::preparing::File;

/// By default the database. Files that it has are still found there once a folder or a bucket is named.
#[derive(Clone, Default)]
pub struct ImageStore(Option<Arc<dyn ObjectStore>>);

impl ImageStore {
    /// Takes a folder, or a `file://` or `s3://` URL. A bucket's keys, region and endpoint come from `AWS_*` variables.
    pub fn at(address: &str) -> anyhow::Result<Self> {
        let store = match Url::parse(address) {
            Ok(url) if url.scheme() == "s3" => bucket(&url)?,
            Ok(url) => match url.to_file_path() {
                Ok(path) if url.scheme() == "file" => folder(&path)?,
                _ => bail!("give a folder, or an address such as s3://bucket/images"),
            },
            Err(_) => folder(address.as_ref())?,
        };
        Ok(Self(Some(store)))
    }

    pub(crate) fn is_database(&self) -> bool {
        self.0.is_none()
    }

    /// It holds no transaction while it waits for a bucket.
    pub(super) async fn add(&self, db: &Database, file: &File) -> Result<()> {
        db.transaction(LockKey::None, |tx| async move { self.write_rows(&tx, file).await }).await?;
        self.write_object(file).await
    }

    /// The same as part of an import, which is all one transaction.
    pub(crate) async fn add_within(&self, tx: &impl ConnectionTrait, file: &File) -> Result<()> {
        self.write_rows(tx, file).await?;
        self.write_object(file).await
    }

    pub(crate) async fn read(
        &self,
        db: &impl ConnectionTrait,
        name: &str,
    ) -> Result<Option<Bytes>> {
        if let Some(row) = image_content::Entity::find_by_id(name).one(db).await? {
            return Ok(Some(row.content.into()));
        }
        let Some(store) = &self.0 else { return Ok(None) };
        unless_missing(async { store.get(&name.into()).await?.bytes().await }.await)
    }

    /// The caller has deleted its row of `image_files` in `tx`.
    pub(super) async fn erase(&self, tx: &impl ConnectionTrait, name: &str) -> Result<()> {
        image_content::Entity::delete_by_id(name).exec(tx).await?;
        let Some(store) = &self.0 else { return Ok(()) };
        unless_missing(store.delete(&name.into()).await).map(drop)
    }

    async fn write_rows(
        &self,
        tx: &impl ConnectionTrait,
        File { name, bytes }: &File,
    ) -> Result<()> {
        let listing =
            image_file::Model { name: name.clone(), unused_since: None }.into_active_model();
        let mut or_renew = OnConflict::column(image_file::Column::Name);
        or_renew.update_column(image_file::Column::UnusedSince);
        image_file::Entity::insert(listing)
            .on_conflict(or_renew)
            .exec_without_returning(tx)
            .await?;
        if self.is_database() {
            let content = image_content::Model { name: name.clone(), content: bytes.clone() };
            let mut or_keep = OnConflict::column(image_content::Column::Name);
            or_keep.update_column(image_content::Column::Name);
            let insert = image_content::Entity::insert(content.into_active_model());
            insert.on_conflict(or_keep).exec_without_returning(tx).await?;
        }
        Ok(())
    }

    async fn write_object(&self, File { name, bytes }: &File) -> Result<()> {
        let Some(store) = &self.0 else { return Ok(()) };
        store.put(&name.as_str().into(), bytes.clone().into()).await.map(drop).map_err(failure)
    }
}

fn folder(path: &std::path::Path) -> anyhow::Result<Arc<dyn ObjectStore>> {
    std::fs::create_dir_all(path)
        .with_context(|| format!("cannot make the folder {}", path.display()))?;
    Ok(Arc::new(LocalFileSystem::new_with_prefix(path)?))
}

fn bucket(url: &Url) -> anyhow::Result<Arc<dyn ObjectStore>> {
    // The default goes on for three minutes, and someone is waiting.
    let retry = RetryConfig { max_retries: 2, ..RetryConfig::default() };
    let bucket = AmazonS3Builder::from_env().with_url(url.as_str()).with_retry(retry).build()?;
    Ok(Arc::new(PrefixStore::new(bucket, object_store::path::Path::from_url_path(url.path())?)))
}

fn unless_missing<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        outcome => outcome.map(Some).map_err(failure),
    }
}

/// The store's own words go to the log.
fn failure(error: object_store::Error) -> Error {
    tracing::error!(%error, "--media-store failed");
    Error::Unavailable("the store of images has failed")
}
