//! The ways in which the community's commands open its database.

use crate::storage::Storage;
use anyhow::{Context, Result, bail, ensure};
use freshet_community::{
    ImageStore, Occupants, has_pending_migrations, is_community_name, migrate, set_search_language,
};
use freshet_host::{Database, Purpose};

const TABLES_NAMED: usize = 3;

impl Storage {
    /// Opens the database, and migrates it if that is allowed.
    pub async fn prepare(&self) -> Result<Database> {
        let (db, has_community) = self.connect().await?;
        // A replica may yet become the primary, and until then the instance says what is wrong.
        let is_primary = self.is_primary(&db).await?;
        if is_primary && !self.no_migrate {
            migrate(&db).await
        } else {
            self.ensure_migrated(&db, has_community).await
        }?;
        if let Some(language) = self.community.search_language.filter(|_| is_primary) {
            set_search_language(&db, language).await?;
        }
        Ok(db)
    }

    pub fn images(&self) -> Result<ImageStore> {
        let named = self.community.media_store.as_deref().map(ImageStore::at).transpose();
        Ok(named.context("correct --media-store")?.unwrap_or_default())
    }

    pub async fn migrate(&self) -> Result<()> {
        let (db, _) = self.connect().await?;
        self.is_primary(&db).await?;
        migrate(&db).await
    }

    /// Opens a database that must be migrated already.
    pub async fn open(&self) -> Result<Database> {
        let url = self.url()?;
        ensure!(
            url.may_exist(),
            "there is no database at {url}; run `{}`, or correct --database-url",
            self.command("migrate")
        );
        let (db, has_community) = self.connect().await?;
        self.ensure_migrated(&db, has_community).await.map(|()| db)
    }

    /// Neither creates a database nor migrates one. `None` if there is no community yet.
    pub async fn open_if_any(&self) -> Result<Option<Database>> {
        if !self.url()?.may_exist() {
            return Ok(None);
        }
        match self.inspect().await? {
            (db, true) => self.ensure_migrated(&db, true).await.map(|()| Some(db)),
            (_, false) => Ok(None),
        }
    }

    /// Also says whether the database has a community.
    async fn connect(&self) -> Result<(Database, bool)> {
        let (url, mut has_community) = (self.url()?, false);
        if url.may_exist() {
            let reader;
            (reader, has_community) = self.inspect().await?;
            if !url.is_file() {
                return Ok((reader, has_community));
            }
            reader.close().await?;
        }
        Ok((Database::connect(&url, Purpose::Command).await?, has_community))
    }

    /// Refuses another application's database, whose SQLite file it leaves just as it is.
    async fn inspect(&self) -> Result<(Database, bool)> {
        let url = self.url()?;
        let db = Database::connect(&url, Purpose::Reading).await?;
        let Occupants::Others(tables) = Occupants::of(&db).await? else {
            return Ok((db, true));
        };
        let to_serve = format!(
            "to serve its tables, give --tables FILE, which `{} > freshet.toml` writes",
            self.command("reflect")
        );
        match tables.iter().find(|it| is_community_name(it)) {
            Some(taken) if self.community.beside_other_tables => bail!(
                "the database at {url} has its own `{taken}`, which the community needs; \
                 give the community another --database-url, or {to_serve}"
            ),
            _ if self.community.beside_other_tables || tables.is_empty() => Ok((db, false)),
            _ => bail!(
                "the database at {url} has other tables ({}) and no community; {to_serve}; \
                 or to add the community's tables to it, give --beside-other-tables",
                some_of(&tables)
            ),
        }
    }

    async fn ensure_migrated(&self, db: &Database, has_community: bool) -> Result<()> {
        let words = if self.community.beside_other_tables {
            "migrate --beside-other-tables"
        } else {
            "migrate"
        };
        ensure!(
            has_community && !has_pending_migrations(db.pool()).await?,
            "the database is not migrated; run `{}`",
            self.command(words)
        );
        Ok(())
    }
}

fn some_of(tables: &[String]) -> String {
    match tables.split_at_checked(TABLES_NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => tables.join(", "),
    }
}
