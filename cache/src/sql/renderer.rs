//! Writes the declarations' tables, columns and conditions as SQL.

use std::collections::{HashMap, HashSet};

use sea_orm::{DbBackend, DbErr, QueryResult, Value};

use super::{
    Part, Sql, dialect,
    dialect::{Collation, Dialect},
    quote,
};
use crate::{
    encoding,
    query::{Column, ColumnCodec, Condition, Equality, Table, Test},
    scalar::{Kind, Scalar},
    sql,
};

/// The template that changes nothing.
const AS_IT_IS: &str = "{}";

#[derive(Clone)]
pub(crate) struct Renderer {
    pub backend: DbBackend,
    pub dialect: &'static dyn Dialect,
    pub collations: HashMap<Column, Collation>,
}

impl Renderer {
    pub fn new(backend: DbBackend) -> Self {
        Self { backend, dialect: dialect::of(backend), collations: HashMap::new() }
    }

    pub fn quote(&self, name: &str) -> String {
        quote(self.backend, name)
    }

    pub fn table(&self, table: &Table) -> String {
        match &table.schema {
            Some(schema) => format!("{}.{}", self.quote(schema), self.quote(table.name)),
            None => self.quote(table.name),
        }
    }

    pub fn column(&self, column: &Column) -> String {
        format!("{}.{}", self.quote(column.table.name), self.quote(column.name))
    }

    pub fn big_integer(&self, expression: impl ToString) -> String {
        self.dialect.as_big_integer(&expression.to_string())
    }

    /// The column as the type that [`read`](Self::read) expects.
    pub fn readable(&self, column: &Column) -> String {
        self.readable_as(column, self.column(column))
    }

    /// The same, for a column that goes by another name.
    pub fn readable_as(&self, column: &Column, name: String) -> String {
        match (&column.codec, self.stored_kind(column)) {
            (Some(codec), _) => ColumnCodec::apply(&codec.read, &name),
            (None, Kind::Int) => self.dialect.as_big_integer(&name),
            (None, Kind::Text) => self.dialect.as_text(&name),
            (None, _) => name,
        }
    }

    pub fn stored_kind(&self, column: &Column) -> Kind {
        self.dialect.stored_kind(column.checked_kind())
    }

    pub fn can_hold(&self, value: &Scalar) -> bool {
        !matches!(value, Scalar::Text(text) if !self.dialect.can_hold(text))
    }

    /// The column as it sorts in Redis.
    pub fn sortable(&self, column: &Column) -> String {
        self.sortable_as(column, self.column(column))
    }

    /// The same, and still as a type that it can be read as.
    pub fn sortable_text(&self, column: &Column) -> String {
        match column.is_plain_text() {
            true => self.dialect.as_bytewise_text(&self.column(column)),
            false => self.column(column),
        }
    }

    /// The same as [`sortable`](Self::sortable), for a column that goes by another name.
    pub fn sortable_as(&self, column: &Column, name: String) -> String {
        match self.collations.get(column) {
            Some(collation) => ColumnCodec::apply(collation.sortable, &name),
            None if column.is_plain_text() => self.dialect.as_bytes(&name),
            None => name,
        }
    }

    /// The condition's test of `subject`, with its value written out so that partial indexes apply.
    pub fn condition(&self, condition: &Condition, subject: &str) -> String {
        match &condition.test {
            Test::Null => format!("{subject} IS NULL"),
            Test::NotNull => format!("{subject} IS NOT NULL"),
            Test::Among(_) | Test::Text(..) => {
                unreachable!("a declaration's conditions are simple")
            }
            Test::Compare(comparison, value) => {
                let operator = comparison.operator();
                let value =
                    ColumnCodec::apply(equatable(&condition.column), &self.dialect.literal(value));
                format!("{subject} {operator} {value}")
            }
        }
    }

    /// `column IN (…)`, in the column's own collation, so that its index applies. That may match more
    /// than the bytes do.
    pub fn any_of<'v>(&self, column: &Column, values: impl IntoIterator<Item = &'v Scalar>) -> Sql {
        let mut seen = HashSet::new();
        let values = values.into_iter().filter(|value| self.can_hold(value));
        let values = values.filter(|value| seen.insert(encoding::encode_key([*value])));
        self.indexed_match(column, self.column(column), values.map(Scalar::to_value).collect())
    }

    /// Like [`any_of`](Self::any_of), and compares bytes too where the column must.
    pub fn equal_to_any(&self, column: &Column, name: String, values: &[Value]) -> Sql {
        let can_hold =
            |it: &&Value| !matches!(it, Value::String(Some(it)) if !self.dialect.can_hold(it));
        let values: Vec<_> = values.iter().filter(can_hold).cloned().collect();
        let bytes = match column.equality() {
            None if column.is_plain_text() && self.dialect.may_equate_texts() => {
                self.sortable_as(column, name.clone())
            }
            Some(Equality::Strict) => {
                self.dialect.as_bytes(&self.readable_as(column, name.clone()))
            }
            _ => return self.indexed_match(column, name, values),
        };
        let exactly = is_among(&bytes, &values);
        sql!({self.indexed_match(column, name, values)} " AND " {exactly})
    }

    fn indexed_match(&self, column: &Column, name: String, values: Vec<Value>) -> Sql {
        let name =
            if column.is_plain_text() { self.dialect.as_comparable_text(&name) } else { name };
        match self.collations.get(column).map_or(equatable(column), |it| &it.bound) {
            AS_IT_IS => is_among(&name, &values),
            bound => is_among(
                &name,
                &Vec::from_iter(values.into_iter().map(|it| sql!({ it }).within(bound))),
            ),
        }
    }

    pub fn select_list<'a>(&self, columns: impl IntoIterator<Item = &'a Column>) -> String {
        join(
            columns
                .into_iter()
                .enumerate()
                .map(|(at, column)| format!("{} AS c{at}", self.readable(column))),
            ", ",
        )
    }

    /// Reads what [`Self::select_list`] selected, which starts at index `first`.
    pub fn read<'a>(
        &self,
        row: &QueryResult,
        first: usize,
        columns: impl IntoIterator<Item = &'a Column>,
    ) -> Result<Vec<Scalar>, DbErr> {
        (first..).zip(columns).map(|(at, column)| self.read_one(row, at, column)).collect()
    }

    pub fn read_one(&self, row: &QueryResult, at: usize, column: &Column) -> Result<Scalar, DbErr> {
        macro_rules! get {
            ($variant:ident) => {
                row.try_get_by_index::<Option<_>>(at)?.map(Scalar::$variant)
            };
        }
        let value = match self.stored_kind(column) {
            Kind::Int => get!(Int),
            Kind::Text => get!(Text),
            Kind::Uuid => get!(Uuid),
            Kind::Bool => get!(Bool),
            Kind::Decimal => get!(Decimal),
            Kind::Double => get!(Double),
            Kind::Date => get!(Date),
            Kind::DateTime => self.dialect.read_date_time(row, at)?.map(Scalar::DateTime),
            Kind::Instant => get!(Instant),
        };
        Ok(value.unwrap_or(Scalar::Null))
    }
}

/// A bound value, as it can be ordered against `column`.
pub(crate) fn comparable(column: &Column, value: &Scalar) -> Sql {
    bound(column, value.to_value())
}

pub(super) fn bound(column: &Column, value: Value) -> Sql {
    sql!({ value }).within(column.codec.as_ref().map_or(AS_IT_IS, |it| &it.bound))
}

/// The template that lets a value be tested for equality with `column`.
fn equatable(column: &Column) -> &str {
    column.codec.as_ref().map_or(AS_IT_IS, |it| it.matched.as_ref().unwrap_or(&it.bound))
}

/// Repeats values up to a power of two, so that a few prepared statements serve every batch size.
pub(crate) fn is_among(name: &str, values: &[impl Part + Clone]) -> Sql {
    if values.is_empty() {
        return Sql::text("1 = 0");
    }
    let padded = values.iter().cloned().cycle().take(values.len().next_power_of_two());
    sql!("{name} IN " {Sql::tuple(padded)})
}

pub(crate) fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}
