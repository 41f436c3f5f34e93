//! Writes a predicate as SQL. Every value is bound.

use sea_orm::DbBackend;

use super::{Renderer, Sql, join, renderer::bound};
use crate::{
    query::{Column, ColumnCodec, Comparison, Condition, Predicate, Query, Subquery, Table, Test},
    sql,
};

impl Predicate {
    /// A condition on the rows of its table, which must go by its own name.
    pub fn sql(&self, backend: DbBackend) -> Sql {
        all(&Renderer::new(backend), std::slice::from_ref(self))
    }

    /// The same, where the related rows that decide it stay as they are until the transaction ends. `lock` gives the clause
    /// that ends a subquery of each table, such as `FOR SHARE`.
    pub fn locking_sql(&self, backend: DbBackend, lock: &LockClause<'_>) -> Sql {
        Writer { lock: Some(lock), ..Writer::new(&Renderer::new(backend)) }.predicate(self)
    }
}

type LockClause<'a> = dyn Fn(&Table) -> &'static str + 'a;

impl Query {
    /// A statement that counts its rows, for people to read and to run.
    pub fn counting_sql(&self, backend: DbBackend) -> Sql {
        let renderer = Renderer::new(backend);
        let table = renderer.table(self.table());
        sql!("SELECT COUNT(*) FROM {table} WHERE " {all(&renderer, &self.filter)})
    }
}

/// Holds for the rows, under their table's own name, that pass all of `filter`.
pub(super) fn all(renderer: &Renderer, filter: &[Predicate]) -> Sql {
    Writer::new(renderer).all(filter)
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    renderer: &'a Renderer,
    /// How many subqueries are around it. Each has an alias, since it may be of its outer query's table.
    depth: usize,
    /// Under a `NOT` within the innermost subquery.
    is_negated: bool,
    /// Under any `NOT`, so that a row may decide the result by failing a test.
    is_under_not: bool,
    lock: Option<&'a LockClause<'a>>,
}

impl<'a> Writer<'a> {
    fn new(renderer: &'a Renderer) -> Self {
        Self { renderer, depth: 0, is_negated: false, is_under_not: false, lock: None }
    }

    fn all(self, parts: &[Predicate]) -> Sql {
        Sql::all_of(parts.iter().map(|part| self.predicate(part)))
    }

    fn predicate(self, predicate: &Predicate) -> Sql {
        match predicate {
            Predicate::All(parts) => self.all(parts),
            Predicate::Any(parts) if parts.is_empty() => sql!("1 = 0"),
            Predicate::Any(parts) => {
                sql!("(" {Sql::join(parts.iter().map(|part| self.predicate(part)), " OR ")} ")")
            }
            Predicate::Not(inner) => {
                sql!("NOT (" {Self { is_negated: true, is_under_not: true, ..self }.predicate(inner)} ")")
            }
            Predicate::Unknown => sql!("NULL"),
            Predicate::Exists(subquery) => self.exists(subquery),
            Predicate::Condition(condition) => self.condition(condition),
        }
    }

    fn name(self, column: &Column) -> String {
        match self.depth {
            0 => self.renderer.column(column),
            depth => format!("freshet_{depth}.{}", self.renderer.quote(column.name)),
        }
    }

    fn exists(self, Subquery { on, filter }: &Subquery) -> Sql {
        let within = Self { depth: self.depth + 1, is_negated: false, ..self };
        let (_, first) = &on[0];
        let from = format!("{} AS freshet_{}", self.renderer.table(&first.table), within.depth);

        // `IN` lets the planner start from the subquery's rows. Under `NOT` it would differ on null.
        let has_equality = filter
            .iter()
            .filter_map(Predicate::as_condition)
            .any(|it| matches!(it.test, Test::Compare(Comparison::Equal, _) | Test::Among(_)));
        if let [(outer, inner)] = &on[..]
            && !self.renderer.dialect.has_semi_joins()
            && !self.is_negated
            && has_equality
            && outer.joins_exactly(inner)
        {
            let (outer, inner) = (self.name(outer), within.name(inner));
            return sql!("{outer} IN (SELECT {inner} FROM {from} WHERE " {within.all(filter)} ")");
        }
        // On SQLite the left column's collation decides, which is the one that a relation's own field goes by.
        let equal =
            |(outer, inner): &(_, _)| format!("{} = {}", within.name(inner), self.name(outer));
        let joined = join(on.iter().map(equal), " AND ");
        let start = format!("EXISTS (SELECT 1 FROM {from} WHERE {joined}");
        match self.lock.map(|clause| clause(&first.table)).filter(|it| !it.is_empty()) {
            None => sql!("{start} AND " {within.all(filter)} ")"),
            // Only a row that passes is locked, so the first subquery takes one whatever its values.
            Some(lock) if self.is_under_not => {
                sql!("CASE WHEN {start} {lock}) THEN {start} AND " {within.all(filter)} " {lock}) ELSE FALSE END")
            }
            Some(lock) => sql!("{start} AND " {within.all(filter)} " {lock})"),
        }
    }

    fn condition(self, Condition { column, test }: &Condition) -> Sql {
        let (renderer, name) = (self.renderer, self.name(column));
        let compared = || match column.codec.as_ref().and_then(|it| it.compared.as_ref()) {
            Some(template) => ColumnCodec::apply(template, &name),
            None => name.clone(),
        };
        match test {
            Test::Null => sql!("{name} IS NULL"),
            Test::NotNull => sql!("{name} IS NOT NULL"),
            Test::Compare(Comparison::Equal, value) => {
                renderer.equal_to_any(column, compared(), std::slice::from_ref(value))
            }
            Test::Among(values) => renderer.equal_to_any(column, compared(), values),
            Test::Compare(comparison, value) => {
                let (name, operator) =
                    (renderer.sortable_as(column, compared()), comparison.operator());
                sql!("{name} {operator} " {bound(column, value.clone())})
            }
            Test::Text(_, text) if !renderer.dialect.can_hold(text) => {
                sql!("{name} IS NULL AND NULL")
            }
            Test::Text(place, text) => renderer.dialect.has_text(column, &name, *place, text),
        }
    }
}
