//! The rules and the presets of a section for writing.

use anyhow::Result;
use serde_json::Value;

use super::{
    reading::Reader,
    rule::Rule,
    syntax::{Node, Written},
};
use crate::{
    file::Verb,
    model::finding,
    structure::{Column, Table},
    types::Scalar,
};

pub struct WriteRules {
    /// What a row must pass to be changed: the section's `where`.
    pub before: Rule,
    /// What it must pass once it is written: the section's `check`.
    pub after: Rule,
    pub presets: Vec<(&'static Column, Preset)>,
}

/// A value that the server writes, whatever the client sends.
pub enum Preset {
    Constant(String),
    /// Those of an array.
    Items(Vec<Option<String>>),
    /// A place in [`Uses::viewer_columns`](super::Uses::viewer_columns).
    ViewerColumn(usize),
    /// A place in [`Uses::claims`](super::Uses::claims).
    Claim(usize),
    Now,
}

impl Reader<'_> {
    /// `place` is that of the section's table.
    pub fn section(&mut self, place: usize, verb: Verb, section: &Node) -> Result<WriteRules> {
        let (table, entries) = (self.served[place], section.entries()?);
        let node = |key: &str| entries.iter().find(|it| it.key() == key);
        let (needed, useless) = match verb {
            Verb::Insert => ("check", &["where"][..]),
            Verb::Update => ("where", &[][..]),
            Verb::Delete => ("where", &["check", "columns"][..]),
        };
        if let Some(node) = useless.iter().find_map(|key| node(key)) {
            return Err(node.mistake(format!(
                "`{}` has no `{}`; its rule is `{needed}`",
                verb.name(),
                node.name
            )));
        }
        if node(needed).is_none() {
            let problem = format!(
                "`{}` needs a rule; for anyone who may read, write {needed} = {{}}",
                verb.name()
            );
            return Err(section.mistake(problem));
        }
        let mut rule = |key| node(key).map(|it| self.row(table, it)).transpose();
        let (before, check) = (rule("where")?.unwrap_or(Rule::PUBLIC), rule("check")?);
        // Unless a test says where else it may go, an update cannot move a row out of its writer's sight.
        let after = match (verb, check) {
            (Verb::Update, None) => Rule::all([before.clone(), Rule::Readable(place)]),
            (Verb::Update, Some(check)) if check.is_public() => Rule::Readable(place),
            (_, check) => check.unwrap_or(Rule::PUBLIC),
        };
        let presets = node("set").map_or(Ok(Vec::new()), Node::entries)?;
        let presets = presets.iter().map(|it| self.preset(table, it)).collect::<Result<_>>()?;
        Ok(WriteRules { before, after, presets })
    }

    fn preset(&mut self, table: &'static Table, node: &Node) -> Result<(&'static Column, Preset)> {
        let column = finding::writable(self.file, table, &node.name)?;
        let refuse =
            |expected: &str| Err(node.mistake(format!("`{}` must be {expected}", node.name)));
        let preset = match column.ty.scalar {
            _ if column.ty.is_list => {
                let items = node
                    .items()
                    .and_then(|items| items.iter().map(constant_in).collect::<Option<Vec<_>>>());
                let Some(items) = items else { return refuse("an array of constants") };
                let items = Vec::from_iter(items.into_iter().map(Some));
                match column.ty.stored_array(&items) {
                    Ok(_) => Preset::Items(items),
                    Err(expected) => {
                        return refuse(&format!("an array whose items are {expected}"));
                    }
                }
            }
            Scalar::Boolean | Scalar::Uuid | Scalar::Time | Scalar::Json | Scalar::Base64
                if node.is_now() =>
            {
                return refuse("a time, a number of seconds or text to take `$now`");
            }
            _ if node.is_now() => Preset::Now,
            _ => match node.written()? {
                Written::ViewerColumn(name) => {
                    Preset::ViewerColumn(self.viewer_column(node, &name)?)
                }
                Written::Claim(path) => Preset::Claim(self.uses.claim(&path)),
                Written::Constant(Value::String(text)) if lacks_its_dollar(&text) => {
                    return Err(node
                        .mistake(format!("`{text}` would be stored as it is; write \"${text}\"")));
                }
                Written::Constant(value) => Preset::Constant(text_of(value)),
            },
        };
        if let Preset::Constant(text) = &preset
            && let Err(expected) = column.ty.stored_value(text)
        {
            return refuse(&expected);
        }
        Ok((column, preset))
    }
}

fn constant_in(node: &Node) -> Option<String> {
    if let Ok(Written::Constant(value)) = node.written() { Some(text_of(value)) } else { None }
}

fn text_of(constant: Value) -> String {
    if let Value::String(text) = constant { text } else { constant.to_string() }
}

fn lacks_its_dollar(constant: &str) -> bool {
    constant.split_once('.').is_some_and(|(source, name)| {
        matches!(source, "viewer" | "claims")
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    })
}
