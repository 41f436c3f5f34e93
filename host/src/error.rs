//! Why an operation failed, and the one mapping from that to `extensions.code`.

use freshet_graphql::Code;
use sea_orm::{DbErr, SqlErr};
use sqlx::error::DatabaseError;

use crate::dialect::{Failure, refuses_a_value, sqlx_error};

/// Why an operation failed. `Display` is what the client reads, so it never has the database's words.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// An argument breaks a rule.
    #[error("`{field}` {problem}")]
    Invalid {
        /// The argument or input field at fault.
        field: &'static str,
        /// The rest of a sentence about it.
        problem: String,
    },
    /// The credentials are wrong, or no longer good.
    #[error("{0}")]
    Unauthenticated(&'static str),
    /// The caller may not do this.
    #[error("{0}")]
    Forbidden(&'static str),
    /// The same, with words that name what it would take.
    #[error("{0}")]
    LacksRight(String),
    /// An id names nothing that the caller can see.
    #[error("`{field}` names no {kind} that you can see")]
    NotFound {
        /// The argument or input field at fault.
        field: &'static str,
        /// What it should have named.
        kind: &'static str,
    },
    /// The request contradicts what is stored.
    #[error("`{field}` {problem}")]
    Conflict {
        /// The argument or input field at fault.
        field: &'static str,
        /// The rest of a sentence about it.
        problem: &'static str,
    },
    /// The request is past a limit, or lacks its token.
    #[error(transparent)]
    Request(#[from] freshet_graphql::Error),
    /// The same request may succeed shortly.
    #[error("{0}")]
    Unavailable(&'static str),
    /// The cache or the database has failed.
    #[error(transparent)]
    Storage(#[from] freshet_cache::Error),
    /// It came during a mutation's commit or after it, so the mutation must not simply be sent again.
    #[error("the mutation may have taken effect; read before you send it again")]
    AfterPossibleCommit(Box<Self>),
}

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For a request that has waited too long for its turn.
    pub const BUSY: Self = Self::Unavailable("the server is busy; try again shortly");

    /// An [`Invalid`](Self::Invalid).
    pub fn invalid(field: &'static str, problem: impl Into<String>) -> Self {
        Self::Invalid { field, problem: problem.into() }
    }

    /// A [`NotFound`](Self::NotFound).
    pub const fn not_found(field: &'static str, kind: &'static str) -> Self {
        Self::NotFound { field, kind }
    }

    /// For a commit that has failed. One whose answer never came may have happened.
    pub fn of_commit(error: DbErr) -> Self {
        let was_sent = !matches!(error, DbErr::ConnectionAcquire(_));
        match Failure::of(&error) {
            Failure::Outage if was_sent => Self::from(error).after_possible_commit(),
            _ => error.into(),
        }
    }

    /// Says that the mutation may have taken effect all the same.
    #[must_use]
    pub fn after_possible_commit(self) -> Self {
        match self {
            Self::AfterPossibleCommit(_) => self,
            _ => Self::AfterPossibleCommit(Box::new(self)),
        }
    }

    /// For a caller who must wait this many seconds.
    pub fn rate_limited(message: String, seconds: u64) -> Self {
        freshet_graphql::Error::new(Code::RateLimited, message).retry_in(seconds).into()
    }

    /// Whether the database refused a row that refers to none.
    pub fn is_dangling_reference(&self) -> bool {
        matches!(
            self.database_cause().and_then(DbErr::sql_err),
            Some(SqlErr::ForeignKeyConstraintViolation(_))
        )
    }

    /// Whether the database refused a second row with the same key.
    pub fn is_duplicate(&self) -> bool {
        matches!(
            self.database_cause().and_then(DbErr::sql_err),
            Some(SqlErr::UniqueConstraintViolation(_))
        )
    }

    /// What the database has said, if it has refused a statement. None of it is fit for a client.
    pub fn refusal(&self) -> Option<&dyn DatabaseError> {
        sqlx_error(self.database_cause()?)?.as_database_error()
    }

    /// The database's own error, for the log.
    pub fn database_cause(&self) -> Option<&DbErr> {
        match self {
            Self::Storage(freshet_cache::Error::Database(cause)) => Some(cause),
            Self::AfterPossibleCommit(error) => error.database_cause(),
            _ => None,
        }
    }
}

impl From<DbErr> for Error {
    fn from(error: DbErr) -> Self {
        Self::Storage(error.into())
    }
}

impl From<Error> for freshet_graphql::Error {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        let is_passing = error.database_cause().is_some_and(|it| Failure::of(it).is_passing());
        match error {
            Error::Invalid { field, .. } => Self::new(Code::BadUserInput, message).about(field),
            Error::Unauthenticated(_) => Self::new(Code::Unauthenticated, message),
            Error::Forbidden(_) | Error::LacksRight(_) => Self::new(Code::Forbidden, message),
            Error::NotFound { field, .. } => Self::new(Code::NotFound, message).about(field),
            Error::Conflict { field, .. } => Self::new(Code::Conflict, message).about(field),
            Error::Unavailable(_) => Self::new(Code::Unavailable, message),
            Error::AfterPossibleCommit(_) => {
                Self::new(Code::Unavailable, message).may_have_committed()
            }

            Error::Storage(_) if is_passing => Self::new(Code::Unavailable, message),
            Error::Storage(freshet_cache::Error::Database(cause)) if refuses_a_value(&cause) => {
                tracing::debug!(error = %cause, "the database refused a value");
                Self::new(Code::BadUserInput, "a value in this request is not of its column's type")
            }
            Error::Storage(cause) => cause.into(),
            Error::Request(error) => error,
        }
    }
}
