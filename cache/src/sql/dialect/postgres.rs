//! PostgreSQL.
//!
//! Its log is `UNLOGGED`, which spares writers its cost on disk and keeps it out of logical replication. A crash
//! empties it. A second table of that kind has one row, whose loss gives that away.

use std::{fmt::Write, time::Duration};

use sea_orm::{
    TransactionOptions, Value,
    sea_query::{PostgresQueryBuilder, QueryBuilder},
};

use super::interface::{Deadline, Dialect, LogTables, TriggerParts, like_pattern};
use crate::{
    query::{Column, Equality, TextMatch},
    scalar::Kind,
    sql,
    sql::{Intent, Sql, Timeouts},
};

pub(super) struct Postgres;

impl Dialect for Postgres {
    fn write_placeholder(&self, number: usize, text: &mut String) {
        let _ = write!(text, "${number}");
    }

    fn literal(&self, value: &Value) -> String {
        PostgresQueryBuilder.value_to_string(value)
    }

    /// An enum does not compare with bound text.
    fn as_comparable_text(&self, column: &str) -> String {
        self.as_text(column)
    }

    fn as_bytes(&self, expression: &str) -> String {
        format!("CAST({expression} AS TEXT) COLLATE \"C\"")
    }

    fn may_equate_texts(&self) -> bool {
        false
    }

    fn can_hold(&self, text: &str) -> bool {
        !text.contains('\0')
    }

    fn sorts_nulls_high(&self) -> bool {
        true
    }

    fn has_lateral_joins(&self) -> bool {
        true
    }

    /// `LIKE` lets a trigram index apply. It refuses a collation that equates different texts.
    fn has_text(&self, column: &Column, name: &str, place: TextMatch, text: &str) -> Sql {
        let test = match (column.equality(), place) {
            (Some(Equality::Loose), _) => "COLLATE \"default\" ILIKE",
            (_, TextMatch::ContainsInAnyCase) => "ILIKE",
            _ => "LIKE",
        };
        sql!("CAST({name} AS TEXT) {test} " {like_pattern(place, text)} " ESCAPE '!'")
    }

    /// A float goes by way of seventeen digits, which unlike a cast do not depend on `extra_float_digits`.
    fn sum(&self, column: &str, is_float: bool) -> String {
        match is_float {
            true => {
                format!("ltrim(to_char(SUM(CAST({column} AS FLOAT8)), '9.9999999999999999EEEE'))")
            }
            false => format!("CAST(SUM({column}) AS TEXT)"),
        }
    }

    /// Workers would multiply its share of the cores, and compiling cannot be interrupted. Under `SERIALIZABLE`, a
    /// scan could abort another's transaction. If its connection went silent, its locks would hold up a migration for good.
    fn deadline(&self, deadline: Duration) -> Deadline {
        let [statement, idle] =
            [deadline, 2 * deadline].map(|it| it.as_millis().clamp(1, i32::MAX as u128));
        Deadline::InTransaction(format!(
            "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = {statement}; \
             SET LOCAL idle_in_transaction_session_timeout = {idle}; \
             SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL jit = off"
        ))
    }

    /// All in one round trip, and for this transaction alone, since a pooler lends the session to others. At a
    /// stricter level, an update that has had to wait would fail.
    fn beginning(
        &self,
        intent: Intent,
        timeouts: Timeouts,
    ) -> (TransactionOptions, Option<String>) {
        let level = match intent {
            Intent::Write => "READ COMMITTED",
            Intent::SerializableWrite => "SERIALIZABLE",
            Intent::Snapshot => "REPEATABLE READ",
        };
        let mut settings = format!("SET TRANSACTION ISOLATION LEVEL {level}");
        for (name, timeout) in [
            ("lock", timeouts.lock),
            ("statement", timeouts.statement),
            ("idle_in_transaction_session", timeouts.idle),
        ] {
            if let Some(milliseconds) = timeout.map(|it| it.as_millis().min(i32::MAX as u128)) {
                settings += &format!("; SET LOCAL {name}_timeout = {milliseconds}");
            }
        }
        (TransactionOptions::default(), Some(settings))
    }

    /// The text of a time or a float would depend on the session's settings.
    fn server_name(&self) -> Option<&'static str> {
        Some(
            "CASE WHEN current_setting('transaction_read_only') = 'off' \
             THEN concat_ws(' ', CAST(1e6 * date_part('epoch', pg_postmaster_start_time()) AS BIGINT), current_database()) END",
        )
    }

    /// The server's name has the time of its start.
    fn incarnation_queries(&self) -> &'static [&'static str] {
        &[]
    }

    fn has_schemas(&self) -> bool {
        true
    }

    fn storage_query(&self, schema: Option<&str>, table: &str) -> Sql {
        sql!(
            "SELECT CASE WHEN relkind = 'r' AND NOT relhassubclass OR relkind = 'p' THEN 'table' \
             ELSE 'a view, or a foreign or inherited table' END FROM pg_class \
             WHERE oid = to_regclass(concat_ws('.', quote_ident(" {schema} "), quote_ident(" {table} ")))"
        )
    }

    fn triggers_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT CAST(tgname AS TEXT), (SELECT CAST(relname AS TEXT) FROM pg_class c WHERE c.oid = tgrelid), \
             concat(oid, ' ', xmin) FROM pg_trigger WHERE starts_with(tgname, " {prefix} ") \
             AND tgparentid = 0 AND tgenabled <> 'D' AND pg_function_is_visible(tgfoid)"
        )
    }

    fn trigger_removals_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT format('DROP FUNCTION %I() CASCADE', proname) FROM pg_proc \
             WHERE starts_with(proname, " {prefix} ") AND pg_function_is_visible(oid)"
        )
    }

    fn has_truncate_triggers(&self) -> bool {
        true
    }

    /// They share one function. It runs with its owner's rights, so that other writers need none on the log.
    fn creating_triggers(&self, parts: &TriggerParts) -> Vec<String> {
        let TriggerParts { name, table, events, log_everything, .. } = parts;
        let branches = events.each_ref().map(|(event, log)| format!("WHEN '{event}' THEN {log}; "));
        let body = format!(
            "BEGIN CASE TG_OP {}ELSE {log_everything}; END CASE; RETURN NULL; END",
            branches.concat()
        );
        let mut statements = vec![format!(
            "CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER \
             SET search_path = pg_catalog, pg_temp AS '{}'",
            body.replace('\'', "''")
        )];
        let of_rows = events.iter().map(|(event, _)| (*event, "ROW"));
        for (event, each) in of_rows.chain([("TRUNCATE", "STATEMENT")]) {
            let trigger = format!("{name}_{}", event.to_lowercase());
            statements.push(format!(
                "CREATE TRIGGER {trigger} AFTER {event} ON {table} FOR EACH {each} EXECUTE FUNCTION {name}()"
            ));
            // Logical replication and restores write with ordinary triggers turned off.
            statements.push(format!("ALTER TABLE {table} ENABLE ALWAYS TRIGGER {trigger}"));
        }
        statements
    }

    fn differ(&self, old: &str, new: &str) -> String {
        format!("{old} IS DISTINCT FROM {new}")
    }

    fn keeps_decimal_scale(&self) -> bool {
        true
    }

    fn loggable(&self, kind: Kind, value: String) -> String {
        if kind == Kind::Text { self.as_text(&value) } else { value }
    }

    fn json_array(&self, values: &str) -> String {
        format!("CAST(json_build_array({values}) AS TEXT)")
    }

    fn log_id_type(&self) -> &'static str {
        "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
    }

    fn renewing_log(&self, LogTables { changes, intact, .. }: &LogTables) -> Vec<String> {
        vec![
            format!("ALTER TABLE {changes} SET UNLOGGED"),
            format!("CREATE UNLOGGED TABLE IF NOT EXISTS {intact} ()"),
        ]
    }

    fn log_schema_query(&self, LogTables { changes, .. }: &LogTables) -> Option<Sql> {
        Some(sql!(
            "SELECT COALESCE((SELECT CAST(CAST(relnamespace AS regnamespace) AS TEXT) FROM pg_class \
             WHERE oid = to_regclass(" {changes} ")), quote_ident(current_schema()))"
        ))
    }

    fn log_is_lost(&self, LogTables { intact, .. }: &LogTables) -> String {
        format!("CAST(NOT EXISTS (SELECT FROM {intact}) AS INTEGER)")
    }

    fn marking_log_intact(&self, LogTables { intact, .. }: &LogTables) -> Option<String> {
        Some(format!("INSERT INTO {intact} SELECT WHERE NOT EXISTS (SELECT FROM {intact})"))
    }

    /// A bulk write leaves the log's file long and almost empty. Told that all of its few rows are wanted, the
    /// planner has each drain scan that file. Under a limit that it cannot see, it takes the index.
    fn log_limit(&self, rows: usize) -> String {
        format!("(SELECT {rows})")
    }

    /// The server's own vacuum comes once a minute, and until then each drain would read every dead row.
    fn vacuuming_log(&self, LogTables { changes, .. }: &LogTables) -> Option<String> {
        Some(format!("VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP ON) {changes}"))
    }
}
