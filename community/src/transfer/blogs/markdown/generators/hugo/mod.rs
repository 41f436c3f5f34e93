//! Hugo's rules: mounts, languages, bundles, cascades, build options and dates.

pub mod config;
mod page;
pub mod permalinks;

use std::path::Path;

use anyhow::{Result, anyhow};
use foldhash::HashMap;
use jiff::tz::TimeZone;
use regex::RegexSet;

pub use self::config::config;
use self::{
    config::{Mount, targets},
    permalinks::Permalink,
};
use super::{Placement, astro, placement::Generator, sections::Sections, zola};
use crate::{
    calendar,
    transfer::blogs::{
        dates,
        markdown::{
            document,
            document::{Document, file_keys, without_date, without_extension},
            fields,
            fields::Fields,
        },
        post::{Doubt, Visibility},
    },
};
use page::{Ancestor, Page};

const DATE: [&str; 6] = ["date", "publishDate", "pubDate", "published", "lastmod", "modified"];
const PUBLISH_DATE: [&str; 4] = ["publishDate", "pubDate", "published", "date"];
const EXPIRY_DATE: [&str; 2] = ["expiryDate", "unpublishDate"];
/// What is taken for a language in `tides.de.md` where no configuration lists them.
const COMMON_LANGUAGES: [&str; 20] = [
    "ar", "de", "en", "es", "fa", "fi", "fr", "hu", "id", "it", "ja", "ko", "nl", "pt", "ru", "sv",
    "tr", "uk", "vi", "zh",
];
const UNSURE: Visibility = Visibility::Doubtful(Doubt::Generator);

pub struct Hugo {
    /// If not, the files may as well be Zola's or Astro's.
    is_configured: bool,
    config: Fields,
    main_language: String,
    /// The whole configuration, with each language's own settings on top.
    languages: HashMap<String, Fields>,
    mounts: Vec<Mount>,
    ignored: RegexSet,
    sections: Sections,
}

impl Hugo {
    pub fn new(root: &Path, config: &Fields) -> Result<Self> {
        let main_language = config.setting("defaultContentLanguage");
        let main_language = main_language.map_or("en".to_owned(), |it| it.to_lowercase());
        let languages = config.group("languages");
        let languages = languages.entries().iter().map(|(code, settings)| {
            let mut settings = Fields::of(settings);
            settings.inherit(config);
            (code.to_lowercase(), settings)
        });
        Ok(Self {
            is_configured: true,
            config: config.clone(),
            languages: languages.collect(),
            mounts: Mount::all(root, config, &main_language)?,
            ignored: RegexSet::new(config.settings("ignoreFiles"))
                .map_err(|error| anyhow!("ignoreFiles: {error}"))?,
            main_language,
            sections: Sections::default(),
        })
    }

    pub fn unconfigured(content: &Path) -> Self {
        Self {
            is_configured: false,
            config: Fields::default(),
            main_language: "en".to_owned(),
            languages: HashMap::default(),
            mounts: vec![Mount::whole(content.to_owned(), None)],
            ignored: RegexSet::empty(),
            sections: Sections::default(),
        }
    }

    fn is_language(&self, code: &str) -> bool {
        let without_region = code.split('-').next().unwrap_or(code);
        code == self.main_language
            || self.languages.contains_key(code)
            || (!self.is_configured && COMMON_LANGUAGES.contains(&without_region))
    }

    fn locate(&self, file: &Path) -> Option<(&Mount, Page)> {
        let mounts = self.mounts.iter().filter_map(|mount| Some((mount, mount.path_of(file)?)));
        let (mount, path) = mounts.max_by_key(|(mount, _)| mount.source.components().count())?;
        let stem = without_extension(&path);
        let suffix = stem.rsplit_once('.').filter(|(_, it)| self.is_language(&it.to_lowercase()));
        let unsuffixed = (stem, mount.language.as_deref().unwrap_or(&self.main_language));
        let (stem, language) = suffix.unwrap_or(unsuffixed);
        let ([key, _], language) = (file_keys(stem), language.to_lowercase());
        Some((mount, Page { is_bundle: stem.ends_with("/index"), key, language, path }))
    }

    /// From the top of the content down to the page's own section.
    fn ancestors(&self, own: &Mount, page: &Page) -> Vec<Ancestor> {
        let ends = [0].into_iter().chain(page.key.match_indices('/').map(|(at, _)| at + 1));
        let ancestor = |end| {
            let path: &str = &page.key[..end];
            // A folder above its own mount is in another one.
            let others = self
                .mounts
                .iter()
                .filter(|it| it.language.as_ref().is_none_or(|it| *it == page.language));
            let on_disk = [own]
                .into_iter()
                .chain(others)
                .find_map(|mount| Some(mount.source.join(path.strip_prefix(&mount.prefix)?)));
            let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
            Ancestor {
                name,
                folder: on_disk.map(|it| self.sections.folder(&it)).unwrap_or_default(),
            }
        };
        ends.map(ancestor).collect()
    }

    /// Gives the page what cascades to it, and says what its folders make of it.
    fn descend(
        &self,
        document: &mut Document,
        page: &Page,
        ancestors: &[Ancestor],
        zone: &TimeZone,
    ) -> Visibility {
        let mut findings = Vec::new();
        let mut cascades = Vec::new();
        for (depth, Ancestor { folder, .. }) in ancestors.iter().enumerate().rev() {
            // Any other text in a bundle is a resource, which has no page.
            let is_bundle = |stem: &String| {
                stem.split_once('.').is_none_or(|(_, suffix)| self.is_language(suffix))
            };
            let is_resource = depth > 0 && folder.bundles.iter().any(is_bundle);
            findings.push((
                is_resource,
                if self.is_configured { Visibility::NotBuilt } else { UNSURE },
            ));
            match folder.index(&page.language).map(|index| &index.fields) {
                None => {}
                Some(None) => findings.push((true, Visibility::Doubtful(Doubt::Unreadable))),
                Some(Some(section)) => {
                    cascades.extend(section.groups("cascade"));
                    // Before Hugo 0.123, a section that was not built took its pages with it.
                    findings.push((!is_current(section, zone), UNSURE));
                    if !self.is_configured {
                        let is_parent = depth + 1 == ancestors.len();
                        findings.push((true, zola::visibility_under(section, document, is_parent)));
                    }
                }
            }
        }
        cascades.extend(self.settings(page).groups("cascade"));
        cascades.extend(self.config.groups("cascade"));
        for cascade in cascades {
            match targets(&cascade, &page.spellings(), &page.language) {
                Ok(true) => document.fields.inherit(&cascade),
                Ok(false) => {}
                Err(_) => findings.push((true, Visibility::Doubtful(Doubt::Unreadable))),
            }
        }
        Visibility::strictest(findings)
    }

    fn settings(&self, page: &Page) -> &Fields {
        self.languages.get(&page.language).unwrap_or(&self.config)
    }

    fn visibility(&self, document: &Document, mount: &Mount, page: &Page) -> Visibility {
        let (fields, config) = (&document.fields, self.settings(page));
        let lists = |fields: &Fields, name, wanted: &str| {
            fields.settings(name).iter().any(|it| it.eq_ignore_ascii_case(wanted))
        };
        let is_ignored =
            document.file.ancestors().any(|it| self.ignored.is_match(&it.to_string_lossy()))
                || page.path.split('/').any(|name| name.starts_with('#') || name.ends_with('~'));
        let is_disabled = config.is_on("disabled")
            || lists(config, "disableLanguages", &page.language)
            || lists(config, "disableKinds", "page");
        let is_headless = fields.is_on("headless")
            || fields.is_off("build.render")
            || ["never", "link"].iter().any(|it| lists(fields, "build.render", it))
            || (!fields.settings("outputs").is_empty() && !lists(fields, "outputs", "html"));
        let is_unlisted = fields.is_off("build.list") || lists(fields, "build.list", "never");
        Visibility::strictest([
            (is_ignored || is_disabled || is_headless, Visibility::NotBuilt),
            (is_unlisted, Visibility::Unlisted),
            (mount.has_roles || fields.get("sites.matrix.roles").is_some(), UNSURE),
            (!self.is_configured, astro::visibility_by_names(&page.path)),
            (!self.is_configured, zola::visibility_under(&Fields::default(), document, false)),
        ])
    }

    /// The field that gives a kind of date under `frontmatter`, and its text.
    fn date(&self, document: &Document, kind: &str, defaults: &[&str]) -> Option<(String, String)> {
        let mut sources = self.config.settings(&format!("frontmatter.{kind}"));
        if sources.is_empty() {
            sources.push(":default".to_owned());
        }
        let field = |name: &str| document.fields.text(&[name]).filter(|it| !fields::is_boolean(it));
        sources.into_iter().find_map(|source| {
            let text = match &*source.to_lowercase() {
                ":default" => defaults.iter().find_map(|name| field(name)),
                ":filename" => document.date_in_name(),
                "publishdate" => PUBLISH_DATE[..3].iter().find_map(|name| field(name)),
                "expirydate" => EXPIRY_DATE.iter().find_map(|name| field(name)),
                name => field(name),
            };
            Some((source.to_lowercase(), text?))
        })
    }
}

impl Generator for Hugo {
    fn place(&self, document: &mut Document, zone: &TimeZone) -> Placement {
        let Some((mount, page)) = self.locate(&document.file) else {
            let visibility = if self.is_configured { Visibility::NotBuilt } else { UNSURE };
            return Placement { visibility, ..Placement::of(document) };
        };
        let ancestors = self.ancestors(mount, &page);
        let inherited = self.descend(document, &page, &ancestors, zone);

        let (fields, config, placement) =
            (&document.fields, self.settings(&page), Placement::of(document));
        let (source, date) = self.date(document, "date", &DATE).unzip();
        let slug_in_name =
            (source.as_deref() == Some(":filename")).then(|| without_date(page.name()).to_owned());
        let is_main = page.language == self.main_language;
        let has_folder = !is_main || config.is_on("defaultContentLanguageInSubdir");
        // On its own host, a language needs no folder.
        let has_host = self.config.get(&format!("languages.{}.baseURL", page.language)).is_some();
        let permalink = Permalink {
            config,
            page: &page,
            fields,
            slug: fields.setting("slug").or(slug_in_name),
            date: date.as_ref().and_then(|it| dates::parse_zoned(it, zone)),
            sections: sections(&ancestors, &page.language),
            prefix: if has_folder && !has_host { &page.language } else { "" },
        };
        // `index.xx.md`, in a language that the site does not have, is named for its folder too.
        let named = if page.name().starts_with("index.") { page.folder() } else { &page.key };
        let published = self.date(document, "publishDate", &PUBLISH_DATE).map(|(_, text)| text);
        Placement {
            is_page: placement.is_page || page.key == "index",
            visibility: inherited.max(self.visibility(document, mount, &page)),
            name: without_date(&file_keys(named)[1]).to_owned(),
            language: (!is_main).then(|| page.language.clone()),
            source_path: page.key.clone(),
            date: match self.is_configured {
                true => published.or(date).or(placement.date),
                false => placement.date.or(date),
            },
            expiry: self.date(document, "expiryDate", &EXPIRY_DATE).map(|(_, text)| text),
            address: permalink.address(),
            is_bundle: page.is_bundle,
            guesses: Vec::new(),
        }
    }
}

fn is_current(section: &Fields, zone: &TimeZone) -> bool {
    let (expiry, _) = document::expiry(section.text(&EXPIRY_DATE).as_deref(), zone);
    let start = section.text(&PUBLISH_DATE).and_then(|it| dates::parse(&it, zone));
    !section.is_on("draft") && expiry == Visibility::Public && start < Some(calendar::now())
}

/// A folder below the top one is a section only if it, or one below it, has an `_index.md`.
fn sections(ancestors: &[Ancestor], language: &str) -> Vec<(String, String)> {
    let deepest = ancestors.iter().rposition(|it| it.folder.index(language).is_some());
    let section = |Ancestor { name, folder }: &Ancestor| {
        let fields = folder.index(language).and_then(|index| index.fields.as_ref());
        let slug = fields.and_then(|it| it.text(&["slug", "title"]));
        (name.clone(), slug.unwrap_or_else(|| name.clone()))
    };
    ancestors.iter().skip(1).take(deepest.unwrap_or(0).max(1)).map(section).collect()
}
