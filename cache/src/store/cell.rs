//! String keys, which hold a value or the token of whoever is loading it.
//!
//! Invariant: a value is stored only while the token that was placed before its query is still there.
//! Without that check, the old title would outlive the edit:
//!
//! 1. A reader misses, and selects the old title.
//! 2. A writer commits a new title, and the drain deletes the key.
//! 3. The reader stores what it selected.

use freshet_redis::{Call, script};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{RedisResult, Space, Store, Subject};
use crate::{Catalog, catalog::Row};

const CHECKSUM_BYTES: usize = 8;
const TOKEN_BYTES: usize = 17;

/// What a key holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cell {
    Empty,
    Token(String),
    /// `fill` is the token that it was stored under, so a value that was cleared never comes back equal.
    Value {
        fill: String,
        payload: Vec<u8>,
    },
    Corrupt,
}

/// What the key of a row holds.
#[derive(Clone)]
pub(crate) enum Lookup {
    Hit(Option<Row>),
    Miss(Absence),
}

/// What a key holds in place of its row.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Absence {
    Empty,
    Corrupt,
    /// The row may be stored under this token, which was in Redis before the query begins.
    Claimed(String),
}

impl Absence {
    pub fn into_token(self) -> Option<String> {
        if let Self::Claimed(token) = self { Some(token) } else { None }
    }
}

impl Lookup {
    pub fn of(catalog: &Catalog, subject: &Subject, cell: Cell) -> Self {
        match (cell, subject.space) {
            (Cell::Empty, _) => Self::Miss(Absence::Empty),
            (Cell::Token(token), _) => Self::Miss(Absence::Claimed(token)),
            (Cell::Value { payload, .. }, _) if payload.is_empty() => Self::Hit(None),
            (Cell::Value { payload, .. }, Space::Rows(index)) => {
                (catalog.rows[index].parse)(&payload)
                    .map_or(Self::Miss(Absence::Corrupt), |row| Self::Hit(Some(row)))
            }
            _ => Self::Miss(Absence::Corrupt),
        }
    }
}

/// Replaces a token, if it is still in place.
pub(crate) struct Swap {
    pub subject: Subject,
    pub token: String,
    pub with: Cell,
    pub milliseconds: u64,
}

impl Cell {
    fn parse(subject: &Subject, bytes: Option<Vec<u8>>) -> Self {
        let Some(bytes) = bytes else { return Self::Empty };
        let parsed = match bytes.split_first() {
            Some((b't', _)) if bytes.len() == TOKEN_BYTES => {
                String::from_utf8(bytes).ok().map(Self::Token)
            }
            Some((b'v', _)) => Self::parse_value(subject, bytes),
            _ => None,
        };
        parsed.unwrap_or(Self::Corrupt)
    }

    fn parse_value(subject: &Subject, mut bytes: Vec<u8>) -> Option<Self> {
        let (sum, body) = bytes[1..].split_first_chunk()?;
        let fill = body.get(..TOKEN_BYTES).filter(|_| *sum == checksum(subject, body))?;
        let fill = str::from_utf8(fill).ok()?.to_owned();
        bytes.drain(..1 + CHECKSUM_BYTES + TOKEN_BYTES);
        Some(Self::Value { fill, payload: bytes })
    }

    fn to_bytes(&self, subject: &Subject) -> Vec<u8> {
        match self {
            Self::Empty | Self::Corrupt => Vec::new(),
            Self::Token(token) => token.clone().into_bytes(),
            Self::Value { fill, payload } => {
                let body = [fill.as_bytes(), payload].concat();
                [b"v", &checksum(subject, &body)[..], &body].concat()
            }
        }
    }
}

/// Seeded by the key, so that a value is corrupt under any other.
fn checksum(subject: &Subject, body: &[u8]) -> [u8; CHECKSUM_BYTES] {
    xxh3_64_with_seed(body, subject.digest()).to_be_bytes()
}

impl Store {
    pub async fn get(&self, subjects: &[Subject]) -> RedisResult<Vec<Cell>> {
        let replies =
            self.each(subjects, |subject| subject, |keys, _| Call::command("MGET", keys)).await?;
        Ok(subjects
            .iter()
            .zip(replies)
            .map(|(subject, bytes)| Cell::parse(subject, bytes))
            .collect())
    }

    pub async fn get_rows(&self, subjects: &[Subject]) -> RedisResult<Vec<Lookup>> {
        let cells = subjects.iter().zip(self.get(subjects).await?);
        Ok(cells.map(|(subject, cell)| Lookup::of(&self.catalog, subject, cell)).collect())
    }

    /// Puts `token` in each key that is empty or that is paired with `true`, and returns what they hold.
    pub async fn claim(
        &self,
        subjects: &[(Subject, bool)],
        token: &str,
        milliseconds: u64,
    ) -> RedisResult<Vec<Cell>> {
        let replies = self.each(
            subjects,
            |(subject, _)| subject,
            |keys, subjects| {
                subjects.fold(
                    script!("claim.lua", keys).arg(token).arg(milliseconds),
                    |call, (_, force)| call.arg(force),
                )
            },
        );
        Ok(subjects
            .iter()
            .zip(replies.await?)
            .map(|((subject, _), bytes)| Cell::parse(subject, bytes))
            .collect())
    }

    pub async fn swap(&self, swaps: &[Swap]) -> RedisResult<()> {
        let swapped = self.each::<_, ()>(
            swaps,
            |swap| &swap.subject,
            |keys, swaps| {
                swaps.fold(script!("swap.lua", keys), |call, swap| {
                    call.arg(&swap.token)
                        .arg(swap.with.to_bytes(&swap.subject))
                        .arg(swap.milliseconds)
                })
            },
        );
        swapped.await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

    use super::*;
    use crate::store::new_token;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_value_is_corrupt_once_changed_cut_or_moved(payload: Vec<u8>, at: Index, flip in 1..=255_u8) {
            let [subject, other] = [0, 1].map(|index| Subject { space: Space::Rows(index), key: [7][..].into() });
            let cell = Cell::Value { fill: new_token(), payload };
            let mut bytes = cell.to_bytes(&subject);
            let at = at.index(bytes.len());
            prop_assert_eq!(Cell::parse(&subject, Some(bytes.clone())), cell);

            prop_assert_eq!(Cell::parse(&other, Some(bytes.clone())), Cell::Corrupt);
            prop_assert_eq!(Cell::parse(&subject, Some(bytes[..at].to_vec())), Cell::Corrupt);
            bytes[at] ^= flip;
            prop_assert_eq!(Cell::parse(&subject, Some(bytes)), Cell::Corrupt);
        }
    }
}
