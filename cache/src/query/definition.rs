//! A table's rows, narrowed and in order.

use super::{
    column::{Column, Table},
    cursor::CursorTag,
    predicate::{Condition, Predicate},
};
use crate::encoding::Direction;

/// The rows of one table that pass a filter, in an order that ends in their id.
#[derive(Clone, Debug)]
#[must_use]
pub struct Query {
    /// All must hold.
    pub(crate) filter: Vec<Predicate>,
    pub(crate) order: Vec<(Column, Direction)>,
    /// How many columns at the end of the order make up a member's id.
    pub(crate) id_length: usize,
    pub(crate) is_indexed: bool,
    cursor_tag: Option<CursorTag>,
}

/// A column of an order, and its direction. For an entity, null is the smallest value and text compares as bytes.
#[derive(Clone, Debug)]
pub struct Term(Column, Direction);

impl Column {
    /// Smallest first.
    pub fn asc(&self) -> Term {
        Term(self.clone(), Direction::Ascending)
    }

    /// Largest first.
    pub fn desc(&self) -> Term {
        Term(self.clone(), Direction::Descending)
    }
}

impl Query {
    /// All the rows of a table, in the order of their `id`, which must tell any two members apart.
    ///
    /// # Panics
    /// If `id` is empty.
    pub fn new(id: impl IntoIterator<Item = Term>) -> Self {
        let order: Vec<_> = id.into_iter().map(|Term(column, it)| (column, it)).collect();
        assert!(!order.is_empty(), "a query's members need an id");
        let id_length = order.len();
        Self { filter: Vec::new(), order, id_length, is_indexed: false, cursor_tag: None }
    }

    /// Keeps only the rows that also pass this. Give the narrowest test of an anchor first, since that is the
    /// one that is [watched](crate::Catalog::watch).
    pub fn filter(mut self, predicate: Predicate) -> Self {
        predicate.add_to(&mut self.filter);
        self
    }

    /// Orders by these next, and still by the id last.
    pub fn order_by(mut self, terms: impl IntoIterator<Item = Term>) -> Self {
        let at = self.order.len() - self.id_length;
        self.order.splice(at..at, terms.into_iter().map(|Term(column, it)| (column, it)));
        self
    }

    /// Says that an index finds its pages and its total. They then run as a declared list's do: with no deadline of their own,
    /// and not in the share of connections that slow queries have.
    pub fn indexed(self) -> Self {
        Self { is_indexed: true, ..self }
    }

    /// Gives its cursors this tag. Otherwise they are good for any query with the same order.
    pub fn tagged(self, tag: CursorTag) -> Self {
        Self { cursor_tag: Some(tag), ..self }
    }

    pub(crate) fn cursor_tag(&self) -> CursorTag {
        self.cursor_tag.unwrap_or_else(|| {
            let term = |(column, direction): &(Column, _)| {
                format!("{}{column}", if *direction == Direction::Ascending { '+' } else { '-' })
            };
            CursorTag::new(&String::from_iter(self.order.iter().map(term)), &())
        })
    }

    pub(crate) fn table(&self) -> &Table {
        let (leading, _) = &self.order[0];
        &leading.table
    }

    pub(crate) fn id_columns(&self) -> impl Iterator<Item = &Column> {
        self.order[self.order.len() - self.id_length..].iter().map(|(column, _)| column)
    }

    /// The tests of single columns that each member passes.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.filter.iter().filter_map(Predicate::as_condition)
    }

    pub(crate) fn may_be_null(&self, column: &Column) -> bool {
        column.nullable && !self.conditions().any(|it| it.excludes_null_in(column))
    }
}
