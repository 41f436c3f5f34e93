//! What the commands of `--tables` do.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use freshet_cache::{Audit, Redis};
use freshet_host::Database;
use sea_orm::ConnectionTrait;

use crate::{
    api, cached, databases, explanation,
    file::File,
    follow::Plan,
    install::Installation,
    model,
    model::Model,
    reflect::{Reflection, Scope},
    serving::Service,
};

/// A `--tables` file, with each name in it looked for in its database.
pub struct TablesFile {
    path: PathBuf,
    model: &'static Model,
}

/// Writes a first file for a database. This only reads.
pub async fn reflect(db: &Database, scope: Scope) -> Result<Reflection> {
    crate::reflect::reflect(db.pool(), &databases::read_structure(db).await?, scope).await
}

/// Adds to a file the tables and columns that the database has gained, all closed, and says what they are. The file is
/// replaced whole or not at all.
pub async fn update(db: &Database, path: &Path, scope: Scope) -> Result<Vec<String>> {
    let (file, structure) = (File::read(path)?, databases::read_structure(db).await?);
    let Reflection { toml, warnings } =
        crate::reflect::update(db.pool(), &structure, &file, scope).await?;
    if toml != file.text {
        // Some ways to write a file, such as `tables = { … }`, leave no place for more.
        let is_valid = toml.parse::<toml::Table>();
        is_valid.with_context(|| {
            format!("cannot add to {}; give each table a `[tables.NAME]` section", file.path)
        })?;
        replace(&path.canonicalize()?, &toml)
            .with_context(|| format!("cannot write {}", file.path))?;
    }
    Ok(warnings)
}

fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let mut next = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    next.write_all(text.as_bytes())?;
    next.as_file().set_permissions(path.metadata()?.permissions())?;
    next.as_file().sync_all()?;
    next.persist(path)?;
    Ok(())
}

/// Abandons all that the instances have cached.
pub async fn reset_cache(db: &Database) -> Result<()> {
    if let Some(site) = databases::of(db.backend()).installed_site(db.pool()).await? {
        db.pool().execute_unprepared(&site.resetting()).await?;
    }
    Ok(())
}

impl TablesFile {
    /// The database is opened only if the file can be read, and is closed again.
    pub async fn load(path: &Path, open: impl Future<Output = Result<Database>>) -> Result<Self> {
        let (file, db) = (File::read(path)?, open.await?);
        let structure =
            databases::read_structure(&db).await.context("cannot read the database's tables")?;
        db.close().await?;
        Ok(Self { path: path.to_owned(), model: model::load(&file, structure)? })
    }

    /// A message for each of its names that the database lacks.
    pub fn losses(&self) -> &[String] {
        &self.model.losses
    }

    /// A message for each column whose type is not the one that it records.
    pub fn retypings(&self) -> &[String] {
        &self.model.retypings
    }

    /// What it allows, or fails to allow, that was probably not meant.
    pub fn warnings(&self) -> Vec<String> {
        crate::exposure::warnings(self.model)
    }

    /// Its GraphQL schema.
    pub fn sdl(&self) -> Result<String> {
        let (_, caches) = cached::declare(self.model);
        Ok(api::schema(self.model, caches)?.sdl())
    }

    /// What the database needs for these tables to be cached.
    pub fn installation(&self) -> Installation {
        let (catalog, _) = cached::declare(self.model);
        Installation { plan: Some(Plan::of(self.model, &catalog)) }
    }

    /// Fails if some tables need a token, and the server would take none.
    pub fn service(&self, takes_tokens: bool) -> Result<Service> {
        Service::of(&self.path, self.model, takes_tokens)
    }

    /// Says for each table who may read and write it, and how many rows `user` and an anonymous caller can. `claims` are those of
    /// the user's JWT.
    pub async fn explain(
        &self,
        db: &Database,
        user: Option<&str>,
        claims: serde_json::Map<String, serde_json::Value>,
    ) -> Result<String> {
        explanation::of(self.model, db.pool(), user, claims).await
    }

    /// Compares the cache with the tables. `None` if no running server shares one in that Redis, which is by
    /// default the one that they have recorded.
    pub async fn audit(&self, db: &Database, redis: Option<Redis>) -> Result<Option<Audit>> {
        let pool = db.pool();
        let Some(site) = databases::of(db.backend()).installed_site(pool).await? else {
            return Ok(None);
        };
        let Some(epoch) = site.epoch(pool).await? else { return Ok(None) };
        let (catalog, _) = cached::declare(self.model);
        catalog
            .check_guest(pool.clone(), redis, epoch)
            .await
            .context("give the instances' --redis-url (or `off`)")
    }
}
