//! What a client is told when something fails.

use std::{borrow::Cow, time::Duration};

use async_graphql::{PathSegment, Pos, ServerError};
use serde::Serialize;

/// The result of a resolver.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A message may quote the request, which can be megabytes long.
const LONGEST_MESSAGE: usize = 1000;

/// An error's `extensions.code`, by which a client tells what to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Code {
    /// The request is wrong.
    BadUserInput,
    /// It needs a token, or a better one.
    Unauthenticated,
    /// The viewer may not do this.
    Forbidden,
    /// It names something that the viewer cannot see.
    NotFound,
    /// It contradicts what is stored.
    Conflict,
    /// It is past a limit of size or cost.
    QueryTooComplex,
    /// It is past a limit of rate.
    RateLimited,
    /// The client must send the text of its persisted query.
    PersistedQueryNotFound,
    /// The same request may work shortly.
    Unavailable,
    /// A fault of the server, whose cause is in its log.
    InternalServerError,
}

/// A failure, in words fit for the client.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: Cow<'static, str>,
    extensions: Extensions,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct Extensions {
    code: Code,
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<Cow<'static, str>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    may_have_committed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
}

impl Error {
    /// The client reads `message`, so it must not hold the words of a database.
    pub fn new(code: Code, message: impl Into<Cow<'static, str>>) -> Self {
        let mut message = message.into();
        if message.len() > LONGEST_MESSAGE {
            message = message[..message.floor_char_boundary(LONGEST_MESSAGE)].to_owned().into();
        }
        let extensions =
            Extensions { code, field: None, may_have_committed: false, retry_after: None };
        Self { message, extensions }
    }

    /// Names the argument or input field at fault, as `extensions.field`.
    #[must_use]
    pub fn about(mut self, field: impl Into<Cow<'static, str>>) -> Self {
        self.extensions.field = Some(field.into());
        self
    }

    /// Sets `extensions.mayHaveCommitted`, which tells the client not to send the mutation again unseen.
    #[must_use]
    pub fn may_have_committed(mut self) -> Self {
        self.extensions.may_have_committed = true;
        self
    }

    /// Sets `extensions.retryAfter`.
    #[must_use]
    pub fn retry_in(mut self, seconds: u64) -> Self {
        self.extensions.retry_after = Some(seconds);
        self
    }

    /// Its `extensions.code`.
    pub fn code(&self) -> Code {
        self.extensions.code
    }

    pub(crate) fn bad_input(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Code::BadUserInput, message)
    }

    pub(crate) fn invalid(field: &'static str, problem: impl std::fmt::Display) -> Self {
        Self::bad_input(format!("`{field}` {problem}")).about(field)
    }

    pub(crate) fn too_complex(message: String) -> Self {
        Self::new(Code::QueryTooComplex, message)
    }

    pub(crate) fn unavailable(message: &'static str) -> Self {
        Self::new(Code::Unavailable, message)
    }

    pub(crate) fn rate_limited(seconds: u64) -> Self {
        let message = format!("too many requests; try again in {seconds} seconds");
        Self::new(Code::RateLimited, message).retry_in(seconds)
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        self.extensions.retry_after.map(Duration::from_secs)
    }

    pub(crate) fn is_servers_fault(&self) -> bool {
        matches!(self.code(), Code::Unavailable | Code::InternalServerError)
    }

    pub(crate) fn at(self, position: Pos) -> Located {
        Located { locations: vec![position], ..self.into() }
    }
}

/// The database's own words go to the log.
impl From<freshet_cache::Error> for Error {
    fn from(error: freshet_cache::Error) -> Self {
        if let freshet_cache::Error::Database(cause) = &error {
            tracing::error!(error = %cause, "the database failed");
        }
        match error {
            freshet_cache::Error::Argument { name, problem } => Self::invalid(name, problem),
            freshet_cache::Error::TooSlow => Self::too_complex(error.to_string()),
            _ if error.is_transient() => Self::new(Code::Unavailable, error.to_string()),
            _ => Self::new(Code::InternalServerError, error.to_string()),
        }
    }
}

/// An entry of a response's `errors`.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub error: Error,
    pub locations: Vec<Pos>,
    pub path: Vec<PathSegment>,
}

impl From<Error> for Located {
    fn from(error: Error) -> Self {
        Self { error, locations: Vec::new(), path: Vec::new() }
    }
}

impl From<ServerError> for Located {
    fn from(ServerError { message, locations, path, .. }: ServerError) -> Self {
        Self { error: Error::bad_input(message), locations, path }
    }
}

impl Serialize for Located {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Entry<'a> {
            message: &'a str,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            locations: &'a [Pos],
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            path: &'a [PathSegment],
            extensions: &'a Extensions,
        }
        let Self { error: Error { message, extensions }, locations, path } = self;
        Entry { message, locations, path, extensions }.serialize(serializer)
    }
}
