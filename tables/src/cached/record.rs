//! A row as it is cached: ready to be written into a response.
//!
//! A long value is left out, and is a record of its own, which is loaded only if it is asked for.

use freshet_cache::query::ColumnCodec;
use sea_orm::QueryResult;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use crate::{
    model::{Columns, Exposed, TableConfig},
    structure::{Column, Structure},
};

/// The most bytes that a value may have in its row's record.
const LONGEST_INLINE: usize = 1024;
/// The link for a value such as the day `0000-00-00`. No key has it, and a rule does not take it for null.
const UNREADABLE: &str = "\0";

#[derive(Default, Deserialize)]
pub struct Record {
    /// The JSON of each field.
    fields: Vec<Box<RawValue>>,
    /// The places of the fields that have none, and why.
    gaps: Vec<(usize, Gap)>,
    /// The text of each link.
    links: Vec<Option<Box<str>>>,
}

/// As an array, which is shorter, and which the derived `Deserialize` reads too.
impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.fields, &self.gaps, &self.links).serialize(serializer)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Gap {
    /// The field's type cannot hold the value.
    Misfit,
    /// The value has this many bytes.
    Long(usize),
}

/// What is selected for one kind of record.
#[derive(Clone)]
pub struct Contents {
    pub config: &'static TableConfig,
    pub links: Columns,
    /// The place of the one field that it has, however long. Otherwise it has all that are short.
    pub only: Option<usize>,
}

impl Contents {
    /// The text of each field, then that of each link, and then the length of each that may be long.
    pub fn select(&self, structure: &Structure) -> Vec<String> {
        let table = structure.quote(&self.config.table.name);
        let apply = |sql: &str, it: &Column| {
            ColumnCodec::apply(sql, &format!("{table}.{}", structure.quote(&it.name)))
        };
        let length = |it: &Column| apply(structure.length_of(it), it);
        let field =
            |(at, Exposed { column, .. }): (usize, &Exposed)| match apply(&column.ty.shown, column)
            {
                _ if !self.has(at) => structure.dialect.null_text().to_owned(),
                shown if self.measures(at) => {
                    format!("CASE WHEN {} <= {LONGEST_INLINE} THEN {shown} END", length(column))
                }
                shown => shown,
            };
        let link = |it: &&Column| match it.is_lost {
            true => structure.dialect.null_text().to_owned(),
            false => apply(&it.ty.shown, it),
        };
        let fields = self.config.fields.iter().enumerate();
        let lengths = fields.clone().filter(|(at, _)| self.measures(*at));
        let lengths = lengths.map(|(_, it)| length(it.column));
        fields.map(field).chain(self.links.iter().map(link)).chain(lengths).collect()
    }

    pub fn read(&self, row: &QueryResult) -> Record {
        // Only SQLite fails here, on text that is not UTF-8.
        let text = |at: usize| row.try_get_by_index::<Option<String>>(at).ok();
        let fields = &self.config.fields;
        let mut lengths = (fields.len() + self.links.len()..)
            .map(|at| row.try_get_by_index::<i64>(at).ok().and_then(|it| it.try_into().ok()));

        let mut record = Record::default();
        for (at, field) in fields.iter().enumerate() {
            let length = self.measures(at).then(|| lengths.next()?).flatten();
            let json = match length.filter(|it| *it > LONGEST_INLINE) {
                Some(length) => Err(Gap::Long(length)),
                None => text(at).and_then(|text| json_of(field, text)).ok_or(Gap::Misfit),
            };
            record.gaps.extend(json.as_ref().err().map(|gap| (at, *gap)));
            record.fields.push(json.unwrap_or_default());
        }
        let link = |(at, column): (usize, &&Column)| match text(fields.len() + at) {
            Some(None) => None,
            text => Some(
                text.flatten()
                    .and_then(|it| column.ty.public_text(it))
                    .map_or(UNREADABLE.into(), Box::from),
            ),
        };
        record.links = self.links.iter().enumerate().map(link).collect();
        record
    }

    /// Whether this field's values may be left out for their length.
    pub fn measures(&self, at: usize) -> bool {
        let column = self.config.fields[at].column;
        self.only.is_none() && column.may_be_long() && !self.links.contains(&column)
    }

    fn has(&self, at: usize) -> bool {
        !self.config.fields[at].column.is_lost && self.only.is_none_or(|only| only == at)
    }
}

impl Record {
    /// Stands for a row whose fields are all null.
    pub fn blank(config: &TableConfig) -> Self {
        Self { fields: vec![RawValue::NULL.to_owned(); config.fields.len()], ..Self::default() }
    }

    /// Whether no rule can tell it from another record of its row.
    pub fn has_links_of(&self, other: &Self) -> bool {
        self.links == other.links
    }

    /// `None` if the value is left out, or does not fit the field's type.
    pub fn field(&self, at: usize) -> Option<&RawValue> {
        self.fields.get(at).filter(|_| self.gap(at).is_none()).map(|json| &**json)
    }

    /// How many bytes the value has, if it is left out.
    pub fn long_bytes(&self, at: usize) -> Option<usize> {
        if let Gap::Long(bytes) = self.gap(at)? { Some(bytes) } else { None }
    }

    pub fn link(&self, at: usize) -> Option<&str> {
        self.links.get(at)?.as_deref()
    }

    pub fn bytes(&self) -> usize {
        self.fields.iter().map(|json| json.get().len()).sum()
    }

    fn gap(&self, at: usize) -> Option<Gap> {
        self.gaps.iter().find(|(place, _)| *place == at).map(|(_, gap)| *gap)
    }
}

/// `None` if the field's type cannot hold the value. An array comes as a JSON array of texts.
pub fn json_of(
    Exposed { column, ty, .. }: &Exposed,
    text: Option<String>,
) -> Option<Box<RawValue>> {
    let item = |text: Option<String>| match text {
        Some(text) => ty.scalar.json(&column.ty.public_text(text)?),
        None => Some(RawValue::NULL.to_owned()),
    };
    match text {
        Some(_) if ty.is_list != column.ty.is_list => None,
        Some(texts) if ty.is_list => {
            let texts: Vec<_> = serde_json::from_str(&texts).ok()?;
            to_raw_value(&texts.into_iter().map(item).collect::<Option<Vec<_>>>()?).ok()
        }
        text => item(text),
    }
}
