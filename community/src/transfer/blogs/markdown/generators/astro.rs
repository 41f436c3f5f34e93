//! Astro's rules. A site's own code makes its pages, so only its conventions can be followed.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::Result;
use jiff::tz::TimeZone;
use regex::Regex;

use super::{Placement, paths::path_within, placement::Generator};
use crate::transfer::blogs::{
    markdown::{
        document::{Document, file_keys},
        glob::Glob,
        syntax,
    },
    post::{Doubt, Visibility},
};

const EXTENSIONS: [&str; 5] = ["mjs", "js", "ts", "mts", "cjs"];

static LOADER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?s)\bglob\(\s*\{(.*?)\}\s*,?\s*\)").expect("a pattern"));
static OPTION: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#"(?:"[^"]*"|'[^']*'|`[^`$]*`)"#;
    Regex::new(&format!(r"\b(base|pattern):\s*({text}|\[(?:\s*{text}\s*,?)*\s*\])"))
        .expect("a pattern")
});

pub struct Astro {
    root: PathBuf,
    /// Empty where the folders of `src/content` are the collections.
    loaders: Vec<Loader>,
}

/// A call of `glob()` in the configuration of the collections.
#[derive(Default)]
struct Loader {
    /// `None` if code computes it.
    base: Option<String>,
    wanted: Vec<Glob>,
    unwanted: Vec<Glob>,
}

impl Astro {
    pub fn at(root: &Path) -> Result<Option<Self>> {
        let existing = |stem: &str| {
            EXTENSIONS.iter().map(|it| root.join(format!("{stem}.{it}"))).find(|it| it.is_file())
        };
        if existing("astro.config").is_none() {
            return Ok(None);
        }
        let file = existing("src/content.config").or_else(|| existing("src/content/config"));
        let source = file.map(|it| syntax::read_text(&it)).transpose()?.unwrap_or_default();
        let loaders = LOADER.captures_iter(&source).map(|call| Loader::new(&call[1]));
        Ok(Some(Self { root: root.to_owned(), loaders: loaders.collect::<Result<_>>()? }))
    }
}

impl Loader {
    fn new(options: &str) -> Result<Self> {
        let mut loader = Self::default();
        for (_, [name, value]) in OPTION.captures_iter(options).map(|it| it.extract()) {
            for text in value.split(['"', '\'', '`']).skip(1).step_by(2) {
                let text = text.trim_start_matches("./");
                let glob = |it: &str| {
                    Glob::by_names(&it.replace('(', "{").replace('|', ",").replace(')', "}"))
                };
                match (name, text.strip_prefix('!')) {
                    ("base", _) => loader.base = Some(text.trim_matches(['.', '/']).to_owned()),
                    (_, Some(unwanted)) => loader.unwanted.push(glob(unwanted)?),
                    (_, None) => loader.wanted.push(glob(text)?),
                }
            }
        }
        Ok(loader)
    }

    fn loads(&self, path: &str) -> bool {
        let folders = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
        let is_base = |at: &usize| {
            self.base.as_ref().is_none_or(|it| it == path[..*at].trim_end_matches('/'))
        };
        let paths: Vec<_> = folders.filter(is_base).map(|at| &path[at..]).collect();
        let any_matches =
            |globs: &[Glob]| paths.iter().any(|path| globs.iter().any(|it| it.matches(path)));
        let is_wanted = any_matches(&self.wanted) || (self.wanted.is_empty() && !paths.is_empty());
        is_wanted && !any_matches(&self.unwanted)
    }
}

/// What the names on a file's path suggest: Astro skips those that start with `_`.
pub fn visibility_by_names(path: &str) -> Visibility {
    let any_is = |test: fn(&str) -> bool| path.to_lowercase().split('/').any(test);
    Visibility::strictest([
        (any_is(|name| name == "_drafts"), Visibility::Draft),
        (any_is(|name| name.starts_with('_')), Visibility::NotBuilt),
        (
            any_is(|name| name == "drafts" || name == "draft"),
            Visibility::Doubtful(Doubt::Generator),
        ),
    ])
}

impl Generator for Astro {
    fn place(&self, document: &mut Document, _: &TimeZone) -> Placement {
        let path = path_within(&self.root, &document.file).unwrap_or_default();
        let [key, name] = file_keys(&path);
        let route = key.strip_prefix("src/pages/");
        let is_loaded = match self.loaders.is_empty() {
            true => path.starts_with("src/"),
            false => route.is_some() || self.loaders.iter().any(|loader| loader.loads(&path)),
        };
        let not_loaded =
            Visibility::strictest([(!is_loaded, Visibility::Doubtful(Doubt::Generator))]);

        // Most sites serve an entry under its collection's name, or under `posts`.
        let id = |text: &str| {
            let kept = text.chars().filter(|c| c.is_alphanumeric() || "-_/ ".contains(*c));
            kept.collect::<String>().replace(' ', "-").to_lowercase()
        };
        let in_collection = key.splitn(3, '/').nth(2).unwrap_or(&key);
        let (collection, entry) = in_collection.split_once('/').unwrap_or(("blog", &name));
        let entry = document.fields.setting("slug").unwrap_or_else(|| id(entry));
        Placement {
            visibility: visibility_by_names(&path).max(not_loaded),
            address: route.map(|route| format!("{route}/")),
            guesses: [collection, "blog", "posts"].map(|it| format!("{it}/{entry}")).into(),
            ..Placement::of(document)
        }
    }
}
