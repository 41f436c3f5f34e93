//! Runs many `SELECT`s, whose columns have the same types, as one statement.

use sea_orm::{DbErr, QueryResult};

use super::{Renderer, Sql, witness::Select};
use crate::sql;

/// SQLite allows 500 terms in a `UNION`.
const MOST_TERMS: usize = 200;
/// SQLite allows 32,766 bound values. A term that has more by itself gets a statement of its own.
const MOST_VALUES: usize = 10_000;

/// Each term is all that follows `SELECT`. Each row comes with its term's place, which is its first column too.
/// Rows come in any order.
pub(super) async fn select(
    db: &impl Select,
    renderer: &Renderer,
    terms: Vec<Sql>,
) -> Result<Vec<(usize, QueryResult)>, DbErr> {
    let (mut terms, mut rows, mut done) = (terms.into_iter().peekable(), Vec::new(), 0);
    while terms.peek().is_some() {
        let (mut chunk, mut values) = (Vec::new(), 0);
        while let Some(term) = terms.next_if(|it| {
            chunk.is_empty() || chunk.len() < MOST_TERMS && values + it.values() <= MOST_VALUES
        }) {
            let (at, place) = (chunk.len(), renderer.big_integer(chunk.len()));
            values += term.values();
            chunk.push(sql!("SELECT * FROM (SELECT {place} AS term, " {term} ") AS t{at}"));
        }
        let count = chunk.len();
        for row in db.select(Sql::join(chunk, " UNION ALL ").statement(renderer.backend)).await? {
            let Some(term) = row.try_get_by_index::<Option<i64>>(0)? else { continue };
            rows.push((done + term as usize, row));
        }
        done += count;
    }
    Ok(rows)
}
