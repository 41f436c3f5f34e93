//! Zola's rules: `ignored_content`, draft sections, sorting, and how it makes slugs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::tz::TimeZone;

use super::{
    Placement,
    paths::{first_config, hyphenated, path_within, tidy},
    placement::Generator,
    sections::Sections,
};
use crate::transfer::blogs::{
    markdown::{
        document::{Document, file_keys, without_date, without_extension},
        fields::Fields,
        glob::Glob,
    },
    post::{Doubt, Visibility},
};

pub struct Zola {
    content: PathBuf,
    config: Fields,
    ignored: Vec<Glob>,
    sections: Sections,
}

/// Hugo may have a `config.toml` too, but spells the address otherwise.
pub fn config(root: &Path) -> Result<Option<Fields>> {
    if !root.join("content").is_dir() {
        return Ok(None);
    }
    let config = first_config(root, &["zola", "config"])?;
    Ok(config.filter(|config| config.entries().contains_key("base_url")))
}

/// What a section's `_index.md` makes of a page, which may be directly in it.
pub fn visibility_under(section: &Fields, page: &Document, is_parent: bool) -> Visibility {
    let has = |name| page.fields.get(name).is_some();
    let has_date = has("date") || page.date_in_name().is_some();
    // A page that its section cannot sort is not rendered.
    let can_be_sorted = match section.setting("sort_by").as_deref() {
        Some("date") => has_date,
        Some("update_date") => has_date || has("updated"),
        Some("title" | "title_bytes") => has("title"),
        Some("weight") => has("weight"),
        _ => true,
    };
    let is_withheld = section.is_on("draft") || (is_parent && !can_be_sorted);
    Visibility::strictest([(is_withheld || page.fields.is_off("render"), Visibility::NotBuilt)])
}

impl Zola {
    pub fn new(root: &Path, config: &Fields) -> Result<Self> {
        let ignored = config.settings("ignored_content");
        Ok(Self {
            content: root.join("content"),
            ignored: ignored.iter().map(|it| Glob::by_characters(it)).collect::<Result<_>>()?,
            config: config.clone(),
            sections: Sections::default(),
        })
    }

    fn visibility(&self, document: &Document, path: &str, key: &str, language: &str) -> Visibility {
        let own = self.content.join(key);
        let folders = own.ancestors().skip(1).take_while(|it| it.starts_with(&self.content));
        let sections = folders.enumerate().map(|(height, folder)| {
            match self.sections.folder(folder).index(language).map(|index| &index.fields) {
                Some(Some(section)) => visibility_under(section, document, height == 0),
                Some(None) => Visibility::Doubtful(Doubt::Unreadable),
                None => visibility_under(&Fields::default(), document, false),
            }
        });
        let whole_path = document.file.to_string_lossy();
        let is_ignored = self.ignored.iter().any(|it| it.covers(path) || it.covers(&whole_path));
        let own =
            Visibility::strictest([(is_ignored || !path.ends_with(".md"), Visibility::NotBuilt)]);
        sections.fold(own, Ord::max)
    }

    fn slug(&self, text: &str) -> String {
        match self.config.setting("slugify.paths").as_deref() {
            Some("off") => text.to_owned(),
            Some("safe") => text.replace(|c| r#"<>:"/|?*#\()[]"#.contains(c), "").replace(' ', "_"),
            _ => hyphenated(&deunicode::deunicode(text), char::is_alphanumeric).to_lowercase(),
        }
    }
}

impl Generator for Zola {
    fn place(&self, document: &mut Document, _: &TimeZone) -> Placement {
        let placement = Placement::of(document);
        let Some(path) = path_within(&self.content, &document.file) else {
            return Placement { visibility: Visibility::NotBuilt, ..placement };
        };
        let main = self.config.setting("default_language").unwrap_or_else(|| "en".to_owned());
        let stem = without_extension(&path);
        let suffix = stem.rsplit_once('.').filter(|(_, code)| {
            *code == main || self.config.group("languages").entries().contains_key(*code)
        });
        let (stem, language) = suffix.unwrap_or((stem, &main));
        let [key, name] = file_keys(stem);

        let fields = &document.fields;
        let keeps_dates = self.config.is_on("slugify.paths_keep_dates");
        let slug = fields.setting("slug");
        let slug = slug.as_deref().unwrap_or(if keeps_dates { &name } else { without_date(&name) });
        let prefix = Some(language.to_owned()).filter(|it| *it != main);
        let address = fields.setting("path").unwrap_or_else(|| {
            let folder = &key[..key.len() - name.len()];
            format!("{}/{folder}{}", prefix.as_deref().unwrap_or_default(), self.slug(slug))
        });
        Placement {
            is_page: placement.is_page || name == "index",
            visibility: self.visibility(document, &path, &key, language),
            name: without_date(&name).to_owned(),
            language: prefix,
            date: fields.setting("date").or(placement.date),
            address: Some(tidy(&format!("{address}/"))),
            is_bundle: stem.ends_with("/index"),
            source_path: key,
            ..placement
        }
    }
}
