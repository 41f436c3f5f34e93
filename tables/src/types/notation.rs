//! How the text that a database gives for a value differs from what a client sees.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::civil::Date;

use super::Scalar;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Notation {
    Same,
    Hex,
    /// It is in UTC, and may lack the `Z`.
    Utc,
    /// A float of four bytes, with the digits that it has when it is widened to eight.
    WidenedFloat,
    /// It starts with a day that need not exist, such as MySQL's `0000-00-00`.
    UncheckedDay {
        is_utc: bool,
    },
}

impl Notation {
    pub fn of(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Base64 => Self::Hex,
            Scalar::DateTime => Self::Utc,
            _ => Self::Same,
        }
    }

    pub fn public_text(self, text: String) -> Option<String> {
        Some(match self {
            Self::Hex => BASE64_STANDARD.encode(hex::decode(text.trim_start_matches("\\x")).ok()?),
            Self::Utc if text.ends_with(|c: char| c.is_ascii_digit()) => {
                format!("{}Z", text.trim_end_matches("+00:00"))
            }
            Self::Same | Self::Utc => text,
            Self::WidenedFloat => text.parse::<f32>().ok()?.to_string(),
            Self::UncheckedDay { is_utc } => {
                text.parse::<Date>().ok()?;
                if is_utc { text + "Z" } else { text }
            }
        })
    }
}
