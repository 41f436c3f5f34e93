//! Makes a value as a client sees it into one that its column stores.

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};
use bigdecimal::BigDecimal;
use jiff::{civil, fmt::temporal::Pieces};
use regex::Regex;
use sea_orm::Value;

use super::{ColumnType, KeyFormat, Notation, Scalar, scalar::flag};

/// PostgreSQL's decimals have up to 131,072 digits before the point and 16,383 after it.
const LONGEST_DECIMAL: usize = 150_000;

/// How one type of column is written. Each template is SQL, with `{}` for a bound value.
#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    /// Gives what the column takes. It never cuts or rounds, so that the database refuses what does not fit.
    pub assigned: String,
    /// Gives what compares as the column would, if `assigned` does not.
    pub compared: Option<String>,
    /// Fails for a value that the column would refuse, where that refusal does not name the column.
    pub probe: Option<String>,
    pub capacity: Capacity,
}

/// A bound that the database would meet by rounding, or whose column it would not name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Capacity {
    Unchecked,
    Characters(usize),
    Digits {
        precision: i64,
        scale: i64,
    },
    /// So many digits of a second's fraction.
    Fraction(usize),
    /// A decimal is kept as an integer of 64 bits, or else as a binary fraction.
    Binary,
}

impl Default for Storage {
    fn default() -> Self {
        Self {
            assigned: "{}".to_owned(),
            compared: None,
            probe: None,
            capacity: Capacity::Unchecked,
        }
    }
}

impl Capacity {
    /// From a type as it is declared, such as `numeric(6,2)`.
    pub fn of(declared: &str) -> Self {
        static BOUNDED: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?x) ^(?: (?:char|varchar|character|character\ varying) \((\d+)\)
                | (?:numeric|decimal) \((\d+),(-?\d+)\) | (?:time|timestamp|datetime) \((\d)\) )";
            Regex::new(pattern).expect("a pattern")
        });
        let found = BOUNDED.captures(declared);
        let number = |at| found.as_ref()?.get(at)?.as_str().parse::<i64>().ok();
        match (number(1), number(2).zip(number(3)), number(4)) {
            (Some(length), ..) => Self::Characters(length as usize),
            (_, Some((precision, scale)), _) => Self::Digits { precision, scale },
            (.., Some(digits)) => Self::Fraction(digits as usize),
            // PostgreSQL's names go on with `with time zone` or `without`.
            _ if ["time", "timestamp", "datetime"].contains(&declared) => Self::Fraction(0),
            _ if declared.starts_with("timestamp ") => Self::Fraction(6),
            _ => Self::Unchecked,
        }
    }
}

impl ColumnType {
    /// Cuts a time to the digits that its column keeps. Were the database left to round it, the row could not be found by it.
    pub fn as_kept(&self, text: &str) -> String {
        let (Capacity::Fraction(kept), Some((seconds, rest))) =
            (self.storage.capacity, text.split_once(['.', ',']))
        else {
            return text.to_owned();
        };
        let offset = rest.trim_start_matches(|it: char| it.is_ascii_digit());
        match &rest[..kept.min(rest.len() - offset.len())] {
            "" => format!("{seconds}{offset}"),
            fraction => format!("{seconds}.{fraction}{offset}"),
        }
    }

    /// What to bind for a value. The error says what the value should have been.
    pub fn stored_value(&self, text: &str) -> Result<Value, String> {
        let or = |value: Option<Value>, expected: &str| value.ok_or_else(|| expected.to_owned());
        match self.scalar {
            Scalar::BigInt if self.form == Some(KeyFormat::Unsigned) => or(
                text.parse::<u64>().ok().map(|it| it.to_string().into()),
                "an integer from 0 to 18446744073709551615",
            ),
            Scalar::Int | Scalar::BigInt => {
                or(text.parse::<i64>().ok().map(Into::into), "an integer of at most 64 bits")
            }
            Scalar::Boolean => or(flag(text).map(Into::into), "true or false"),
            Scalar::Float => {
                or(self.float(text).map(Into::into), "a number that its column can hold")
            }
            Scalar::Base64 => or(BASE64_STANDARD.decode(text).ok().map(Into::into), "Base64"),
            Scalar::Decimal => self.stored_decimal(text),
            _ => self.stored_text(text).map(Into::into),
        }
    }

    /// What to bind for an array, which only PostgreSQL has.
    pub fn stored_array(&self, items: &[Option<String>]) -> Result<Value, String> {
        let literal = |item: &Option<String>| {
            let text = match item
                .as_deref()
                .map(|it| self.stored_value(it).map(|value| (it, value)))
                .transpose()?
            {
                None => return Ok("NULL".to_owned()),
                Some((_, Value::Bytes(Some(bytes)))) => format!(r"\x{}", hex::encode(bytes)),
                Some((_, Value::String(Some(time))))
                    if self.scalar == Scalar::DateTime && !time.ends_with("infinity") =>
                {
                    format!("{time} UTC")
                }
                Some((text, _)) => text.to_owned(),
            };
            Ok(format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"")))
        };
        let literals = items.iter().map(literal).collect::<Result<Vec<_>, String>>()?;
        Ok(format!("{{{}}}", literals.join(",")).into())
    }

    /// The sum of two numbers of this type, with every digit.
    pub fn sum(&self, one: &str, other: &str) -> Option<String> {
        if self.scalar == Scalar::Float {
            return Some(format!("{:e}", one.parse::<f64>().ok()? + other.parse::<f64>().ok()?));
        }
        Some((decimal(one)? + decimal(other)?).to_plain_string())
    }

    /// A float of four bytes equals the number that a client has seen of it.
    pub(super) fn float(&self, text: &str) -> Option<f64> {
        let number = match self.notation {
            Notation::WidenedFloat => text.parse::<f32>().ok()?.into(),
            _ => text.parse::<f64>().ok()?,
        };
        number.is_finite().then_some(number)
    }

    fn stored_decimal(&self, text: &str) -> Result<Value, String> {
        let capacity = self.storage.capacity;
        if ["NaN", "Infinity", "-Infinity"].contains(&text) && capacity != Capacity::Binary {
            return Ok(text.into());
        }
        let number = decimal(text).ok_or("a decimal, such as \"0.99\"")?.normalized();
        let decimals = number.fractional_digit_count();
        match capacity {
            Capacity::Digits { precision, scale }
                if number != 0
                    && (decimals > scale
                        || number.digits() as i64 - decimals > precision - scale) =>
            {
                let (whole, decimals) = ((precision - scale).max(0), scale.max(0));
                Err(format!(
                    "a decimal of at most {whole} digits before the point and {decimals} after"
                ))
            }
            Capacity::Binary => {
                as_binary(&number, text).ok_or_else(|| "a decimal of at most 15 digits".to_owned())
            }
            _ => Ok(text.into()),
        }
    }

    fn stored_text(&self, text: &str) -> Result<String, String> {
        let (is_as_stored, or) =
            (self.form == Some(KeyFormat::Text), |it: Option<String>, form: KeyFormat| {
                it.ok_or_else(|| form.expected_in_place_of(text).unwrap_or_default().to_owned())
            });
        match (self.scalar, self.storage.capacity) {
            (Scalar::Json, _) if Scalar::Json.json(text).is_none() => Err("JSON".to_owned()),
            (Scalar::Uuid, _) => {
                let canonical = or(KeyFormat::Uuid.canonical(text, &[]), KeyFormat::Uuid)?;
                Ok(if is_as_stored { text.to_owned() } else { canonical })
            }
            (Scalar::Time, _) => Ok(self.operand(text).map(|_| text.to_owned())?),
            (Scalar::Date | Scalar::LocalDateTime, _) if is_as_stored => {
                Ok(self.operand(text).map(|_| text.to_owned())?)
            }
            (Scalar::Date, _) => {
                or(far_time(text).or_else(|| KeyFormat::Date.canonical(text, &[])), KeyFormat::Date)
            }
            (Scalar::LocalDateTime, _) => {
                or(far_time(text).or_else(|| time_in_utc(text, false)), KeyFormat::LocalDateTime)
            }
            (Scalar::DateTime, _) => {
                or(far_time(text).or_else(|| time_in_utc(text, true)), KeyFormat::DateTime)
            }
            // MySQL would take a number for the label at that place.
            _ if self.form == Some(KeyFormat::Label)
                && !self.labels.iter().any(|it| it == text) =>
            {
                Err(format!("one of `{}`", self.labels.join("`, `")))
            }
            (_, Capacity::Characters(most)) if text.chars().count() > most => {
                Err(format!("at most {most} characters"))
            }
            _ => Ok(text.to_owned()),
        }
    }
}

/// The exponent is bounded, since a sum writes it out.
fn decimal(text: &str) -> Option<BigDecimal> {
    static DECIMAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?$").expect("a pattern")
    });
    (text.len() <= LONGEST_DECIMAL && DECIMAL.is_match(text)).then(|| text.parse().ok())?
}

/// A text with an exponent is how SQLite itself shows a fraction that has no short form.
fn as_binary(number: &BigDecimal, text: &str) -> Option<Value> {
    if let Ok(whole) = number.to_plain_string().parse::<i64>() {
        return Some(whole.into());
    }
    let fraction = text.parse::<f64>().ok().filter(|it| it.is_finite())?;
    (text.contains('e') || decimal(&format!("{fraction:e}"))? == *number).then(|| fraction.into())
}

/// A time without its offset. It must have one exactly if `has_offset`.
fn time_in_utc(text: &str, has_offset: bool) -> Option<String> {
    let pieces = Pieces::parse(text).ok().filter(|it| it.offset().is_some() == has_offset)?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or(civil::Time::MIN));
    let offset = pieces.to_numeric_offset().map_or(0, |it| it.seconds());
    let time = local.checked_sub(jiff::SignedDuration::from_secs(offset.into())).ok()?;
    (time.year() > 0).then(|| time.to_string())
}

/// One outside the years 1 to 9999, as PostgreSQL shows it. The database judges it.
fn far_time(text: &str) -> Option<String> {
    static FAR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(-?infinity|[0-9]{5,7}-[0-9T:.-]+Z?|[0-9]{4}-[0-9T:.+-]+ BC)$")
            .expect("a pattern")
    });
    FAR.is_match(text).then(|| text.trim_end_matches('Z').replace("+00:00", ""))
}
