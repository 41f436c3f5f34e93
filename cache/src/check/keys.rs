//! Finds the keys that may be cached.

use crate::{
    Result,
    engine::Engine,
    query::Column,
    scalar::{Kind, Scalar},
    sql,
    sql::{Sql, comparable, join},
};

const KEYS_AT_ONCE: usize = 500;
/// Keys are found in the tables, not by `SCAN`. To catch the ghosts of deleted rows, this many unused
/// integers after each key are tried too.
const LONGEST_GAP: i64 = 100;

/// Walks the distinct values of some columns of one table.
pub(super) struct Keys<'a> {
    columns: &'a [Column],
    last: Option<Vec<Scalar>>,
    done: bool,
}

impl<'a> Keys<'a> {
    pub fn of(columns: &'a [Column]) -> Self {
        Self { columns, last: None, done: false }
    }

    pub async fn next(&mut self, engine: &Engine) -> Result<Option<Vec<Vec<Scalar>>>> {
        if std::mem::replace(&mut self.done, true) {
            return Ok(None);
        }
        let Some(first) = self.columns.first() else { return Ok(Some(vec![Vec::new()])) };

        let renderer = &engine.renderer;
        let order = join(self.columns.iter().map(|column| renderer.column(column)), ", ");
        let is_set = |column| Sql::text(format!("{} IS NOT NULL", renderer.column(column)));
        let is_later = self.last.as_ref().map(|last| {
            let last = self.columns.iter().zip(last).map(|(column, it)| comparable(column, it));
            sql!("({order}) > " {Sql::tuple(last)})
        });
        let conditions = Sql::all_of(self.columns.iter().map(is_set).chain(is_later));
        let (select, table) = (renderer.select_list(self.columns), renderer.table(&first.table));
        let query = sql!(
            "SELECT {select} FROM {table} WHERE " {conditions}
            " GROUP BY {order} ORDER BY {order} LIMIT {KEYS_AT_ONCE}"
        );
        let rows = query.rows(&engine.db).await?;
        self.done = rows.len() < KEYS_AT_ONCE;

        let mut keys = Vec::new();
        for row in rows {
            let key = renderer.read(&row, 0, self.columns)?;
            keys.extend(self.unused_before(Some(&key)));
            keys.push(key.clone());
            self.last = Some(key);
        }
        if self.done {
            keys.extend(self.unused_before(None));
        }
        Ok(Some(keys))
    }

    fn unused_before(&self, next: Option<&[Scalar]>) -> Vec<Vec<Scalar>> {
        let integer = |key: Option<&[Scalar]>, default| match key {
            Some([Scalar::Int(value)]) => *value,
            _ => default,
        };
        if !matches!(self.columns, [column] if column.kind == Some(Kind::Int)) {
            return Vec::new();
        }
        let first = integer(self.last.as_deref(), 0).saturating_add(1);
        (first..integer(next, i64::MAX).min(first.saturating_add(LONGEST_GAP)))
            .map(|key| vec![Scalar::Int(key)])
            .collect()
    }
}
