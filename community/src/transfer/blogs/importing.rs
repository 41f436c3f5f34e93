//! The steps of an import, as a command takes them.

use std::path::Path;

use anyhow::Result;
use freshet_host::Database;

use super::{
    Blog, Settings, blog::Reader, existing::Existing, ghost, ids::Ids, markdown, wordpress,
};
use crate::transfer::spool::Spools;

/// The system that has kept a blog.
#[derive(Clone, Copy)]
pub enum Source {
    /// Its XML export.
    WordPress,
    /// Its JSON export.
    Ghost,
    /// A folder of posts with front matter.
    Markdown,
}

/// What the site has already, and the ids for what is new to it.
pub struct Destination {
    existing: Existing,
    ids: Ids,
}

impl Source {
    /// Needs no database, and may take long.
    pub fn read(self, path: &Path, settings: Settings) -> Result<Blog> {
        let reader: Reader = match self {
            Self::WordPress => wordpress::read,
            Self::Ghost => ghost::read,
            Self::Markdown => markdown::read,
        };
        Blog::read(reader, path, settings)
    }
}

impl Destination {
    /// `author` is the handle of a user who gets all the posts.
    pub async fn reserve(blog: &Blog, db: &Database, author: Option<&str>) -> Result<Self> {
        let existing = Existing::read(Some(db), author).await?;
        Ok(Self { ids: Ids::reserve(db, blog.count_new(&existing)).await?, existing })
    }

    /// For a dry run, which writes nothing and needs no database.
    pub async fn imagine(blog: &Blog, db: Option<&Database>, author: Option<&str>) -> Result<Self> {
        let existing = Existing::read(db, author).await?;
        Ok(Self { ids: Ids::imaginary(blog.count_new(&existing)), existing })
    }

    /// The blog's records, and a report of what was changed or left out. This may take long.
    pub fn adopt(self, blog: Blog) -> Result<(Spools, String)> {
        let (spools, report) = blog.adopt(self.existing, self.ids)?;
        Ok((spools, report.to_string()))
    }
}
