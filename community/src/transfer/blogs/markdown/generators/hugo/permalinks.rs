//! The address that Hugo gives to a page.

use jiff::ZonedDateTime;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{config::targets, page::Page};
use crate::transfer::blogs::markdown::{
    fields::Fields,
    generators::paths::{fill_pattern, tidy},
};

/// The names in a pattern that stand for a part of the date, with their `strftime` formats.
const DATE_PARTS: [(&str, &str); 17] = [
    ("year", "%Y"),
    ("month", "%m"),
    ("monthname", "%B"),
    ("day", "%d"),
    ("weekday", "%w"),
    ("weekdayname", "%A"),
    ("yearday", "%-j"),
    // Go's own layouts.
    ("2006", "%Y"),
    ("06", "%y"),
    ("01", "%m"),
    ("1", "%-m"),
    ("Jan", "%b"),
    ("January", "%B"),
    ("02", "%d"),
    ("2", "%-d"),
    ("Mon", "%a"),
    ("Monday", "%A"),
];

pub struct Permalink<'a> {
    /// With the settings of the page's language.
    pub config: &'a Fields,
    pub page: &'a Page,
    pub fields: &'a Fields,
    pub slug: Option<String>,
    pub date: Option<ZonedDateTime>,
    /// Those that hold it, from the top: the name of each, and its slug or title.
    pub sections: Vec<(String, String)>,
    /// The language's folder, or nothing.
    pub prefix: &'a str,
}

impl Permalink<'_> {
    pub fn address(&self) -> Option<String> {
        let prefix = self.prefix;
        if let Some(url) = self.fields.setting("url").filter(|it| !it.contains("//")) {
            let prefix = if url.starts_with('/') { "" } else { prefix };
            let has_extension = url.rsplit('/').next().is_some_and(|name| name.contains('.'));
            let end = if has_extension { "" } else { "/" };
            return fill_pattern(&format!("{prefix}/{url}{end}"), |name| self.value(name));
        }
        let path = match self.pattern() {
            Some(pattern) => fill_pattern(&pattern, |name| self.value(name))?,
            None => format!(
                "{}/{}",
                self.page.folder(),
                self.slug.as_deref().unwrap_or(self.page.name())
            ),
        };
        let path = tidy(&format!("{prefix}/{}", self.spell(path.trim_end_matches('/'))));
        let is_ugly = match self.config.get("uglyURLs").is_some_and(|it| it.is_object()) {
            true => self.config.is_on(&format!("uglyURLs.{}", self.section())),
            false => self.config.is_on("uglyURLs"),
        };
        Some(path + if is_ugly { ".html" } else { "/" })
    }

    fn section(&self) -> &str {
        self.sections.first().map_or("", |(name, _)| name)
    }

    fn pattern(&self) -> Option<String> {
        if self.config.get("permalinks")?.is_array() {
            let applies = |rule: &Fields| {
                targets(rule, &self.page.spellings(), &self.page.language).unwrap_or(false)
            };
            return self.config.groups("permalinks").into_iter().find(applies)?.setting("pattern");
        }
        let is_own = |name: &str| name.trim_matches('/').eq_ignore_ascii_case(self.section());
        ["permalinks.page", "permalinks"].iter().find_map(|group| {
            let patterns = self.config.get(group)?.as_object()?;
            Some(patterns.iter().find(|(name, _)| is_own(name))?.1.as_str()?.to_owned())
        })
    }

    fn value(&self, name: &str) -> Option<String> {
        let title = || self.fields.setting("title").unwrap_or_default();
        let (name, range) = name.trim_end_matches(']').split_once('[').unwrap_or((name, ":"));
        let (names, slugs): (Vec<_>, Vec<_>) = self.sections.iter().cloned().unzip();
        let text = match name {
            "section" => self.section().to_owned(),
            "sectionslug" => slugs.first().cloned().unwrap_or_default(),
            "sections" => slice(&names, range),
            "sectionslugs" => slice(&slugs, range),
            "title" => title(),
            "slug" => self.slug.clone().unwrap_or_else(title),
            "filename" | "contentbasename" => self.page.name().to_owned(),
            "slugorfilename" | "slugorcontentbasename" => {
                self.slug.as_deref().unwrap_or(self.page.name()).to_owned()
            }
            _ => {
                let (_, format) = DATE_PARTS.iter().find(|(part, _)| *part == name)?;
                self.date.as_ref()?.strftime(format).to_string()
            }
        };
        Some(self.spell(&text))
    }

    /// Drops most signs, and makes one hyphen of a run of spaces unless one stands beside it.
    fn spell(&self, text: &str) -> String {
        let text: String = match self.config.is_on("removePathAccents") {
            true => text.nfd().filter(|c| !is_combining_mark(*c)).nfc().collect(),
            false => text.to_owned(),
        };
        let (mut path, mut is_after_space) = (String::new(), false);
        for c in text.chars() {
            if c.is_alphanumeric() || is_combining_mark(c) || "./_#+~-@".contains(c) {
                if is_after_space && c != '-' && !path.is_empty() && !path.ends_with('-') {
                    path.push('-');
                }
                path.push(c);
                is_after_space = false;
            } else {
                is_after_space |= c.is_whitespace();
            }
        }
        if self.config.is_on("disablePathToLower") { path } else { path.to_lowercase() }
    }
}

/// `1`, `last`, `1:` or `:last`, as in `:sections[1:]`.
fn slice(names: &[String], range: &str) -> String {
    let bound = |text: &str, default| match text {
        "last" => names.len().saturating_sub(1),
        number => number.parse().unwrap_or(default),
    };
    let (start, end) = match range.split_once(':') {
        Some((start, end)) => (bound(start, 0), bound(end, names.len())),
        None => (bound(range, 0), bound(range, 0).saturating_add(1)),
    };
    names.get(start..end.min(names.len())).unwrap_or_default().join("/")
}
