//! An order as SQL, and the condition that seeks past a position in it.

use super::{Renderer, Sql, comparable, join};
use crate::{encoding::Direction, query::Column, scalar::Scalar, sql};

/// An order, seen in the direction that it is read in.
pub(super) struct Keyset<'a> {
    renderer: &'a Renderer,
    terms: Vec<Term<'a>>,
}

struct Term<'a> {
    column: &'a Column,
    rises: bool,
    may_be_null: bool,
}

impl<'a> Keyset<'a> {
    pub fn new(
        renderer: &'a Renderer,
        order: impl IntoIterator<Item = (&'a Column, Direction)>,
        may_be_null: impl Fn(&Column) -> bool,
    ) -> Self {
        let term = |(column, direction)| Term {
            column,
            rises: direction == Direction::Ascending,
            may_be_null: may_be_null(column),
        };
        Self { renderer, terms: order.into_iter().map(term).collect() }
    }

    pub fn reversed_if(mut self, is_backward: bool) -> Self {
        self.terms.iter_mut().for_each(|term| term.rises ^= is_backward);
        self
    }

    /// What follows `ORDER BY`.
    pub fn order(&self) -> String {
        self.order_of(|_, column| self.renderer.column(column))
    }

    /// The same, where `name` gives each column another name by its place.
    pub fn order_of(&self, name: impl Fn(usize, &Column) -> String) -> String {
        let terms =
            self.terms.iter().enumerate().map(|(at, Term { column, rises, may_be_null })| {
                let moves_nulls = *may_be_null
                    && self.renderer.dialect.sorts_nulls_high()
                    && !column.has_nulls_last();
                let suffix = match (rises, moves_nulls) {
                    (true, false) => "ASC",
                    (true, true) => "ASC NULLS FIRST",
                    (false, false) => "DESC",
                    (false, true) => "DESC NULLS LAST",
                };
                format!("{} {suffix}", self.renderer.sortable_as(column, name(at, column)))
            });
        join(terms, ", ")
    }

    /// Passes the rows that come after a position, which has a value for each term.
    pub fn beyond(&self, values: &[Scalar], is_inclusive: bool) -> Sql {
        let (renderer, first) = (self.renderer, &self.terms[0]);

        // A row comparison lets an index seek past many ties.
        let uniform = self.terms.iter().all(|it| it.rises == first.rises && !it.may_be_null);
        if uniform && renderer.dialect.seeks_by_row_comparison() {
            let columns = join(self.terms.iter().map(|it| renderer.sortable(it.column)), ", ");
            let values =
                values.iter().zip(&self.terms).map(|(value, it)| comparable(it.column, value));
            let (past, or_at) = (first.operator(), if is_inclusive { "=" } else { "" });
            return sql!("({columns}) {past}{or_at} " {Sql::tuple(values)});
        }

        let mut condition = Sql::default();
        if !first.may_be_null || values[0] != Scalar::Null && !first.ends_in_null() {
            let (name, past) = (renderer.sortable(first.column), first.operator());
            condition = sql!("{name} {past}= " {comparable(first.column, &values[0])} " AND ");
        }
        for (term, value) in self.terms.iter().zip(values) {
            let name = renderer.sortable(term.column);
            let (past, tied) = match value {
                Scalar::Null if term.ends_in_null() => (sql!("1 = 0"), sql!("{name} IS NULL")),
                Scalar::Null => (sql!("{name} IS NOT NULL"), sql!("{name} IS NULL")),
                _ => {
                    let (operator, value) = (term.operator(), comparable(term.column, value));
                    let mut past = sql!("{name} {operator} " {&value});
                    if term.may_be_null && term.ends_in_null() {
                        past.push(sql!(" OR {name} IS NULL"));
                    }
                    (past, sql!("{name} = " {value}))
                }
            };
            condition.push(sql!("(" {past} " OR " {tied} " AND "));
        }
        let (is_inclusive, brackets) = (u8::from(is_inclusive), ")".repeat(values.len()));
        sql!({condition} "1 = {is_inclusive}{brackets}")
    }
}

impl Term<'_> {
    fn operator(&self) -> &'static str {
        if self.rises { ">" } else { "<" }
    }

    fn ends_in_null(&self) -> bool {
        self.rises == self.column.has_nulls_last()
    }
}
