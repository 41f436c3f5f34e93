//! Finds configuration files, and spells addresses as generators do.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use regex::{Captures, Regex};

use crate::transfer::blogs::markdown::{fields::Fields, syntax};

pub fn config_files(folder: &Path, stems: &[&str]) -> Vec<PathBuf> {
    let names = stems
        .iter()
        .flat_map(|stem| ["toml", "yaml", "yml", "json"].map(|it| format!("{stem}.{it}")));
    names.map(|name| folder.join(name)).filter(|file| file.is_file()).collect()
}

pub fn first_config(folder: &Path, stems: &[&str]) -> Result<Option<Fields>> {
    let Some(file) = config_files(folder, stems).into_iter().next() else { return Ok(None) };
    Ok(syntax::read_config(&file)?.as_ref().map(Fields::of))
}

/// With `/` between the names. `None` if the file is not in the folder.
pub fn path_within(folder: &Path, file: &Path) -> Option<String> {
    let names = file.strip_prefix(folder).ok()?.iter().map(|name| name.to_string_lossy());
    Some(names.collect::<Vec<_>>().join("/"))
}

/// Fills a pattern such as `/:year/:title/`. `None` if `value` does not know one of its names.
pub fn fill_pattern(pattern: &str, value: impl Fn(&str) -> Option<String>) -> Option<String> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r":([a-zA-Z]+(?:_[a-z]+)*(?:\[[\w:]*\])?|[0-9]+)").expect("a pattern")
    });
    let mut is_known = true;
    let filled = NAME.replace_all(pattern, |name: &Captures| {
        value(&name[1]).unwrap_or_else(|| {
            is_known = false;
            String::new()
        })
    });
    is_known.then(|| tidy(&filled))
}

/// Without a leading slash or a doubled one.
pub fn tidy(path: &str) -> String {
    let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
    names.join("/") + if path.ends_with('/') { "/" } else { "" }
}

/// The runs of characters that are kept, with a hyphen between each two.
pub fn hyphenated(text: &str, keeps: impl Fn(char) -> bool) -> String {
    text.split(|c| !keeps(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}
