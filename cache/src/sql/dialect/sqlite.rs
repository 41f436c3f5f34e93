//! SQLite.

use std::{os::unix::fs::MetadataExt, time::Duration};

use sea_orm::{
    SqliteTransactionMode, TransactionOptions, Value,
    sea_query::{QueryBuilder, SqliteQueryBuilder},
};

use super::interface::{Deadline, Dialect, TriggerParts};
use crate::{
    query::{Column, Equality, TextMatch},
    scalar::Kind,
    sql,
    sql::{Intent, Sql, Timeouts},
};

/// Integers are summed in two parts, above and below this, since a sum past 64 bits would fail.
const SPLIT: i128 = 1_000_000_000;

pub(super) struct Sqlite;

impl Dialect for Sqlite {
    fn literal(&self, value: &Value) -> String {
        SqliteQueryBuilder.value_to_string(value)
    }

    fn as_bytes(&self, expression: &str) -> String {
        format!("{expression} COLLATE BINARY")
    }

    /// Times are kept as text and ordered as text, so Redis must do the same.
    fn stored_kind(&self, kind: Kind) -> Kind {
        match kind {
            Kind::Date | Kind::DateTime | Kind::Instant => Kind::Text,
            _ => kind,
        }
    }

    fn has_semi_joins(&self) -> bool {
        false
    }

    /// `LIKE` always ignores the case of ASCII, and never that of other letters. `GLOB` can be told each letter's cases.
    fn has_text(&self, column: &Column, name: &str, place: TextMatch, text: &str) -> Sql {
        let is_any_case =
            place == TextMatch::ContainsInAnyCase || column.equality() == Some(Equality::Loose);
        let start = if place == TextMatch::StartsWith { "" } else { "*" };
        let letters = String::from_iter(text.chars().map(|letter| glob_of(letter, is_any_case)));
        sql!("{name} GLOB " {format!("{start}{letters}*")})
    }

    /// Any column may hold any number, and decimals are kept as binary fractions. A sum of those is rounded to
    /// the most decimals that any of them has.
    fn sum(&self, it: &str, is_float: bool) -> String {
        let sum = match is_float {
            true => format!("ELSE quote(TOTAL({it}))"),
            false => format!(
                "WHEN MIN(typeof({it}) IN ('integer', 'null')) THEN SUM({it} / {SPLIT}) || ' ' || SUM({it} % {SPLIT}) \
                 WHEN MAX(instr({it}, 'e')) THEN quote(TOTAL({it})) \
                 ELSE printf('%.*f', MAX(IIF(instr({it}, '.'), length({it}) - instr({it}, '.'), 0)), TOTAL({it}))"
            ),
        };
        format!("CASE WHEN COUNT({it}) = 0 THEN NULL {sum} END")
    }

    fn finish_sum(&self, text: String) -> String {
        let whole = |(high, low): (&str, &str)| {
            Some((high.parse::<i128>().ok()? * SPLIT + low.parse::<i128>().ok()?).to_string())
        };
        text.split_once(' ').and_then(whole).unwrap_or(text)
    }

    fn deadline(&self, _: Duration) -> Deadline {
        Deadline::ByInterruption
    }

    /// A writer locks at once, for after a read it could not wait for the lock.
    fn beginning(&self, intent: Intent, _: Timeouts) -> (TransactionOptions, Option<String>) {
        let sqlite_transaction_mode =
            (intent != Intent::Snapshot).then_some(SqliteTransactionMode::Immediate);
        (TransactionOptions { sqlite_transaction_mode, ..TransactionOptions::default() }, None)
    }

    fn server_name(&self) -> Option<&'static str> {
        None
    }

    fn incarnation_queries(&self) -> &'static [&'static str] {
        &["SELECT file FROM pragma_database_list WHERE seq = 0"]
    }

    /// The `-shm` file lasts while any process has the database open, so it stands for a server. The path is
    /// left out, since two containers may mount one file in different places.
    fn incarnation_mark(&self, path: String) -> String {
        let file = std::fs::metadata(format!("{path}-shm")).or_else(|_| std::fs::metadata(path));
        format!("{:?}", file.ok().map(|file| (file.ino(), file.created().map_err(|_| file.dev()))))
    }

    fn storage_query(&self, schema: Option<&str>, table: &str) -> Sql {
        sql!(
            "SELECT type FROM pragma_table_list \
             WHERE schema = COALESCE(" {schema} ", 'main') AND name = " {table}
        )
    }

    fn triggers_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT name, tbl_name, CAST(schema_version AS TEXT) FROM sqlite_master, pragma_schema_version \
             WHERE type = 'trigger' AND INSTR(name, " {prefix} ") = 1"
        )
    }

    fn trigger_removals_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT 'DROP TRIGGER ' || name FROM sqlite_master \
             WHERE type = 'trigger' AND INSTR(name, " {prefix} ") = 1"
        )
    }

    /// A new trigger's name is checked against the connection's own copy of the schema, so one connection of a
    /// pool would refuse a name that another has just dropped. A transaction keeps to one connection.
    fn installs_in_transaction(&self) -> bool {
        true
    }

    fn creating_triggers(&self, parts: &TriggerParts) -> Vec<String> {
        [parts.one_for_each_event(), before_replacing(parts)].concat()
    }

    fn differ(&self, old: &str, new: &str) -> String {
        format!("{old} IS NOT {new}")
    }

    /// Any column may hold a blob, which JSON refuses, and that would fail the write. No key is a fraction, so one
    /// in its place tells the log's reader that the row cannot be read.
    fn loggable(&self, kind: Kind, value: String) -> String {
        match kind {
            Kind::Uuid => format!("NULLIF(HEX({value}), '')"),
            _ => format!("CASE typeof({value}) WHEN 'blob' THEN 0.5 ELSE {value} END"),
        }
    }

    fn log_id_type(&self) -> &'static str {
        "INTEGER PRIMARY KEY AUTOINCREMENT"
    }
}

fn glob_of(letter: char, is_any_case: bool) -> String {
    let (small, capital) = (letter.to_lowercase(), letter.to_uppercase());
    match letter {
        '*' | '?' | '[' => format!("[{letter}]"),
        // The capital of `ß` is two letters, neither of which is it.
        _ if is_any_case && letter.is_alphabetic() && small.len() == 1 && capital.len() == 1 => {
            format!("[{letter}{small}{capital}]")
        }
        _ => letter.to_string(),
    }
}

/// No trigger runs for a row that `REPLACE` removes. So before each write, these log as deleted any other row
/// that has one of its keys. Where that row stays, it is only loaded again.
fn before_replacing(parts: &TriggerParts) -> Vec<String> {
    let TriggerParts { name, table, primary_key, unique, log_deleted_where, .. } = parts;
    if primary_key.is_empty() {
        return Vec::new();
    }
    let has_key_of = |row: &str, key: &[String]| {
        let tests = Vec::from_iter(key.iter().map(|column| format!("{column} = {row}.{column}")));
        format!("({})", tests.join(" AND "))
    };
    let keys = unique.chunks(1).chain([&primary_key[..]]);
    let conflicts = Vec::from_iter(keys.map(|key| has_key_of("NEW", key))).join(" OR ");
    let key_columns = [&unique[..], primary_key].concat().join(", ");
    let log = format!("ON {table} FOR EACH ROW BEGIN {log_deleted_where} ({conflicts})");
    let is_itself = has_key_of("OLD", primary_key);
    vec![
        format!("CREATE TRIGGER {name}before_insert BEFORE INSERT {log}; END"),
        format!(
            "CREATE TRIGGER {name}before_update BEFORE UPDATE OF {key_columns} {log} AND NOT {is_itself}; END"
        ),
    ]
}
