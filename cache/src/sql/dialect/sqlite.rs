//! SQLite.

use std::os::unix::fs::MetadataExt;

use sea_orm::{
    SqliteTransactionMode, TransactionOptions, Value,
    sea_query::{QueryBuilder, SqliteQueryBuilder},
};

use super::interface::{Dialect, TriggerParts};
use crate::{
    scalar::Kind,
    sql,
    sql::{Intent, Sql, Timeouts},
};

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

    /// A writer locks at once, for after a read it could not wait for the lock.
    fn beginning(&self, intent: Intent, _: Timeouts) -> (TransactionOptions, Option<String>) {
        let sqlite_transaction_mode =
            (intent == Intent::Write).then_some(SqliteTransactionMode::Immediate);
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

    fn loggable(&self, kind: Kind, value: String) -> String {
        if kind == Kind::Uuid { format!("NULLIF(HEX({value}), '')") } else { value }
    }

    fn log_id_type(&self) -> &'static str {
        "INTEGER PRIMARY KEY AUTOINCREMENT"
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
