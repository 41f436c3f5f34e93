//! The settings, and what each may be. The API and the importer apply the same rules.

use std::sync::LazyLock;

use freshet_entity::publication_settings::Model;
use freshet_host::{Error, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::validation;

pub const ONLY_ROW: i32 = 1;
const LONGEST_DESCRIPTION: usize = 500;
const MOST_LINKS: usize = 20;

/// It is also the record of an export.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SiteSettings {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub logo_url: Option<String>,
    pub language: String,
    pub menu: Vec<Link>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub label: String,
    pub url: String,
}

impl Default for SiteSettings {
    fn default() -> Self {
        let (name, language) = ("Freshet".to_owned(), "en".to_owned());
        Self { name, description: None, logo_url: None, language, menu: Vec::new() }
    }
}

impl SiteSettings {
    pub fn of(Model { name, description, logo_url, language, menu, .. }: Model) -> Self {
        let menu = serde_json::from_str(&menu).unwrap_or_default();
        Self { name, description, logo_url, language, menu }
    }

    /// Fails if a value breaks its rule.
    pub fn into_row(self) -> Result<Model> {
        static LANGUAGE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,6}$").expect("a pattern")
        });
        let Self { name, description, logo_url, language, menu } = self;
        validation::name(&name)?;
        description
            .iter()
            .try_for_each(|it| validation::text("description", it, 0..=LONGEST_DESCRIPTION))?;
        logo_url.iter().try_for_each(|it| validation::image_address("logoUrl", it))?;
        // `pt_BR` is how a locale is usually written.
        let language = language.trim().replace('_', "-");
        if !LANGUAGE.is_match(&language) {
            return Err(Error::invalid("language", "must be a BCP 47 tag, such as en or pt-BR"));
        }
        if menu.len() > MOST_LINKS {
            return Err(Error::invalid("menu", format!("must have at most {MOST_LINKS} links")));
        }
        menu.iter().try_for_each(Link::check)?;
        let menu = serde_json::json!(menu).to_string();
        Ok(Model { id: ONLY_ROW, name, description, logo_url, language, menu })
    }
}

impl Link {
    fn check(&self) -> Result<()> {
        validation::visible_text("label", &self.label, validation::LONGEST_NAME)?;
        // To a browser, `//host` and `/\host` are other sites.
        let is_path = self.url.starts_with('/') && !self.url[1..].starts_with(['/', '\\']);
        let whole = if is_path { &format!("https://site{}", self.url) } else { &self.url };
        validation::web_address("url", whole).map_err(|_| {
            Error::invalid("url", "must be a path such as /about, or an http or https address")
        })
    }
}
