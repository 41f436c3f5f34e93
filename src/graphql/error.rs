//! The one mapping from failures to `extensions.code`.

use async_graphql::{ErrorExtensionValues, ErrorExtensions, ServerError};
use sea_orm::SqlErr;

use crate::{database::Failure, domain::sessions, error::Error};

/// An error that has no place in the response's data.
pub fn of_request(error: Error) -> ServerError {
    let mut reported = ServerError::new("", None);
    describe(&error, &mut reported);
    reported
}

/// A fault in the request that async-graphql or the checks before it have found.
pub fn bad_input(mut error: ServerError, field: Option<&str>) -> ServerError {
    error.extensions = Some(extensions("BAD_USER_INPUT", field));
    error
}

/// Gives a resolver's error its code. `argument_at` names the argument at the error's position.
pub fn classify<'a>(
    mut error: ServerError,
    argument_at: impl Fn(&ServerError) -> Option<&'a str>,
) -> ServerError {
    if let Some(cause) = error.source::<Error>().cloned() {
        describe(&cause, &mut error);
    } else if error.extensions.as_ref().is_none_or(|extensions| extensions.get("code").is_none()) {
        let field = argument_at(&error);
        return bad_input(error, field);
    }
    error
}

pub fn has_code(error: &ServerError, code: &str) -> bool {
    error
        .extensions
        .as_ref()
        .and_then(|extensions| extensions.get("code"))
        .is_some_and(|it| *it == code.into())
}

pub fn extensions(code: &str, field: Option<&str>) -> ErrorExtensionValues {
    let mut extensions = ErrorExtensionValues::default();
    extensions.set("code", code);
    field.into_iter().for_each(|field| extensions.set("field", field));
    extensions
}

fn describe(error: &Error, reported: &mut ServerError) {
    reported.message = error.to_string();
    reported.extensions = Some(match error {
        Error::Invalid { field, .. } => extensions("BAD_USER_INPUT", Some(field)),
        Error::Unauthenticated(_) => extensions("UNAUTHENTICATED", None),
        Error::Forbidden(_) => extensions("FORBIDDEN", None),
        Error::NotFound { field, .. } => extensions("NOT_FOUND", Some(field)),
        Error::Conflict { field, .. } => extensions("CONFLICT", Some(field)),
        Error::TooComplex(_) => extensions("QUERY_TOO_COMPLEX", None),
        Error::Unavailable(_) => extensions("UNAVAILABLE", None),
        Error::AfterPossibleCommit(_) => {
            let mut extensions = extensions("UNAVAILABLE", None);
            extensions.set("mayHaveCommitted", true);
            extensions
        }
        Error::RateLimited(wait) => {
            let mut extensions = extensions("RATE_LIMITED", None);
            extensions.set("retryAfter", wait.as_secs());
            extensions
        }
        Error::Storage(cause) => match error.database_cause() {
            // Articles are locked before they are referred to, so only the caller can have vanished.
            Some(cause)
                if matches!(cause.sql_err(), Some(SqlErr::ForeignKeyConstraintViolation(_))) =>
            {
                return describe(&sessions::REVOKED, reported);
            }
            Some(cause)
                if Failure::of(cause) != Failure::Other
                    && Failure::of(cause) != Failure::Constraint =>
            {
                extensions("UNAVAILABLE", None)
            }
            _ => cause.extend().extensions.unwrap_or_default(),
        },
    });
}
