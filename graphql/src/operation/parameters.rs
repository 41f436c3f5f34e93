//! Reads the parameters of GraphQL over HTTP from JSON or from a query string.

use async_graphql::Variables;
use serde::{Deserialize, de::DeserializeOwned};

use super::reply::Refusal;
use crate::{language::nesting, limits::Limits};

/// One operation's request, as it arrived.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Json(&'a [u8]),
    QueryString(&'a str),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameters {
    pub query: Option<String>,
    pub operation_name: Option<String>,
    #[serde(default)]
    pub variables: Variables,
    extensions: Option<serde_json::Map<String, serde_json::Value>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Encoded {
    query: Option<String>,
    operation_name: Option<String>,
    variables: Option<String>,
    extensions: Option<String>,
}

impl<'a> Source<'a> {
    pub fn bytes(self) -> &'a [u8] {
        match self {
            Self::Json(json) => json,
            Self::QueryString(text) => text.as_bytes(),
        }
    }

    pub fn is_query_string(self) -> bool {
        matches!(self, Self::QueryString(_))
    }

    pub(super) fn parse(self, limits: &Limits) -> Result<Parameters, Refusal> {
        match self {
            // Serde would take an array for the fields in order.
            Self::Json(json) if !json.trim_ascii_start().starts_with(b"{") => {
                Err(Refusal::malformed("a request must be a JSON object"))
            }
            Self::Json(json) => from_json(json, limits),
            Self::QueryString(text) => {
                let encoded: Encoded =
                    serde_urlencoded::from_str(text).map_err(Refusal::malformed)?;
                let or_null = |json: Option<String>| {
                    json.filter(|json| !json.is_empty()).unwrap_or_else(|| "null".to_owned())
                };
                Ok(Parameters {
                    query: encoded.query,
                    operation_name: encoded.operation_name,
                    variables: from_json(or_null(encoded.variables).as_bytes(), limits)?,
                    extensions: from_json(or_null(encoded.extensions).as_bytes(), limits)?,
                })
            }
        }
    }
}

impl Parameters {
    /// The SHA-256 of Apollo's automatic persisted queries, in lower case.
    pub(super) fn persisted_hash(&self) -> Result<Option<String>, Refusal> {
        let Some(persisted) = self.extensions.as_ref().and_then(|it| it.get("persistedQuery"))
        else {
            return Ok(None);
        };
        let hash = persisted["sha256Hash"].as_str().filter(|_| persisted["version"] == 1);
        hash.map(|hash| Some(hash.to_ascii_lowercase()))
            .ok_or_else(|| Refusal::malformed("`persistedQuery` needs version 1 and a sha256Hash"))
    }
}

fn from_json<T: DeserializeOwned>(json: &[u8], limits: &Limits) -> Result<T, Refusal> {
    nesting::check(json, limits.max_depth, limits.max_tokens)?;
    serde_json::from_slice(json)
        .map_err(|error| Refusal::malformed(format!("the request's JSON is not valid: {error}")))
}
