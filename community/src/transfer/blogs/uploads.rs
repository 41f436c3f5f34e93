//! Finds the file that an address of the old blog led to. Nothing is fetched.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use regex::Regex;
use url::Url;

use super::links;

/// The folder that a user gives may be any of these.
const UPLOAD_FOLDERS: [&str; 5] =
    ["wp-content/", "wp-content/uploads/", "content/", "content/images/", "files/"];

#[derive(Default)]
pub struct Uploads {
    /// With links resolved.
    folders: Vec<PathBuf>,
    /// Those of the old blog, without `www.`.
    hosts: HashSet<String>,
    /// The folders that it was served under, such as `blog/`.
    base_paths: HashSet<String>,
}

impl Uploads {
    /// One that is not there is ignored.
    pub fn add_folder(&mut self, folder: &Path) {
        self.folders.extend(folder.canonicalize().ok().filter(|it| !self.folders.contains(it)));
    }

    pub fn add_host_of(&mut self, url: &Url) {
        self.hosts.insert(host_of(url).to_owned());
    }

    pub fn add_base_path(&mut self, path: &str) {
        self.base_paths.insert(format!("{}/", path.trim_matches('/')));
    }

    pub fn is_on_own_host(&self, url: &Url) -> bool {
        self.hosts.contains(host_of(url))
    }

    /// Decoded, and without a leading slash. `None` if the address is another site's.
    pub fn own_path(&self, address: &str) -> Option<String> {
        let url = Url::parse("https://site.invalid").and_then(|root| root.join(address)).ok()?;
        let is_own = links::is_local(address) || self.is_on_own_host(&url);
        is_own.then(|| decoded(url.path().trim_start_matches('/')))
    }

    /// Ghost's copies in other widths give way to their original. WordPress's may be cropped, and elsewhere such a
    /// name may be another picture's, so there the original only stands in for a copy that is missing.
    pub fn file_at(&self, path: &str) -> Option<PathBuf> {
        static WIDTH: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\bsize/w\d+/(?:format/\w+/)?").expect("a pattern"));
        static ANY_SIZE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\bsize/w\d+h\d+/(?:format/\w+/)?|-\d+x\d+(\.\w+)$").expect("a pattern")
        });
        [&*WIDTH.replace(path, ""), path, &*ANY_SIZE.replace_all(path, "$1")].into_iter().find_map(
            |path| {
                let unbased = self.base_paths.iter().filter_map(|base| path.strip_prefix(base));
                let inner =
                    UPLOAD_FOLDERS.iter().filter_map(|folder| Some(path.split_once(folder)?.1));
                let mut spellings = [path].into_iter().chain(unbased).chain(inner);
                spellings.find_map(|path| {
                    self.folders.iter().find_map(|folder| within(folder, &folder.join(path)))
                })
            },
        )
    }
}

/// The file, unless `..` or a link leads out of `folder`.
pub fn within(folder: &Path, file: &Path) -> Option<PathBuf> {
    file.canonicalize().ok().filter(|file| file.starts_with(folder) && file.is_file())
}

pub fn decoded(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_start_matches("www.")
}
