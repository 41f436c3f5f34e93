//! Holds the posts that a reader gives, until they can be made records.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};

use super::{
    addresses::Addresses,
    adoption::Adoption,
    existing::Existing,
    ids::{Ids, PerTable},
    pictures::Pictures,
    post::{Origin, Post, Visibility},
    report::Report,
    settings::{Drafts, Settings, as_folder},
    uploads::Uploads,
};
use crate::{
    calendar,
    settings::SiteSettings,
    transfer::spool::{NO_ROOM, Spools},
};

pub type Reader = fn(&Path, &mut Blog) -> Result<()>;

/// The posts that have been read.
pub struct Blog {
    pub(super) settings: Settings,
    posts: BufWriter<File>,
    origins: PerTable<HashSet<Origin>>,
    /// Each author of a post, and whether any post of theirs is public.
    authors: HashMap<Origin, bool>,
    addresses: Addresses,
    pub(super) report: Report,
    pub(super) uploads: Uploads,
    /// Its name and the like, before any of the site's rules.
    pub(super) site: Option<SiteSettings>,
}

impl Blog {
    pub(super) fn read(reader: Reader, path: &Path, mut settings: Settings) -> Result<Self> {
        settings.site_url = settings.site_url.map(as_folder);
        let posts = BufWriter::new(tempfile::tempfile().context(NO_ROOM)?);
        let (origins, authors, addresses, report) = Default::default();
        let mut uploads = Uploads::default();
        settings.site_url.iter().for_each(|url| uploads.add_host_of(url));
        if let Some(folder) = &settings.media {
            ensure!(folder.is_dir(), "--media: {} is no folder", folder.display());
            uploads.add_folder(folder);
        }
        let mut blog =
            Self { settings, posts, origins, authors, addresses, report, uploads, site: None };
        reader(path, &mut blog)?;
        Ok(blog)
    }

    pub(super) fn add(&mut self, mut post: Post) -> Result<()> {
        if !self.origins.articles.insert(post.origin) {
            self.report.left_out("posts that the source has twice", &post.title);
            return Ok(());
        }
        if post.is_page {
            post.comments
                .drain(..)
                .for_each(|_| self.report.left_out("comments on standing pages", &post.title));
            (post.tags, post.is_pinned) = (Vec::new(), false);
            // A generator needs no date for one.
            post.date = post.date.or(post.updated_at).or(Some(calendar::now()));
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
    pub(super) fn count_new(&self, existing: &Existing) -> PerTable<usize> {
        let PerTable { users, articles, comments } = &self.origins;
        PerTable {
            // With the one who stands in for authors who are not named.
            users: users.iter().filter(|it| !existing.users.contains_key(it)).count() + 1,
            articles: articles.iter().filter(|it| !existing.articles.contains_key(it)).count(),
            comments: comments.iter().filter(|it| !existing.comments.contains_key(it)).count(),
        }
    }

    pub(super) fn adopt(self, existing: Existing, ids: Ids) -> Result<(Spools, Report)> {
        let mut posts = self.posts.into_inner().context(NO_ROOM)?;
        posts.rewind()?;
        let pictures = Pictures::new(self.uploads);
        let mut adoption = Adoption::new(
            self.settings,
            existing,
            ids,
            self.authors,
            self.addresses,
            pictures,
            self.report,
        )?;
        self.site.into_iter().try_for_each(|site| adoption.site(site))?;
        for line in BufReader::new(posts).lines() {
            adoption.post(serde_json::from_str(&line?)?)?;
        }
        adoption.finish()
    }
}
