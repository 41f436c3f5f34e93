//! Writes values as bytes that sort as the values do.
//!
//! A sorted set's score is a float, which cannot hold a count, a time and an id, so lists order their
//! members by these bytes instead. Cursors carry them too, which makes the format permanent.
//!
//! A value is its [`Kind`] (0 for null, which sorts first) and then its payload. No value is a prefix
//! of another, so values can be concatenated, and a descending one is its bytes inverted.

use chrono::{DateTime, Datelike, NaiveDate, Utc};
use rust_decimal::Decimal;
use smallvec::SmallVec;
use uuid::Uuid;

use crate::scalar::{Kind, Scalar, Values};

/// Holds three integers without allocating.
pub(crate) type Encoded = SmallVec<[u8; 32]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Ascending,
    Descending,
}

const SIGN: u64 = 1 << 63;
const DECIMAL_PLACES: u32 = Decimal::MAX_SCALE;
const ESCAPED_NUL: u8 = 0xff;

pub(crate) fn encode<'a>(values: impl IntoIterator<Item = (&'a Scalar, Direction)>) -> Encoded {
    let mut out = Encoded::new();
    for (value, direction) in values {
        let start = out.len();
        write(value, &mut out);
        if direction == Direction::Descending {
            out[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
    }
    out
}

/// Encodes values that need only equality.
pub(crate) fn encode_key<'a>(values: impl IntoIterator<Item = &'a Scalar>) -> Encoded {
    encode(values.into_iter().map(|value| (value, Direction::Ascending)))
}

/// Reads one value for each direction. Bytes that hold no such values are `None`.
pub(crate) fn decode(
    bytes: &[u8],
    directions: impl IntoIterator<Item = Direction>,
) -> Option<Values> {
    let mut reader = Reader { bytes, mask: 0 };
    let values =
        directions.into_iter().map(|direction| reader.value(direction)).collect::<Option<_>>()?;
    reader.bytes.is_empty().then_some(values)
}

pub(crate) fn decode_key(bytes: &[u8], length: usize) -> Option<Vec<Scalar>> {
    decode(bytes, std::iter::repeat_n(Direction::Ascending, length)).map(Values::into_vec)
}

fn write(value: &Scalar, out: &mut Encoded) {
    let int = |value: i64| (value.cast_unsigned() ^ SIGN).to_be_bytes();
    let wide = |value: i128| (value.cast_unsigned() ^ (1 << 127)).to_be_bytes();
    let instant = |at: DateTime<Utc>, out: &mut Encoded| {
        out.extend_from_slice(&int(at.timestamp()));
        out.extend_from_slice(&at.timestamp_subsec_nanos().to_be_bytes());
    };

    out.push(value.kind().map_or(0, |kind| kind as u8));
    match value {
        Scalar::Null => {}
        Scalar::Int(value) => out.extend_from_slice(&int(*value)),
        Scalar::Text(text) => {
            for byte in text.bytes() {
                out.push(byte);
                if byte == 0 {
                    out.push(ESCAPED_NUL);
                }
            }
            out.extend_from_slice(&[0, 0]);
        }
        Scalar::Uuid(id) => out.extend_from_slice(id.as_bytes()),
        Scalar::Bool(flag) => out.push(u8::from(*flag)),
        Scalar::Decimal(value) => {
            let unit = 10_i128.pow(value.scale());
            let fraction = value.mantissa() % unit * 10_i128.pow(DECIMAL_PLACES - value.scale());
            out.extend_from_slice(&wide(value.mantissa() / unit));
            out.extend_from_slice(&wide(fraction));
        }
        Scalar::Double(value) => {
            // Adding zero turns -0 into 0, which the databases hold to be equal.
            let bits = (value + 0.0).to_bits();
            out.extend_from_slice(
                &(if bits & SIGN == 0 { bits ^ SIGN } else { !bits }).to_be_bytes(),
            );
        }
        Scalar::Date(date) => out.extend_from_slice(&int(date.num_days_from_ce().into())),
        Scalar::DateTime(at) => instant(at.and_utc(), out),
        Scalar::Instant(at) => instant(*at, out),
    }
}

struct Reader<'a> {
    bytes: &'a [u8],
    mask: u8,
}

impl Reader<'_> {
    fn value(&mut self, direction: Direction) -> Option<Scalar> {
        use Kind::*;
        self.mask = if direction == Direction::Descending { 0xff } else { 0 };
        let [tag] = self.take()?;
        if tag == 0 {
            return Some(Scalar::Null);
        }
        let kinds = [Int, Text, Uuid, Bool, Decimal, Double, Date, DateTime, Instant];
        Some(match kinds.into_iter().find(|kind| *kind as u8 == tag)? {
            Int => Scalar::Int(self.int()?),
            Text => Scalar::Text(self.text()?),
            Uuid => Scalar::Uuid(self::Uuid::from_bytes(self.take()?)),
            Bool => Scalar::Bool(self.take().filter(|[flag]| *flag <= 1)? == [1]),
            Decimal => Scalar::Decimal(self.decimal()?),
            Double => {
                let bits = u64::from_be_bytes(self.take()?);
                Scalar::Double(f64::from_bits(if bits & SIGN == 0 { !bits } else { bits ^ SIGN }))
            }
            Date => {
                Scalar::Date(NaiveDate::from_num_days_from_ce_opt(self.int()?.try_into().ok()?)?)
            }
            DateTime => Scalar::DateTime(self.instant()?.naive_utc()),
            Instant => Scalar::Instant(self.instant()?),
        })
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (taken, rest) = self.bytes.split_first_chunk::<N>()?;
        self.bytes = rest;
        Some(taken.map(|byte| byte ^ self.mask))
    }

    fn int(&mut self) -> Option<i64> {
        Some((u64::from_be_bytes(self.take()?) ^ SIGN).cast_signed())
    }

    fn text(&mut self) -> Option<String> {
        let mut text = Vec::new();
        loop {
            match self.take()? {
                [0] => match self.take()? {
                    [0] => return String::from_utf8(text).ok(),
                    [ESCAPED_NUL] => text.push(0),
                    _ => return None,
                },
                [byte] => text.push(byte),
            }
        }
    }

    fn decimal(&mut self) -> Option<Decimal> {
        let mut part = |scale| {
            let digits = (u128::from_be_bytes(self.take()?) ^ (1 << 127)).cast_signed();
            Decimal::try_from_i128_with_scale(digits, scale).ok()
        };
        part(0)?.checked_add(part(DECIMAL_PLACES)?.normalize())
    }

    fn instant(&mut self) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp(self.int()?, u32::from_be_bytes(self.take()?))
    }
}

#[cfg(test)]
mod tests {
    use std::{cmp::Ordering, fmt::Debug};

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{Direction::*, *};

    fn sorts_and_returns<T: PartialOrd + Debug + Clone>(
        a: Option<T>,
        b: Option<T>,
        wrap: fn(T) -> Scalar,
    ) {
        let expected = a.partial_cmp(&b).unwrap();
        let [a, b] = [a, b].map(|value| value.map_or(Scalar::Null, wrap));
        for (direction, expected) in [(Ascending, expected), (Descending, expected.reverse())] {
            let [left, right] = [(&a, 0), (&b, 1)]
                .map(|(value, id)| encode([(value, direction), (&Scalar::Int(id), Ascending)]));
            assert_eq!(left.cmp(&right), expected.then(Ordering::Less));
            assert_eq!(
                decode(&left, [direction, Ascending]),
                Some(smallvec::smallvec![a.clone(), Scalar::Int(0)])
            );
        }
    }

    fn decimal() -> impl Strategy<Value = Decimal> {
        (any::<i64>(), 0..=28_u32).prop_map(|(digits, scale)| Decimal::new(digits, scale))
    }

    fn instant() -> impl Strategy<Value = DateTime<Utc>> {
        any::<i64>().prop_map(DateTime::from_timestamp_nanos)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn integers_keep_their_order(a: Option<i64>, b: Option<i64>) {
            sorts_and_returns(a, b, Scalar::Int);
        }

        #[test]
        fn text_keeps_its_byte_order(a in proptest::option::of("[\0a\u{1}é缓]{0,4}"), b in proptest::option::of("[\0a\u{1}é缓]{0,4}")) {
            sorts_and_returns(a, b, Scalar::Text);
        }

        #[test]
        fn decimals_keep_their_order(a in decimal(), b in decimal()) {
            sorts_and_returns(Some(a), Some(b), Scalar::Decimal);
        }

        #[test]
        fn doubles_keep_their_order(a: f64, b: f64) {
            sorts_and_returns(Some(a), Some(b), Scalar::Double);
        }

        #[test]
        fn times_keep_their_order(a in instant(), b in instant()) {
            sorts_and_returns(Some(a), Some(b), Scalar::Instant);
            sorts_and_returns(Some(a.date_naive()), Some(b.date_naive()), Scalar::Date);
        }

        #[test]
        fn any_bytes_are_refused_or_read_as_their_kind(tag in 0..12_u8, payload in prop::collection::vec(any::<u8>(), 0..34)) {
            if let Some(values) = decode_key(&[&[tag], &payload[..]].concat(), 1) {
                prop_assert_eq!(values[0].kind().map_or(0, |kind| kind as u8), tag);
            }
        }
    }
}
