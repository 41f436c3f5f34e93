//! `freshet export` and `seed`.

use std::{
    io,
    io::{BufWriter, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, builder::BoolishValueParser};
use flate2::{Compression, write::GzEncoder};
use freshet_community::{
    DAY, operator, transfer,
    transfer::{DEMO_PASSWORD, SeedPlan, Time, is_compressed},
};
use freshet_host::clock;

use super::import;
use crate::storage::Storage;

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

impl Export {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let (db, images) = (storage.open().await?, storage.images()?);
        write_to(&self.output, async |mut output| transfer::export(&db, &images, &mut output).await)
            .await
    }
}

impl Seed {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let until = self.until.map_or_else(|| clock::now() / DAY * DAY, |Time(until)| until);
        let plan = SeedPlan {
            articles: self.articles,
            seed: self.seed,
            until,
            with_drafts: self.output.is_none(),
        };
        if let Some(path) = &self.output {
            return write_to(path, async |mut output| Ok(plan.write(&mut output)?)).await;
        }

        let db = storage.prepare().await?;
        if operator::has_users(&db).await? {
            ensure!(self.if_empty, "the database has content already; seed an empty one");
            return Ok(());
        }
        let mut file = BufWriter::new(tempfile::tempfile()?);
        plan.write(&mut file)?;
        file.rewind()?;
        let file = file.into_inner()?;
        let spools = import::read(move || transfer::read_stream(file)).await?;
        import::load(storage, &db, &spools).await?;
        eprintln!("Loaded {} records.", spools.records());
        eprintln!("Sign in as ada, or as anyone else, with the password {DEMO_PASSWORD}.");
        Ok(())
    }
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
