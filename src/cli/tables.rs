//! The commands for another application's database: `reflect`, `uninstall`, and others with `--tables`.

use std::{convert::Infallible, io::Write, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use clap::{
    Arg, Args,
    builder::{BoolishValueParser, TypedValueParser},
};
use freshet_cache::{Cache, Catalog};
use sea_orm::DbBackend;

use super::{Command, Storage, help, hosting::Hosting, wait_for_instances};
use crate::{
    database::{Database, Purpose},
    tables::{
        api, cached, exposure, indexes,
        install::Job,
        model,
        reflect::{Public, Scope, reflect},
        watch::Troubles,
    },
};

#[derive(Args)]
pub struct Reflect {
    /// Let anyone read these tables, with commas between, or with no list all; never one that holds credentials
    #[arg(long, env = "FRESHET_PUBLIC", value_name = "TABLES", num_args = 0..=1, default_missing_value = "true", value_parser = public)]
    public: Option<Public>,

    /// Describe only these tables and the public ones, with commas between
    #[arg(long, env = "FRESHET_ONLY", value_name = "TABLES")]
    only: Option<String>,
}

#[derive(Args)]
pub struct Review {
    /// Print the SQL, and run none of it
    #[arg(long, env = "FRESHET_PRINT", value_parser = BoolishValueParser::new(), help_heading = help::OWN_TABLES)]
    pub print: bool,
}

impl Reflect {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let only = labels(self.only.as_deref().unwrap_or_default());
        let scope = Scope { only, public: self.public.unwrap_or(Public::Tables(Vec::new())) };
        let reflection = reflect(open(storage, Purpose::Reading).await?.pool(), scope).await?;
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

pub(super) async fn run(command: Command, storage: &Storage, path: &Path) -> Result<()> {
    let load = async |purpose| {
        let db = open(storage, purpose).await?;
        let (catalog, sources) = cached::declare(model::load(path, db.pool()).await?);
        anyhow::Ok((db, catalog, sources))
    };
    match command {
        Command::Serve(serve) => self::serve(serve.hosting, storage, path).await,
        Command::Schema => print(&api::schema(load(Purpose::Reading).await?.2)?.sdl()),
        Command::Migrate(review) => {
            let (db, catalog, _) = load(review.purpose()).await?;
            review.run(Job::Install(&catalog), &db).await
        }
        // It does not read the file, which may no longer fit the database.
        Command::Uninstall(review) => {
            review.run(Job::Uninstall, &open(storage, review.purpose()).await?).await
        }
        Command::Check(check) => {
            let (db, catalog, _) = load(Purpose::Command).await?;
            ensure_installed(storage, &catalog, &db).await?;
            check.run_on_cache(storage, &catalog, &db).await
        }
        Command::ResetCache => {
            let (db, catalog, _) = load(Purpose::Command).await?;
            if let Err(error) = catalog.reset(&db.pool().connection()).await {
                ensure_installed(storage, &catalog, &db).await?;
                return Err(error.into());
            }
            wait_for_instances().await;
            Ok(())
        }
        Command::Reflect(reflect) => reflect.run(storage).await,
        _ => bail!("this command is for the community; leave out --tables and FRESHET_TABLES"),
    }
}

impl Review {
    fn purpose(&self) -> Purpose {
        if self.print { Purpose::Reading } else { Purpose::Command }
    }

    async fn run(&self, job: Job<'_>, db: &Database) -> Result<()> {
        if self.print {
            return print(&job.printed(db.pool()).await?);
        }
        job.run(db).await?;
        wait_for_instances().await;
        Ok(())
    }
}

async fn serve(hosting: Hosting, storage: &Storage, path: &Path) -> Result<()> {
    let reader = open(storage, Purpose::Reading).await?;
    let model = model::load(path, reader.pool()).await?;
    reader.pool().connection().close().await?;
    ensure!(
        hosting.takes_tokens() || !model.needs_tokens(),
        "some tables need a token; give --jwt-issuer, and --jwt-audience or --jwt-authorized-party"
    );
    let (catalog, sources) = cached::declare(model);
    let schema = api::schema(sources)?;

    let prepare = async {
        let db = open(storage, Purpose::Command).await?;
        if storage.no_migrate {
            ensure_installed(storage, &catalog, &db).await?;
        } else if freshet_cache::is_primary(db.pool()).await? {
            Job::Install(&catalog).run(&db).await?;
        }
        Ok(db)
    };
    let (mut host, db, verifier) = hosting.start(storage, prepare).await?;
    host.banner += &format!("\n  tables:   {}", exposure::summary(model));
    for warning in exposure::warnings(model).into_iter().chain(model.caveats()) {
        tracing::warn!("{warning}");
    }
    if !catalog.sees_truncation(db.pool()).await? {
        tracing::warn!(
            "without the PROCESS privilege a TRUNCATE may go unseen; grant it, or run `{}` after one",
            storage.command("reset-cache")
        );
    }
    if db.backend() == DbBackend::Sqlite {
        tracing::info!(
            "SQLite refuses to drop a key, filter or order column while a trigger names it; \
             run `{}` before such a migration, and `{}` after it",
            storage.command("uninstall"),
            storage.command("migrate")
        );
    }
    for statement in indexes::wanted(model) {
        tracing::warn!("a list has no index, and wants: {statement}");
    }

    let options = host.redis.iter().cloned().fold(host.options(), freshet_cache::Options::redis);
    let cache = Cache::with_pool(&catalog, db.pool().clone(), options).await?;
    let (db, troubles) = (Arc::new(db), Arc::<Troubles>::default());
    let backend = api::Tables { model, db: db.clone(), verifier, troubles: troubles.clone() };
    let server = api::tour(model)
        .into_iter()
        .fold(host.server(schema, backend, &cache).settling(), freshet_graphql::Server::tab);
    let watch = async move { troubles.watch(model, &catalog, &cache, &db).await };
    host.serve(server, watch, async { Ok(()) }).await
}

async fn ensure_installed(storage: &Storage, catalog: &Catalog, db: &Database) -> Result<()> {
    let pending = Job::Install(catalog).script(db.pool()).await?;
    ensure!(
        pending.is_empty(),
        "the triggers are not up to date; run `{}`",
        storage.command("migrate")
    );
    Ok(())
}

async fn open(storage: &Storage, purpose: Purpose) -> Result<Database> {
    let url = storage.url()?;
    ensure!(url.may_exist(), "there is no database at {url}; correct --database-url");
    Database::connect(&url, purpose).await
}

fn print(text: &str) -> Result<()> {
    std::io::stdout().write_all(text.as_bytes()).context("cannot write the output")
}
