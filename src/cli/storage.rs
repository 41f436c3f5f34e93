//! The flags that name a database, and the ways in which the community's commands open it.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, builder::BoolishValueParser};
use sea_orm::DbBackend;

use super::{advice, help};
use crate::{
    database::{
        Database, DatabaseUrl, Purpose, is_replicating, migrate,
        occupants::{Occupants, is_community_name},
    },
    finding::{Language, search::rebuild},
};

const DEFAULT_DATABASE: &str = "freshet.db";
const TABLES_NAMED: usize = 3;

#[derive(Args)]
pub struct Storage {
    /// A SQLite file, or a sqlite://, postgres:// or mysql:// URL
    #[arg(
        long,
        env = "FRESHET_DATABASE_URL",
        hide_env_values = true,
        global = true,
        default_value = DEFAULT_DATABASE,
        value_name = "URL"
    )]
    database_url: String,

    /// Fail if the tables or the triggers are not up to date, in place of migrating them
    #[arg(long, env = "FRESHET_NO_MIGRATE", global = true, value_parser = BoolishValueParser::new())]
    pub no_migrate: bool,

    /// Take a MySQL server for the primary though it replicates from another
    #[arg(long, env = "FRESHET_REPLICATING_PRIMARY", global = true, value_parser = BoolishValueParser::new())]
    replicating_primary: bool,

    /// Work on your own tables, as this file from `freshet reflect` describes them, in place of the community
    #[arg(long, env = "FRESHET_TABLES", global = true, value_name = "FILE", help_heading = help::OWN_TABLES)]
    pub tables: Option<PathBuf>,

    /// Add the community's tables to a database that has others
    #[arg(
        long,
        env = "FRESHET_BESIDE_OTHER_TABLES",
        global = true,
        value_parser = BoolishValueParser::new(),
        help_heading = help::COMMUNITY
    )]
    beside_other_tables: bool,

    /// The Snowball stemmer of search, or `none`; another one rebuilds the index [default: the last one given, at first english]
    #[arg(long, env = "FRESHET_SEARCH_LANGUAGE", global = true, value_name = "NAME", help_heading = help::COMMUNITY)]
    search_language: Option<Language>,
}

impl Storage {
    /// Not left to clap, whose errors would repeat the password.
    pub fn url(&self) -> Result<DatabaseUrl> {
        self.database_url.parse()
    }

    /// The whole command that does `words` to this database in this mode, for a message to advise.
    pub fn command(&self, words: &str) -> String {
        let mut command = format!("freshet {words}");
        if let Some(path) = &self.tables {
            command += &advice::flag("tables", &path.to_string_lossy());
        }
        if self.replicating_primary {
            command += " --replicating-primary";
        }
        if self.database_url != DEFAULT_DATABASE {
            command += &advice::flag("database-url", &self.database_url);
        }
        command
    }

    /// Opens the database, and migrates it if that is allowed.
    pub async fn prepare(&self) -> Result<Database> {
        let (db, has_community) = self.connect().await?;
        // A replica may yet become the primary, and until then the instance says what is wrong.
        let is_primary = self.is_primary(&db).await?;
        if is_primary && !self.no_migrate {
            migrate::apply(&db).await
        } else {
            self.ensure_migrated(&db, has_community).await
        }?;
        if let Some(language) = self.search_language.filter(|_| is_primary) {
            rebuild::set_language(&db, language).await?;
        }
        Ok(db)
    }

    pub async fn migrate(&self) -> Result<()> {
        let (db, _) = self.connect().await?;
        self.is_primary(&db).await?;
        migrate::apply(&db).await
    }

    /// Refuses a replica that takes writes. Its rows lag, and writing there can break its replication.
    pub async fn is_primary(&self, db: &Database) -> Result<bool> {
        let takes_writes = freshet_cache::is_primary(db.pool()).await?;
        ensure!(
            !takes_writes || self.replicating_primary || !is_replicating(db.pool()).await?,
            "the database at {} replicates from another server; give --database-url the address of \
             the primary, or --replicating-primary if this is it",
            self.url()?
        );
        Ok(takes_writes)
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
            if url.backend() != DbBackend::Sqlite {
                return Ok((reader, has_community));
            }
            reader.pool().connection().close().await?;
        }
        Ok((Database::connect(&url, Purpose::Command).await?, has_community))
    }

    /// Refuses another application's database, whose SQLite file it leaves just as it is.
    async fn inspect(&self) -> Result<(Database, bool)> {
        let url = self.url()?;
        let db = Database::connect(&url, Purpose::Reading).await?;
        let Occupants::Others(tables) = Occupants::of(db.pool()).await? else {
            return Ok((db, true));
        };
        let to_serve = format!(
            "to serve its tables, give --tables FILE, which `{} > freshet.toml` writes",
            self.command("reflect")
        );
        match tables.iter().find(|it| is_community_name(it)) {
            Some(taken) if self.beside_other_tables => bail!(
                "the database at {url} has its own `{taken}`, which the community needs; \
                 give the community another --database-url, or {to_serve}"
            ),
            _ if self.beside_other_tables || tables.is_empty() => Ok((db, false)),
            _ => bail!(
                "the database at {url} has other tables ({}) and no community; {to_serve}; \
                 or to add the community's tables to it, give --beside-other-tables",
                some_of(&tables)
            ),
        }
    }

    async fn ensure_migrated(&self, db: &Database, has_community: bool) -> Result<()> {
        let words =
            if self.beside_other_tables { "migrate --beside-other-tables" } else { "migrate" };
        ensure!(
            has_community && !migrate::has_pending(db.pool()).await?,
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
