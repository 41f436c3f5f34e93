//! What each generator makes of a file: whether it publishes it, and at which address.
//!
//! A generator's rules come from the site's configuration, which may be above the folder that the
//! user gave. Without any, a folder is judged by `jekyll` if it has `_posts`, and otherwise by
//! `hugo`, which then also heeds what Zola or Astro would withhold.

mod astro;
mod hugo;
mod jekyll;
mod sections;
mod zola;

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use regex::{Captures, Regex};
use url::Url;

use self::{astro::Astro, hugo::Hugo, jekyll::Jekyll, zola::Zola};
use super::{document::Document, fields::Fields, syntax, templates::Dialect};
use crate::transfer::blogs::{Settings, as_folder, post::Visibility};

/// What generators write into a new site's configuration.
const PLACEHOLDER_HOSTS: [&str; 4] = ["127.0.0.1", "example.com", "example.org", "localhost"];

pub struct Site {
    pub root: PathBuf,
    pub config: Fields,
    /// With the folder that it is served under, if any.
    pub url: Option<Url>,
    /// That folder as `/blog`, where the configuration gives it apart from the host.
    pub base_path: String,
    pub zone: TimeZone,
    pub dialect: Dialect,
    generator: Box<dyn Generator>,
}

trait Generator {
    /// Also gives the document the fields that it inherits.
    fn place(&self, document: &mut Document, zone: &TimeZone) -> Placement;
}

#[derive(Default)]
pub struct Placement {
    pub is_page: bool,
    /// As far as the generator's own rules decide.
    pub visibility: Visibility,
    /// Without a date or a language.
    pub name: String,
    /// Unless it is the site's main one.
    pub language: Option<String>,
    /// What other files call it in a link.
    pub source_path: String,
    pub date: Option<String>,
    pub expiry: Option<String>,
    /// Its path on the old site, which ends in a slash if it did there.
    pub address: Option<String>,
    /// Paths that it may have had under another version or time zone.
    pub guesses: Vec<String>,
    /// Whether the files beside it were served with it.
    pub is_bundle: bool,
}

impl Site {
    /// The nearest site that holds the folder, within the folder's own repository.
    pub fn above(folder: &Path, settings: &Settings) -> Result<Option<Self>> {
        for root in folder.ancestors() {
            let site = Self::at(root, folder, settings)?;
            if site.is_some() || root.join(".git").exists() {
                return Ok(site);
            }
        }
        Ok(None)
    }

    /// The site that is configured in `root`. One that has changed its generator may have kept the
    /// old file, so `wanted`, the folder to import, has a say.
    pub fn at(root: &Path, wanted: &Path, settings: &Settings) -> Result<Option<Self>> {
        let site = |config, generator, dialect| {
            Some(Self::new(root, config, generator, dialect, settings))
        };
        let named = || format!("the configuration in {} cannot be followed", root.display());
        let jekyll = || first_config(root, &["_config"]);
        let is_in_posts = wanted.iter().any(|name| name == "_posts");
        let prefers_jekyll =
            is_in_posts || (root.join("_posts").is_dir() && !root.join("content").is_dir());
        let mut jekyll_config = if prefers_jekyll { jekyll()? } else { None };
        if jekyll_config.is_none() {
            if let Some(config) = zola::config(root)? {
                let zola = Zola::new(root, &config).with_context(named)?;
                return Ok(site(config, Box::new(zola) as Box<dyn Generator>, Dialect::Zola));
            }
            if let Some(config) = hugo::config(root)? {
                let hugo = Hugo::new(root, &config).with_context(named)?;
                return Ok(site(config, Box::new(hugo), Dialect::Hugo));
            }
            if let Some(astro) = Astro::at(root)? {
                return Ok(site(Fields::default(), Box::new(astro), Dialect::None));
            }
            jekyll_config = jekyll()?;
        }
        let Some(config) = jekyll_config else { return Ok(None) };
        let jekyll = Jekyll::new(root, &config).with_context(named)?;
        Ok(site(config, Box::new(jekyll), Dialect::Liquid))
    }

    /// For files that no configuration covers.
    pub fn unconfigured(folder: &Path, has_posts: bool, settings: &Settings) -> Result<Self> {
        let config = Fields::default();
        let named = |names: &[&str]| {
            let is_named = |it: &&Path| names.iter().any(|name| it.ends_with(name));
            folder.ancestors().take(4).find(is_named)
        };
        let posts = named(&["_posts", "_drafts"]);
        let (root, generator): (_, Box<dyn Generator>) = if has_posts || posts.is_some() {
            let root = posts.and_then(Path::parent).unwrap_or(folder);
            (root, Box::new(Jekyll::new(root, &config)?))
        } else {
            let content = Some(folder.join("content")).filter(|it| it.is_dir());
            let content = content.as_deref().or_else(|| named(&["content"]));
            let content = content.unwrap_or_else(|| sections::top_of(folder));
            (folder, Box::new(Hugo::unconfigured(content)))
        };
        Ok(Self::new(root, config, generator, Dialect::Any, settings))
    }

    pub fn place(&self, document: &mut Document) -> Placement {
        self.generator.place(document, &self.zone)
    }

    fn new(
        root: &Path,
        config: Fields,
        generator: Box<dyn Generator>,
        dialect: Dialect,
        settings: &Settings,
    ) -> Self {
        let own_url =
            ["baseURL", "url"].iter().find_map(|it| Url::parse(&config.setting(it)?).ok());
        let own_url =
            own_url.filter(|it| it.host_str().is_some_and(|it| !PLACEHOLDER_HOSTS.contains(&it)));
        let base_path =
            config.setting("baseurl").filter(|it| it.starts_with('/') || !it.contains(['.', ':']));
        let base_path = format!("/{}", base_path.unwrap_or_default().trim_matches('/'));
        let mut url = settings.site_url.clone().or(own_url);
        url.iter_mut().filter(|url| url.path() == "/").for_each(|url| url.set_path(&base_path));
        let own_zone = config.setting("timeZone").and_then(|name| TimeZone::get(&name).ok());
        Self {
            root: root.to_owned(),
            url: url.map(as_folder),
            base_path: base_path.trim_end_matches('/').to_owned(),
            zone: settings.zone.clone().or(own_zone).unwrap_or(TimeZone::UTC),
            config,
            dialect,
            generator,
        }
    }
}

impl Placement {
    /// What the document alone suggests.
    fn of(document: &Document) -> Self {
        Self {
            is_page: document.is_page(),
            visibility: Visibility::Public,
            name: document.name(),
            source_path: document.path.clone(),
            date: document.written_date(),
            expiry: document.fields.text(&["expiryDate", "unpublishDate"]),
            ..Self::default()
        }
    }
}

fn config_files(folder: &Path, stems: &[&str]) -> Vec<PathBuf> {
    let names = stems
        .iter()
        .flat_map(|stem| ["toml", "yaml", "yml", "json"].map(|it| format!("{stem}.{it}")));
    names.map(|name| folder.join(name)).filter(|file| file.is_file()).collect()
}

fn first_config(folder: &Path, stems: &[&str]) -> Result<Option<Fields>> {
    let Some(file) = config_files(folder, stems).into_iter().next() else { return Ok(None) };
    Ok(syntax::read_config(&file)?.as_ref().map(Fields::of))
}

/// With `/` between the names. `None` if the file is not in the folder.
fn path_within(folder: &Path, file: &Path) -> Option<String> {
    let names = file.strip_prefix(folder).ok()?.iter().map(|name| name.to_string_lossy());
    Some(names.collect::<Vec<_>>().join("/"))
}

/// Fills a pattern such as `/:year/:title/`. `None` if `value` does not know one of its names.
fn fill_pattern(pattern: &str, value: impl Fn(&str) -> Option<String>) -> Option<String> {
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
fn tidy(path: &str) -> String {
    let names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
    names.join("/") + if path.ends_with('/') { "/" } else { "" }
}

/// The runs of characters that are kept, with a hyphen between each two.
fn hyphenated(text: &str, keeps: impl Fn(char) -> bool) -> String {
    text.split(|c| !keeps(c)).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}
