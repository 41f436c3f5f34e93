//! The fields at the top of a file: YAML between `---`, or TOML between `+++`.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use crate::text::invisible;

/// Zola and Hugo keep some fields one level down.
const GROUPS: [&str; 3] = ["extra", "params", "taxonomies"];

/// Fields by their names in lower case, without `_` and `-`, so that `pubDate` is `pub_date`.
#[derive(Default)]
pub struct FrontMatter {
    fields: BTreeMap<String, (String, Value)>,
    asked_for: RefCell<BTreeSet<String>>,
}

impl FrontMatter {
    /// Returns the body too.
    pub fn split(text: &str) -> Result<(Option<Self>, &str)> {
        let rest = text.trim_start();
        let (fence, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        let fence @ ("---" | "+++") = fence.trim_end() else { return Ok((None, text)) };
        let lines_before = text[..text.len() - rest.len()].matches('\n').count();

        let is_end =
            |line: &&str| line.trim_end() == fence || (fence, line.trim_end()) == ("---", "...");
        let length: usize =
            rest.split_inclusive('\n').take_while(|it| !is_end(it)).map(str::len).sum();
        let (source, rest) = rest.split_at(length);
        if rest.is_empty() {
            bail!("line {lines_before}: its front matter has no closing {fence}");
        }
        let fields = if fence == "---" { yaml(source) } else { toml(source) };
        let fields = fields.map_err(|(line, cause)| {
            let hint = source.lines().nth(line.saturating_sub(1)).and_then(invisible::explain);
            let cause = hint.unwrap_or(cause);
            anyhow!("line {}: its front matter cannot be read: {cause:.200}", lines_before + line)
        })?;
        Ok((Some(Self::new(fields)), rest.split_once('\n').map_or("", |(_, body)| body)))
    }

    pub fn of_yaml(source: &str) -> Option<Self> {
        yaml(source).ok().map(Self::new)
    }

    fn new(fields: Value) -> Self {
        let Value::Object(fields) = fields else { return Self::default() };
        let (groups, plain): (Vec<_>, Vec<_>) = fields
            .into_iter()
            .partition(|(name, value)| GROUPS.contains(&&*key(name)) && value.is_object());
        let grouped =
            groups.into_iter().filter_map(|(_, group)| group.as_object().cloned()).flatten();
        let fields =
            grouped.chain(plain).map(|(name, value)| (key(&name), (name, value))).collect();
        Self { fields, ..Self::default() }
    }

    /// The first of these that is given. Of a group, such as an author or an image, its main part.
    pub fn text(&self, names: &[&str]) -> Option<String> {
        self.all(names).into_iter().next()
    }

    pub fn all(&self, names: &[&str]) -> Vec<String> {
        let each = |value: &Value| match value {
            Value::Array(items) => items.iter().filter_map(text).collect(),
            one => Vec::from_iter(text(one)),
        };
        names.iter().filter_map(|name| self.get(name)).flat_map(each).collect()
    }

    /// Like `all`, but a single text is a list too: with commas, or as in Jekyll with spaces.
    pub fn words(&self, name: &str) -> Vec<String> {
        match self.get(name) {
            Some(Value::String(list)) if list.contains(',') => {
                list.split(',').map(Into::into).collect()
            }
            Some(Value::String(list)) => list.split_whitespace().map(Into::into).collect(),
            _ => self.all(&[name]),
        }
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        Some(!matches!(&*self.text(&[name])?.to_lowercase(), "false" | "no" | "off" | "0"))
    }

    pub fn unused(&self) -> Vec<&str> {
        let asked_for = self.asked_for.borrow();
        self.fields
            .iter()
            .filter(|(key, _)| !asked_for.contains(*key))
            .map(|(_, (name, _))| &**name)
            .collect()
    }

    fn get(&self, name: &str) -> Option<&Value> {
        let (key, (_, value)) = self.fields.get_key_value(&key(name))?;
        self.asked_for.borrow_mut().insert(key.clone());
        Some(value)
    }
}

fn key(name: &str) -> String {
    name.to_lowercase().replace(['_', '-'], "")
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::Object(group) => {
            ["name", "url", "src", "image", "path"].iter().find_map(|part| text(group.get(*part)?))
        }
        Value::Null | Value::Array(_) => None,
    }
}

/// Fails with a line and a cause.
fn yaml(source: &str) -> Result<Value, (usize, String)> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(source, options).map_err(|error| {
        let (line, cause) =
            (error.location().map_or(1, |at| at.line() as usize), error.to_string());
        (line, cause.split(" at line ").next().unwrap_or_default().to_owned())
    })
}

fn toml(source: &str) -> Result<Value, (usize, String)> {
    let table = source.parse::<toml::Table>().map_err(|error| {
        let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
        (before.matches('\n').count() + 1, error.message().to_owned())
    })?;
    Ok(json(table.into()))
}

fn json(value: toml::Value) -> Value {
    match value {
        toml::Value::Table(table) => table.into_iter().map(|(name, it)| (name, json(it))).collect(),
        toml::Value::Array(items) => items.into_iter().map(json).collect(),
        toml::Value::Datetime(time) => time.to_string().into(),
        plain => serde_json::to_value(plain).unwrap_or_default(),
    }
}
