//! `freshet import`, `export` and `seed`.

use std::{
    fs::File,
    io::{self, BufReader, BufWriter, Read, Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::BoolishValueParser};
use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use freshet_entity::user;
use indicatif::{ProgressBar, ProgressStyle};
use sea_orm::EntityTrait;

use super::{Storage, wait_for_instances};
use crate::{
    calendar::{self, DAY},
    database::Database,
    transfer::{self, DEMO_PASSWORD, Plan, Time},
};

#[derive(Args)]
pub struct Import {
    /// JSON Lines, plain or .gz, or - for standard input
    file: PathBuf,
}

#[derive(Args)]
pub struct Export {
    /// A file, plain or .gz, or - for standard output
    #[arg(long, env = "FRESHET_OUTPUT", default_value = "-", value_name = "FILE")]
    output: PathBuf,
}

#[derive(Args)]
pub struct Seed {
    /// How many published articles to make; users, comments and likes follow from it
    #[arg(long, env = "FRESHET_ARTICLES", default_value_t = 1000, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000_000))]
    articles: u32,

    /// The same seed gives the same community
    #[arg(long, env = "FRESHET_SEED", default_value_t = 1, value_name = "N")]
    seed: u64,

    /// When the newest article is published [default: the start of today, in UTC]
    #[arg(long, env = "FRESHET_UNTIL", value_name = "TIME")]
    until: Option<Time>,

    /// Write the published content to a file (plain or .gz, or -) and leave the database alone
    #[arg(long, env = "FRESHET_OUTPUT", value_name = "FILE")]
    output: Option<PathBuf>,

    /// Do nothing if the database has content already
    #[arg(long, env = "FRESHET_IF_EMPTY", value_parser = BoolishValueParser::new())]
    if_empty: bool,
}

impl Import {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let open = || {
            File::open(&self.file).with_context(|| format!("cannot open {}", self.file.display()))
        };
        let input: Box<dyn Read + Send> = match &self.file {
            path if path == "-" => Box::new(io::stdin()),
            path if is_compressed(path) => Box::new(MultiGzDecoder::new(open()?)),
            _ => Box::new(open()?),
        };
        load(&storage.prepare().await?, input).await
    }
}

impl Export {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let db = storage.open().await?;
        write_to(&self.output, async |mut output| transfer::export(&db, &mut output).await).await
    }
}

impl Seed {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let until = self.until.map_or_else(|| calendar::now() / DAY * DAY, |Time(until)| until);
        let plan = Plan {
            articles: self.articles,
            seed: self.seed,
            until,
            with_drafts: self.output.is_none(),
        };
        if let Some(path) = &self.output {
            return write_to(path, async |mut output| Ok(plan.write(&mut output)?)).await;
        }

        let db = storage.prepare().await?;
        if user::Entity::find().one(db.pool()).await?.is_some() {
            ensure!(self.if_empty, "the database has content already; seed an empty one");
            return Ok(());
        }
        let mut file = BufWriter::new(tempfile::tempfile()?);
        plan.write(&mut file)?;
        file.rewind()?;
        load(&db, file.into_inner()?).await?;
        eprintln!("Sign in as ada, or as anyone else, with the password {DEMO_PASSWORD}.");
        Ok(())
    }
}

async fn load(db: &Database, input: impl Read + Send + 'static) -> Result<()> {
    let style = ProgressStyle::with_template(
        "{spinner} {msg:16} {wide_bar} {human_pos}/{human_len} {elapsed}",
    )?;
    let progress = ProgressBar::no_length().with_style(style).with_message("reading");
    progress.enable_steady_tick(Duration::from_millis(100));
    let loaded = transfer::import(db, BufReader::new(input), &progress).await;
    progress.finish_and_clear();
    let records = loaded.context("nothing was loaded")?;
    wait_for_instances().await;
    eprintln!("Loaded {records} records.");
    Ok(())
}

/// A file appears only once it is whole, so a failure cannot leave half a backup or spoil the last one.
async fn write_to(
    path: &Path,
    write: impl AsyncFnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    if path == "-" {
        let mut output = BufWriter::new(io::stdout());
        write(&mut output).await?;
        return Ok(output.flush()?);
    }
    let cannot_write = || format!("cannot write {}", path.display());
    let file = tempfile::NamedTempFile::new_in(
        std::path::absolute(path)?.parent().with_context(cannot_write)?,
    )
    .with_context(cannot_write)?;
    if is_compressed(path) {
        let mut output = BufWriter::new(GzEncoder::new(file.as_file(), Compression::default()));
        write(&mut output).await?;
        output.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
    } else {
        let mut output = BufWriter::new(file.as_file());
        write(&mut output).await?;
        output.flush()?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).with_context(cannot_write)
}

fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}
