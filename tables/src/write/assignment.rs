//! One column's new value.

use std::sync::Arc;

use freshet_cache::{guest::Part, sql, sql::Sql};
use sea_orm::Value;

use crate::structure::Column;

#[derive(Clone)]
pub struct Assignment {
    pub column: &'static Column,
    /// Where the client has given it. `None` for a preset, and for the key of the row that it is nested in.
    pub field: Option<Arc<str>>,
    /// As a client would see it, and as it is bound. `None` for null.
    value: Option<Arc<(String, Value)>>,
}

impl Assignment {
    /// The error is the rest of a sentence about the value.
    pub fn new(column: &'static Column, text: Option<&str>) -> Result<Self, String> {
        let value = match text {
            // MySQL would make up a time or a number in its place.
            None if !column.is_nullable => return Err("may not be null".to_owned()),
            None => None,
            Some(text) => {
                let text = column.ty.as_kept(text);
                let value = column.ty.stored_value(&text).map_err(|it| format!("must be {it}"))?;
                Some(Arc::new((text, value)))
            }
        };
        Ok(Self { column, field: None, value })
    }

    pub fn of_array(column: &'static Column, items: &[Option<String>]) -> Result<Self, String> {
        let value =
            column.ty.stored_array(items).map_err(|it| format!("must have items that are {it}"))?;
        Ok(Self {
            column,
            field: None,
            value: Some(Arc::new((serde_json::json!(items).to_string(), value))),
        })
    }

    pub fn given_in(self, field: &str) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    pub fn among<'a>(values: &'a [Self], column: &Column) -> Option<&'a Self> {
        values.iter().find(|it| it.column == column)
    }

    /// Those that are for these columns, in their order.
    pub fn all_among<'a>(
        values: &'a [Self],
        columns: &[&Column],
    ) -> impl Iterator<Item = &'a Self> {
        columns.iter().filter_map(|it| Self::among(values, it))
    }

    pub fn text(&self) -> Option<&str> {
        self.value.as_ref().map(|it| it.0.as_str())
    }

    /// `None` for null, and for a value that can be no key.
    pub fn part(&self) -> Option<Part> {
        self.column.ty.part(self.text()?)
    }

    /// SQL for what the column takes.
    pub fn assigned(&self) -> Sql {
        self.within(&self.column.ty.storage.assigned)
    }

    /// SQL that compares as the column then would.
    pub fn compared(&self) -> Sql {
        let storage = &self.column.ty.storage;
        self.within(storage.compared.as_ref().unwrap_or(&storage.assigned))
    }

    /// Null is written out. Bound, it would need the type that the statement was first prepared with.
    pub fn within(&self, template: &str) -> Sql {
        self.value
            .as_ref()
            .map_or_else(|| sql!("NULL"), |it| sql!({ it.1.clone() }))
            .within(template)
    }
}
