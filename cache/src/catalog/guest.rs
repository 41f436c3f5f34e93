//! The rows and views of another application, which are known only at run time.

use std::sync::Arc;

use sea_orm::{
    DbErr, QueryResult, Value,
    sea_query::{Expr, Query},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{Catalog, Row, Rows, RowsDef, ViewDef, verdict::ensure};
use crate::{
    key::Parts,
    query::{Column, Condition, Table},
    scalar::{Kind, Scalar, Values},
};

/// One value of a key, as its column's [`ColumnCodec`](crate::query::ColumnCodec) reads it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    /// For a codec that `is_integer`.
    Integer(i64),
    /// For any other.
    Text(String),
}

/// The key of a row, of a partition or of a member.
pub type Key = Vec<Part>;

impl Catalog {
    /// Caches what `build` makes of the SQL expressions `select`. `key` must be unique and not empty. A row that
    /// fails `filter` counts as absent.
    pub fn guest_rows<V: Serialize + DeserializeOwned + Send + Sync + 'static>(
        &mut self,
        name: &str,
        (key, filter): (Vec<Column>, Vec<Condition>),
        select: &[String],
        build: impl Fn(&QueryResult) -> Result<V, DbErr> + Send + Sync + 'static,
    ) -> Rows<Key, V> {
        let (table, mut query) = (&key[0].table, Query::select());
        match &table.schema {
            Some(schema) => query.from((schema.to_string(), table.name)),
            None => query.from(table.name),
        };
        for (at, expression) in select.iter().enumerate() {
            query.expr_as(Expr::cust(expression.clone()), format!("v{at}"));
        }
        let is_simple = ensure(filter.iter().all(Condition::is_simple), || {
            "filter its rows only by null and by comparisons".into()
        });
        self.admit(name, is_simple);
        self.rows.push(RowsDef {
            name: name.to_owned(),
            sources: Vec::new(),
            key,
            select: query,
            filter,
            build: Arc::new(move |row| Row::with_json(build(row)?)),
            computed: false,
            parse: Row::parse::<V>,
            companions: Vec::new(),
        });
        Rows::at(self.rows.len() - 1)
    }

    /// Says that a guest's `table` is a view, before anything else is declared of it. All that is cached of it ends
    /// when one of the tables that it `reads` gains or loses a row, or changes in one of those columns.
    ///
    /// With `None`, it reads something that cannot be followed, and nothing that uses it is cached.
    pub fn view(&mut self, table: Table, reads: Option<Vec<(Table, Vec<Column>)>>) {
        self.report(table.name, ensure(self.is_guest, || "only a guest has views".into()));
        self.views.push(ViewDef { table, reads });
    }
}

impl From<Part> for Value {
    fn from(part: Part) -> Self {
        match part {
            Part::Integer(number) => number.into(),
            Part::Text(text) => text.into(),
        }
    }
}

impl From<Part> for Scalar {
    fn from(part: Part) -> Self {
        match part {
            Part::Integer(number) => Self::Int(number),
            Part::Text(text) => Self::Text(text),
        }
    }
}

impl Part {
    /// `None` for null.
    pub fn of(value: Scalar) -> Option<Self> {
        match value {
            Scalar::Int(number) => Some(Self::Integer(number)),
            Scalar::Text(text) => Some(Self::Text(text)),
            _ => None,
        }
    }
}

impl Parts for Key {
    /// It fits any columns.
    fn kinds() -> Vec<Kind> {
        Vec::new()
    }

    fn push(&self, values: &mut Values) {
        values.extend(self.iter().cloned().map(Scalar::from));
    }

    fn take(values: &mut impl Iterator<Item = Scalar>) -> Option<Self> {
        values.map(Part::of).collect()
    }
}
