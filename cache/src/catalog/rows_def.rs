//! Declared rows, as the rest of the crate sees them.

use std::{any::Any, sync::Arc};

use sea_orm::{
    DbErr, QueryResult,
    sea_query::{SelectExpr, SelectStatement},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::query::{Column, Condition, Table};

/// A value of some declaration's `V`, and the length of its JSON as a measure of its size.
#[derive(Clone)]
pub(crate) struct Row {
    pub value: Arc<dyn Any + Send + Sync>,
    pub size: usize,
}

type Build = dyn Fn(&QueryResult) -> Result<(Row, Vec<u8>), DbErr> + Send + Sync;

#[derive(Clone)]
pub(crate) struct RowsDef {
    pub name: String,
    pub key: Vec<Column>,
    /// The columns that the value is made from. A change to any other leaves it cached.
    pub sources: Vec<Column>,
    pub select: SelectStatement,
    /// A row that fails it counts as absent.
    pub filter: Vec<Condition>,
    /// Makes the value and its JSON.
    pub build: Arc<Build>,
    /// Whether `build` runs the application's code, which may be slow.
    pub computed: bool,
    pub parse: fn(&[u8]) -> Option<Row>,
    /// Other rows with the same key, whose columns `select` has too.
    pub companions: Vec<usize>,
}

impl RowsDef {
    pub fn table(&self) -> &Table {
        &self.key[0].table
    }

    /// What its statement selects.
    pub fn selected(&self) -> Vec<SelectExpr> {
        let mut selected = Vec::new();
        self.select.clone().exprs_mut_for_each(|it| selected.push(it.clone()));
        selected
    }
}

impl Row {
    pub fn with_json<V: Serialize + Send + Sync + 'static>(
        value: V,
    ) -> Result<(Self, Vec<u8>), DbErr> {
        let json = serde_json::to_vec(&value).map_err(|error| DbErr::Json(error.to_string()))?;
        Ok((Self { value: Arc::new(value), size: json.len() }, json))
    }

    pub fn parse<V: DeserializeOwned + Send + Sync + 'static>(json: &[u8]) -> Option<Self> {
        // Checking all the text at once is quicker than checking each string.
        let value: V = serde_json::from_str(str::from_utf8(json).ok()?).ok()?;
        Some(Self { value: Arc::new(value), size: json.len() })
    }

    /// # Panics
    /// If the handle that gave `V` came from another catalog.
    pub fn typed<V: Send + Sync + 'static>(self) -> Arc<V> {
        self.value
            .downcast()
            .unwrap_or_else(|_| panic!("a handle was used with the cache of another catalog"))
    }
}
