//! Finds the files that may be posts, and the site that each belongs to.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use super::{document::format_of, generators::Site};
use crate::transfer::blogs::Blog;

/// Beside a site's content, these hold its tools and what they have built.
const TOOL_FOLDERS: [&str; 11] = [
    "_includes",
    "_layouts",
    "_site",
    "archetypes",
    "dist",
    "layouts",
    "node_modules",
    "public",
    "templates",
    "themes",
    "vendor",
];

pub struct SourceFile {
    pub file: PathBuf,
    /// From the folder that the user gave, with `/` between names.
    pub path: String,
    pub site: Rc<Site>,
}

pub fn find(given: &Path, blog: &mut Blog) -> Result<Vec<SourceFile>> {
    let unreadable = || format!("cannot read {}", given.display());
    let start = given.canonicalize().with_context(unreadable)?;
    let folder = start.parent().filter(|_| start.is_file()).unwrap_or(&start);
    let mut site = Site::above(folder, &blog.settings)?.map(Rc::new);

    let mut found = Vec::new();
    let mut entries = WalkDir::new(&start).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.with_context(unreadable)?;
        let (kind, name) = (entry.file_type(), entry.file_name().to_string_lossy());
        let is_hidden = entry.depth() > 0 && name.starts_with('.');
        let path = relative_path(&entry);
        site.take_if(|site| !entry.path().starts_with(&site.root));
        if kind.is_dir() {
            let top = site.as_ref().map_or(folder, |site| &site.root);
            let is_tool = entry.depth() > 0
                && entry.path().parent() == Some(top)
                && TOOL_FOLDERS.contains(&&*name);
            if is_tool {
                blog.report.left_out("folders of the generator", &path);
            }
            if is_tool || is_hidden {
                entries.skip_current_dir();
            } else if site.is_none() && !entry.path().join("index.md").exists() {
                // Inside a site or a bundle, a configuration file is only a post's example.
                site = Site::at(entry.path(), entry.path(), &blog.settings)?.map(Rc::new);
            }
        } else if kind.is_symlink() {
            blog.report.left_out("links to other files and folders", &path);
        } else if kind.is_file() && !is_hidden && format_of(entry.path()).is_some() {
            found.push((entry.into_path(), path, site.clone()));
        }
    }

    let has_posts = found.iter().any(|(_, path, _)| is_in(path, "_posts"));
    let unconfigured = Rc::new(Site::unconfigured(folder, has_posts, &blog.settings)?);
    let source = |(file, path, site): (_, _, Option<_>)| SourceFile {
        file,
        path,
        site: site.unwrap_or_else(|| unconfigured.clone()),
    };
    Ok(found.into_iter().map(source).collect())
}

pub fn is_in(path: &str, folder: &str) -> bool {
    path.split('/').any(|name| name.eq_ignore_ascii_case(folder))
}

/// The folder's own name counts where it says what its files are.
fn relative_path(entry: &DirEntry) -> String {
    let mut names: Vec<_> = entry.path().iter().rev().map(|name| name.to_string_lossy()).collect();
    let is_telling =
        names.get(entry.depth()).is_some_and(|it| it == "_drafts") || entry.depth() == 0;
    names.truncate(entry.depth() + usize::from(is_telling));
    names.reverse();
    names.join("/")
}
