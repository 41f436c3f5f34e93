//! Finds the [`Failure`] in an error, whichever database it is from.

use sea_orm::{ConnAcquireErr, DbErr, RuntimeErr, sqlx};
use sqlx::error::DatabaseError;

use super::{
    failure::{Failure, READ_ONLY},
    selection,
};

impl Failure {
    /// What the error means.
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

    fn of_refusal(refusal: &dyn DatabaseError) -> Self {
        if refusal.is_unique_violation() || refusal.is_foreign_key_violation() {
            return Self::Constraint;
        }
        selection::ALL.iter().find_map(|dialect| dialect.diagnose(refusal)).unwrap_or(Self::Other)
    }
}

/// For a query that has gone to SQLx itself.
pub fn failure_of_query(error: sqlx::Error) -> DbErr {
    DbErr::Query(RuntimeErr::SqlxError(error.into()))
}

pub fn sqlx_error(error: &DbErr) -> Option<&sqlx::Error> {
    match error {
        DbErr::Conn(RuntimeErr::SqlxError(cause))
        | DbErr::Exec(RuntimeErr::SqlxError(cause))
        | DbErr::Query(RuntimeErr::SqlxError(cause)) => Some(cause),
        _ => None,
    }
}

/// Whether the database could not make one of a statement's values into the type that it needed.
pub fn refuses_a_value(error: &DbErr) -> bool {
    let state = sqlx_error(error).and_then(|it| it.as_database_error()?.code());
    // Text that is no value of the type, and numbers, times, zones and intervals that are out of range.
    state.is_some_and(|it| ["22P02", "22003", "22007", "22008", "22009", "22015"].contains(&&*it))
}
