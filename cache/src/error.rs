use std::sync::Arc;

use sea_orm::DbErr;

/// Stands for [`Error::TooSlow`] where only a [`DbErr`] can pass.
pub(crate) const TOO_SLOW: &str = "the statement has passed its deadline";

/// Why a call failed. A fault of Redis is never one: reads then go to the database.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A declaration cannot be kept fresh. This is reported at start-up, or for a query when it is read.
    #[error("cannot cache `{name}`: {problem}")]
    Declaration {
        /// The name that it was declared with.
        name: String,
        /// What is wrong, and the remedy.
        problem: String,
    },
    /// The database or Redis is not prepared. The text gives the remedy.
    #[error("{0}")]
    Setup(String),
    /// A paging argument is out of range or is no cursor of this list, or a summary has too many groups.
    #[error("`{name}` {problem}")]
    Argument {
        /// `first`, `after`, `last`, `before`, `skip` or `by`.
        name: &'static str,
        /// What is wrong, in words fit for the caller.
        problem: &'static str,
    },
    /// Too many reads were already waiting for the database.
    #[error("the database is busy")]
    Overloaded,
    /// The database gave up on a query that no declaration covers, after half of its [`Pool`](crate::Pool)'s deadline.
    #[error("the query took the database too long; narrow it, or give it an index")]
    TooSlow,
    /// The database failed. Its own words are in the source, so that `Display` is safe for clients.
    #[error("the database failed")]
    Database(#[source] Arc<DbErr>),
}

impl Error {
    /// Whether the same call may succeed shortly: the database was busy or out of reach.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Overloaded => true,
            Self::Database(error) => {
                matches!(**error, DbErr::ConnectionAcquire(_) | DbErr::Conn(_))
            }
            _ => false,
        }
    }
}

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        match error {
            DbErr::Custom(text) if text == TOO_SLOW => Self::TooSlow,
            error => Self::Database(Arc::new(error)),
        }
    }
}

/// The result of this crate's calls.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For the readers who waited for a task that gave no answer.
    pub(crate) fn panicked() -> Self {
        DbErr::Custom("a load panicked".into()).into()
    }
}
