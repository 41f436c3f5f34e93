//! MySQL and MariaDB.

use std::time::Duration;

use chrono::{DateTime, NaiveDateTime, Utc};
use sea_orm::{
    DbErr, IsolationLevel, QueryResult, TransactionOptions, Value,
    sea_query::{MysqlQueryBuilder, QueryBuilder},
};

use super::interface::{Collation, Deadline, Dialect, LogTables, like_pattern};
use crate::{
    query::{Column, TextMatch},
    scalar::Kind,
    sql,
    sql::{Intent, Sql, Timeouts},
};

pub(super) struct MySql;

impl Dialect for MySql {
    fn quotation_mark(&self) -> &'static str {
        "`"
    }

    fn literal(&self, value: &Value) -> String {
        MysqlQueryBuilder.value_to_string(value)
    }

    fn as_big_integer(&self, expression: &str) -> String {
        format!("CAST({expression} AS SIGNED)")
    }

    fn as_text(&self, column: &str) -> String {
        column.to_owned()
    }

    fn as_bytes(&self, expression: &str) -> String {
        format!("CAST({expression} AS BINARY)")
    }

    /// Both databases have this collation. It pads with spaces, so `a ` and `a` are one.
    fn as_bytewise_text(&self, expression: &str) -> String {
        format!("CONVERT({expression} USING utf8mb4) COLLATE utf8mb4_bin")
    }

    /// Only an instant decodes from both `DATETIME` and `TIMESTAMP`.
    fn read_date_time(&self, row: &QueryResult, at: usize) -> Result<Option<NaiveDateTime>, DbErr> {
        Ok(row.try_get_by_index::<Option<DateTime<Utc>>>(at)?.map(|it| it.naive_utc()))
    }

    fn seeks_by_row_comparison(&self) -> bool {
        false
    }

    fn has_text(&self, column: &Column, name: &str, place: TextMatch, text: &str) -> Sql {
        let in_collation = column.codec.as_ref().map_or("{}", |it| &it.bound);
        let pattern = sql!({ like_pattern(place, text) }).within(in_collation);
        match place {
            TextMatch::ContainsInAnyCase => {
                sql!("LOWER({name}) LIKE LOWER(" {pattern} ") ESCAPE '!'")
            }
            _ => sql!("{name} LIKE " {pattern} " ESCAPE '!'"),
        }
    }

    /// A plain cast keeps 23 characters, and a double may need more.
    fn sum(&self, column: &str, is_float: bool) -> String {
        let sum = format!("SUM({column})");
        match is_float {
            true => format!(
                "IF({sum} IS NULL, NULL, CAST(JSON_EXTRACT(JSON_ARRAY({sum} + 0E0), '$[0]') AS CHAR(40)))"
            ),
            false => format!("CAST({sum} AS CHAR)"),
        }
    }

    /// Only MariaDB reads the first comment, and MySQL the second.
    fn deadline(&self, deadline: Duration) -> Deadline {
        let milliseconds = deadline.as_millis().max(1);
        Deadline::InStatement(format!(
            "/*M! SET STATEMENT max_statement_time = {} FOR */ SELECT /*+ MAX_EXECUTION_TIME({milliseconds}) */",
            milliseconds as f64 / 1000.0
        ))
    }

    /// At the default level a delete locks the gaps too, which blocks every writer's triggers.
    fn beginning(&self, intent: Intent, _: Timeouts) -> (TransactionOptions, Option<String>) {
        let level = match intent {
            Intent::Write => IsolationLevel::ReadCommitted,
            Intent::SerializableWrite => IsolationLevel::Serializable,
            Intent::Snapshot => IsolationLevel::RepeatableRead,
        };
        (TransactionOptions { isolation_level: Some(level), ..TransactionOptions::default() }, None)
    }

    /// `read_only` is a number or a word, by version. Aurora's replicas set only the other variable.
    fn server_name(&self) -> Option<&'static str> {
        Some(
            "CASE WHEN CAST(@@read_only AS CHAR) IN ('0', 'OFF') AND NOT @@innodb_read_only \
             THEN CAST(CONCAT_WS(' ', @@hostname, @@port, @@server_id, DATABASE()) AS CHAR) END",
        )
    }

    fn incarnation_queries(&self) -> &'static [&'static str] {
        &[
            // Above a counter, this number holds the second of the start. A carry only costs an epoch.
            "SELECT CAST(UUID_SHORT() >> 24 AS CHAR)",
            // `TRUNCATE` runs no trigger, and an ordinary user sees only how many the whole server has begun.
            // One that waits for its table keeps new readers waiting too, so no new epoch is filled before it.
            "SHOW GLOBAL STATUS LIKE 'Com_truncate'",
        ]
    }

    fn remedy_for(&self, refusal: &DbErr) -> Option<&'static str> {
        refusal.to_string().contains("log_bin_trust_function_creators").then_some(
            "MySQL refuses triggers while its binary log is on (error 1419); \
             have an administrator run SET GLOBAL log_bin_trust_function_creators = 1",
        )
    }

    fn storage_query(&self, schema: Option<&str>, table: &str) -> Sql {
        sql!(
            "SELECT CAST(IF(engine = 'InnoDB', 'table', COALESCE(engine, 'a view')) AS CHAR) FROM information_schema.tables \
             WHERE table_schema = COALESCE(" {schema} ", DATABASE()) AND table_name = " {table}
        )
    }

    fn silent_cascades_query(&self, table: &str) -> Option<Sql> {
        Some(sql!(
            "SELECT CAST(constraint_name AS CHAR) FROM information_schema.referential_constraints \
             WHERE constraint_schema = DATABASE() AND table_name = " {table} " \
             AND (delete_rule IN ('CASCADE', 'SET NULL') OR update_rule IN ('CASCADE', 'SET NULL'))"
        ))
    }

    fn collations_query(&self, table: &str) -> Option<Sql> {
        Some(sql!(
            "SELECT CAST(column_name AS CHAR), CAST(character_set_name AS CHAR), CAST(collation_name AS CHAR) \
             FROM information_schema.columns \
             WHERE table_schema = DATABASE() AND table_name = " {table} " AND collation_name IS NOT NULL"
        ))
    }

    fn collation(&self, characters: &str, name: &str) -> Option<Collation> {
        if characters != "utf8mb4" {
            // Unconverted, a key that the column cannot hold would fail the whole query.
            let bound = format!("CONVERT({{}} USING {characters}) COLLATE {name}");
            return Some(Collation {
                sortable: "CAST(CONVERT({} USING utf8mb4) AS BINARY)",
                bound,
            });
        }
        // These compare bytes by themselves, so their indexes can serve an order.
        matches!(name, "utf8mb4_0900_bin" | "utf8mb4_nopad_bin")
            .then(|| Collation { sortable: "{}", bound: "{}".to_owned() })
    }

    /// Asked by `trigger_schema`, MariaDB would open every table of every database on the server.
    fn triggers_query(&self, prefix: &str) -> Sql {
        sql!(
            "SELECT CAST(trigger_name AS CHAR), CAST(event_object_table AS CHAR), CAST(created AS CHAR) "
            {own_triggers(prefix)}
        )
    }

    fn trigger_removals_query(&self, prefix: &str) -> Sql {
        sql!("SELECT CAST(CONCAT('DROP TRIGGER ', trigger_name) AS CHAR) " {own_triggers(prefix)})
    }

    fn differ(&self, old: &str, new: &str) -> String {
        format!("NOT ({old} <=> {new})")
    }

    fn loggable(&self, kind: Kind, value: String) -> String {
        if kind == Kind::Uuid { format!("HEX({value})") } else { value }
    }

    fn log_id_type(&self) -> &'static str {
        "BIGINT PRIMARY KEY"
    }

    /// With `AUTO_INCREMENT`, MariaDB would lock the whole log until the writer's statement ends.
    fn new_log_id(&self) -> Option<String> {
        Some(format!("UUID_SHORT() & {}", i64::MAX))
    }

    fn table_options(&self) -> &'static str {
        " ENGINE = InnoDB CHARACTER SET utf8mb4"
    }

    fn renewing_log(&self, LogTables { changes, .. }: &LogTables) -> Vec<String> {
        vec![format!("ALTER TABLE {changes} MODIFY id BIGINT NOT NULL")]
    }

    fn deletes_lock_gaps(&self) -> bool {
        true
    }

    fn deleting_from_log(&self, tables: &LogTables, listed: Sql, most: usize, guard: Sql) -> Sql {
        let changes = &tables.changes;
        let rows = sql!("SELECT id FROM {changes} WHERE " {listed} " LIMIT {most}");
        sql!({self.purging_log(tables, rows)} " WHERE " {guard})
    }

    /// A `DELETE` that scans waits for the uncommitted changes of every open transaction, and MariaDB scans a
    /// short log whatever index it is told to use. `first` must have a limit.
    fn purging_log(&self, LogTables { changes, .. }: &LogTables, first: Sql) -> Sql {
        sql!(
            "DELETE log FROM (" {first} " FOR UPDATE SKIP LOCKED) AS seen \
             STRAIGHT_JOIN {changes} AS log FORCE INDEX (PRIMARY) ON log.id = seen.id"
        )
    }
}

fn own_triggers(prefix: &str) -> Sql {
    sql!(
        "FROM information_schema.triggers \
         WHERE event_object_schema = DATABASE() AND INSTR(trigger_name, " {prefix} ") = 1"
    )
}
