//! The conditions that a row may have to pass. They follow SQL: a test of null is neither true nor false.

use std::{ops::Not, sync::Arc};

use sea_orm::Value;

use super::column::{Column, Table};

/// A tree of conditions on the rows of one table. Clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    /// One column's test.
    Condition(Condition),
    /// Each of these holds, which is so if there are none.
    All(Arc<[Predicate]>),
    /// One of these holds.
    Any(Arc<[Predicate]>),
    /// It is false. Write it as `!predicate`.
    Not(Arc<Predicate>),
    /// Neither true nor false, as a comparison with null is.
    Unknown,
    /// The row has a related one.
    Exists(Arc<Subquery>),
}

/// A test of one column.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// What is tested.
    pub column: Column,
    /// What it must pass.
    pub test: Test,
}

/// What a column must pass. An entity's text compares as bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// It is null.
    Null,
    /// It has a value.
    NotNull,
    /// It stands so to this value.
    Compare(Comparison, Value),
    /// It equals one of these.
    Among(Arc<[Value]>),
    /// It has this text, which is never a pattern.
    Text(TextMatch, Arc<str>),
}

/// How a column stands to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
}

/// Where a column has some text. Its collation says which letters are alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextMatch {
    /// Anywhere.
    Contains,
    /// Anywhere, in capitals or not.
    ContainsInAnyCase,
    /// At its start.
    StartsWith,
}

/// The rows of a table that are related to the row being tested.
#[derive(Debug, PartialEq)]
pub struct Subquery {
    /// It is not empty.
    pub(crate) on: Vec<(Column, Column)>,
    pub(crate) filter: Vec<Predicate>,
}

impl Predicate {
    /// Holds if each of these does.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::All(parts.into_iter().collect())
    }

    /// Holds if one of these does, and so never if there are none.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Any(parts.into_iter().collect())
    }

    /// Holds if a related row passes `filter`. `on` pairs columns of this row with those of that one.
    ///
    /// # Panics
    /// If `on` is empty.
    pub fn exists(on: impl IntoIterator<Item = (Column, Column)>, filter: Self) -> Self {
        let mut subquery = Subquery { on: on.into_iter().collect(), filter: Vec::new() };
        assert!(!subquery.on.is_empty(), "rows are related by at least one pair of columns");
        filter.add_to(&mut subquery.filter);
        Self::Exists(Arc::new(subquery))
    }

    /// Adds it to a list of what must all hold, which is kept flat.
    pub(super) fn add_to(self, conjuncts: &mut Vec<Self>) {
        match self {
            Self::All(parts) => parts.iter().for_each(|part| part.clone().add_to(conjuncts)),
            other => conjuncts.push(other),
        }
    }

    pub(crate) fn as_condition(&self) -> Option<&Condition> {
        if let Self::Condition(condition) = self { Some(condition) } else { None }
    }

    /// Visits each column of this row that it uses, and its subqueries, but not what is inside those.
    pub(crate) fn visit<'a>(
        &'a self,
        columns: &mut Vec<&'a Column>,
        subqueries: &mut Vec<&'a Subquery>,
    ) {
        match self {
            Self::Condition(condition) => columns.push(&condition.column),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.visit(columns, subqueries));
            }
            Self::Unknown => {}
            Self::Not(inner) => inner.visit(columns, subqueries),
            Self::Exists(subquery) => {
                columns.extend(subquery.on.iter().map(|(outer, _)| outer));
                subqueries.push(subquery);
            }
        }
    }
}

impl Subquery {
    /// The table of the related rows.
    pub fn table(&self) -> &Table {
        &self.on[0].1.table
    }

    /// Columns of the tested row, each with the column of the related row that equals it.
    pub fn on(&self) -> &[(Column, Column)] {
        &self.on
    }

    /// What a related row must pass.
    pub fn filter(&self) -> Predicate {
        Predicate::all(self.filter.iter().cloned())
    }
}

impl Not for Predicate {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Arc::new(self))
    }
}

impl From<Condition> for Predicate {
    fn from(condition: Condition) -> Self {
        Self::Condition(condition)
    }
}

impl Condition {
    /// Whether a declaration can have it, whose values are written into its SQL and its triggers.
    pub(crate) fn is_simple(&self) -> bool {
        matches!(self.test, Test::Null | Test::NotNull | Test::Compare(..))
    }

    pub(crate) fn excludes_null_in(&self, column: &Column) -> bool {
        self.column.is(column) && self.test != Test::Null
    }
}

impl Comparison {
    pub(crate) fn operator(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Greater => ">",
            Self::AtLeast => ">=",
        }
    }
}

impl Column {
    /// Passes the rows where it passes `test`.
    pub fn passes(&self, test: Test) -> Predicate {
        Predicate::Condition(Condition { column: self.clone(), test })
    }

    /// Passes the rows where it has this value.
    pub fn equals(&self, value: impl Into<Value>) -> Predicate {
        self.passes(Test::Compare(Comparison::Equal, value.into()))
    }

    /// Passes the rows where it has one of these values.
    pub fn is_among(&self, values: impl IntoIterator<Item: Into<Value>>) -> Predicate {
        self.passes(Test::Among(values.into_iter().map(Into::into).collect()))
    }

    /// Passes the rows where it has a smaller value.
    pub fn is_below(&self, value: impl Into<Value>) -> Predicate {
        self.passes(Test::Compare(Comparison::Less, value.into()))
    }

    /// Passes the rows where it has this value or a larger one.
    pub fn is_at_least(&self, value: impl Into<Value>) -> Predicate {
        self.passes(Test::Compare(Comparison::AtLeast, value.into()))
    }
}
