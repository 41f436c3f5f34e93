//! The triggers that append every change to the log, in the writer's own transaction.

use sea_orm::DbBackend;

use super::{Dialect, all_of, join};
use crate::{
    catalog::{Column, Table},
    scalar::Kind,
    source::{EVERY_COLUMN, bit},
    tracking::{Logged, Tracked},
};

/// The source of a change that no table explains, such as a `TRUNCATE`.
const UNKNOWN_SOURCE: i64 = -1;
const EVENTS: [&str; 3] = ["INSERT", "UPDATE", "DELETE"];

/// No application's name has two underscores in a row, so this prefix is one application's alone.
pub(crate) fn prefix(application: &str) -> String {
    format!("{application}__log_")
}

pub(crate) fn per_table(backend: DbBackend) -> usize {
    EVENTS.len() + usize::from(backend == DbBackend::Postgres)
}

pub(crate) struct Triggers<'a> {
    pub dialect: &'a Dialect,
    pub application: &'a str,
    /// The log's quoted name. On PostgreSQL it has its schema, for writers' search paths differ.
    pub log: &'a str,
    pub source: usize,
    pub tracked: &'a Tracked,
}

impl Triggers<'_> {
    pub fn create(&self) -> Vec<String> {
        if self.dialect.backend != DbBackend::Postgres {
            let after = EVENTS.map(|event| self.after(event, &self.append(event)));
            return after.into_iter().chain(self.before_replacing()).collect();
        }
        let branches =
            join(EVENTS.map(|event| format!("WHEN '{event}' THEN {};", self.append(event))), " ");
        let truncated =
            format!("INSERT INTO {} (source, changed) VALUES ({UNKNOWN_SOURCE}, 0);", self.log);
        self.with_function(&format!(
            "BEGIN CASE TG_OP {branches} ELSE {truncated} END CASE; RETURN NULL; END"
        ))
    }

    fn name(&self) -> String {
        format!("{}{}", prefix(self.application), self.source)
    }

    /// A trigger of MySQL or SQLite.
    fn after(&self, event: &str, body: &str) -> String {
        let (name, table) = (self.name(), self.dialect.table(&self.tracked.table));
        let suffix = event.to_lowercase();
        format!(
            "CREATE TRIGGER {name}_{suffix} AFTER {event} ON {table} FOR EACH ROW BEGIN {body}; END"
        )
    }

    /// SQLite runs no trigger for a row that `REPLACE` removes. So before each write, these log as
    /// deleted any other row that has one of its keys. Where that row stays, it is only loaded again.
    fn before_replacing(&self) -> Vec<String> {
        let Table { primary_key, unique, .. } = &self.tracked.table;
        if self.dialect.backend != DbBackend::Sqlite || primary_key.is_empty() {
            return Vec::new();
        }
        let (name, table) = (self.name(), self.dialect.table(&self.tracked.table));
        let has_key_of = |row: &str, key: &[&str]| {
            let columns = key.iter().map(|column| self.dialect.quote(column));
            format!("({})", join(columns.map(|it| format!("{it} = {row}.{it}")), " AND "))
        };
        let keys = unique.chunks(1).chain([&primary_key[..]]);
        let conflicts = join(keys.map(|key| has_key_of("NEW", key)), " OR ");
        let key_columns =
            join(unique.iter().chain(primary_key).map(|it| self.dialect.quote(it)), ", ");
        let ((insert, _), source, old) = (self.insert(), self.source, self.values(&table));
        let log = format!(
            "ON {table} FOR EACH ROW BEGIN {insert} \
             SELECT {source}, {EVERY_COLUMN}, {old}, NULL FROM {table} WHERE ({conflicts})"
        );
        let is_itself = has_key_of("OLD", primary_key);
        vec![
            format!("CREATE TRIGGER {name}before_insert BEFORE INSERT {log}; END"),
            format!(
                "CREATE TRIGGER {name}before_update BEFORE UPDATE OF {key_columns} {log} AND NOT {is_itself}; END"
            ),
        ]
    }

    /// PostgreSQL's triggers, and the function that they share.
    fn with_function(&self, body: &str) -> Vec<String> {
        let (name, table) = (self.name(), self.dialect.table(&self.tracked.table));
        // It runs with its owner's rights, so that other writers need none on the log.
        let mut statements = vec![format!(
            "CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER \
             SET search_path = pg_catalog, pg_temp AS '{}'",
            body.replace('\'', "''")
        )];
        for (event, each) in
            EVENTS.map(|event| (event, "ROW")).into_iter().chain([("TRUNCATE", "STATEMENT")])
        {
            let trigger = format!("{name}_{}", event.to_lowercase());
            statements.push(format!("CREATE TRIGGER {trigger} AFTER {event} ON {table} FOR EACH {each} EXECUTE FUNCTION {name}()"));
            // Logical replication and restores write with ordinary triggers turned off.
            statements.push(format!("ALTER TABLE {table} ENABLE ALWAYS TRIGGER {trigger}"));
        }
        statements
    }

    /// The start of a statement that adds to the log, and the values that come before a row's `source`.
    fn insert(&self) -> (String, String) {
        // With AUTO_INCREMENT, MariaDB would lock the whole log until the writer's statement ends.
        let (id_column, id) = match self.dialect.backend {
            DbBackend::MySql => ("id, ", format!("UUID_SHORT() & {}, ", i64::MAX)),
            _ => ("", String::new()),
        };
        (
            format!(
                "INSERT INTO {} ({id_column}source, changed, old_values, new_values)",
                self.log
            ),
            id,
        )
    }

    fn append(&self, event: &str) -> String {
        let (insert, id) = self.insert();
        let (source, old, new) =
            (format!("{id}{}", self.source), self.values("OLD"), self.values("NEW"));
        match event {
            "INSERT" => format!("{insert} VALUES ({source}, {EVERY_COLUMN}, NULL, {new})"),
            "DELETE" => format!("{insert} VALUES ({source}, {EVERY_COLUMN}, {old}, NULL)"),
            _ => {
                // Without a limit, planners would inline the mask and compare every column twice.
                let mask = format!("(SELECT {} AS mask LIMIT 1) AS compared", self.mask());
                format!(
                    "{insert} SELECT {source}, compared.mask, {old}, {new} FROM {mask} WHERE compared.mask <> 0"
                )
            }
        }
    }

    /// Which of the compared columns an update has changed.
    fn mask(&self) -> String {
        let bits = self.tracked.compared.iter().enumerate().map(|(index, column)| {
            format!(
                "(CASE WHEN {} THEN {} ELSE 0 END)",
                self.differs(column),
                self.dialect.big_integer(bit(index))
            )
        });
        let none = self.tracked.compared.is_empty().then(|| self.dialect.big_integer(0));
        join(bits.chain(none), " | ")
    }

    fn differs(&self, column: &Column) -> String {
        let backend = self.dialect.backend;
        let exact = match column.kind {
            // A collation may equate different text, and types such as json have no equality at all.
            Some(Kind::Text) | None => false,
            Some(Kind::Decimal) => backend != DbBackend::Postgres,
            Some(_) => true,
        };
        let [old, new] = ["OLD", "NEW"].map(|row| {
            let value = self.field(row, column);
            if exact { value } else { self.dialect.as_bytes(&value) }
        });
        match backend {
            DbBackend::Postgres => format!("{old} IS DISTINCT FROM {new}"),
            DbBackend::MySql => format!("NOT ({old} <=> {new})"),
            _ => format!("{old} IS NOT {new}"),
        }
    }

    fn values(&self, row: &str) -> String {
        let flag = |condition: String| format!("CASE WHEN {condition} THEN 1 ELSE 0 END");
        let values = self.tracked.logged.iter().map(|logged| match logged {
            Logged::Passes(filter) => flag(all_of(
                filter.iter().map(|it| self.dialect.condition(it, &self.field(row, &it.column))),
            )),
            Logged::Value(column) => {
                match (self.field(row, column), column.kind, self.dialect.backend) {
                    (value, Some(Kind::Bool), _) => flag(value),
                    (value, Some(Kind::Text), DbBackend::Postgres) => {
                        format!("CAST({value} AS TEXT)")
                    }
                    (value, Some(Kind::Uuid), DbBackend::MySql) => format!("HEX({value})"),
                    (value, Some(Kind::Uuid), DbBackend::Sqlite) => {
                        format!("NULLIF(HEX({value}), '')")
                    }
                    (value, ..) => value,
                }
            }
        });
        match self.dialect.backend {
            DbBackend::Postgres => {
                format!("CAST(json_build_array({}) AS TEXT)", join(values, ", "))
            }
            _ => format!("JSON_ARRAY({})", join(values, ", ")),
        }
    }

    fn field(&self, row: &str, column: &Column) -> String {
        format!("{row}.{}", self.dialect.quote(column.name))
    }
}
