//! Reads a key from the form that it has in MySQL's binary log.

use jiff::{Timestamp, tz::Offset};
use mysql_async::Value;

use super::Form;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    /// A negative number may come as the positive one that has the same bits.
    Signed {
        bits: u32,
    },
    /// The log need not say that it is, so it may come as a negative number of this many bits.
    Unsigned {
        bits: u32,
        is_padded: bool,
    },
    /// The log has 1900 for the year 0.
    Year,
    Decimal,
    Utf8,
    /// In a character set that agrees with ASCII.
    Ascii,
    /// The log leaves out the zeros that fill it to this width.
    Bytes {
        width: usize,
    },
    Uuid,
    Date,
    DateTime,
    Timestamp,
    Unknown,
}

impl Stored {
    /// The text that the column's spelling would read. `None` if that is not certain.
    pub fn key_text(self, value: &Value) -> Option<String> {
        let text = |bytes| str::from_utf8(bytes).ok();
        Some(match (self, value) {
            (Self::Signed { bits }, Value::Int(number)) => {
                (number << (i64::BITS - bits) >> (i64::BITS - bits)).to_string()
            }
            (Self::Unsigned { bits, is_padded }, _) => {
                let number = unsigned(value)? & (u64::MAX >> (u64::BITS - bits));
                if is_padded { format!("{number:020}") } else { number.to_string() }
            }
            (Self::Year, Value::Bytes(year)) if year == b"1900" => "0".to_owned(),
            (Self::Year | Self::Utf8, Value::Bytes(bytes)) => text(bytes)?.to_owned(),
            (Self::Ascii, Value::Bytes(bytes)) if bytes.is_ascii() => text(bytes)?.to_owned(),
            (Self::Decimal, Value::Bytes(bytes)) => Form::Decimal.canonical(text(bytes)?, &[])?,
            (Self::Bytes { width }, Value::Bytes(bytes)) => filled_hex(bytes, width),
            (Self::Uuid, Value::Bytes(bytes)) => {
                Form::Uuid.canonical(&filled_hex(bytes, 16), &[])?
            }
            (Self::Date, Value::Date(year, month, day, ..)) => {
                format!("{year:04}-{month:02}-{day:02}")
            }
            (Self::DateTime, Value::Date(year, month, day, hour, minute, second, micros)) => {
                let day = format!("{year:04}-{month:02}-{day:02}");
                let time = format!("{day}T{hour:02}:{minute:02}:{second:02}.{micros:06}");
                time.trim_end_matches('0').trim_end_matches('.').to_owned()
            }
            (Self::Timestamp, Value::Bytes(seconds)) => instant(text(seconds)?)?,
            _ => return None,
        })
    }
}

fn unsigned(value: &Value) -> Option<u64> {
    match value {
        Value::Int(number) => Some(number.cast_unsigned()),
        Value::UInt(number) => Some(*number),
        Value::Bytes(bits) => Some(bits.iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte))),
        _ => None,
    }
}

fn filled_hex(bytes: &[u8], width: usize) -> String {
    hex::encode(bytes) + &"00".repeat(width.saturating_sub(bytes.len()))
}

/// From seconds since 1970, with six decimals or none. The zero date has no such number.
fn instant(seconds: &str) -> Option<String> {
    let (whole, micros) = seconds.split_once('.').unwrap_or((seconds, "0"));
    let whole = whole.parse().ok().filter(|it| *it > 0)?;
    let instant = Timestamp::new(whole, micros.parse::<i32>().ok()? * 1000).ok()?;
    Some(Offset::UTC.to_datetime(instant).to_string())
}
