//! An article's weights: for each of its words, a key of three bytes and then a level from 1 to 127.
//!
//! Only a key's bytes have their high bit set, so SQL can look for one anywhere in the whole. Four zeros
//! come first, and are what it reads for a key that it does not find.

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub type WeightKey = [u8; 3];

/// Every word has an entry for this many of its first characters.
pub const SHORT_PREFIX: usize = 3;
/// A word of the title has one for each start up to this.
pub const LONGEST_PREFIX: usize = 16;

#[derive(Clone, Copy)]
pub enum KeyKind {
    /// Any of a word's forms.
    Form,
    /// A word as it is written, but for its case. Its level includes its stem's, which saves a look-up.
    Exact,
    Prefix,
}

impl KeyKind {
    pub fn key(self, text: &str) -> WeightKey {
        let [a, b, c, ..] = xxh3_64_with_seed(text.as_bytes(), self as u64).to_le_bytes();
        [a, b, c].map(|byte| byte | 0x80)
    }
}

pub fn pack(entries: impl IntoIterator<Item = (WeightKey, u8)>) -> Vec<u8> {
    [([0; 3], 0)]
        .into_iter()
        .chain(entries)
        .flat_map(|([a, b, c], level)| [a, b, c, level])
        .collect()
}

/// In order.
pub fn keys_in(weights: &[u8]) -> Vec<u32> {
    let mut keys =
        Vec::from_iter(weights.as_chunks().0.iter().map(|&[a, b, c, _]| number([a, b, c])));
    keys.sort_unstable();
    keys
}

pub fn number([a, b, c]: WeightKey) -> u32 {
    u32::from_be_bytes([0, a, b, c])
}
