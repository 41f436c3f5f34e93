//! Reads a little of a table's text: the same amount whatever its size.

use freshet_cache::{query::ColumnCodec, sql::quote};
use sea_orm::{ConnectionTrait, DbErr, Statement};

use crate::{
    structure::{Column, Table},
    types::Scalar,
};

/// From each end of the key's order, since an application changes what it stores over the years.
const ROWS: usize = 100;
const CHARACTERS: usize = 2000;

/// Each column that holds text, with the starts of some values that are not empty.
pub struct Sample<'a>(pub Vec<(&'a Column, Vec<String>)>);

impl<'a> Sample<'a> {
    pub async fn read(db: &impl ConnectionTrait, table: &'a Table) -> Result<Self, DbErr> {
        let backend = db.get_database_backend();
        let columns = table.columns.iter().filter(|it| it.holds_text());
        let mut sample = Self(columns.map(|it| (it, Vec::new())).collect());
        if sample.0.is_empty() {
            return Ok(sample);
        }
        let name_of = |column: &Column| format!("sampled.{}", quote(backend, &column.name));
        let start_of = |(column, _): &(&Column, _)| {
            format!(
                "SUBSTR({}, 1, {CHARACTERS})",
                ColumnCodec::apply(&column.ty.shown, &name_of(column))
            )
        };
        let starts = Vec::from_iter(sample.0.iter().map(start_of)).join(", ");
        let from =
            Vec::from_iter(table.schema.iter().chain([&table.name]).map(|it| quote(backend, it)));

        for direction in ["ASC", "DESC"] {
            let order = table.key().into_iter().map(|it| format!("{} {direction}", name_of(it)));
            let (from, order) = (from.join("."), Vec::from_iter(order).join(", "));
            let sql =
                format!("SELECT {starts} FROM {from} AS sampled ORDER BY {order} LIMIT {ROWS}");
            for row in db.query_all_raw(Statement::from_string(backend, sql)).await? {
                for (at, (column, texts)) in sample.0.iter_mut().enumerate() {
                    // Only SQLite fails here, on text that is not UTF-8.
                    let text = row.try_get_by_index::<Option<String>>(at).ok().flatten();
                    texts.extend(text.filter(|it| !it.is_empty()).map(|it| decoded(column, it)));
                }
            }
        }
        Ok(sample)
    }

    pub fn of(&self, column: &Column) -> &[String] {
        self.0.iter().find(|(it, _)| *it == column).map_or(&[], |(_, texts)| texts)
    }
}

/// A binary column comes in hex, and may hold text, such as the hash of a password.
fn decoded(column: &Column, text: String) -> String {
    let bytes = hex::decode(&text).ok().filter(|_| column.ty.scalar == Scalar::Base64);
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(text)
}
