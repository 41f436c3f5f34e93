//! Judges whether a site's own shortcode shows the text that it encloses.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use foldhash::HashMap;
use regex::Regex;

use crate::transfer::blogs::markdown::syntax;

const FOLDERS: [&str; 3] = ["layouts/_shortcodes", "layouts/shortcodes", "templates/shortcodes"];

static HIDING_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?ix) comment | encrypt | draft | hidden | hide | ignore | internal | members? | password
        | paywall | premium | private | protect | redact | secret | todo | unpublished";
    Regex::new(names).expect("a pattern")
});
/// Comments, and the ways to tell Hugo that a shortcode has content without showing any.
static SILENT: LazyLock<Regex> = LazyLock::new(|| {
    let actions = r"(?sx) \{\{-?\s*/\*.*?\*/\s*-?\}\} | \{\#.*?\#\} | <!--.*?-->
        | \{\{-?\s* (if|\$(_\w*|noop|unused|ignore\w*)\s*:?=) [^{}]*\}\}
        | \{\{-?\s* with [^{}]*\}\} \s* \{\{-?\s*end\s*-?\}\}";
    Regex::new(actions).expect("a pattern")
});
static CONTENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\.Inner|\{[{%][^{}]*\bbody\b|\{\{[^{}]*\b(partial|template)").expect("a pattern")
});
/// What makes a template show one thing to the author and another to the world.
static SECRETIVE: LazyLock<Regex> = LazyLock::new(|| {
    let signs = r"(?i)IsServer|IsProduction|IsDevelopment|\.Environment|get_?env|BuildDrafts|\.Draft|config\.mode|CryptoJS|crypto\.subtle";
    Regex::new(signs).expect("a pattern")
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wrapper {
    Shows,
    Hides,
    MayHide,
    /// It has no template here, and a harmless name.
    Unknown,
}

/// Reads each template once.
#[derive(Default)]
pub struct Wrappers(HashMap<(PathBuf, String), Wrapper>);

impl Wrappers {
    pub fn judge(&mut self, root: &Path, name: &str) -> Wrapper {
        let judge = || match template(root, name) {
            Some(text) if !CONTENT.is_match(&SILENT.replace_all(&text, "")) => Wrapper::Hides,
            Some(text) if SECRETIVE.is_match(&text) => Wrapper::MayHide,
            None if name == "comment" => Wrapper::Hides,
            _ if HIDING_NAME.is_match(name) => Wrapper::MayHide,
            Some(_) => Wrapper::Shows,
            None => Wrapper::Unknown,
        };
        *self.0.entry((root.to_owned(), name.to_owned())).or_insert_with(judge)
    }
}

/// The site's own, or else a theme's.
fn template(root: &Path, name: &str) -> Option<String> {
    let themes = fs::read_dir(root.join("themes")).into_iter().flatten().flatten();
    let roots = [root.to_owned()].into_iter().chain(themes.map(|theme| theme.path()));
    let folders = roots.flat_map(|root| FOLDERS.map(|folder| root.join(folder)));
    let mut files =
        folders.flat_map(|it| ["html", "md"].map(|kind| it.join(format!("{name}.{kind}"))));
    syntax::read_text(&files.find(|file| file.is_file() && !name.contains(".."))?).ok()
}
