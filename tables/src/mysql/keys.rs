//! Reads a key from the form that it has in the binary log.

use jiff::{Timestamp, tz::Offset};
use mysql_async::Value;

use crate::types::{BinlogEncoding, KeyFormat};

/// The text that the column's codec would read. `None` if that is not certain.
pub fn key_text(encoding: BinlogEncoding, value: &Value) -> Option<String> {
    let text = |bytes| str::from_utf8(bytes).ok();
    Some(match (encoding, value) {
        (BinlogEncoding::Signed { bits }, Value::Int(number)) => {
            (number << (i64::BITS - bits) >> (i64::BITS - bits)).to_string()
        }
        (BinlogEncoding::Unsigned { bits, is_padded }, _) => {
            let number = unsigned(value)? & (u64::MAX >> (u64::BITS - bits));
            if is_padded { format!("{number:020}") } else { number.to_string() }
        }
        (BinlogEncoding::Year, Value::Bytes(year)) if year == b"1900" => "0".to_owned(),
        (BinlogEncoding::Year | BinlogEncoding::Utf8, Value::Bytes(bytes)) => {
            text(bytes)?.to_owned()
        }
        (BinlogEncoding::Ascii, Value::Bytes(bytes)) if bytes.is_ascii() => text(bytes)?.to_owned(),
        (BinlogEncoding::Decimal, Value::Bytes(bytes)) => {
            KeyFormat::Decimal.canonical(text(bytes)?, &[])?
        }
        (BinlogEncoding::Bytes { width }, Value::Bytes(bytes)) => filled_hex(bytes, width),
        (BinlogEncoding::Uuid, Value::Bytes(bytes)) => {
            KeyFormat::Uuid.canonical(&filled_hex(bytes, 16), &[])?
        }
        (BinlogEncoding::Date, Value::Date(year, month, day, ..)) => {
            format!("{year:04}-{month:02}-{day:02}")
        }
        (BinlogEncoding::DateTime, Value::Date(year, month, day, hour, minute, second, micros)) => {
            let day = format!("{year:04}-{month:02}-{day:02}");
            let time = format!("{day}T{hour:02}:{minute:02}:{second:02}.{micros:06}");
            time.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        (BinlogEncoding::Timestamp, Value::Bytes(seconds)) => instant(text(seconds)?)?,
        _ => return None,
    })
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
