//! A rule as TOML has it, with the line of each key.

use anyhow::{Error, Result};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::file::{File, Name};

/// A key, and its value.
#[derive(Clone)]
pub struct Node<'a> {
    file: &'a File,
    pub name: Name,
    value: &'a DeValue<'a>,
}

/// What a column or a claim is compared with.
pub enum Written {
    Constant(serde_json::Value),
    ViewerColumn(Name),
    Claim(String),
}

pub fn parse(file: &File) -> Result<DeValue<'_>> {
    Ok(DeValue::Table(DeTable::parse(&file.text)?.into_inner()))
}

impl<'a> Node<'a> {
    pub fn at(file: &'a File, root: &'a DeValue<'a>, path: &[&str]) -> Option<Self> {
        let root = Self { file, name: Spanned::new(0..0, String::new()), value: root };
        path.iter().try_fold(root, |node, key| {
            node.entries().ok()?.into_iter().find(|it| it.key() == *key)
        })
    }

    pub fn key(&self) -> &str {
        self.name.get_ref()
    }

    pub fn mistake(&self, problem: impl std::fmt::Display) -> Error {
        self.file.mistake(&self.name, problem)
    }

    pub fn is_table(&self) -> bool {
        self.value.is_table()
    }

    pub fn is_now(&self) -> bool {
        self.value.as_str() == Some("$now")
    }

    pub fn entries(&self) -> Result<Vec<Self>> {
        let name = &self.name;
        let table = self.value.as_table().ok_or_else(|| {
            self.mistake(format!(
                "`{name}` needs a test after it, as in {name}._eq = 1 or {name}.id._eq = 1"
            ))
        })?;
        let node = |(key, value): (&Spanned<_>, &'a Spanned<DeValue<'a>>)| Self {
            file: self.file,
            name: Name::new(key.span(), format!("{}", key.get_ref())),
            value: value.get_ref(),
        };
        Ok(table.iter().map(node).collect())
    }

    /// `None` unless it is an array. Each item has this node's name, and its own line.
    pub fn items(&self) -> Option<Vec<Self>> {
        let node = |item: &'a Spanned<DeValue<'a>>| Self {
            file: self.file,
            name: Name::new(item.span(), self.key().to_owned()),
            value: item.get_ref(),
        };
        Some(self.value.as_array()?.iter().map(node).collect())
    }

    pub fn flag(&self) -> Result<bool> {
        self.value
            .as_bool()
            .ok_or_else(|| self.mistake(format!("`{}` takes true or false", self.name)))
    }

    pub fn written(&self) -> Result<Written> {
        let constant = match self.value {
            DeValue::String(text) if text.starts_with('$') && !text.starts_with("$$") => {
                return self.variable(text);
            }
            DeValue::String(text) => Some(text.replace("$$", "$").into()),
            DeValue::Integer(it) => {
                i64::from_str_radix(it.as_str(), it.radix()).ok().map(Into::into)
            }
            DeValue::Float(it) => {
                it.as_str().parse().ok().and_then(serde_json::Number::from_f64).map(Into::into)
            }
            DeValue::Boolean(flag) => Some((*flag).into()),
            DeValue::Datetime(time) => Some(time.to_string().into()),
            DeValue::Array(_) | DeValue::Table(_) => None,
        };
        constant.map(Written::Constant).ok_or_else(|| {
            self.mistake(format!("`{}` takes one string, number, Boolean or time", self.name))
        })
    }

    fn variable(&self, text: &str) -> Result<Written> {
        match text.split_once('.').filter(|(_, name)| !name.is_empty()) {
            Some(("$viewer", column)) => Ok(Written::ViewerColumn(Name::new(self.name.span(), column.to_owned()))),
            Some(("$claims", path)) => Ok(Written::Claim(path.to_owned())),
            _ => Err(self.mistake(format!(
                "`{text}` is no value; write \"$viewer.COLUMN\" or \"$claims.NAME\", or `$$` for a dollar sign"
            ))),
        }
    }
}
