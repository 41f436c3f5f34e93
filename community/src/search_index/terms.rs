//! Spells a word in plain letters and digits, which every database's index takes as they are.

use std::fmt::Write;

use xxhash_rust::xxh3::xxh3_64;

/// MySQL indexes no word of more than 84 characters.
const LONGEST: usize = 80;

/// The spelling of a word's start is the start of the word's spelling, so an index can find prefixes.
pub fn spelt(form: &str) -> String {
    // No stop word begins so, and with it every term has the three characters that MySQL asks for.
    let mut term = "yy".to_owned();
    for c in form.chars().take(LONGEST) {
        match u32::from(c) {
            _ if c.is_ascii_lowercase() => term.push(c),
            // The count of digits comes first.
            code => _ = write!(term, "{}{code:x}", code.max(1).ilog(16) + 1),
        }
    }
    term.truncate(LONGEST);
    term
}

pub fn is_cut(form: &str) -> bool {
    spelt(form).len() == LONGEST
}

/// The term of a folded word in a document that has not been rebuilt. Cursors are named by these too.
pub fn hashed(folded: &str) -> String {
    let hash = xxh3_64(folded.as_bytes());
    let digit =
        |at| char::from(b"abcdefghijklmnopqrstuvwxyz234567"[(hash >> (5 * at)) as usize & 31]);
    ['z'].into_iter().chain((0..8).map(digit)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn spellings_begin_alike_exactly_when_words_do(one in r"[af1+é缓😀]{1,4}", other in r"[af1+é缓😀]{1,2}") {
            prop_assert!(spelt(&one).bytes().all(|c| c.is_ascii_alphanumeric()));
            prop_assert_eq!(spelt(&one).starts_with(&spelt(&other)), one.starts_with(&other));
        }
    }
}
