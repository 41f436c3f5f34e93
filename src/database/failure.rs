//! What each database's errors mean for the write that met them.

use sea_orm::{
    ConnAcquireErr, DbErr, RuntimeErr,
    sqlx::{self, mysql::MySqlDatabaseError, sqlite::SqliteError},
};

/// What [`Failure::ReadOnly`] says when it was found by asking, and not by being refused.
pub(super) const READ_ONLY: &str =
    "the database is read-only, as a replica is; give this instance the address of the primary";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The database ended a deadlock, or an order of events that it cannot allow. Nothing was written.
    Conflict,
    /// Someone else has held a lock for too long. Nothing was written.
    Locked,
    /// The pool was replaced before the statement had a connection.
    NotSent,
    Constraint,
    ReadOnly,
    /// The connection broke, went silent or could not be made, or the server is going down.
    Outage,
    /// MySQL runs a trigger as the user who made it.
    TriggerOwnerGone,
    /// A pooler gave the statement to a connection on which it was not prepared.
    PoolerLosesStatements,
    Other,
}

impl Failure {
    pub fn of(error: &DbErr) -> Self {
        match (error, sqlx_error(error)) {
            (DbErr::ConnectionAcquire(ConnAcquireErr::ConnectionClosed), _) => Self::NotSent,
            (DbErr::Conn(RuntimeErr::Internal(text)), _) if text == READ_ONLY => Self::ReadOnly,
            (_, Some(sqlx::Error::Database(refusal))) => Self::of_refusal(&**refusal),
            (DbErr::ConnectionAcquire(_) | DbErr::Conn(_), _) | (_, Some(sqlx::Error::Io(_))) => {
                Self::Outage
            }
            _ => Self::Other,
        }
    }

    fn of_refusal(refusal: &dyn sqlx::error::DatabaseError) -> Self {
        let code = refusal.code().unwrap_or_default();
        if refusal.is_unique_violation() || refusal.is_foreign_key_violation() {
            Self::Constraint
        } else if let Some(mysql) = refusal.try_downcast_ref::<MySqlDatabaseError>() {
            match mysql.number() {
                // A changed record, a deadlock, a table changed meanwhile, and a deadlock on its counter.
                1020 | 1213 | 1412 | 1467 => Self::Conflict,
                1205 | 3572 => Self::Locked,
                1290 | 1792 | 1836 => Self::ReadOnly,
                1449 => Self::TriggerOwnerGone,
                // Too many connections, a shutdown, and a connection that was killed or timed out.
                1040 | 1053 | 1317 | 1927 | 4031 => Self::Outage,
                _ if code.starts_with("08") => Self::Outage,
                _ => Self::Other,
            }
        } else if refusal.try_downcast_ref::<SqliteError>().is_some() {
            // The low byte is the primary code.
            match code.parse::<u32>().unwrap_or_default() & 0xff {
                5 | 6 => Self::Locked,
                8 => Self::ReadOnly,
                _ => Self::Other,
            }
        } else {
            match &*code {
                "40001" | "40P01" => Self::Conflict,
                "55P03" => Self::Locked,
                "25006" => Self::ReadOnly,
                "26000" | "42P05" => Self::PoolerLosesStatements,
                "25P03" | "53300" => Self::Outage,
                _ if code.starts_with("57") || code.starts_with("08") => Self::Outage,
                _ => Self::Other,
            }
        }
    }

    /// Whether a table, a column or a schema does not exist, or this user has no right to it.
    pub fn is_absence_or_denial(error: &DbErr) -> bool {
        let Some(sqlx::Error::Database(refusal)) = sqlx_error(error) else { return false };
        match refusal.try_downcast_ref::<MySqlDatabaseError>() {
            Some(mysql) => matches!(mysql.number(), 1044 | 1049 | 1054 | 1142 | 1143 | 1146 | 1227),
            None => {
                matches!(refusal.code().as_deref(), Some("3F000" | "42501" | "42703" | "42P01"))
            }
        }
    }

    /// The cause and its remedy, if this keeps every write from working.
    pub fn problem(self) -> Option<&'static str> {
        Some(match self {
            Self::Conflict | Self::Locked | Self::NotSent | Self::Constraint => return None,
            Self::ReadOnly => READ_ONLY,
            Self::Outage => "the database does not answer",
            Self::TriggerOwnerGone => {
                "the MySQL user who made the triggers no longer exists (error 1449); \
                 run `freshet migrate --database-url URL` as a user who will stay"
            }
            Self::PoolerLosesStatements => {
                "the connection pooler loses prepared statements; use PgBouncer 1.24 or later, \
                 or set its max_prepared_statements, or pool by session"
            }
            Self::Other => "the database refuses writes; the log has its reason",
        })
    }
}

/// For a query that has gone to SQLx itself.
pub fn failure_of_query(error: sqlx::Error) -> DbErr {
    DbErr::Query(RuntimeErr::SqlxError(error.into()))
}

pub(super) fn sqlx_error(error: &DbErr) -> Option<&sqlx::Error> {
    match error {
        DbErr::Conn(RuntimeErr::SqlxError(cause))
        | DbErr::Exec(RuntimeErr::SqlxError(cause))
        | DbErr::Query(RuntimeErr::SqlxError(cause)) => Some(cause),
        _ => None,
    }
}
