//! The custom scalars. Any string passes for a time, and the resolver reads it, because only the resolver
//! can name the argument or input field in its error.

use async_graphql::{InputValueError, InputValueResult, Scalar, ScalarType, Value};
use freshet_host::{Error, Result};
use serde::Serialize;

use crate::{calendar, calendar::Millis};

macro_rules! text_scalar {
    ($(#[doc = $doc:literal])* $name:ident) => {
        #[derive(Clone, Serialize)]
        pub struct $name(String);

        $(#[doc = $doc])*
        #[Scalar]
        impl ScalarType for $name {
            fn parse(value: Value) -> InputValueResult<Self> {
                match value {
                    Value::String(text) => Ok(Self(text)),
                    other => Err(InputValueError::expected_type(other)),
                }
            }

            fn is_valid(value: &Value) -> bool {
                matches!(value, Value::String(_))
            }

            fn to_value(&self) -> Value {
                Value::String(self.0.clone())
            }
        }
    };
}

text_scalar! {
    /// An instant in RFC 3339. Output is UTC with milliseconds: `2016-01-31T08:00:00.000Z`.
    DateTime
}

text_scalar! {
    /// A calendar month in the site's time zone: `2016-01`.
    Month
}

#[derive(Clone, Serialize)]
pub struct JsonObject(pub serde_json::Map<String, serde_json::Value>);

/// Any JSON object of up to 16 KB.
#[Scalar(name = "JSONObject")]
impl ScalarType for JsonObject {
    fn parse(value: Value) -> InputValueResult<Self> {
        Ok(Self(serde_json::from_value(value.into_json()?)?))
    }

    fn is_valid(value: &Value) -> bool {
        matches!(value, Value::Object(_))
    }

    fn to_value(&self) -> Value {
        Value::from_json(self.0.clone().into()).unwrap_or_default()
    }
}

impl JsonObject {
    /// An outside writer can store anything, and what is no object reads as null.
    pub fn of_column(json: &str) -> Option<Self> {
        serde_json::from_str(json).ok().map(Self)
    }
}

impl DateTime {
    pub fn read(&self, field: &'static str) -> Result<Millis> {
        calendar::parse_instant(&self.0).map_err(|problem| Error::invalid(field, problem))
    }
}

impl From<Millis> for DateTime {
    fn from(millis: Millis) -> Self {
        Self(calendar::format_instant(millis))
    }
}

impl Month {
    pub fn read(&self, field: &'static str) -> Result<calendar::Month> {
        self.0.parse().map_err(|problem: &str| Error::invalid(field, problem))
    }
}

impl From<calendar::Month> for Month {
    fn from(month: calendar::Month) -> Self {
        Self(month.to_string())
    }
}
