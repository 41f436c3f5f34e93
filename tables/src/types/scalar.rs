//! The GraphQL types of columns, and their JSON.

use std::fmt;

use freshet_graphql::dynamic::ValueType;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scalar {
    Int,
    Float,
    Boolean,
    String,
    BigInt,
    Decimal,
    #[serde(rename = "UUID")]
    Uuid,
    Date,
    Time,
    LocalDateTime,
    DateTime,
    #[serde(rename = "JSON")]
    Json,
    Base64,
}

/// Those that GraphQL does not define itself.
const OWN: [(Scalar, &str, &str); 9] = [
    (
        Scalar::BigInt,
        "BigInt",
        "An integer in a string, so that no digit is lost. An argument may be a number too.",
    ),
    (Scalar::Decimal, "Decimal", "A decimal number in a string, such as `\"0.99\"`."),
    (Scalar::Uuid, "UUID", "A UUID, with its hyphens."),
    (Scalar::Date, "Date", "A day, such as `2016-01-31`."),
    (Scalar::Time, "Time", "A time of day, such as `08:30:00`."),
    (
        Scalar::LocalDateTime,
        "LocalDateTime",
        "A day and a time in no zone, such as `2016-01-31T08:30:00`.",
    ),
    (Scalar::DateTime, "DateTime", "An instant, such as `2016-01-31T08:30:00Z`."),
    (Scalar::Json, "JSON", "Any JSON value."),
    (Scalar::Base64, "Base64", "Bytes, in Base64."),
];

impl Scalar {
    pub fn own_names() -> [&'static str; 9] {
        OWN.map(|(_, name, _)| name)
    }

    pub fn leaf(self) -> ValueType {
        match (self, OWN.iter().find(|(it, ..)| *it == self)) {
            (_, Some((_, name, description))) => ValueType::scalar(name, description),
            (Self::Int, _) => ValueType::of::<i32>(),
            (Self::Float, _) => ValueType::of::<f64>(),
            (Self::Boolean, _) => ValueType::of::<bool>(),
            _ => ValueType::of::<String>(),
        }
    }

    /// `None` if the type cannot hold the value.
    pub fn json(self, public_text: &str) -> Option<Box<RawValue>> {
        let json = match self {
            Self::Int => to_raw_value(&public_text.parse::<i32>().ok()?),
            Self::Float => {
                to_raw_value(&public_text.parse::<f64>().ok().filter(|it| it.is_finite())?)
            }
            Self::Boolean => to_raw_value(&flag(public_text)?),
            Self::BigInt => to_raw_value(&public_text.parse::<i128>().ok()?.to_string()),
            Self::Json => RawValue::from_string(public_text.to_owned()),
            _ => to_raw_value(public_text),
        };
        json.ok()
    }
}

/// Its name in GraphQL.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

pub fn flag(text: &str) -> Option<bool> {
    match text {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}
