//! Gives the one text that a value has as a key, which is what its column's codec reads.

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::{Timestamp, civil, fmt::temporal::Pieces, tz::Offset};
use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyFormat {
    Integer,
    /// Padded to 20 digits, so that it sorts.
    Unsigned,
    /// 0 or 1.
    Flag,
    Decimal,
    Text,
    /// Without trailing spaces.
    Trimmed,
    /// The number of an enum's label, from 1.
    Label,
    Uuid,
    Hex,
    Date,
    LocalDateTime,
    /// In UTC, without the `Z`.
    DateTime,
}

impl KeyFormat {
    pub fn canonical(self, text: &str, labels: &[String]) -> Option<String> {
        let in_range = |date: civil::Date| date.year() > 0;
        Some(match self {
            _ if text.contains('\0') => return None,
            Self::Integer => text.parse::<i64>().ok()?.to_string(),
            Self::Unsigned => format!("{:020}", text.parse::<u64>().ok()?),
            Self::Flag => u8::from(super::scalar::flag(text)?).to_string(),
            Self::Decimal => decimal(text)?,
            Self::Text => text.to_owned(),
            Self::Trimmed => text.trim_end_matches(' ').to_owned(),
            Self::Label => (labels.iter().position(|it| it == text)? + 1).to_string(),
            Self::Uuid => text.parse::<sea_orm::prelude::Uuid>().ok()?.to_string(),
            Self::Hex => hex::encode(BASE64_STANDARD.decode(text).ok()?),
            // The parsers of these two would drop a time or an offset without a word.
            Self::Date => {
                let pieces = Pieces::parse(text).ok().filter(|it| it.time().is_none())?;
                Some(pieces.date()).filter(|it| in_range(*it))?.to_string()
            }
            Self::LocalDateTime if Pieces::parse(text).ok()?.offset().is_some() => return None,
            Self::LocalDateTime => text
                .parse()
                .ok()
                .filter(|it: &civil::DateTime| in_range(it.date()) && it.nanosecond() == 0)?
                .to_string(),
            Self::DateTime => {
                let in_utc = Offset::UTC.to_datetime(text.parse::<Timestamp>().ok()?);
                Self::LocalDateTime.canonical(&in_utc.to_string(), labels)?
            }
        })
    }

    /// Whether this is how the value is written, and not one of the other texts that are read as it.
    pub fn is_usual_spelling(self, text: &str) -> bool {
        match self {
            Self::Unsigned => text.parse::<u64>().is_ok_and(|it| it.to_string() == text),
            Self::Flag | Self::Label | Self::Hex => true,
            _ => self.canonical(text, &[]).is_some_and(|it| it == text),
        }
    }

    /// For a text that has no canonical form: what it should have been. `None` if it is of the right
    /// kind, and only beyond what the column holds.
    pub fn expected_in_place_of(self, text: &str) -> Option<&'static str> {
        Some(match self {
            Self::Text | Self::Trimmed | Self::Label => return None,
            Self::Integer | Self::Unsigned if text.parse::<i128>().is_ok() => return None,
            Self::Integer | Self::Unsigned => "an integer, such as \"42\"",
            Self::Flag => "true or false",
            Self::Decimal => {
                "a decimal of up to 35 digits before the point and 30 after, such as \"0.99\""
            }
            Self::Uuid => "a UUID",
            Self::Hex => "Base64",
            Self::Date => "a day, such as \"2016-01-31\"",
            Self::LocalDateTime => {
                "a day and a time with no offset, such as \"2016-01-31T08:30:00\""
            }
            Self::DateTime => "a day and a time with an offset, such as \"2016-01-31T08:30:00Z\"",
        })
    }
}

/// Without leading or trailing zeros. MySQL compares at most 35 digits before the point and 30 after.
fn decimal(text: &str) -> Option<String> {
    static DECIMAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(-?)0*([0-9]{1,35})(?:\.([0-9]{0,30}?)0*)?$").expect("a pattern")
    });
    let found = DECIMAL.captures(text)?;
    Some(match (&found[1], &found[2], found.get(3).map_or("", |it| it.as_str())) {
        (_, "0", "") => "0".to_owned(),
        (sign, whole, "") => format!("{sign}{whole}"),
        (sign, whole, fraction) => format!("{sign}{whole}.{fraction}"),
    })
}

#[cfg(test)]
mod tests {
    use super::KeyFormat::*;

    #[test]
    fn equal_values_have_one_form_and_others_none() {
        for (form, text, expected) in [
            (Decimal, "-001.50", Some("-1.5")),
            (Decimal, "-0.00", Some("0")),
            (Decimal, "100", Some("100")),
            (Decimal, "1e3", None),
            (Integer, "+07", Some("7")),
            (Integer, "9223372036854775808", None),
            (Date, "2021-02-30", None),
            (Date, "0000-01-01", None),
            (Date, "2021-01-01T23:00", None),
            (LocalDateTime, "2021-01-01T00:00:00+02:00", None),
            (DateTime, "2021-01-01T01:00:00.500+02:00", Some("2020-12-31T23:00:00.5")),
            (LocalDateTime, "2021-01-01T00:00:00.0000001", None),
            (
                Uuid,
                "A0EEBC999C0B4EF8BB6D6BB9BD380A11",
                Some("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
            ),
            (Text, "a\0", None),
        ] {
            assert_eq!(form.canonical(text, &[]).as_deref(), expected, "{text}");
        }
    }
}
