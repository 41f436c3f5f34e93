//! The commands for another application's database: `reflect`, `uninstall`, and others with `--tables`.

use std::{convert::Infallible, io::Write, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use clap::{
    Arg, Args,
    builder::{BoolishValueParser, TypedValueParser},
};
use freshet_graphql::{Offer, Server};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};

use super::{Command, Storage, help, hosting::Hosting, wait_for_instances};
use crate::{
    database::{Database, Purpose},
    tables::{
        api, cached, exposure,
        file::File,
        follow::{self, Plan, Setting},
        install::Job,
        model::{self, Model},
        reflect::{Public, Scope, reflect},
        serving::{self, Draft, Publisher},
        structure::Structure,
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
    match command {
        Command::Serve(serve) => self::serve(serve.hosting, storage, path).await,
        Command::Schema => {
            let model = load_whole(storage, path).await?;
            model.retypings.iter().for_each(|retyping| eprintln!("warning: {retyping}"));
            print(&api::schema(cached::declare(model).1)?.sdl())
        }
        Command::Migrate(review) => {
            let model = load_whole(storage, path).await?;
            let plan = Plan::of(model, &cached::declare(model).0);
            let db = open(storage, review.purpose()).await?;
            if !review.print {
                storage.is_primary(&db).await?;
            }
            review.run(Job::Install(&plan), &db).await
        }
        // It does not read the file, which may no longer fit the database.
        Command::Uninstall(review) => {
            review.run(Job::Uninstall, &open(storage, review.purpose()).await?).await
        }
        Command::Check(check) => {
            let model = load_whole(storage, path).await?;
            ensure!(model.retypings.is_empty(), "{}", model.retypings.join("; "));
            let (catalog, sources) = cached::declare(model);
            api::schema(sources)?;
            println!("{} fits the tables.", path.display());
            check.run_on_cache(storage, &catalog, &open(storage, Purpose::Reading).await?).await
        }
        Command::ResetCache => {
            follow::reset(open(storage, Purpose::Reading).await?.pool()).await?;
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
    // Until it is listened for, it would end the process.
    let hangups = signal(SignalKind::hangup())?;
    let model = load(storage, path).await?;
    let draft = Draft::of(model, hosting.takes_tokens())?;
    let migrating_command = storage.command("migrate");

    let prepare = async {
        let db = open(storage, Purpose::Command).await?;
        let is_primary = storage.is_primary(&db).await?;
        if storage.no_migrate {
            let is_done = Job::Install(&draft.plan).script(db.pool()).await?.is_empty();
            ensure!(
                is_done,
                "the database is not prepared for this file; run `{migrating_command}`"
            );
        } else if is_primary {
            draft.install(&db).await;
        }
        Ok(db)
    };
    let (mut host, db, verifier) = hosting.start(storage, prepare).await?;
    host.banner += &format!("\n  tables:   {}", exposure::summary(model));
    serving::log_advice(model);

    let (db, url) = (Arc::new(db), Arc::new(storage.url()?));
    let publisher = Publisher {
        path: path.to_owned(),
        setting: Setting {
            db,
            url,
            migrating_command,
            may_repair: !storage.no_migrate,
            is_first: true,
        },
        options: host.redis.iter().cloned().fold(host.options(), freshet_cache::Options::redis),
        verifier: verifier.map(Arc::new),
        outdated: Arc::default(),
    };
    let (Offer { schema, backend, cache, tabs }, (successors, offers)) =
        (publisher.offer(draft).await?, mpsc::channel(1));
    let keeping_up = publisher.keep_up(model, cache.clone(), hangups, successors);
    let server = host.server(schema, backend, cache).settling().succeeded_by(offers);
    let server = tabs.into_iter().fold(server, Server::tab);
    host.serve(server, keeping_up, async { Ok(()) }).await
}

async fn load(storage: &Storage, path: &Path) -> Result<&'static Model> {
    let (file, reader) = (File::read(path)?, open(storage, Purpose::Reading).await?);
    let structure =
        Structure::read(reader.pool()).await.context("cannot read the database's tables")?;
    reader.pool().connection().close().await?;
    model::load(&file, structure)
}

/// Only a server goes on without what the database has lost.
async fn load_whole(storage: &Storage, path: &Path) -> Result<&'static Model> {
    let model = load(storage, path).await?;
    ensure!(model.losses.is_empty(), "{}", model.losses.join("; "));
    Ok(model)
}

async fn open(storage: &Storage, purpose: Purpose) -> Result<Database> {
    let url = storage.url()?;
    ensure!(url.may_exist(), "there is no database at {url}; correct --database-url");
    Database::connect(&url, purpose).await
}

fn print(text: &str) -> Result<()> {
    std::io::stdout().write_all(text.as_bytes()).context("cannot write the output")
}
