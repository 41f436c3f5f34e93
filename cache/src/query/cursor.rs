//! Turns positions into text and back.
//!
//! A cursor is the URL-safe Base64 of a tag for its list, then its position. Clients keep cursors for
//! as long as they like, so this format is permanent.

use std::fmt;

use base64::{Engine, display::Base64Display, prelude::BASE64_URL_SAFE_NO_PAD};
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Key, encoding::Encoded, key};

/// A position in one list. It stays valid when its item is deleted or moves. `Display` gives its text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub(crate) list: CursorTag,
    pub(crate) position: Encoded,
}

/// Tells the cursors of one list from those of others, which are refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CursorTag {
    hash: [u8; 6],
    padding: &'static [u8],
}

impl CursorTag {
    /// That of the list with this name, in one of its partitions.
    pub fn new(name: &str, partition: &impl Key) -> Self {
        Self::of_encoded(name, &key::encode(partition))
    }

    /// Puts these bytes before each position, for a list whose clients hold cursors that have them.
    #[must_use]
    pub fn padded(self, padding: &'static [u8]) -> Self {
        Self { padding, ..self }
    }

    pub(crate) fn of_encoded(name: &str, partition: &[u8]) -> Self {
        let [hash @ .., _, _] =
            xxh3_64_with_seed(partition, xxh3_64(name.as_bytes())).to_be_bytes();
        Self { hash, padding: &[] }
    }

    /// The position in a cursor's text, if it belongs to this list.
    pub(crate) fn position_in(self, text: &str) -> Option<Encoded> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
        Some(bytes.strip_prefix(&self.hash)?.strip_prefix(self.padding)?.into())
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut bytes = SmallVec::<[u8; 64]>::from_slice(&self.list.hash);
        bytes.extend_from_slice(self.list.padding);
        bytes.extend_from_slice(&self.position);
        Base64Display::new(&bytes, &BASE64_URL_SAFE_NO_PAD).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn only_its_own_list_reads_a_cursor(position: Vec<u8>, noise: String) {
            let list = CursorTag::of_encoded("by_author", &[1]);
            let text = Cursor { list, position: position[..].into() }.to_string();
            prop_assert_eq!(list.position_in(&text).map(|it| it.to_vec()), Some(position));
            prop_assert_eq!(CursorTag::of_encoded("by_author", &[2]).position_in(&text), None);
            prop_assert_eq!(CursorTag::of_encoded("by_tag", &[1]).position_in(&text), None);
            prop_assert_eq!(list.position_in(&noise), None);
        }
    }
}
