//! The flags that name a database.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, builder::BoolishValueParser};
use freshet_host::{Database, DatabaseUrl};

use crate::{advice, headings};

const DEFAULT_DATABASE: &str = "freshet.db";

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
    #[arg(long, env = "FRESHET_TABLES", global = true, value_name = "FILE", help_heading = headings::OWN_TABLES)]
    pub tables: Option<PathBuf>,

    #[cfg(feature = "community")]
    #[command(flatten)]
    pub community: CommunityStorage,
}

#[cfg(feature = "community")]
#[derive(Args)]
pub struct CommunityStorage {
    /// Add the community's tables to a database that has others
    #[arg(
        long,
        env = "FRESHET_BESIDE_OTHER_TABLES",
        global = true,
        value_parser = BoolishValueParser::new(),
        help_heading = headings::COMMUNITY
    )]
    pub beside_other_tables: bool,

    /// The Snowball stemmer of search, or `none`; another one rebuilds the index [default: the last one given, at first english]
    #[arg(long, env = "FRESHET_SEARCH_LANGUAGE", global = true, value_name = "NAME", help_heading = headings::COMMUNITY)]
    pub search_language: Option<freshet_community::Language>,

    /// Keep images in a folder or at s3://BUCKET/PREFIX, which takes the usual AWS_* variables [default: the database]
    #[arg(long, env = "FRESHET_MEDIA_STORE", global = true, value_name = "URL", help_heading = headings::COMMUNITY)]
    pub media_store: Option<String>,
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

    /// Refuses a replica that takes writes. Its rows lag, and writing there can break its replication.
    pub async fn is_primary(&self, db: &Database) -> Result<bool> {
        let takes_writes = freshet_cache::is_primary(db.pool()).await?;
        ensure!(
            !takes_writes || self.replicating_primary || !db.is_replicating().await?,
            "the database at {} replicates from another server; give --database-url the address of \
             the primary, or --replicating-primary if this is it",
            self.url()?
        );
        Ok(takes_writes)
    }
}

/// These commands write to the database alone. After one lease, every instance shows what they wrote.
pub async fn wait_for_instances() {
    tokio::time::sleep(freshet_cache::LEASE).await;
}
