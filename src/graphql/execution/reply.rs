//! What a transport sends back, and enough about it to choose a status.

use std::{fmt::Display, time::Duration};

use async_graphql::ServerError;
use bytes::Bytes;

use crate::{
    error::Error,
    graphql::{error, reuse::Template},
};

pub struct Reply {
    pub json: Bytes,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// A query, answered from the memo.
    Remembered,
    Queried,
    Mutated,
    /// It ran, and a field failed through the server's fault.
    Failed,
    /// It is no GraphQL request at all.
    Malformed,
    /// The document or its variables are wrong, or past a limit.
    Invalid,
    UnknownHash,
    MutationByGet,
    Unauthenticated,
    RateLimited(Duration),
    Unavailable,
}

/// Why a request was not run.
pub struct Refusal {
    pub verdict: Verdict,
    pub errors: Vec<ServerError>,
}

impl Refusal {
    pub fn malformed(problem: impl Display) -> Self {
        Self::because(Verdict::Malformed, problem)
    }

    pub fn because(verdict: Verdict, problem: impl Display) -> Self {
        let mut message = problem.to_string();
        message.truncate(message.floor_char_boundary(1000));
        Self { verdict, errors: vec![error::bad_input(ServerError::new(message, None), None)] }
    }

    pub fn invalid(errors: Vec<ServerError>) -> Self {
        Self { verdict: Verdict::Invalid, errors }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let verdict = match error {
            Error::Unauthenticated(_) => Verdict::Unauthenticated,
            Error::RateLimited(wait) => Verdict::RateLimited(wait),
            Error::Unavailable(_) | Error::Storage(_) => Verdict::Unavailable,
            _ => Verdict::Invalid,
        };
        Self { verdict, errors: vec![error::of_request(error)] }
    }
}

impl<T: Into<Refusal>> From<T> for Reply {
    fn from(refusal: T) -> Self {
        let Refusal { verdict, errors } = refusal.into();
        Self { json: Template::of_response(None, &errors, None).for_anonymous(), verdict }
    }
}
