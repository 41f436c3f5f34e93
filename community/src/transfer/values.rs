//! The ids and times of a record, in each way that people write them.

use anyhow::Result;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{calendar, calendar::Millis};

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Id(pub i64);

/// A moment, read in any usual spelling and written in RFC 3339.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Time(pub Millis);

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// Spreadsheets and some databases' drivers write ids in the other ways.
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            Integer(i64),
            Decimal(f64),
            Text(String),
        }
        /// From here on, a decimal may have been rounded.
        const INEXACT: f64 = (1_u64 << 53) as f64;
        let id = match Written::deserialize(deserializer) {
            Ok(Written::Integer(id)) => Some(id),
            Ok(Written::Decimal(id)) => (id.fract() == 0.0 && id < INEXACT).then_some(id as i64),
            Ok(Written::Text(id)) => id.trim().parse().ok(),
            Err(_) => None,
        };
        id.filter(|id| *id > 0)
            .map(Self)
            .ok_or_else(|| D::Error::custom("must be a positive 64-bit integer"))
    }
}

impl std::str::FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        calendar::parse_instant(text).map(Self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.trim().parse().map_err(D::Error::custom)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&calendar::format_instant(self.0))
    }
}

/// What is wrong with some JSON, for a message that gives its own position.
pub fn without_position(error: &serde_json::Error) -> String {
    if error.is_eof() {
        return "it is cut short".to_owned();
    }
    let cause = error.to_string();
    format!("{:.200}", cause.rsplit_once(" at line ").map_or(&cause[..], |(cause, _)| cause))
}
