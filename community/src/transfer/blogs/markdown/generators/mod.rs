//! What each generator makes of a file: whether it publishes it, and at which address.
//!
//! A generator's rules come from the site's configuration, which may be above the folder that the
//! user gave. Without any, a folder is judged by `jekyll` if it has `_posts`, and otherwise by
//! `hugo`, which then also heeds what Zola or Astro would withhold.

mod astro;
pub mod hugo;
mod jekyll;
mod paths;
pub mod placement;
mod sections;
pub mod zola;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use url::Url;

use self::{astro::Astro, hugo::Hugo, jekyll::Jekyll, zola::Zola};
use super::{document::Document, fields::Fields, templates::Dialect};
use crate::{
    settings::SiteSettings,
    transfer::blogs::{Settings, settings::as_folder},
};
use paths::first_config;
use placement::Generator;
pub use placement::Placement;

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

    /// Its name and the like, if its configuration has them.
    pub fn settings(&self) -> Option<SiteSettings> {
        let main = self.config.setting("defaultContentLanguage").unwrap_or_else(|| "en".to_owned());
        let mut config = self.config.group(&format!("languages.{main}"));
        config.inherit(&self.config);
        let language = config.text(&["languageCode", "locale", "lang", "default_language"]);
        Some(SiteSettings {
            name: config.setting("title")?,
            description: config.text(&["description", "subtitle", "tagline"]),
            language: language.unwrap_or(main),
            ..SiteSettings::default()
        })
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
