//! The file that says what is served, as it is written. `model` checks it against the database.

use std::{collections::BTreeMap, io::Read, ops::Range, path::Path};

use anyhow::{Context, Error, Result, anyhow};
use freshet_host::invisible;
use serde::{Deserialize, de::IgnoredAny};
use toml::Spanned;

use super::{
    names::nearest,
    types::{FieldType, Scalar},
};

pub type Name = Spanned<String>;

const LONGEST_FILE: u64 = 8 << 20;

#[derive(Clone)]
pub struct File {
    pub path: String,
    pub text: String,
    /// No model has been made of it yet.
    pub is_new: bool,
    pub tables: BTreeMap<Name, Entry>,
    pub viewer: Option<Viewer>,
    /// The text of the file that its `tour` names.
    pub tour: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    tour: Option<Name>,
    viewer: Option<Viewer>,
    #[serde(default)]
    tables: BTreeMap<Name, Entry>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    pub access: Access,
    pub owner: Option<Owner>,
    /// Rules have no fixed keys, so the model reads them from the text.
    #[serde(rename = "read")]
    _read: Option<IgnoredAny>,
    pub reveal: BTreeMap<Name, IgnoredAny>,
    #[serde(rename = "type")]
    pub type_name: Option<Name>,
    /// Only a view has one.
    pub key: Vec<Name>,
    pub columns: Vec<Name>,
    pub queryable: Vec<Name>,
    /// What each column's field was when the file was written.
    pub types: BTreeMap<Name, FieldType>,
    pub rename: BTreeMap<Name, Name>,
    pub scalars: BTreeMap<Name, Scalar>,
    pub where_null: Vec<Name>,
    pub where_not_null: Vec<Name>,
    pub where_equal: BTreeMap<Name, toml::Value>,
    pub lookups: BTreeMap<Name, Vec<Name>>,
    pub list: Option<Name>,
    pub lists: Vec<List>,
    pub relations: BTreeMap<Name, Relation>,
    pub through: BTreeMap<Name, Through>,
    insert: Option<Section>,
    update: Option<Section>,
    delete: Option<Section>,
}

/// A kind of write. Each has its own section in a table's entry.
#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Insert,
    Update,
    Delete,
}

/// The model reads the rules and the values of `set` from the text.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Section {
    pub columns: Vec<Name>,
    set: BTreeMap<Name, IgnoredAny>,
    #[serde(rename = "where")]
    _before: Option<IgnoredAny>,
    #[serde(rename = "check")]
    _after: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    #[default]
    None,
    Public,
    SignedIn,
    Owner,
    Rule,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Viewer {
    pub table: Name,
    pub claim: Option<ViewerClaim>,
    pub token: Option<Token>,
    #[serde(rename = "where")]
    _filter: Option<IgnoredAny>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ViewerClaim {
    pub name: String,
    pub column: Name,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub table: Name,
    pub column: Name,
    pub user: Name,
    pub hash: Option<Hash>,
    pub expires: Option<Name>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hash {
    Sha256,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Owner {
    pub column: Name,
    pub claim: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    pub filter: Vec<Name>,
    pub order: Vec<Name>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Relation {
    pub by: Vec<Name>,
    pub to: Name,
    pub key: Option<Vec<Name>>,
    pub back: Option<Name>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Through {
    pub from: Name,
    pub to: Name,
}

impl Verb {
    pub const ALL: [Self; 3] = [Self::Insert, Self::Update, Self::Delete];

    /// That of its section.
    pub fn name(self) -> &'static str {
        ["insert", "update", "delete"][self as usize]
    }
}

impl Entry {
    pub fn section(&self, verb: Verb) -> Option<&Section> {
        [&self.insert, &self.update, &self.delete][verb as usize].as_ref()
    }

    pub fn takes_writes(&self) -> bool {
        Verb::ALL.iter().any(|it| self.section(*it).is_some())
    }
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let mut file = Self {
            path: path.display().to_string(),
            text: read_text(path)
                .with_context(|| format!("cannot read {}; correct --tables", path.display()))?,
            is_new: true,
            tables: BTreeMap::new(),
            viewer: None,
            tour: None,
        };
        let contents = toml::from_str::<Contents>(&file.text);
        let Contents { tour, viewer, tables } = contents.map_err(|error| {
            let span = error.span().unwrap_or_default();
            let line = file.text.lines().nth(file.line_at(&span) - 1).unwrap_or_default();
            let unseen = invisible::explain(line).map(|it| format!("; {it}")).unwrap_or_default();
            file.mistake_in(span, advice(error.message()) + &unseen)
        })?;
        let read_tour = |name: Name| {
            let text = read_text(&path.with_file_name(name.get_ref()));
            text.map_err(|error| {
                file.mistake(&name, format!("cannot read the tour `{name}`: {error}"))
            })
        };
        (file.tour, file.viewer, file.tables) = (tour.map(read_tour).transpose()?, viewer, tables);
        Ok(file)
    }

    pub fn config(&self) -> impl Iterator<Item = (&Name, &Entry)> {
        self.tables.iter().filter(|(_, it)| it.access != Access::None)
    }

    /// The columns of a served table that all else about it is made from.
    pub fn columns_named_in(&self, label: &Name) -> Vec<&Name> {
        let entry = &self.tables[label];
        let is_served = |to: &Name| self.tables.get(to).is_some_and(|it| it.access != Access::None);
        let own = entry.relations.values().filter(|it| is_served(&it.to)).flat_map(|it| &it.by);
        let incoming = self.config().flat_map(|(_, it)| it.relations.values());
        let keys = incoming.filter(|it| it.to == *label).flat_map(|it| it.key.iter().flatten());
        let tested =
            entry.where_null.iter().chain(&entry.where_not_null).chain(entry.where_equal.keys());
        let owner = entry.owner.iter().map(|it| &it.column);
        let sections = Verb::ALL.into_iter().filter_map(|it| entry.section(it));
        let written = sections.flat_map(|it| it.columns.iter().chain(it.set.keys()));
        entry
            .columns
            .iter()
            .chain(&entry.key)
            .chain(owner)
            .chain(tested)
            .chain(own)
            .chain(keys)
            .chain(written)
            .collect()
    }

    pub fn mistake(&self, at: &Name, problem: impl std::fmt::Display) -> Error {
        self.mistake_in(at.span(), problem)
    }

    /// `owner` says whose it is not, as in "`album` has no column".
    pub fn unknown<'a>(
        &self,
        name: &Name,
        owner: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Error {
        let advice = nearest(name.get_ref(), known).map(|it| format!("; did you mean `{it}`?"));
        self.mistake(name, format!("{owner} `{name}`{}", advice.unwrap_or_default()))
    }

    fn mistake_in(&self, span: Range<usize>, problem: impl std::fmt::Display) -> Error {
        anyhow!("{}, line {}: {problem}", self.path, self.line_at(&span))
    }

    fn line_at(&self, span: &Range<usize>) -> usize {
        1 + self.text.bytes().take(span.start).filter(|c| *c == b'\n').count()
    }
}

fn read_text(path: &Path) -> Result<String> {
    let mut reader =
        encoding_rs_io::DecodeReaderBytes::new(std::fs::File::open(path)?).take(LONGEST_FILE);
    let mut text = String::new();
    reader.read_to_string(&mut text)?;
    anyhow::ensure!(reader.limit() > 0, "it is longer than 8 MiB");
    Ok(text)
}

/// Serde quotes an unknown key or word, and then all that it knows.
fn advice(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted
        .next()
        .filter(|_| message.starts_with("unknown"))
        .and_then(|it| nearest(it, quoted))
    {
        Some(nearest) => format!(
            "{}; did you mean `{nearest}`?",
            message.split(", expected").next().unwrap_or(message)
        ),
        None => message.to_owned(),
    }
}
