//! `freshet import`.

use std::{io, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, builder::BoolishValueParser};
use freshet_community::{
    Calendar,
    operator::Account,
    transfer,
    transfer::{
        Spools,
        blogs::{Destination, Drafts, Settings, Source},
    },
};
use freshet_host::Database;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tempfile::NamedTempFile;
use tokio::task::spawn_blocking;
use url::Url;

use crate::storage::{Storage, wait_for_instances};

const NOTHING_LOADED: &str = "nothing was loaded";

#[derive(Args)]
pub struct Import {
    /// A file, plain or .gz, or - for standard input; for markdown, a folder
    #[arg(value_name = "PATH")]
    path: PathBuf,

    /// What made it
    #[arg(long, env = "FRESHET_FORMAT", default_value = "freshet", ignore_case = true)]
    format: Format,

    /// The old blog's address, for the files that stay there; by default the one that it names itself
    // Not the variable of `serve`, which a container has for every command, and which is the new address.
    #[arg(long, env = "FRESHET_OLD_SITE_URL", value_name = "URL")]
    site_url: Option<Url>,

    /// A copy of WordPress's wp-content/uploads or Ghost's content/images, whose images come in with the posts
    #[arg(long, env = "FRESHET_MEDIA", value_name = "FOLDER")]
    media: Option<PathBuf>,

    /// An existing user who becomes the author of all the blog's posts, and at least an AUTHOR
    #[arg(long, env = "FRESHET_AUTHOR", value_name = "HANDLE")]
    author: Option<String>,

    /// The IANA zone of the blog's times that have no offset; by default its own, or UTC
    #[arg(long, env = "FRESHET_TIME_ZONE", value_name = "NAME")]
    time_zone: Option<Calendar>,

    /// Which of the blog's posts become drafts
    #[arg(long, env = "FRESHET_DRAFTS", default_value = "doubtful", ignore_case = true)]
    drafts: Drafts,

    /// Say what would come in, and write nothing
    #[arg(long, env = "FRESHET_DRY_RUN", value_parser = BoolishValueParser::new())]
    dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// JSON Lines, as `freshet export` writes them
    #[value(alias = "jsonl")]
    Freshet,
    /// The XML file of Tools > Export
    Wordpress,
    /// The JSON file of Settings > Export, from Ghost 4 to 6
    Ghost,
    /// Posts with front matter, as Jekyll, Hugo, Zola and Astro keep them
    Markdown,
}

impl Import {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        match self.format {
            Format::Freshet => self.records(storage).await,
            Format::Wordpress => self.blog(storage, Source::WordPress).await,
            Format::Ghost => self.blog(storage, Source::Ghost).await,
            Format::Markdown => self.blog(storage, Source::Markdown).await,
        }
    }

    async fn records(self, storage: &Storage) -> Result<()> {
        ensure!(!self.path.is_dir(), "{} is a folder; give --format markdown", self.path.display());
        let (spools, unknown) = read(move || transfer::read_file(&self.path)).await?;
        unknown.iter().for_each(|field| eprintln!("warning: {field}"));
        if self.dry_run {
            eprintln!("Read {} records, and wrote nothing.", spools.records());
        } else {
            load(storage, &storage.prepare().await?, &spools).await?;
            eprintln!("Loaded {} records.", spools.records());
        }
        Ok(())
    }

    async fn blog(self, storage: &Storage, source: Source) -> Result<()> {
        let Self { path, site_url, media, author, time_zone, drafts, dry_run, .. } = self;
        let settings =
            Settings { site_url, media, zone: time_zone.map(|it| it.zone().clone()), drafts };
        let blog = read(move || {
            // A reader may need two passes, which a pipe does not give.
            let copy = (path == *"-").then(copy_standard_input).transpose()?;
            source.read(copy.as_ref().map_or(&path, |it| it.path()), settings)
        });
        let blog = blog.await?;

        let target = if dry_run { None } else { Some(storage.prepare().await?) };
        let destination = match &target {
            Some(db) => Destination::reserve(&blog, db, author.as_deref()).await?,
            None => {
                Destination::imagine(
                    &blog,
                    storage.open_if_any().await?.as_ref(),
                    author.as_deref(),
                )
                .await?
            }
        };
        let (spools, report) = read(move || destination.adopt(blog)).await?;
        if let Some(db) = target.filter(|_| spools.records() > 0) {
            load(storage, &db, &spools).await?;
            if let Some(handle) = &author {
                Account::find(&db, handle).await?.let_publish().await?;
                wait_for_instances().await;
            }
        }
        println!("{} {report}", if dry_run { "Would import" } else { "Imported" });
        Ok(())
    }
}

fn copy_standard_input() -> Result<NamedTempFile> {
    let mut copy = NamedTempFile::new()?;
    io::copy(&mut io::stdin(), &mut copy)?;
    Ok(copy)
}

pub async fn read<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let _progress = progress("reading")?;
    spawn_blocking(work).await?.context(NOTHING_LOADED)
}

pub async fn load(storage: &Storage, db: &Database, spools: &Spools) -> Result<()> {
    transfer::import(db, &storage.images()?, spools, &progress("loading")?)
        .await
        .context(NOTHING_LOADED)?;
    wait_for_instances().await;
    Ok(())
}

/// Shows until it is dropped.
fn progress(message: &'static str) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(
        "{spinner} {msg:16} {wide_bar} {human_pos}/{human_len} {elapsed}",
    )?;
    let bar = ProgressBar::no_length().with_style(style).with_message(message);
    bar.enable_steady_tick(Duration::from_millis(100));
    Ok(bar.with_finish(ProgressFinish::AndClear))
}
