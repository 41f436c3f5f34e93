//! What the file and the schema say of a table.

use std::collections::BTreeMap;

use freshet_testkit::{Client, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tables::{Application, quote};

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    type_name: String,
    columns: Vec<String>,
    #[serde(default)]
    queryable: Vec<String>,
    /// A view has none, and is not served.
    #[serde(default)]
    lookups: BTreeMap<String, Vec<String>>,
    list: String,
    #[serde(default)]
    lists: Vec<BTreeMap<String, Vec<String>>>,
    #[serde(default)]
    relations: BTreeMap<String, Relation>,
    #[serde(default)]
    through: BTreeMap<String, BTreeMap<String, String>>,
}

pub struct Table {
    pub label: String,
    /// Its name in SQL.
    pub sql: String,
    pub type_name: String,
    pub fields: Vec<Field>,
    pub queryable: Vec<String>,
    /// The first is by its key.
    pub lookups: Vec<(String, Vec<String>)>,
    pub list: String,
    pub lists: Vec<List>,
    pub relations: Vec<Relation>,
    /// Each with the places of its two relations.
    pub junctions: Vec<(String, usize, usize)>,
}

pub struct Field {
    pub column: String,
    pub name: String,
    pub scalar: String,
    pub is_list: bool,
}

pub struct List {
    pub filter: Vec<String>,
    /// Each column with whether it descends.
    pub order: Vec<(String, bool)>,
}

#[derive(Deserialize)]
pub struct Relation {
    #[serde(skip)]
    pub name: String,
    pub by: Vec<String>,
    pub to: String,
    pub key: Option<Vec<String>>,
    pub back: String,
}

impl Table {
    pub async fn all(application: &Application, client: &Client) -> Vec<Self> {
        let mut file: BTreeMap<String, BTreeMap<String, Entry>> =
            toml::from_str(&application.file()).unwrap();
        let mut tables = Vec::new();
        for (label, entry) in
            file.remove("tables").unwrap().into_iter().filter(|(_, it)| !it.lookups.is_empty())
        {
            let query = "query($name: String!) { __type(name: $name) { fields {
                name type { kind name ofType { kind name ofType { name } } } } } }";
            let described = client.data(query, json!({ "name": entry.type_name })).await;
            tables.push(Self::new(
                application.engine,
                label,
                entry,
                &described["__type"]["fields"],
            ));
        }
        tables
    }

    fn new(engine: Engine, label: String, entry: Entry, described: &Value) -> Self {
        let field = |(column, described): (String, &Value)| {
            let layers = || std::iter::successors(Some(&described["type"]), |it| it.get("ofType"));
            Field {
                column,
                name: described["name"].as_str().unwrap().to_owned(),
                scalar: layers().find_map(|it| it["name"].as_str()).unwrap().to_owned(),
                is_list: layers().any(|it| it["kind"] == "LIST"),
            }
        };
        let list = |mut list: BTreeMap<String, Vec<String>>| {
            let term = |it: String| {
                it.strip_suffix(" desc").map_or((it.clone(), false), |it| (it.to_owned(), true))
            };
            let order = list.remove("order").unwrap_or_default().into_iter().map(term).collect();
            List { filter: list.remove("filter").unwrap_or_default(), order }
        };
        let relations: Vec<_> =
            entry.relations.into_iter().map(|(name, it)| Relation { name, ..it }).collect();
        let place = |name: &String| relations.iter().position(|it| it.name == *name).unwrap();
        let mut lookups = Vec::from_iter(entry.lookups);
        lookups.sort_by_key(|(name, _)| name.len());
        let parts = label.splitn(if engine == Engine::Postgres { 2 } else { 1 }, '.');
        Self {
            sql: Vec::from_iter(parts.map(|it| quote(engine, it))).join("."),
            type_name: entry.type_name,
            fields: entry
                .columns
                .into_iter()
                .zip(&described.as_array().unwrap()[1..])
                .map(field)
                .collect(),
            queryable: entry.queryable,
            list: entry.list,
            lists: [BTreeMap::new()].into_iter().chain(entry.lists).map(list).collect(),
            junctions: entry
                .through
                .into_iter()
                .map(|(name, it)| (name, place(&it["from"]), place(&it["to"])))
                .collect(),
            label,
            lookups,
            relations,
        }
    }

    pub fn key(&self) -> Vec<&Field> {
        self.fields_of(&self.lookups[0].1)
    }

    pub fn queryable(&self) -> Vec<&Field> {
        self.fields_of(&self.queryable)
    }

    pub fn field(&self, column: &str) -> &Field {
        self.fields.iter().find(|it| it.column == column).unwrap()
    }

    pub fn fields_of(&self, columns: &[String]) -> Vec<&Field> {
        columns.iter().map(|it| self.field(it)).collect()
    }
}
