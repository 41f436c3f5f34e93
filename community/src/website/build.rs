//! The folder of a built site, as it was when the server started.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use regex::Regex;
use url::Url;
use walkdir::WalkDir;

const INDEX: &str = "index.html";

/// A built site, and where readers find it.
pub struct Build {
    /// By their paths in the folder. No request's path is ever joined to the folder, so none can lead out of it.
    pub(super) files: HashMap<String, PathBuf>,
    pub(super) shell: Shell,
    pub(super) url: Url,
}

/// `index.html`, cut where a page's own parts go.
pub(super) struct Shell {
    /// From after `<html>` up to the title.
    pub before_title: String,
    pub before_root: String,
    pub from_root: String,
}

impl Build {
    pub fn read(folder: &Path, url: Url) -> Result<Self> {
        ensure!(
            url.as_str() == format!("{}/", url.origin().ascii_serialization()),
            "with --site, give a --site-url without a path, such as https://example.com"
        );
        let index = folder.join(INDEX);
        let html = fs::read_to_string(&index).with_context(|| {
            format!(
                "--site: cannot read {}; give the site's `dist`, once it is built",
                index.display()
            )
        })?;
        let shell = Shell::of(&html).with_context(|| {
            format!(r#"--site: {} needs <html>, <title> and <div id="root">"#, index.display())
        })?;
        ensure!(
            !html.contains("/src/main.tsx"),
            "--site: that is the site's source; build it, and give its `dist`"
        );
        Ok(Self { files: files_in(folder)?, shell, url })
    }
}

impl Shell {
    fn of(html: &str) -> Option<Self> {
        let parts = r#"(?is)<html[^>]*>(.*?)<title>.*?</title>(.*?)(<div id=["']?root\b.*)"#;
        let (_, parts) = Regex::new(parts).expect("a pattern").captures(html)?.extract();
        let [before_title, before_root, from_root] = parts.map(str::to_owned);
        Some(Self { before_title, before_root, from_root })
    }
}

/// Links are not followed, and hidden files such as `.env` are left out.
fn files_in(folder: &Path) -> Result<HashMap<String, PathBuf>> {
    let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| {
        !entry.file_name().as_encoded_bytes().starts_with(b".")
            || entry.file_name() == ".well-known"
    });
    let mut files = HashMap::default();
    for entry in entries {
        let entry = entry.context("--site: cannot list its files")?;
        let path = entry.path().strip_prefix(folder)?.to_string_lossy().into_owned();
        if entry.file_type().is_file() && path != INDEX {
            files.insert(path, entry.into_path());
        }
    }
    Ok(files)
}
