//! One file of a site, and what its name and its front matter say under any generator.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use jiff::tz::TimeZone;
use regex::Regex;

use super::{fields, fields::Fields};
use crate::{
    calendar,
    calendar::Millis,
    text::body::Format,
    transfer::blogs::{
        dates,
        post::{Doubt, Visibility},
    },
};

const DATES: [&str; 5] = ["publishDate", "pubDate", "pubDatetime", "date", "publishedAt"];

/// `2019-05-03-tides`, or `2019/05/03/tides`.
static DATED_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|/)([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[-_/ ](.+)|$)")
        .expect("a pattern")
});

pub struct Document {
    pub file: PathBuf,
    /// From the folder that the user gave, with `/` between names.
    pub path: String,
    pub has_front_matter: bool,
    pub fields: Fields,
}

impl Document {
    pub fn is_page(&self) -> bool {
        let is_called_one =
            self.fields.all(&["layout", "type"]).iter().any(|it| it.eq_ignore_ascii_case("page"));
        let is_section = self.name().starts_with("_index") || self.name() == "index";
        is_called_one || is_section || !(self.has_front_matter || self.date_in_name().is_some())
    }

    /// What a second import knows it by, so it must never change. It is not the path, so that the
    /// folder can be moved, or imported again from higher up.
    pub fn identity(&self) -> (String, String) {
        let slug = self.chosen_slugs().into_iter().next().unwrap_or_else(|| self.name());
        (slug, self.fields.text(&DATES).or_else(|| self.date_in_name()).unwrap_or_default())
    }

    /// That of its file or its bundle's folder, without a leading date.
    pub fn name(&self) -> String {
        let [_, name] = file_keys(&self.path);
        without_date(&name).to_owned()
    }

    pub fn chosen_slugs(&self) -> Vec<String> {
        // A pattern such as `/:year/:title`, or another site's address, is not this post's path.
        let paths = self.fields.all(&["path", "url", "permalink"]);
        let paths = paths.into_iter().filter(|path| !path.contains(':'));
        self.fields.text(&["slug"]).into_iter().chain(paths).collect()
    }

    pub fn written_date(&self) -> Option<String> {
        let published = self.fields.text(&["published"]).filter(|it| !fields::is_boolean(it));
        let date = self.fields.text(&DATES[..3]).or(published);
        date.or_else(|| self.fields.text(&DATES)).or_else(|| self.date_in_name())
    }

    pub fn date_in_name(&self) -> Option<String> {
        let [path, _] = file_keys(&self.path);
        [path].into_iter().chain(self.fields.all(&["path", "url", "permalink"])).find_map(|path| {
            let found = DATED_NAME.captures(&path)?;
            Some(format!("{}-{:0>2}-{:0>2}", &found[1], &found[2], &found[3]))
        })
    }

    /// By the fields that generators, their plugins and their themes use to withhold a page.
    pub fn visibility(&self) -> Visibility {
        let fields = &self.fields;
        let state = fields.all(&["status", "visibility", "access"]).concat().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| state.contains(word));
        let any_is = |value, names: &[&str]| names.iter().any(|it| fields.flag(it) == Some(value));
        let closing = ["private", "protected", "password", "encrypt", "membersOnly", "paywall"];
        Visibility::strictest([
            (any_is(true, &["draft", "isDraft"]), Visibility::Draft),
            (any_is(false, &["published", "publish", "isPublished"]), Visibility::Draft),
            (says(&["draft", "pending", "unpublished", "trash"]), Visibility::Draft),
            (any_is(true, &closing) || any_is(false, &["public"]), Visibility::Restricted),
            (
                says(&["private", "protected", "member", "subscriber", "paid"]),
                Visibility::Restricted,
            ),
            (any_is(true, &["hidden", "unlisted"]), Visibility::Unlisted),
            (says(&["hidden", "unlisted"]), Visibility::Unlisted),
        ])
    }
}

/// What an expiry date makes of a post, and that date if it is still to come.
pub fn expiry(written: Option<&str>, zone: &TimeZone) -> (Visibility, Option<Millis>) {
    match written.map(|it| dates::parse(it, zone)) {
        Some(None) => (Visibility::Doubtful(Doubt::Unreadable), None),
        Some(Some(at)) if at <= calendar::now() => (Visibility::Expired, None),
        to_come => (Visibility::Public, to_come.flatten()),
    }
}

pub fn without_date(name: &str) -> &str {
    DATED_NAME.captures(name).and_then(|found| found.get(4)).map_or(name, |rest| rest.as_str())
}

pub fn format_of(file: &Path) -> Option<Format> {
    match &*file.extension()?.to_str()?.to_lowercase() {
        "md" | "markdown" | "mdown" | "mdx" | "mkd" | "mkdn" | "mkdown" => Some(Format::Markdown),
        "html" | "htm" => Some(Format::Html),
        _ => None,
    }
}

pub fn without_extension(file: &str) -> &str {
    let stem = file.rsplit_once('.').filter(|_| format_of(Path::new(file)).is_some());
    stem.map_or(file, |(stem, _)| stem)
}

/// A file's path without its extension or `/index`, and the last name in that.
pub fn file_keys(file: &str) -> [String; 2] {
    let path = without_extension(file.trim_matches('/')).trim_end_matches("/index");
    [path, path.rsplit('/').next().unwrap_or(path)].map(str::to_owned)
}
