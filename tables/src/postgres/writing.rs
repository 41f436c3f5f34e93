//! PostgreSQL's locks, and what its refusals mean.

use freshet_cache::{Pool, sql};
use sea_orm::prelude::async_trait::async_trait;
use sqlx::{error::DatabaseError, postgres::PgDatabaseError};

use super::Postgres;
use crate::structure::{Constraint, Lock, Violation, WriteDialect};

#[async_trait]
impl WriteDialect for Postgres {
    fn lock_clause(&self, lock: Lock) -> &'static str {
        match lock {
            Lock::Share => "FOR SHARE",
            Lock::Update => "FOR NO KEY UPDATE",
            Lock::Delete => "FOR UPDATE",
        }
    }

    async fn violation(&self, db: &Pool, refusal: &dyn DatabaseError) -> Option<Violation> {
        let refusal = refusal.try_downcast_ref::<PgDatabaseError>()?;
        let is_raised = refusal.routine() == Some("exec_stmt_raise");
        let kind = match refusal.code() {
            "23505" | "23P01" => Constraint::Unique,
            "23503" | "23001" => Constraint::ForeignKey,
            // The same code says that Freshet's own user lacks a right, which is no fault of the client's.
            "42501" if is_raised || refusal.routine() == Some("ExecWithCheckOptions") => {
                Constraint::Policy
            }
            // A value too large for an index, and text that is no `tsquery`.
            "54000" | "42601" => Constraint::Other,
            // Before version 16, `hstore` has no code for text that it cannot read.
            "XX000" if refusal.file() == Some("hstore_io.c") => Constraint::Other,
            // Data, integrity, and what a trigger raises.
            code if is_raised || ["22", "23", "P0"].iter().any(|class| code.starts_with(class)) => {
                Constraint::Other
            }
            _ => return None,
        };
        let subject = match refusal.column() {
            Some(column) => Some(column.to_owned()),
            None => definition(db, refusal).await,
        };
        Some(Violation { kind, subject: subject.unwrap_or_default() })
    }
}

/// That of the constraint, or of the unique index that stands in for one, without the names of other things.
async fn definition(db: &Pool, refusal: &PgDatabaseError) -> Option<String> {
    let (schema, table, name) = (refusal.schema()?, refusal.table()?, refusal.constraint()?);
    let query = sql!(
        "SELECT COALESCE((SELECT split_part(pg_get_constraintdef(oid), ' REFERENCES ', 1) FROM pg_constraint \
                          WHERE conname = name AND conrelid = to_regclass(format('%I.%I', schema, owner))), \
                         split_part(pg_get_indexdef(to_regclass(format('%I.%I', schema, name))), ' USING ', 2)) \
         FROM (VALUES " {sql::Sql::tuple([schema, table, name])} ") AS given (schema, owner, name)"
    );
    query.one::<Option<String>>(db).await.ok()??
}
