//! The `_index.md` and `index.md` files that govern a folder in Hugo and Zola.

use std::{
    cell::RefCell,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

use foldhash::HashMap;

use crate::transfer::blogs::markdown::{
    document::{format_of, without_extension},
    fields::Fields,
    syntax,
};

/// Reads each folder once.
#[derive(Default)]
pub struct Sections(RefCell<HashMap<PathBuf, Rc<Folder>>>);

#[derive(Default)]
pub struct Folder {
    /// One for each language.
    indexes: Vec<Index>,
    /// The names of its `index` files, without their extensions.
    pub bundles: Vec<String>,
}

pub struct Index {
    language: Option<String>,
    /// `None` if they cannot be read.
    pub fields: Option<Fields>,
}

impl Sections {
    pub fn folder(&self, path: &Path) -> Rc<Folder> {
        let mut folders = self.0.borrow_mut();
        folders.entry(path.to_owned()).or_insert_with(|| Rc::new(Folder::read(path))).clone()
    }
}

impl Folder {
    /// The one for a language, or else another's, since what that withholds is in doubt.
    pub fn index(&self, language: &str) -> Option<&Index> {
        let of =
            |wanted: Option<&str>| self.indexes.iter().find(|it| it.language.as_deref() == wanted);
        of(Some(language)).or_else(|| of(None)).or(self.indexes.first())
    }

    fn read(path: &Path) -> Self {
        let mut folder = Self::default();
        for entry in fs::read_dir(path).into_iter().flatten().flatten() {
            let (file, name) = (entry.path(), entry.file_name().to_string_lossy().to_lowercase());
            let stem = without_extension(&name);
            let (base, language) = stem
                .split_once('.')
                .map_or((stem, None), |(name, language)| (name, Some(language)));
            match base {
                _ if format_of(&file).is_none() => {}
                "index" => folder.bundles.push(stem.to_owned()),
                "_index" => {
                    // A link may lead out of the site, and is not followed.
                    let page = syntax::read_page(&file).ok().filter(|_| !file.is_symlink());
                    let fields = page.map(|page| page.front_matter.unwrap_or_default());
                    folder.indexes.push(Index { language: language.map(str::to_owned), fields });
                }
                _ => {}
            }
        }
        folder.indexes.sort_by(|a, b| a.language.cmp(&b.language));
        folder
    }
}

/// The folder that is most likely the top of the content, where nothing says which that is.
pub fn top_of(folder: &Path) -> &Path {
    let is_section =
        |it: &&Path| ["_index.md", "_index.html"].iter().any(|name| it.join(name).exists());
    let top = folder.ancestors().skip(1).take_while(is_section).last().unwrap_or(folder);
    let is_for_posts = top.ends_with("posts") || top.ends_with("post");
    top.parent().filter(|_| is_for_posts).unwrap_or(top)
}
