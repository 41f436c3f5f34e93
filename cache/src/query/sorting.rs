//! Gives a window's members the database's order, where the bytes of their values would not.
//!
//! `10` sorts before `9` as text, and null comes last on some databases. Such a value is led by a *sort key*.
//! Values with one sort key are in the order of their own bytes.

use super::{codec::Sorting, column::Column};
use crate::{
    encoding::{self, Direction, Encoded},
    scalar::{Scalar, Values},
};

type Order = [(Column, Direction)];

/// PostgreSQL's decimals have at most 131,072 digits before the point.
const LONGEST_WHOLE: usize = 999_999;

pub(crate) fn can_keep(column: &Column) -> bool {
    matches!(column.sorting(), Sorting::Plain | Sorting::Time | Sorting::Decimal)
}

pub(crate) fn has_key(column: &Column) -> bool {
    column.sorting() != Sorting::Plain || column.nullable && column.has_nulls_last()
}

/// A position as a cursor has it, with no sort keys.
pub(crate) fn encode_plain(order: &Order, values: &[Scalar]) -> Encoded {
    encoding::encode(values.iter().zip(order.iter().map(|(_, direction)| *direction)))
}

pub(crate) fn decode_plain(order: &Order, bytes: &[u8]) -> Option<Values> {
    encoding::decode(bytes, order.iter().map(|(_, direction)| *direction))
}

/// A position as a window has it.
pub(crate) fn encode(order: &Order, values: &[Scalar]) -> Encoded {
    let mut bytes = Encoded::new();
    for ((column, direction), value) in order.iter().zip(values) {
        let key = has_key(column).then(|| key_of(column, value));
        bytes.extend_from_slice(&encoding::encode(
            key.iter().chain([value]).map(|it| (it, *direction)),
        ));
    }
    bytes
}

pub(crate) fn decode(order: &Order, bytes: &[u8]) -> Option<Values> {
    let width = |column| 1 + usize::from(has_key(column));
    let directions =
        order.iter().flat_map(|(it, direction)| std::iter::repeat_n(*direction, width(it)));
    let values = encoding::decode(bytes, directions)?;
    if values.len() == order.len() {
        return Some(values);
    }
    let mut values = values.into_iter();
    order.iter().map(|(column, _)| values.nth(width(column) - 1)).collect()
}

fn key_of(column: &Column, value: &Scalar) -> Scalar {
    match (column.sorting(), value) {
        // Its kind is higher than that of any other key.
        (_, Scalar::Null) if column.has_nulls_last() => Scalar::Bool(true),
        (Sorting::Time, Scalar::Text(text)) => Scalar::Int(year(text)),
        (Sorting::Decimal, Scalar::Text(text)) => Scalar::Text(magnitude(text)),
        _ => Scalar::Null,
    }
}

/// For a time of day it is the hour.
fn year(text: &str) -> i64 {
    let digits = text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    match digits.parse::<i64>() {
        Ok(year) if text.ends_with("BC") => -year,
        Ok(year) => year,
        Err(_) if text.starts_with('-') => i64::MIN,
        Err(_) => i64::MAX,
    }
}

/// Its class, the length of its whole part, and for a negative number its digits turned round.
fn magnitude(text: &str) -> String {
    let whole = |digits: &str| digits.find('.').unwrap_or(digits.len()).min(LONGEST_WHOLE);
    match (text, text.strip_prefix('-')) {
        ("-Infinity", _) => "0".to_owned(),
        (_, Some(digits)) => {
            let turned = digits.chars().filter_map(|it| char::from_digit(9 - it.to_digit(10)?, 10));
            // The last character puts -1.5 after -1.55.
            format!("1{:06}{}~", LONGEST_WHOLE - whole(digits), String::from_iter(turned))
        }
        ("Infinity" | "NaN", _) => "3".to_owned(),
        (digits, None) => format!("2{:06}", whole(digits)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::{ColumnCodec, Equality, Table};

    fn assert_rises(sorting: Sorting, texts: &[&str]) {
        for (has_nulls_last, direction) in [
            (true, Direction::Ascending),
            (false, Direction::Ascending),
            (true, Direction::Descending),
        ] {
            let (read, bound, matched, compared) = Default::default();
            let (is_integer, equality) = (false, Equality::Exact);
            let codec = ColumnCodec {
                read,
                bound,
                matched,
                compared,
                is_integer,
                sorting,
                has_nulls_last,
                equality,
            };
            let order = [(Table::new(None, "tides").column("height", true, codec), direction)];
            let mut values: Vec<_> =
                texts.iter().map(|it| Scalar::Text((*it).to_owned())).collect();
            values.insert(if has_nulls_last { values.len() } else { 0 }, Scalar::Null);
            if direction == Direction::Descending {
                values.reverse();
            }

            let mut positions: Vec<_> =
                values.chunks(1).rev().map(|it| encode(&order, it)).collect();
            positions.sort();

            let sorted = positions.iter().flat_map(|it| decode(&order, it).unwrap());
            assert_eq!(Vec::from_iter(sorted), values);
        }
    }

    #[test]
    fn decimals_are_in_the_order_of_their_values() {
        let texts = "-Infinity -100 -10.5 -10 -9.99 -1.55 -1.5 -1 -0.01 0 0.01 0.1 1 1.05 9.9 10 100 Infinity NaN";
        assert_rises(Sorting::Decimal, &Vec::from_iter(texts.split(' ')));
    }

    #[test]
    fn times_are_in_the_order_of_their_values() {
        assert_rises(
            Sorting::Time,
            &[
                "-infinity",
                "0100-01-01T00:00:00 BC",
                "0044-03-15T00:00:00 BC",
                "0044-03-15T00:00:00.5 BC",
                "0044-03-15T00:00:00",
                "2024-01-01T00:00:00",
                "2024-01-01T00:00:00.05",
                "2024-01-01T00:00:00.5",
                "10000-01-01T00:00:00",
                "infinity",
            ],
        );
    }
}
