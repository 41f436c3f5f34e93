//! All the SQL that follows from the declarations, for SQLite, PostgreSQL and MySQL.
//!
//! It is written as text, since triggers are beyond SeaORM's query builder, and lists must filter and
//! compare exactly as their triggers do.

pub(crate) mod inspect;
pub(crate) mod lists;
pub(crate) mod rows;
pub(crate) mod triggers;
pub(crate) mod witness;

use std::collections::{HashMap, HashSet};

use sea_orm::{
    DbBackend, DbErr, QueryResult, Statement, Value,
    sea_query::{MysqlQueryBuilder, PostgresQueryBuilder, QueryBuilder, SqliteQueryBuilder},
};

use crate::{
    catalog::{Column, Condition, Spelling, Table, Test},
    scalar::{Kind, Scalar},
};

/// How one database spells things.
#[derive(Clone)]
pub(crate) struct Dialect {
    pub backend: DbBackend,
    /// The MySQL columns whose own collation compares bytes. Their indexes can serve an order.
    pub bytewise: HashSet<Column>,
    /// The MySQL columns that are not in `utf8mb4`, each with a placeholder that converts to its own
    /// character set. Unconverted, a key that the column cannot hold would fail the whole query.
    pub narrow: HashMap<Column, String>,
}

impl Dialect {
    pub fn new(backend: DbBackend) -> Self {
        Self { backend, bytewise: HashSet::new(), narrow: HashMap::new() }
    }

    pub fn quote(&self, name: &str) -> String {
        let mark = if self.backend == DbBackend::MySql { "`" } else { "\"" };
        format!("{mark}{}{mark}", name.replace(mark, &mark.repeat(2)))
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

    pub fn big_integer(&self, expression: impl std::fmt::Display) -> String {
        format!(
            "CAST({expression} AS {})",
            if self.backend == DbBackend::MySql { "SIGNED" } else { "BIGINT" }
        )
    }

    /// The column as the type that [`Scalar::read`] expects.
    pub fn readable(&self, column: &Column) -> String {
        self.readable_as(column, self.column(column))
    }

    /// The same, for a column that goes by another name.
    pub fn readable_as(&self, column: &Column, name: String) -> String {
        if let Some(spelling) = &column.spelling {
            return Spelling::apply(&spelling.read, &name);
        }
        match (column.checked_kind().stored_by(self.backend), self.backend) {
            (Kind::Int, _) => self.big_integer(name),
            (Kind::Text, DbBackend::Postgres | DbBackend::Sqlite) => {
                format!("CAST({name} AS TEXT)")
            }
            _ => name,
        }
    }

    /// Makes an expression compare as bytes, whatever its collation.
    pub fn as_bytes(&self, expression: &str) -> String {
        match self.backend {
            DbBackend::Postgres => format!("CAST({expression} AS TEXT) COLLATE \"C\""),
            DbBackend::MySql => format!("CAST({expression} AS BINARY)"),
            _ => format!("{expression} COLLATE BINARY"),
        }
    }

    /// The column as it sorts in Redis.
    pub fn sortable(&self, column: &Column) -> String {
        let name = self.column(column);
        if column.kind != Some(Kind::Text)
            || column.spelling.is_some()
            || self.bytewise.contains(column)
        {
            name
        } else if self.narrow.contains_key(column) {
            self.as_bytes(&format!("CONVERT({name} USING utf8mb4)"))
        } else {
            self.as_bytes(&name)
        }
    }

    /// The condition's test of `subject`, with its value written out so that partial indexes apply.
    pub fn condition(&self, condition: &Condition, subject: &str) -> String {
        match &condition.test {
            Test::Null => format!("{subject} IS NULL"),
            Test::NotNull => format!("{subject} IS NOT NULL"),
            Test::Compare(operator, value) => {
                format!(
                    "{subject} {operator} {}",
                    equatable(&condition.column, self.literal(value))
                )
            }
        }
    }

    fn literal(&self, value: &Value) -> String {
        match self.backend {
            DbBackend::Postgres => PostgresQueryBuilder.value_to_string(value),
            DbBackend::MySql => MysqlQueryBuilder.value_to_string(value),
            _ => SqliteQueryBuilder.value_to_string(value),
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
        let read = |(at, column): (usize, &Column)| {
            Scalar::read(row, first + at, column.checked_kind(), self.backend)
        };
        columns.into_iter().enumerate().map(read).collect()
    }
}

/// The bound values of one statement. Placeholders must be asked for in the order of its text.
pub(crate) struct Bindings<'a> {
    pub dialect: &'a Dialect,
    values: Vec<Value>,
}

impl<'a> Bindings<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, values: Vec::new() }
    }

    pub fn bind(&mut self, value: impl Into<Value>) -> String {
        self.values.push(value.into());
        if self.dialect.backend == DbBackend::Postgres {
            format!("${}", self.values.len())
        } else {
            "?".to_owned()
        }
    }

    /// Binds a value that is to be compared with `column`.
    pub fn bind_for(&mut self, column: &Column, value: &Scalar) -> String {
        comparable(column, self.bind(value.to_value()))
    }

    /// `column IN (…)`, in the column's own collation, so that its index applies. That may match more
    /// than the bytes do.
    pub fn any_of<'v>(
        &mut self,
        column: &Column,
        values: impl IntoIterator<Item = &'v Scalar>,
    ) -> String {
        let backend = self.dialect.backend;
        let mut seen = HashSet::new();
        let values = values.into_iter().filter(|value| value.can_exist_in(backend));
        let values: Vec<_> =
            values.filter(|value| seen.insert(crate::encoding::encode_key([*value]))).collect();
        let name = match (column.kind, backend) {
            // An enum does not compare with bound text.
            (Some(Kind::Text), DbBackend::Postgres) if column.spelling.is_none() => {
                self.dialect.readable(column)
            }
            _ => self.dialect.column(column),
        };
        let values: Vec<_> = values.into_iter().map(Scalar::to_value).collect();
        let narrow = self.dialect.narrow.get(column);
        self.padded_list(&name, &values, |plain| {
            narrow.cloned().unwrap_or_else(|| equatable(column, plain))
        })
    }

    pub fn in_list(&mut self, name: &str, values: &[Value]) -> String {
        self.padded_list(name, values, |plain| plain)
    }

    /// Repeats values up to a power of two, so that a few prepared statements serve every batch size.
    fn padded_list(
        &mut self,
        name: &str,
        values: &[Value],
        convert: impl Fn(String) -> String,
    ) -> String {
        if values.is_empty() {
            return "1 = 0".to_owned();
        }
        let padded = values.iter().cycle().take(values.len().next_power_of_two());
        let placeholders = padded.map(|value| convert(self.bind(value.clone())));
        format!("{name} IN ({})", join(placeholders, ", "))
    }

    pub fn finish(self, sql: String) -> Statement {
        Statement::from_sql_and_values(self.dialect.backend, sql, self.values)
    }
}

fn comparable(column: &Column, value: String) -> String {
    match &column.spelling {
        Some(spelling) => Spelling::apply(&spelling.bound, &value),
        None => value,
    }
}

fn equatable(column: &Column, value: String) -> String {
    match column.spelling.as_ref().and_then(|it| it.matched.as_ref()) {
        Some(matched) => Spelling::apply(matched, &value),
        None => comparable(column, value),
    }
}

pub(crate) fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}

pub(crate) fn all_of(conditions: impl IntoIterator<Item = String>) -> String {
    Some(join(conditions, " AND "))
        .filter(|all| !all.is_empty())
        .unwrap_or_else(|| "1 = 1".to_owned())
}
