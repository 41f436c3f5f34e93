//! Makes records of a blog that another system has kept.
//!
//! 1. A reader (`wordpress`, `ghost` or `markdown`) gives each `post` as the old blog has it. It needs
//!    no database, and the posts wait in a temporary file.
//! 2. `existing` says what the site has already, and `ids` reserves ids for the rest.
//! 3. `adoption` makes records that keep the site's rules, with `people`, `addresses` and `threads`.
//!
//! Whatever any of them changes or leaves out goes into the `report`.

mod addresses;
mod adoption;
mod code;
mod dates;
mod embeds;
mod existing;
#[cfg(test)]
mod fuzz;
pub mod ghost;
mod ids;
mod links;
pub mod markdown;
mod people;
mod post;
mod report;
mod threads;
pub mod wordpress;

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result};
use clap::ValueEnum;
use foldhash::{HashMap, HashSet};
use jiff::tz::TimeZone;
use url::Url;

use self::{
    addresses::Addresses,
    adoption::Adoption,
    post::{Origin, Post, Visibility},
    report::Report,
};
pub use self::{existing::Existing, ids::Ids};
use super::spool::{NO_ROOM, Spools};

pub type Reader = fn(&Path, &mut Blog) -> Result<()>;

#[derive(Clone, Default)]
pub struct Settings {
    pub site_url: Option<Url>,
    /// Overrules the zone that the blog's own configuration names.
    pub zone: Option<TimeZone>,
    pub drafts: Drafts,
}

/// Which posts become drafts.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Drafts {
    /// Only those that the old blog is known to have withheld
    Withheld,
    /// Also those that it may have withheld
    #[default]
    Doubtful,
    /// Every post, for a private blog whose export does not say so
    All,
}

/// One value for each table whose rows an import gives ids to.
#[derive(Default)]
pub struct PerTable<T> {
    users: T,
    articles: T,
    comments: T,
}

/// The posts that have been read.
pub struct Blog {
    settings: Settings,
    posts: BufWriter<File>,
    origins: PerTable<HashSet<Origin>>,
    /// Each author of a post, and whether any post of theirs is public.
    authors: HashMap<Origin, bool>,
    addresses: Addresses,
    report: Report,
}

impl Settings {
    fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or(TimeZone::UTC)
    }

    /// Without a final slash, and empty if it is not known, so that a path can follow it.
    fn site_root(&self) -> &str {
        self.site_url.as_ref().map_or("", |url| url.as_str().trim_end_matches('/'))
    }
}

impl Blog {
    pub fn read(reader: Reader, path: &Path, mut settings: Settings) -> Result<Self> {
        settings.site_url = settings.site_url.map(as_folder);
        let posts = BufWriter::new(tempfile::tempfile().context(NO_ROOM)?);
        let (origins, authors, addresses, report) = Default::default();
        let mut blog = Self { settings, posts, origins, authors, addresses, report };
        reader(path, &mut blog)?;
        Ok(blog)
    }

    fn add(&mut self, mut post: Post) -> Result<()> {
        if !self.origins.articles.insert(post.origin) {
            self.report.left_out("posts that the source has twice", &post.title);
            return Ok(());
        }
        post.visibility = match (self.settings.drafts, post.visibility) {
            (Drafts::All, _) => Visibility::Draft,
            (Drafts::Withheld, Visibility::Doubtful(_)) => Visibility::Public,
            (_, visibility) => visibility,
        };
        if let Some(author) = post.authors.first() {
            *self.authors.entry(author.origin).or_default() |=
                post.visibility == Visibility::Public;
        }
        let commenters = post.comments.iter().map(|comment| &comment.author);
        self.origins
            .users
            .extend(post.authors.iter().take(1).chain(commenters).map(|it| it.origin));
        self.origins.comments.extend(post.comments.iter().map(|comment| comment.origin));
        self.addresses.ask_for(&mut post, &mut self.report);
        serde_json::to_writer(&mut self.posts, &post).context(NO_ROOM)?;
        self.posts.write_all(b"\n").context(NO_ROOM)
    }

    /// How many ids are needed at most.
    pub fn count_new(&self, existing: &Existing) -> PerTable<usize> {
        let PerTable { users, articles, comments } = &self.origins;
        PerTable {
            // With the one who stands in for authors who are not named.
            users: users.iter().filter(|it| !existing.users.contains_key(it)).count() + 1,
            articles: articles.iter().filter(|it| !existing.articles.contains_key(it)).count(),
            comments: comments.iter().filter(|it| !existing.comments.contains_key(it)).count(),
        }
    }

    pub fn adopt(self, existing: Existing, ids: Ids) -> Result<(Spools, Report)> {
        let mut posts = self.posts.into_inner().context(NO_ROOM)?;
        posts.rewind()?;
        let mut adoption =
            Adoption::new(self.settings, existing, ids, self.authors, self.addresses, self.report)?;
        for line in BufReader::new(posts).lines() {
            adoption.post(serde_json::from_str(&line?)?)?;
        }
        adoption.finish()
    }
}

/// With a final slash, so that a relative address keeps the whole path.
fn as_folder(mut url: Url) -> Url {
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    url
}
