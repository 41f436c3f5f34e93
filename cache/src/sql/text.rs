//! SQL that carries its values with it.

use std::fmt::{Display, Write};

use sea_orm::Value;

/// A statement, or a piece of one. [`sql!`](crate::sql!) makes one.
///
/// Each value stays at its place in the text, so pieces can be made in any order and then put together.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Sql {
    text: String,
    /// Each with its offset in `text`.
    values: Vec<(usize, Value)>,
}

/// What may stand between the texts of [`sql!`](crate::sql!): a piece of SQL, or a value to bind.
pub trait Part {
    /// Appends it.
    fn append_to(self, sql: &mut Sql);
}

/// Makes an [`Sql`](crate::sql::Sql) of texts and of parts in braces.
///
/// A text is formatted as by `format!`, so it must name nothing that a user has written. A part is bound as a
/// value, unless it is SQL itself.
///
/// ```
/// use freshet_cache::sql;
/// use sea_orm::DbBackend;
///
/// let (table, name) = ("products", "it's ?");
/// let is_cheap = sql!("price < " {5});
/// let query = sql!("SELECT id FROM {table} WHERE name = " {name} " AND " {is_cheap});
/// assert_eq!(
///     query.statement(DbBackend::Postgres).sql,
///     "SELECT id FROM products WHERE name = $1 AND price < $2",
/// );
/// ```
#[macro_export]
macro_rules! sql {
    ($({ $first:expr })* $($text:literal $({ $part:expr })*)*) => {{
        let mut sql = $crate::sql::Sql::default();
        $(sql.push($first);)*
        $(sql.push_text(format_args!($text)); $(sql.push($part);)*)*
        sql
    }};
}

impl Sql {
    /// SQL without values.
    pub fn text(text: impl Into<String>) -> Self {
        Self { text: text.into(), values: Vec::new() }
    }

    /// Appends SQL without values.
    pub fn push_text(&mut self, text: impl Display) {
        let _ = write!(self.text, "{text}");
    }

    /// Appends a piece of SQL, or a value to bind.
    pub fn push(&mut self, part: impl Part) {
        part.append_to(self);
    }

    /// The parts with `separator` between them.
    pub fn join(parts: impl IntoIterator<Item: Part>, separator: &str) -> Self {
        let mut sql = Self::default();
        for (at, part) in parts.into_iter().enumerate() {
            if at > 0 {
                sql.text.push_str(separator);
            }
            sql.push(part);
        }
        sql
    }

    /// The parts in brackets, as `IN` and `VALUES` take them.
    pub fn tuple(parts: impl IntoIterator<Item: Part>) -> Self {
        sql!("(" {Self::join(parts, ", ")} ")")
    }

    /// Holds if each of the conditions does, and so also if there are none.
    pub fn all_of(conditions: impl IntoIterator<Item = Self>) -> Self {
        let all = Self::join(conditions, " AND ");
        if all.text.is_empty() { Self::text("1 = 1") } else { all }
    }

    /// How many values it binds.
    pub(super) fn values(&self) -> usize {
        self.values.len()
    }

    /// `template`, with this in place of each `{}`.
    pub fn within(&self, template: &str) -> Self {
        let mut sql = Self::default();
        for (at, text) in template.split("{}").enumerate() {
            if at > 0 {
                sql.push(self);
            }
            sql.text.push_str(text);
        }
        sql
    }

    /// The text with a placeholder for each value, and the values. `placeholder` is given a number from 1.
    pub(super) fn numbered(self, placeholder: impl Fn(usize, &mut String)) -> (String, Vec<Value>) {
        let mut text = String::with_capacity(self.text.len() + 4 * self.values.len());
        let (mut values, mut done) = (Vec::with_capacity(self.values.len()), 0);
        for (offset, value) in self.values {
            text.push_str(&self.text[done..offset]);
            values.push(value);
            placeholder(values.len(), &mut text);
            done = offset;
        }
        text.push_str(&self.text[done..]);
        (text, values)
    }
}

impl<T: Into<Value>> Part for T {
    fn append_to(self, sql: &mut Sql) {
        sql.values.push((sql.text.len(), self.into()));
    }
}

impl Part for Sql {
    fn append_to(self, sql: &mut Sql) {
        let start = sql.text.len();
        sql.text.push_str(&self.text);
        sql.values.extend(self.values.into_iter().map(|(offset, value)| (start + offset, value)));
    }
}

impl Part for &Sql {
    fn append_to(self, sql: &mut Sql) {
        self.clone().append_to(sql);
    }
}
