//! What a transport sends back, and enough about it to choose a status.

use std::{fmt::Display, time::Duration};

use bytes::Bytes;

use crate::{
    Backend, Code, Error,
    error::Located,
    execute::{Response, Variant},
};

#[derive(Clone)]
pub struct Reply {
    pub json: Bytes,
    pub verdict: Verdict,
    /// `Some` if these very bytes may be sent again, since their response is remembered.
    pub variant: Option<Variant>,
}

impl Reply {
    pub fn new(json: impl Into<Bytes>, verdict: Verdict) -> Self {
        Self { json: json.into(), verdict, variant: None }
    }

    /// `json` is the response with its holes filled.
    pub(super) fn of<B: Backend>(response: &Response<B>, json: Bytes, success: Verdict) -> Self {
        Self::new(json, if response.has_failed { Verdict::Failed } else { success })
    }

    /// For an operation that began, and has nothing to show.
    pub(super) fn without_data(failure: Located) -> Self {
        let verdict =
            if failure.error.is_servers_fault() { Verdict::Failed } else { Verdict::Queried };
        Self::new(with_errors(r#"{"data":null,"errors":"#, &[failure]), verdict)
    }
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
    pub errors: Vec<Located>,
}

impl Refusal {
    pub fn malformed(problem: impl Display) -> Self {
        Self::because(Verdict::Malformed, problem)
    }

    pub fn because(verdict: Verdict, problem: impl Display) -> Self {
        Self { verdict, errors: vec![Error::bad_input(problem.to_string()).into()] }
    }

    pub fn invalid(errors: Vec<Located>) -> Self {
        Self { verdict: Verdict::Invalid, errors }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let verdict = match error.retry_after() {
            Some(wait) => Verdict::RateLimited(wait),
            None if error.code() == Code::Unauthenticated => Verdict::Unauthenticated,
            None if error.is_servers_fault() => Verdict::Unavailable,
            None => Verdict::Invalid,
        };
        Self { verdict, errors: vec![error.into()] }
    }
}

impl<T: Into<Refusal>> From<T> for Reply {
    fn from(refusal: T) -> Self {
        let Refusal { verdict, errors } = refusal.into();
        Self::new(with_errors(r#"{"errors":"#, &errors), verdict)
    }
}

fn with_errors(opening: &str, errors: &[Located]) -> Bytes {
    format!("{opening}{}}}", serde_json::to_string(errors).unwrap_or_default()).into()
}
