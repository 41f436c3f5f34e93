//! Splits text into the words that search matches, in the same way for every database.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

/// Lower case, with compatibility forms unified and without the accents of Latin, Greek and Cyrillic.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let unaccented = text.nfkd().filter(|c| !matches!(c, '\u{300}'..='\u{36f}'));
    unaccented
        .flat_map(char::to_lowercase)
        .map(|c| if c == 'ς' { 'σ' } else { c })
        .nfc()
        .collect::<String>()
        .replace('ß', "ss")
}

/// Whether a character is of a script that puts no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{323af}')
}

/// The words to index: unspaced text gives each character and each pair of neighbours.
pub fn of_document(folded: &str) -> Vec<&str> {
    let pieces = |run| characters(run, 1).chain(characters(run, 2));
    runs(folded)
        .flat_map(|run| pieces(unspaced(run).unwrap_or_default()).chain(spaced(run)))
        .collect()
}

/// The words to look for. Pairs suffice, so a single character is used only where it stands alone.
pub fn of_query(folded: &str) -> Vec<&str> {
    let pieces = |run: &'_ str| run.chars().count().clamp(1, 2);
    runs(folded)
        .flat_map(|run| {
            characters(unspaced(run).unwrap_or_default(), pieces(run)).chain(spaced(run))
        })
        .collect()
}

fn unspaced(run: &str) -> Option<&str> {
    run.starts_with(is_unspaced).then_some(run)
}

/// Stretches of text that are wholly unspaced or wholly not.
fn runs(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let kind = is_unspaced(text.chars().next()?);
        let (run, rest) =
            text.split_at(text.find(|c| is_unspaced(c) != kind).unwrap_or(text.len()));
        text = rest;
        Some(run)
    })
}

fn characters(run: &str, width: usize) -> impl Iterator<Item = &str> {
    let offsets = move || run.char_indices().map(|(offset, _)| offset).chain([run.len()]);
    offsets().zip(offsets().skip(width)).map(|(start, end)| &run[start..end])
}

fn spaced(run: &str) -> impl Iterator<Item = &str> {
    let run = if unspaced(run).is_some() { "" } else { run };
    run.unicode_word_indices().flat_map(move |(start, word)| {
        // `c++` and `c#` are not `c`, but `a+b` is two plain words.
        let after = &run[start + word.len()..];
        let rest = after.trim_start_matches(['+', '#']);
        let signs = if rest.starts_with(char::is_alphabetic) {
            0
        } else {
            (after.len() - rest.len()).min(2)
        };
        // `3.2` is one word, while `node.js` and `brewer's` can be found by their parts.
        let is_number = word.starts_with(|c: char| c.is_ascii_digit());
        let parts = run[start..start + word.len() + signs]
            .split(move |c| matches!(c, '\'' | '’' | ':' | '_') || c == '.' && !is_number);
        parts.filter(|part| !part.is_empty())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_lose_case_accents_and_syntax() {
        let text = fold("Café \"NOT\" c++, C# a+b node.js 3.2 ＩＰＡ Weißbier* -x");
        assert_eq!(
            of_query(&text),
            ["cafe", "not", "c++", "c#", "a", "b", "node", "js", "3.2", "ipa", "weissbier", "x"]
        );
    }

    #[test]
    fn chinese_is_indexed_by_characters_and_pairs() {
        assert_eq!(of_document("用缓存redis"), ["用", "缓", "存", "用缓", "缓存", "redis"]);
        assert_eq!(of_query("缓存层 酒"), ["缓存", "存层", "酒"]);
    }
}
