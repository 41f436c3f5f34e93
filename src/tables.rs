//! The commands for another application's database: `reflect`, `explain`, `uninstall`, and others with `--tables`.

use std::{
    convert::Infallible,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{
    Arg, Args,
    builder::{BoolishValueParser, TypedValueParser},
};
use freshet_cache::Audit;
use freshet_host::{Database, Hosting, Launch, Purpose};
use freshet_tables::{Installation, Public, Scope, TablesFile, reflect};
use tokio::signal::unix::{SignalKind, signal};

use crate::{
    check::{Check, conclude_repair},
    headings,
    storage::{Storage, wait_for_instances},
};

#[derive(Args)]
pub struct Reflect {
    /// Let anyone read these tables, with commas between, or with no list all; never one that holds credentials
    #[arg(long, env = "FRESHET_PUBLIC", value_name = "TABLES", num_args = 0..=1, default_missing_value = "true", value_parser = public)]
    public: Option<Public>,

    /// Describe only these tables and the public ones, with commas between
    #[arg(long, env = "FRESHET_ONLY", value_name = "TABLES")]
    only: Option<String>,

    /// Leave these starts of tables' names, such as tracker_, out of the names in GraphQL, with commas between
    #[arg(long, env = "FRESHET_STRIP_PREFIX", value_name = "PREFIXES")]
    strip_prefix: Option<String>,

    /// Add to this file the tables and columns that it lacks, closed, in place of printing a new one
    #[arg(long, env = "FRESHET_UPDATE", value_name = "FILE", conflicts_with = "public")]
    update: Option<PathBuf>,
}

#[derive(Args)]
pub struct Review {
    /// Print the SQL, and run none of it
    #[arg(long, env = "FRESHET_PRINT", value_parser = BoolishValueParser::new(), help_heading = headings::OWN_TABLES)]
    pub print: bool,
}

#[derive(Args)]
pub struct Explain {
    /// Whose rows to count: a key of the viewer's table, or without one the claim `sub`
    #[arg(long = "as", env = "FRESHET_AS", value_name = "USER")]
    user: Option<String>,

    /// The other claims of their JWT, such as '{"role": "admin"}'
    #[arg(long, env = "FRESHET_CLAIMS", value_name = "JSON", requires = "user")]
    claims: Option<String>,
}

impl Explain {
    pub async fn run(self, storage: &Storage, path: &Path) -> Result<()> {
        let claims = serde_json::from_str(self.claims.as_deref().unwrap_or("{}"))
            .context("--claims must be a JSON object")?;
        let (file, db) = (load_whole(storage, path).await?, open(storage, Purpose::Reading).await?);
        print(&file.explain(&db, self.user.as_deref(), claims).await?)
    }
}

impl Reflect {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let [only, prefixes] =
            [self.only, self.strip_prefix].map(|it| labels(&it.unwrap_or_default()));
        let scope =
            Scope { only, public: self.public.unwrap_or(Public::Tables(Vec::new())), prefixes };
        let db = open(storage, Purpose::Reading).await?;
        if let Some(path) = &self.update {
            let news = freshet_tables::update(&db, path, scope).await?;
            return print(&if news.is_empty() {
                "Nothing is new.\n".to_owned()
            } else {
                news.join("\n") + "\n"
            });
        }
        let reflection = reflect(&db, scope).await?;
        reflection.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        print(&reflection.toml)
    }
}

/// As a variable, the flag without a list is `true`.
fn public(text: &str) -> Result<Public, Infallible> {
    let switch =
        BoolishValueParser::new().parse_ref(&clap::Command::default(), None::<&Arg>, text.as_ref());
    Ok(match switch {
        Ok(true) => Public::Everything,
        Ok(false) => Public::Tables(Vec::new()),
        Err(_) => Public::Tables(labels(text)),
    })
}

fn labels(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

pub async fn serve(hosting: Hosting, storage: &Storage, path: &Path) -> Result<()> {
    // Until it is listened for, it would end the process.
    let hangups = signal(SignalKind::hangup())?;
    let service = load(storage, path).await?.service(hosting.takes_tokens())?;
    let (url, migrating_command) = (storage.url()?, storage.command("migrate"));
    let prepare = async {
        let db = open(storage, Purpose::Command).await?;
        let is_primary = storage.is_primary(&db).await?;
        if storage.no_migrate {
            ensure!(
                service.installation().is_done(&db).await?,
                "the database is not prepared for this file; run `{migrating_command}`"
            );
        } else if is_primary {
            service.install(&db).await;
        }
        Ok(db)
    };
    let launch =
        Launch { caches_alone: url.is_file(), url, migrating_command: migrating_command.clone() };
    let host = hosting.start(launch, prepare).await?;
    service.serve(host, hangups, !storage.no_migrate).await
}

pub async fn schema(storage: &Storage, path: &Path) -> Result<()> {
    let file = load_whole(storage, path).await?;
    file.retypings().iter().for_each(|retyping| eprintln!("warning: {retyping}"));
    print(&file.sdl()?)
}

pub async fn check(check: Check, storage: &Storage, path: &Path) -> Result<()> {
    let file = load_whole(storage, path).await?;
    ensure!(file.retypings().is_empty(), "{}", file.retypings().join("; "));
    file.sdl()?;
    file.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    println!("{} fits the tables.", path.display());
    let db = open(storage, Purpose::Reading).await?;
    let audit =
        if check.is_without_redis() { None } else { file.audit(&db, check.redis()?).await? };
    let Some(Audit { compared, stale, .. }) = audit else {
        println!("No running server shares a cache of them in that Redis, so none was compared.");
        return Ok(());
    };
    if check.report(storage, &format!("{compared} cached rows and lists"), &stale, Vec::new())? {
        freshet_tables::reset_cache(&db).await?;
        conclude_repair().await;
    }
    Ok(())
}

pub async fn reset_cache(storage: &Storage) -> Result<()> {
    freshet_tables::reset_cache(&open(storage, Purpose::Reading).await?).await?;
    wait_for_instances().await;
    Ok(())
}

impl Review {
    pub async fn migrate(self, storage: &Storage, path: &Path) -> Result<()> {
        self.run(load_whole(storage, path).await?.installation(), storage).await
    }

    pub async fn uninstall(self, storage: &Storage) -> Result<()> {
        self.run(Installation::REMOVAL, storage).await
    }

    async fn run(self, installation: Installation, storage: &Storage) -> Result<()> {
        if self.print {
            return print(&installation.printed(&open(storage, Purpose::Reading).await?).await?);
        }
        let db = open(storage, Purpose::Command).await?;
        storage.is_primary(&db).await?;
        installation.run(&db).await?;
        wait_for_instances().await;
        Ok(())
    }
}

async fn load(storage: &Storage, path: &Path) -> Result<TablesFile> {
    TablesFile::load(path, open(storage, Purpose::Reading)).await
}

/// Only a server goes on without what the database has lost.
async fn load_whole(storage: &Storage, path: &Path) -> Result<TablesFile> {
    let file = load(storage, path).await?;
    ensure!(file.losses().is_empty(), "{}", file.losses().join("; "));
    Ok(file)
}

async fn open(storage: &Storage, purpose: Purpose) -> Result<Database> {
    let url = storage.url()?;
    ensure!(url.may_exist(), "there is no database at {url}; correct --database-url");
    Database::connect(&url, purpose).await
}

pub fn print(text: &str) -> Result<()> {
    std::io::stdout().write_all(text.as_bytes()).context("cannot write the output")
}
