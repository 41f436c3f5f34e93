//! Hugo's configuration: where it is, and the parts of it that select files and pages.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde_json::json;

use crate::transfer::blogs::markdown::{
    fields::Fields,
    generators::paths::{config_files, first_config, path_within, tidy},
    glob::Glob,
    syntax,
};

/// Many programs have a `config.yaml`. It is Hugo's if it has such a folder beside it, and such a key.
const OWN_FOLDERS: [&str; 4] = ["archetypes", "content", "layouts", "themes"];
const OWN_KEYS: [&str; 14] = [
    "baseURL",
    "cascade",
    "contentDir",
    "defaultContentLanguage",
    "disableKinds",
    "disableLanguages",
    "frontmatter",
    "ignoreFiles",
    "languageCode",
    "languages",
    "module",
    "permalinks",
    "timeZone",
    "uglyURLs",
];

/// As `hugo` reads it for production, from a file in the root and from the folder `config`.
pub fn config(root: &Path) -> Result<Option<Fields>> {
    let folders = ["config/production", "config/_default"].map(|it| root.join(it));
    let is_named_for_hugo = folders[1].is_dir() || !config_files(root, &["hugo"]).is_empty();
    if !is_named_for_hugo && !OWN_FOLDERS.iter().any(|it| root.join(it).is_dir()) {
        return Ok(None);
    }
    let mut config = Fields::default();
    for folder in &folders {
        let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
        let mut files: Vec<_> = files.collect();
        files.sort();
        for file in files {
            config.inherit(&part(&file)?);
        }
    }
    config.inherit(&first_config(root, &["hugo", "config"])?.unwrap_or_default());
    Ok(Some(config)
        .filter(|it| is_named_for_hugo || OWN_KEYS.iter().any(|key| it.get(key).is_some())))
}

/// A file of the folder `config` has the key and the language that its name gives.
fn part(file: &Path) -> Result<Fields> {
    let Some(mut value) = syntax::read_config(file)? else { return Ok(Fields::default()) };
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let (key, language) =
        stem.split_once('.').map_or((&*stem, None), |(key, language)| (key, Some(language)));
    let is_whole = matches!((key, language), ("hugo" | "config", _) | ("languages", Some(_)));
    if !is_whole && value.as_object().is_none_or(|it| it.len() != 1 || !it.contains_key(key)) {
        value = json!({ key: value });
    }
    if let Some(language) = language {
        value = json!({ "languages": { language: value } });
    }
    Ok(Fields::of(&value))
}

/// A folder on the disk that is part of the content.
pub struct Mount {
    pub source: PathBuf,
    /// Where in the content, with a final slash unless it is the top.
    pub prefix: String,
    pub language: Option<String>,
    /// Whether it is only for some of the site's roles.
    pub has_roles: bool,
    wanted: Vec<Glob>,
    unwanted: Vec<Glob>,
}

impl Mount {
    pub fn whole(source: PathBuf, language: Option<String>) -> Self {
        let (prefix, wanted, unwanted) = Default::default();
        Self { source, prefix, language, has_roles: false, wanted, unwanted }
    }

    pub fn all(root: &Path, config: &Fields, main_language: &str) -> Result<Vec<Self>> {
        let mounts = config.groups("module.mounts");
        let mounts: Vec<_> = mounts
            .iter()
            .filter_map(|it| Self::new(root, it).transpose())
            .collect::<Result<_>>()?;
        if !mounts.is_empty() {
            return Ok(mounts);
        }
        let languages = config.group("languages");
        let own = languages.entries().iter().filter_map(|(code, settings)| {
            let source = root.join(Fields::of(settings).setting("contentDir")?);
            Some(Self::whole(source, Some(code.to_lowercase())))
        });
        let mut mounts: Vec<_> = own.collect();
        if !mounts.iter().any(|it| it.language.as_deref() == Some(main_language)) {
            let folder = config.setting("contentDir").unwrap_or_else(|| "content".to_owned());
            mounts.push(Self::whole(root.join(folder), None));
        }
        Ok(mounts)
    }

    /// The file's path in the content, unless this does not mount it.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let path = path_within(&self.source, file)?;
        let is_wanted = self.wanted.is_empty() || self.wanted.iter().any(|it| it.matches(&path));
        let is_mounted = is_wanted && !self.unwanted.iter().any(|it| it.covers(&path));
        is_mounted.then(|| format!("{}{path}", self.prefix).trim_end_matches('/').to_owned())
    }

    /// `None` if it mounts something else than content.
    fn new(root: &Path, mount: &Fields) -> Result<Option<Self>> {
        let target = tidy(&format!("{}/", mount.setting("target").unwrap_or_default()));
        let Some(prefix) = target.strip_prefix("content/") else { return Ok(None) };
        let (mut wanted, mut unwanted) =
            (mount.settings("includeFiles"), mount.settings("excludeFiles"));
        for pattern in mount.settings("files") {
            match pattern.strip_prefix("! ") {
                Some(pattern) => unwanted.push(pattern.to_owned()),
                None => wanted.push(pattern),
            }
        }
        let globs = |patterns: Vec<String>| {
            patterns
                .iter()
                .map(|it| Glob::by_names(it.trim_start_matches('/')))
                .collect::<Result<_>>()
        };
        let language =
            mount.setting("lang").or_else(|| mount.settings("sites.matrix.languages").pop());
        Ok(Some(Self {
            source: root.join(mount.setting("source").unwrap_or_default()),
            prefix: prefix.to_owned(),
            language: language.filter(|it| !it.contains('*')).map(|it| it.to_lowercase()),
            has_roles: mount.get("sites.matrix.roles").is_some(),
            wanted: globs(wanted)?,
            unwanted: globs(unwanted)?,
        }))
    }
}

/// Whether the `target` of a cascade or a permalink takes in a page. `paths` are its spellings.
pub fn targets(rule: &Fields, paths: &[String], language: &str) -> Result<bool> {
    let allows = |name: &str, values: &[&str]| {
        let patterns = rule.settings(&format!("target.{name}"));
        let mut is_allowed = patterns.iter().all(|it| it.starts_with("! "));
        for pattern in &patterns {
            let glob = Glob::by_names(pattern.trim_start_matches("! "))?;
            if values.iter().any(|value| glob.matches(value)) {
                is_allowed = !pattern.starts_with("! ");
                break;
            }
        }
        anyhow::Ok(is_allowed)
    };
    Ok(allows("kind", &["page"])?
        && allows("environment", &["production"])?
        && allows("lang", &[language])?
        && allows("sites.matrix.languages", &[language])?
        && allows("path", &paths.iter().map(String::as_str).collect::<Vec<_>>())?)
}
