//! Jekyll's rules: `exclude`, `defaults`, the names of posts, collections and `permalink`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{ZonedDateTime, tz::TimeZone};
use serde_json::Value;
use unicode_normalization::char::is_combining_mark;

use super::{
    Placement,
    paths::{fill_pattern, hyphenated, path_within},
    placement::Generator,
};
use crate::transfer::blogs::{
    dates,
    markdown::{
        document::{Document, without_date, without_extension},
        fields::Fields,
        glob::Glob,
    },
    post::{Doubt, Visibility},
};

/// The names in a pattern that stand for a part of the date, with their `strftime` formats.
const DATE_PARTS: [(&str, &str); 17] = [
    ("year", "%Y"),
    ("short_year", "%y"),
    ("month", "%m"),
    ("i_month", "%-m"),
    ("short_month", "%b"),
    ("long_month", "%B"),
    ("day", "%d"),
    ("i_day", "%-d"),
    ("y_day", "%j"),
    ("w_year", "%G"),
    ("week", "%V"),
    ("w_day", "%u"),
    ("short_day", "%a"),
    ("long_day", "%A"),
    ("hour", "%H"),
    ("minute", "%M"),
    ("second", "%S"),
];

pub struct Jekyll {
    source: PathBuf,
    config: Fields,
    excluded: Vec<Glob>,
    included: Vec<String>,
    /// The one that wins comes first.
    defaults: Vec<Defaults>,
    /// Hexo has `_config.yml` and `_posts` too, but needs no date in a post's name.
    needs_dated_names: bool,
}

struct Defaults {
    path: Glob,
    kind: Option<String>,
    values: Fields,
}

/// A file's place in the site.
struct Location<'a> {
    /// `posts`, `drafts`, `pages`, or another collection.
    kind: &'a str,
    /// The folders above `_posts`, which are its first categories.
    above: &'a [&'a str],
    /// The names below the collection's folder.
    below: &'a [&'a str],
}

impl Jekyll {
    pub fn new(root: &Path, config: &Fields) -> Result<Self> {
        // Jekyll takes a pattern as the start of a path too.
        let start = |path: &str| {
            Glob::by_characters(&format!(
                "{}*",
                path.trim_start_matches("./").trim_start_matches('/')
            ))
        };
        let mut sets = config.groups("defaults");
        sets.sort_by_key(|it| {
            (it.setting("scope.path").map_or(0, |it| it.len()), it.get("scope.type").is_some())
        });
        let defaults = sets.iter().rev().map(|set| {
            let path = start(&set.setting("scope.path").unwrap_or_default())?;
            Ok(Defaults { path, kind: set.setting("scope.type"), values: set.group("values") })
        });
        let included = config.settings("include");
        let excluded = config.settings("exclude").into_iter().filter(|it| !included.contains(it));
        let source = config.setting("source").or_else(|| config.setting("source_dir"));
        Ok(Self {
            source: root.join(source.unwrap_or_default()),
            excluded: excluded.map(|it| start(&it)).collect::<Result<_>>()?,
            included,
            defaults: defaults.collect::<Result<_>>()?,
            needs_dated_names: config.get("new_post_name").or(config.get("source_dir")).is_none(),
            config: config.clone(),
        })
    }

    fn locate<'a>(&self, names: &'a [&'a str]) -> Location<'a> {
        let collections = self.config.setting("collections_dir").unwrap_or_default();
        let names =
            &names[usize::from(names.len() > 1 && names[0] == collections.trim_matches('/'))..];
        let is_for_posts = |it: &&str| ["_posts", "_drafts"].contains(&&*it.to_lowercase());
        let at = names.iter().position(is_for_posts);
        match at.or_else(|| (names.len() > 1 && names[0].starts_with('_')).then_some(0)) {
            Some(at) => {
                Location { kind: &names[at][1..], above: &names[..at], below: &names[at + 1..] }
            }
            None => Location { kind: "pages", above: &[], below: names },
        }
    }

    fn is_built(&self, path: &str, location: &Location) -> bool {
        let is_special = |name: &&str| {
            name.starts_with(['_', '#', '~'])
                && !self.included.iter().any(|it| it.trim_matches('/') == *name)
        };
        let has_output = match (location.kind, location.below.last()) {
            ("posts", Some(name)) => {
                let parts: Vec<_> = name.splitn(4, '-').collect();
                let is_dated =
                    parts.len() == 4 && parts[..3].iter().all(|it| it.parse::<u16>().is_ok());
                is_dated || !self.needs_dated_names
            }
            ("pages", _) => true,
            (other, _) => self.config.is_on(&format!("collections.{other}.output")),
        };
        has_output
            && !self.excluded.iter().any(|pattern| pattern.matches(path))
            && !location.above.iter().chain(location.below).any(is_special)
    }

    fn pattern(&self, fields: &Fields, kind: &str) -> String {
        let own = fields.setting("permalink");
        let own = own.or_else(|| self.config.setting(&format!("collections.{kind}.permalink")));
        let for_posts = self.config.setting("permalink").unwrap_or_else(|| "date".into());
        let end = if for_posts == "pretty" || for_posts.ends_with('/') { "/" } else { ".html" };
        let style = own.unwrap_or_else(|| match kind {
            "posts" | "drafts" => for_posts,
            "pages" => format!("/:path{end}"),
            _ => format!("/:collection/:path{end}"),
        });
        match &*style {
            "date" => "/:categories/:year/:month/:day/:title:output_ext",
            "pretty" => "/:categories/:year/:month/:day/:title/",
            "ordinal" => "/:categories/:year/:y_day/:title:output_ext",
            "weekdate" => "/:categories/:year/W:week/:short_day/:title:output_ext",
            "none" => "/:categories/:title:output_ext",
            pattern => pattern,
        }
        .to_owned()
    }

    fn address(
        &self,
        fields: &Fields,
        location: &Location,
        date: Option<&ZonedDateTime>,
    ) -> Option<String> {
        let stem = without_extension(location.below.last()?);
        let slug = fields.setting("slug");
        let slug = slug.as_deref().unwrap_or_else(|| without_date(stem).trim_end_matches('.'));
        let categories = categories(fields, location);
        let address = fill_pattern(&self.pattern(fields, location.kind), |name| {
            Some(match name {
                "title" => hyphenated(slug, |c| is_letter(c) || "._~!$&'()+,;=@".contains(c)),
                "slug" => slugify(slug),
                "name" => slugify(stem),
                "categories" => categories.join("/"),
                "slugified_categories" => {
                    categories.iter().map(|it| slugify(it)).collect::<Vec<_>>().join("/")
                }
                "collection" => location.kind.to_owned(),
                "path" => without_extension(&location.below.join("/")).to_owned(),
                "output_ext" => ".html".to_owned(),
                _ => {
                    let (_, format) = DATE_PARTS.iter().find(|(part, _)| *part == name)?;
                    date?.strftime(format).to_string()
                }
            })
        })?;
        let folder = ["/index.html", "/index/"].iter().find_map(|it| address.strip_suffix(it));
        Some(folder.map(|it| format!("{it}/")).unwrap_or(address))
    }
}

impl Generator for Jekyll {
    fn place(&self, document: &mut Document, zone: &TimeZone) -> Placement {
        let Some(path) = path_within(&self.source, &document.file) else {
            return Placement { visibility: Visibility::NotBuilt, ..Placement::of(document) };
        };
        let names: Vec<_> = path.split('/').collect();
        let location = self.locate(&names);
        for Defaults { path: scope, kind, values } in &self.defaults {
            // Old sites write `post` for `posts`.
            let is_of_kind = kind
                .as_ref()
                .is_none_or(|it| it.trim_end_matches('s') == location.kind.trim_end_matches('s'));
            let in_collection = format!("_{}/{}", location.kind, location.below.join("/"));
            if is_of_kind && (scope.matches(&path) || scope.matches(&in_collection)) {
                document.fields.inherit(values);
            }
        }

        let (fields, mut placement) = (&document.fields, Placement::of(document));
        let is_post = matches!(location.kind, "posts" | "drafts");
        placement.is_page &= !(is_post && document.date_in_name().is_some());
        placement.visibility = Visibility::strictest([
            (location.kind == "drafts", Visibility::Draft),
            (fields.get("published") == Some(&Value::Null), Visibility::Draft),
            (!self.is_built(&path, &location), Visibility::NotBuilt),
            (self.config.is_on("limit_posts"), Visibility::Doubtful(Doubt::Generator)),
        ]);
        placement.date =
            fields.setting("date").or_else(|| document.date_in_name()).or(placement.date);

        // The day is that of the site's zone, and YAML reads a time without an offset as UTC.
        let written = placement.date.as_deref().unwrap_or_default();
        let as_written = dates::parse_zoned(written, zone);
        let as_utc = dates::parse_zoned(written, &TimeZone::UTC).filter(|_| written.contains(':'));
        let [local, shifted] =
            [&as_written, &as_utc].map(|date| Some(date.as_ref()?.with_time_zone(zone.clone())));
        placement.address = self.address(fields, &location, local.as_ref());
        let others = [as_written, shifted].into_iter().flatten();
        placement.guesses =
            others.filter_map(|it| self.address(fields, &location, Some(&it))).collect();
        placement.source_path = path;
        placement
    }
}

fn categories(fields: &Fields, location: &Location) -> Vec<String> {
    let several = match fields.get("categories") {
        Some(Value::String(words)) => words.split_whitespace().map(str::to_owned).collect(),
        _ => fields.settings("categories"),
    };
    let all = location.above.iter().map(|it| it.to_string()).chain(several);
    let mut categories = Vec::new();
    for category in all.chain(fields.settings("category")).map(|it| it.to_lowercase()) {
        if !categories.contains(&category) {
            categories.push(category);
        }
    }
    categories
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c)
}

fn slugify(text: &str) -> String {
    hyphenated(text, is_letter).to_lowercase()
}
