//! A row as it is cached: ready to be written into a response.

use sea_orm::QueryResult;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::tables::{model::Exposed, structure::Column};

/// The JSON of each field; the places of those whose value does not fit; and the text of each link.
#[derive(Serialize, Deserialize)]
pub struct Record(Vec<Box<RawValue>>, Vec<usize>, Vec<Option<Box<str>>>);

impl Record {
    /// `row` has the text of each field, and then of each link.
    pub fn read(row: &QueryResult, fields: &[Exposed], links: &[&Column]) -> Self {
        // Only SQLite fails here, on text that is not UTF-8.
        let text = |at: usize| row.try_get_by_index::<Option<String>>(at).ok();
        let mut record = Self(Vec::new(), Vec::new(), Vec::new());
        for (at, field) in fields.iter().enumerate() {
            let json = text(at).and_then(|text| match text {
                Some(texts) if field.column.ty.is_list => json_of_array(field, &texts),
                text => json_of(field, text),
            });
            record.1.extend(json.is_none().then_some(at));
            record.0.push(json.unwrap_or_default());
        }
        let link = |(at, column): (usize, &&Column)| {
            Some(column.ty.public_text(text(fields.len() + at)??)?.into())
        };
        record.2 = links.iter().enumerate().map(link).collect();
        record
    }

    /// `None` if the value does not fit the field's type.
    pub fn field(&self, at: usize) -> Option<&RawValue> {
        self.0.get(at).filter(|_| !self.1.contains(&at)).map(|json| &**json)
    }

    pub fn link(&self, at: usize) -> Option<&str> {
        self.2.get(at)?.as_deref()
    }
}

/// `None` if the field's type cannot hold the value.
fn json_of(
    Exposed { column, scalar, .. }: &Exposed,
    text: Option<String>,
) -> Option<Box<RawValue>> {
    match text {
        Some(text) => scalar.json(&column.ty.public_text(text)?),
        None => Some(RawValue::NULL.to_owned()),
    }
}

/// The same for an array of one dimension, which comes as a JSON array of texts.
fn json_of_array(field: &Exposed, texts: &str) -> Option<Box<RawValue>> {
    let texts: Vec<_> = serde_json::from_str(texts).ok()?;
    let items = texts.into_iter().map(|text| json_of(field, text));
    to_raw_value(&items.collect::<Option<Vec<_>>>()?).ok()
}
