//! MySQL's locks, and what its refusals mean. They name their subject only in their text.

use freshet_cache::{Pool, sql};
use sea_orm::prelude::async_trait::async_trait;
use sqlx::{error::DatabaseError, mysql::MySqlDatabaseError};

use super::MySql;
use crate::structure::{Constraint, Lock, Violation, WriteDialect};

#[async_trait]
impl WriteDialect for MySql {
    fn lock_clause(&self, lock: Lock) -> &'static str {
        if lock == Lock::Share { "LOCK IN SHARE MODE" } else { "FOR UPDATE" }
    }

    fn no_values(&self) -> &'static str {
        "() VALUES ()"
    }

    /// Only MariaDB reads this, and only it can.
    fn returning_inserted(&self, outputs: &str) -> String {
        format!("/*M! RETURNING {outputs} */")
    }

    fn returns_updated(&self) -> bool {
        false
    }

    fn last_counted_query(&self) -> Option<&'static str> {
        Some("SELECT CAST(LAST_INSERT_ID() AS CHAR)")
    }

    async fn violation(&self, db: &Pool, refusal: &dyn DatabaseError) -> Option<Violation> {
        let refusal = refusal.try_downcast_ref::<MySqlDatabaseError>()?;
        let message = refusal.message();
        let quoted = || message.split(['\'', '`']).skip(1).step_by(2);
        let last_quoted = message.rsplit(['\'', '`']).nth(1).unwrap_or_default();
        let (kind, subject) = match refusal.number() {
            1062 => (Constraint::Unique, index_columns(db, last_quoted).await),
            1451 | 1452 => {
                let columns = message
                    .split_once("FOREIGN KEY")
                    .and_then(|(_, it)| it.split_once("REFERENCES"));
                (Constraint::ForeignKey, columns.map(|(columns, _)| columns.to_owned()))
            }
            1216 | 1217 => (Constraint::ForeignKey, None),
            3819 | 4025 => (Constraint::Other, check_clause(db, quoted().next()?).await),
            // Null, no value, out of range, cut short, a bad time, a bad text, too long, and bad JSON.
            1048 | 1364 | 1264 | 1265 | 1292 | 1366 | 1406 | 3140 => {
                (Constraint::Other, Some(last_quoted.to_owned()))
            }
            // What a trigger signals, shapes that are none or of another kind, and text that the column's
            // character set lacks, for which MySQL names no column.
            1644 | 1416 | 3037 | 3643 | 4078 | 4079 | 3988 => (Constraint::Other, None),
            // A trigger may choose its own number.
            _ if refusal.code().is_some_and(|it| it.starts_with("45") || it.starts_with("23")) => {
                (Constraint::Other, None)
            }
            _ => return None,
        };
        Some(Violation { kind, subject: subject.unwrap_or_default() })
    }
}

/// MariaDB does not say whose index it is, so these may be those of several tables.
async fn index_columns(db: &Pool, name: &str) -> Option<String> {
    let query = sql!(
        "SELECT CAST(column_name AS CHAR) FROM information_schema.statistics WHERE table_schema = DATABASE() \
         AND column_name IS NOT NULL AND " {name} " IN (index_name, CONCAT(table_name, '.', index_name))"
    );
    Some(query.all::<String>(db).await.ok()?.join(" "))
}

/// MariaDB calls a column's own check `table.column`, which will do.
async fn check_clause(db: &Pool, name: &str) -> Option<String> {
    let query = sql!(
        "SELECT CAST(check_clause AS CHAR) FROM information_schema.check_constraints \
         WHERE constraint_schema = DATABASE() AND constraint_name = " {name}
    );
    let clauses = query.all::<String>(db).await.ok()?;
    Some(if clauses.is_empty() { name.rsplit('.').next()?.to_owned() } else { clauses.join(" ") })
}
