//! A field's whole GraphQL type, as the file records it.

use std::fmt;

use serde::{Deserialize, de::IntoDeserializer};

use super::Scalar;

/// Written as in a schema: `Int!`, or `[String]` for an array, whose items may always be null.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct FieldType {
    pub scalar: Scalar,
    pub is_list: bool,
    pub is_nullable: bool,
}

impl FieldType {
    /// Whether it has all the values of the other.
    pub fn holds(self, other: Self) -> bool {
        self == Self { is_nullable: self.is_nullable || other.is_nullable, ..other }
    }
}

impl TryFrom<String> for FieldType {
    type Error = serde::de::value::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bare = text.trim().trim_end_matches('!');
        let item = bare.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        let scalar = Scalar::deserialize(item.unwrap_or(bare).into_deserializer())?;
        Ok(Self { scalar, is_list: item.is_some(), is_nullable: !text.trim().ends_with('!') })
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (open, close) = if self.is_list { ("[", "]") } else { ("", "") };
        write!(f, "{open}{}{close}{}", self.scalar, if self.is_nullable { "" } else { "!" })
    }
}
