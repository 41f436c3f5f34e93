//! What each database must say. A method has a body where two of them agree.

use std::time::Duration;

use crate::{
    query::{Column, TextMatch},
    scalar::Kind,
    sql,
    sql::{Intent, Sql, Timeouts},
};
use chrono::NaiveDateTime;
use sea_orm::{DbErr, QueryResult, TransactionOptions, Value};

pub(crate) trait Dialect: Sync {
    // Names and values

    fn quotation_mark(&self) -> &'static str {
        "\""
    }

    fn write_placeholder(&self, _number: usize, text: &mut String) {
        text.push('?');
    }

    fn literal(&self, value: &Value) -> String;

    fn as_big_integer(&self, expression: &str) -> String {
        format!("CAST({expression} AS BIGINT)")
    }

    /// A column of text or of an enum, as the driver can read it.
    fn as_text(&self, column: &str) -> String {
        format!("CAST({column} AS TEXT)")
    }

    /// The same, as it can be compared with bound text.
    fn as_comparable_text(&self, column: &str) -> String {
        column.to_owned()
    }

    /// Makes an expression compare as bytes, whatever its collation.
    fn as_bytes(&self, expression: &str) -> String;

    /// The same, for an expression that is then read as text.
    fn as_bytewise_text(&self, expression: &str) -> String {
        self.as_bytes(expression)
    }

    /// Whether `=` holds for different texts under an ordinary collation.
    fn may_equate_texts(&self) -> bool {
        true
    }

    /// A query that asks for a text which the database cannot hold would fail.
    fn can_hold(&self, _text: &str) -> bool {
        true
    }

    /// The kind that a column's values are ordered as.
    fn stored_kind(&self, kind: Kind) -> Kind {
        kind
    }

    fn read_date_time(&self, row: &QueryResult, at: usize) -> Result<Option<NaiveDateTime>, DbErr> {
        row.try_get_by_index(at)
    }

    // Lists

    /// Whether an index can seek to `(a, b) > (1, 2)`. Otherwise it seeks on the long form.
    fn seeks_by_row_comparison(&self) -> bool {
        true
    }

    fn sorts_nulls_high(&self) -> bool {
        false
    }

    fn has_lateral_joins(&self) -> bool {
        false
    }

    // Any query

    /// Whether the planner can start from the rows of an `EXISTS`.
    fn has_semi_joins(&self) -> bool {
        true
    }

    /// Holds if the column, which goes by `name`, has the text at that place.
    fn has_text(&self, column: &Column, name: &str, place: TextMatch, text: &str) -> Sql;

    /// An aggregate for the sum of a column, as text with all its digits.
    fn sum(&self, column: &str, is_float: bool) -> String;

    /// Turns what that has given into a number.
    fn finish_sum(&self, text: String) -> String {
        text
    }

    fn deadline(&self, deadline: Duration) -> Deadline;

    // The server

    /// The options of a transaction, and any statements that must come first in it.
    fn beginning(&self, intent: Intent, timeouts: Timeouts)
    -> (TransactionOptions, Option<String>);

    /// An expression that names the server and its database, and is null unless they take writes.
    /// `None` for a database in the process.
    fn server_name(&self) -> Option<&'static str>;

    /// Queries whose last column is another after a restart, a copy, or a write that no trigger sees.
    fn incarnation_queries(&self) -> &'static [&'static str];

    /// What stands for the answer to one of those.
    fn incarnation_mark(&self, answer: String) -> String {
        answer
    }

    /// What to do about a refusal to create a trigger.
    fn remedy_for(&self, _refusal: &DbErr) -> Option<&'static str> {
        None
    }

    // The catalog

    fn has_schemas(&self) -> bool {
        false
    }

    /// Selects `table` for one that triggers can follow, other words for anything else, and no row if there is none.
    fn storage_query(&self, schema: Option<&str>, table: &str) -> Sql;

    /// Selects the name of a foreign key whose action changes the table without running its triggers.
    fn silent_cascades_query(&self, _table: &str) -> Option<Sql> {
        None
    }

    /// Selects the name, the character set and the collation of each column of text, if those matter.
    fn collations_query(&self, _table: &str) -> Option<Sql> {
        None
    }

    /// `None` for a column that needs no treatment of its own.
    fn collation(&self, _characters: &str, _name: &str) -> Option<Collation> {
        None
    }

    /// Selects each enabled trigger's name, its table, and a mark that changes if it is made or enabled anew.
    fn triggers_query(&self, prefix: &str) -> Sql;

    /// Selects a statement for each trigger, which removes it.
    fn trigger_removals_query(&self, prefix: &str) -> Sql;

    // Triggers

    /// Whether the triggers must be replaced in one transaction.
    fn installs_in_transaction(&self) -> bool {
        false
    }

    /// Whether one that is installed for `TRUNCATE` comes with those for the three kinds of change.
    fn has_truncate_triggers(&self) -> bool {
        false
    }

    fn creating_triggers(&self, parts: &TriggerParts) -> Vec<String> {
        parts.one_for_each_event()
    }

    /// Holds if two values are not the same, and takes null for a value.
    fn differ(&self, old: &str, new: &str) -> String;

    /// Whether `1.0` and `1.00` are equal, and yet are read differently.
    fn keeps_decimal_scale(&self) -> bool {
        false
    }

    /// A value as it can go into the log's JSON.
    fn loggable(&self, kind: Kind, value: String) -> String;

    fn json_array(&self, values: &str) -> String {
        format!("JSON_ARRAY({values})")
    }

    // The change log

    /// The type of the log's id. Within an epoch no id may be used twice, or a slow sweeper would delete an
    /// unseen change.
    fn log_id_type(&self) -> &'static str;

    /// An expression for a new row's id, unless the column makes one.
    fn new_log_id(&self) -> Option<String> {
        None
    }

    fn table_options(&self) -> &'static str {
        ""
    }

    /// Gives an empty log its present form, whichever release made it.
    fn renewing_log(&self, _tables: &LogTables) -> Vec<String> {
        Vec::new()
    }

    /// Selects the schema that triggers must name the log in, if writers' search paths can differ.
    fn log_schema_query(&self, _tables: &LogTables) -> Option<Sql> {
        None
    }

    /// An integer that is not 0 if a crash has emptied the log.
    fn log_is_lost(&self, _tables: &LogTables) -> String {
        "0".to_owned()
    }

    /// Ends that, once a new epoch covers the loss.
    fn marking_log_intact(&self, _tables: &LogTables) -> Option<String> {
        None
    }

    /// What follows `LIMIT` when a drain reads the log.
    fn log_limit(&self, rows: usize) -> String {
        rows.to_string()
    }

    fn vacuuming_log(&self, _tables: &LogTables) -> Option<String> {
        None
    }

    /// Whether a delete outside a transaction of [`Intent::Write`] would block those who append.
    fn deletes_lock_gaps(&self) -> bool {
        false
    }

    /// Deletes the rows that are `listed`, of which there are at `most` so many, provided that `guard` holds.
    fn deleting_from_log(
        &self,
        LogTables { changes, .. }: &LogTables,
        listed: Sql,
        _most: usize,
        guard: Sql,
    ) -> Sql {
        sql!("DELETE FROM {changes} WHERE " {listed} " AND " {guard})
    }

    /// Deletes the rows whose ids the query `first` selects.
    fn purging_log(&self, LogTables { changes, .. }: &LogTables, first: Sql) -> Sql {
        sql!("DELETE FROM {changes} WHERE id <= (SELECT MAX(id) FROM (" {first} ") AS seen)")
    }
}

/// How a database is told to give up on one `SELECT`.
pub(crate) enum Deadline {
    /// These statements go before it, in a transaction.
    InTransaction(String),
    /// This takes the place of its first word.
    InStatement(String),
    /// Only the driver can stop it.
    ByInterruption,
}

/// A pattern for `LIKE … ESCAPE '!'`, in which `text` stands for itself. A backslash would depend on settings.
pub(super) fn like_pattern(place: TextMatch, text: &str) -> String {
    let text = text.replace('!', "!!").replace('%', "!%").replace('_', "!_");
    format!("{}{text}%", if place == TextMatch::StartsWith { "" } else { "%" })
}

/// How one column of text is compared. Each is SQL, with `{}` for its operand.
#[derive(Clone)]
pub(crate) struct Collation {
    /// The column in the order of its bytes in UTF-8.
    pub sortable: &'static str,
    /// A bound value, as the column can be compared with it.
    pub bound: String,
}

/// The quoted names of the cache's own tables.
pub(crate) struct LogTables {
    pub changes: String,
    pub epoch: String,
    /// Has one row for as long as no crash has emptied `changes`.
    pub intact: String,
}

/// What one table's triggers are made of. Names of tables and columns are quoted.
pub(crate) struct TriggerParts {
    /// The start of each trigger's name.
    pub name: String,
    pub table: String,
    pub primary_key: Vec<String>,
    pub unique: Vec<String>,
    /// `INSERT`, `UPDATE` and `DELETE`, each with the statement that logs it.
    pub events: [(&'static str, String); 3],
    /// Logs that anything may have changed.
    pub log_everything: String,
    /// Logs the table's rows as deleted. A condition must follow.
    pub log_deleted_where: String,
}

impl TriggerParts {
    pub fn one_for_each_event(&self) -> Vec<String> {
        let Self { name, table, .. } = self;
        let create = |(event, log): &(&str, String)| {
            let suffix = event.to_lowercase();
            format!(
                "CREATE TRIGGER {name}_{suffix} AFTER {event} ON {table} FOR EACH ROW BEGIN {log}; END"
            )
        };
        self.events.iter().map(create).collect()
    }
}
