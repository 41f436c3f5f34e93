//! The commands. Each exits 0 on success, and otherwise says in one line what to correct.

use std::{io::IsTerminal, path::Path};

use anyhow::{Result, bail};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use freshet_host::Hosting;
use tracing_subscriber::EnvFilter;

use crate::{check::Check, help, storage::Storage, tables};

#[cfg(feature = "community")]
use crate::community::{self, accounts, content, import};

/// A response nests one future in another for each level of its document.
const STACK_BYTES: usize = 16 << 20;

/// Their details hold the database's URL and whole socket messages, so only naming one turns it up.
/// html5ever's hold users' text, and it warns of each piece that is misplaced in a table.
const QUIET_LIBRARIES: &str =
    "html5ever=error,sea_orm=warn,sqlx=warn,tungstenite=warn,tokio_tungstenite=warn";

/// A GraphQL server that answers at cache speed and is never stale: for articles, comments and feeds, or over your own tables
#[derive(Parser)]
#[command(
    name = "freshet",
    version,
    after_help = "Example:\n  freshet reflect --public album,artist --database-url shop.db > freshet.toml\n  \
        freshet serve --tables freshet.toml --database-url shop.db\n  freshet seed --articles 1000 && freshet serve"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    storage: Storage,

    /// How to write logs, which go to standard error
    #[arg(long, env = "FRESHET_LOG_FORMAT", global = true, default_value = "text")]
    log_format: LogFormat,

    /// What to log; `info,freshet=debug` adds a line for each request
    #[arg(long, env = "FRESHET_LOG", global = true, default_value = "info", value_name = "FILTER")]
    log: String,
}

#[derive(Subcommand)]
enum Command {
    /// Serve GraphQL at /graphql and GraphiQL at /graphiql
    #[command(
        after_help = "Example:\n  freshet serve --tables freshet.toml --database-url postgres://localhost/shop\n  freshet serve --database-url postgres://localhost/community --redis-url redis://localhost"
    )]
    Serve(Box<Serve>),
    /// Load JSON Lines, or a blog from WordPress, Ghost or Markdown
    #[command(
        after_help = "Example:\n  freshet import community.jsonl.gz\n  freshet import --format wordpress export.xml"
    )]
    #[cfg(feature = "community")]
    Import(import::Import),
    /// Write everything stored as JSON Lines, while the site is live
    #[command(after_help = "Example:\n  freshet export --output backup.jsonl.gz")]
    #[cfg(feature = "community")]
    Export(content::Export),
    /// Generate a community to try things on
    #[command(after_help = "Example:\n  freshet seed --articles 1000")]
    #[cfg(feature = "community")]
    Seed(content::Seed),
    /// Print the GraphQL schema
    #[command(after_help = "Example:\n  freshet schema > schema.graphql")]
    Schema,
    /// Print a new bearer token for each user, one a line
    #[command(after_help = "Example:\n  freshet token ada")]
    #[cfg(feature = "community")]
    Token(accounts::Token),
    /// Add a user, or change their role, password, provider or tokens
    #[command(after_help = "Example:\n  freshet user role ada moderator")]
    #[cfg(feature = "community")]
    User(accounts::User),
    /// Apply pending migrations, and install what the cache needs
    #[command(
        after_help = "Example:\n  freshet migrate --tables freshet.toml --database-url postgres://localhost/shop\n  freshet migrate --database-url postgres://localhost/community"
    )]
    Migrate(tables::Review),
    /// Compare the cache, a community's counts and search, or a --tables file, with the tables
    #[command(after_help = "Example:\n  freshet check --repair")]
    Check(Check),
    /// Abandon everything cached, after a write that went unseen
    #[command(after_help = "Example:\n  freshet reset-cache")]
    ResetCache,
    /// Print a file for --tables that describes your database; this only reads
    #[command(
        after_help = "Example:\n  freshet reflect --public album,artist --database-url postgres://localhost/shop > freshet.toml"
    )]
    Reflect(tables::Reflect),
    /// Print who may read and write each table of a --tables file, in words and in SQL; this only reads
    #[command(
        after_help = "Example:\n  freshet explain --tables freshet.toml --as 7 --database-url postgres://localhost/shop"
    )]
    Explain(tables::Explain),
    /// Remove all that --tables has added to a database
    #[command(
        after_help = "Example:\n  freshet uninstall --tables freshet.toml --database-url postgres://localhost/shop"
    )]
    Uninstall(tables::Review),
}

#[derive(Args)]
struct Serve {
    #[cfg(feature = "community")]
    #[command(flatten, next_help_heading = crate::headings::COMMUNITY)]
    community: freshet_community::CommunityFlags,

    #[command(flatten)]
    hosting: Hosting,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run() -> Result<()> {
    let Cli { command, storage, log_format, log } =
        Cli::from_arg_matches(&help::arranged(Cli::command()).get_matches())?;
    let filter = EnvFilter::try_new(format!("{QUIET_LIBRARIES},{log}"))
        .map_err(|error| anyhow::anyhow!("--log: {error}"))?;
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    match log_format {
        LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => logs.json().init(),
    }

    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(STACK_BYTES)
        .build()?;
    runtime.block_on(async {
        match (command, &storage.tables) {
            (Command::Reflect(reflect), _) => reflect.run(&storage).await,
            (command, Some(path)) => run_on_tables(command, &storage, path).await,
            (Command::Migrate(review), None) if review.print => {
                bail!("--print needs --tables FILE")
            }
            (Command::Explain(_), None) => bail!("this needs --tables FILE"),
            (Command::Uninstall(_), None) => bail!(
                "this removes what --tables has added; run `{}`",
                storage.command("uninstall --tables FILE")
            ),
            (command, None) => run_on_community(command, &storage).await,
        }
    })
}

async fn run_on_tables(command: Command, storage: &Storage, path: &Path) -> Result<()> {
    match command {
        Command::Serve(serve) => tables::serve(serve.hosting, storage, path).await,
        Command::Schema => tables::schema(storage, path).await,
        Command::Migrate(review) => review.migrate(storage, path).await,
        Command::Uninstall(review) => review.uninstall(storage).await,
        Command::Explain(explain) => explain.run(storage, path).await,
        Command::Check(check) => tables::check(check, storage, path).await,
        Command::ResetCache => tables::reset_cache(storage).await,
        _ => bail!("this command is for the community; leave out --tables and FRESHET_TABLES"),
    }
}

#[cfg(feature = "community")]
async fn run_on_community(command: Command, storage: &Storage) -> Result<()> {
    match command {
        Command::Serve(serve) => community::serve(serve.community, serve.hosting, storage).await,
        Command::Import(import) => import.run(storage).await,
        Command::Export(export) => export.run(storage).await,
        Command::Seed(seed) => seed.run(storage).await,
        Command::Schema => tables::print(&freshet_community::sdl()),
        Command::Token(token) => token.run(storage).await,
        Command::User(user) => user.run(storage).await,
        Command::Migrate(_) => community::migrate(storage).await,
        Command::Check(check) => community::check(check, storage).await,
        Command::ResetCache => community::reset_cache(storage).await,
        Command::Reflect(_) | Command::Explain(_) | Command::Uninstall(_) => {
            bail!("this command is for your own tables")
        }
    }
}

#[cfg(not(feature = "community"))]
async fn run_on_community(_: Command, _: &Storage) -> Result<()> {
    bail!(
        "this build has no community; give --tables FILE, or install it without --no-default-features"
    )
}

/// An error and its causes, without those that only repeat what has been said.
pub fn in_one_line(error: &anyhow::Error) -> String {
    let add = |line: String, cause: String| {
        if line.contains(&cause) { line } else { format!("{line}: {cause}") }
    };
    error.chain().map(ToString::to_string).reduce(add).unwrap_or_default().replace('\n', " ")
}
