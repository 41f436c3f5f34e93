//! An article's name in addresses. One that is made from the title is found by the number at its end.

use percent_encoding::percent_decode_str;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_segmentation::UnicodeSegmentation;

use super::words;

const MOST_WORDS: usize = 12;
const LONGEST_WORD: usize = 30;

pub fn make(title: &str, id: i64) -> String {
    let folded = words::fold(title).replace(['\'', '’', '\u{200d}'], "");
    let words = folded.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    // Marks belong to a letter. Alone, they are what is left of an emoji.
    let words = words.map(|word| word.trim_start_matches(is_combining_mark));
    let words = words.map(|word| word.trim_end_matches(is_emoji_mark));
    let words = words.filter(|word| !word.is_empty()).take(MOST_WORDS);
    words
        .map(|word| word.graphemes(true).take(LONGEST_WORD).collect())
        .chain([id.to_string()])
        .collect::<Vec<String>>()
        .join("-")
}

fn is_emoji_mark(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{20e3}')
}

/// The one spelling of all that a browser's address may have for a chosen slug.
pub fn normalise(slug: &str) -> String {
    percent_decode_str(slug).decode_utf8_lossy().trim().trim_matches('/').nfc().collect()
}

/// `None` for what [`make`] gives no article, such as a path or the month in `2019-05`.
pub fn article_id(slug: &str) -> Option<i64> {
    let digits = slug.rsplit('-').next().filter(|_| !slug.contains('/'))?;
    digits.starts_with(|c| matches!(c, '1'..='9')).then(|| digits.parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_has_the_words_of_the_title_and_leads_back() {
        for (title, slug) in [
            ("What's a Märzen, 2016?", "whats-a-marzen-2016-7"),
            ("缓存 / C++", "缓存-c-7"),
            ("नमस्ते दोस्तों", "नमस्ते-दोस्तों-7"),
            ("น้ำขึ้น ❤️ 1️⃣", "น้ําขึ้น-1-7"),
            ("???", "7"),
        ] {
            assert_eq!((make(title, 7).as_str(), article_id(slug)), (slug, Some(7)));
        }
    }

    #[test]
    fn what_was_never_made_has_no_number() {
        for slug in ["2019-05", "tag/top-10", "page/2", "c-+7", "tides", ""] {
            assert_eq!(article_id(slug), None, "{slug}");
        }
    }
}
