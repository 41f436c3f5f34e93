//! Splits text into the words that search matches, in the same way for every database.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::text::words::is_unspaced;

/// Words that stand together. Finding `whole` is as good as finding them all.
pub struct Group<'a> {
    pub words: Vec<&'a str>,
    pub whole: Option<&'a str>,
}

/// Lower case, with compatibility forms unified. Accents stay, since stemmers need them.
pub fn lower(text: &str) -> String {
    match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => text.nfkc().flat_map(char::to_lowercase).collect(),
    }
}

/// The words to index. Text that is matched inside its words gives each character and each pair.
pub fn of_document(lowered: &str) -> impl Iterator<Item = &str> {
    let groups = groups(lowered, |run| characters(run, 1).chain(characters(run, 2)).collect());
    groups.flat_map(|group| group.words.into_iter().chain(group.whole))
}

/// The words to look for. Pairs suffice, so a single character is used only where it stands alone.
pub fn of_query(lowered: &str) -> impl Iterator<Item = Group<'_>> {
    groups(lowered, |run| characters(run, run.chars().count().clamp(1, 2)).collect())
}

type Pieces = for<'a> fn(&'a str) -> Vec<&'a str>;

fn groups(text: &str, pieces: Pieces) -> impl Iterator<Item = Group<'_>> {
    runs(text, is_unspaced).flat_map(move |(run, is_unspaced)| {
        let unspaced = is_unspaced.then(|| Group { words: pieces(run), whole: None });
        unspaced.into_iter().chain(spaced(if is_unspaced { "" } else { run }, pieces))
    })
}

fn spaced(run: &str, pieces: Pieces) -> impl Iterator<Item = Group<'_>> {
    run.unicode_word_indices().map(move |(start, word)| {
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
            .split(|c| matches!(c, '\'' | '’' | ':' | '_') || c == '.' && !is_number)
            .filter(|part| !part.is_empty());
        if !word.contains(is_hangul) {
            return Group { words: parts.collect(), whole: version_in(word) };
        }
        // Korean joins its particles to the word before them.
        let split = |(run, is_hangul)| if is_hangul { pieces(run) } else { vec![run] };
        Group {
            words: parts.flat_map(|it| runs(it, is_hangul)).flat_map(split).collect(),
            whole: Some(word),
        }
    })
}

/// `1.2.3` in `v1.2.3`.
fn version_in(word: &str) -> Option<&str> {
    let number = word.trim_start_matches(|c: char| !c.is_ascii_digit());
    Some(number).filter(|it| it.len() < word.len() && it.contains('.'))
}

fn is_hangul(c: char) -> bool {
    matches!(c, '\u{ac00}'..='\u{d7a3}')
}

/// Stretches of text whose characters all pass a test or all fail it, each with which.
fn runs(mut text: &str, test: fn(char) -> bool) -> impl Iterator<Item = (&str, bool)> {
    std::iter::from_fn(move || {
        let kind = test(text.chars().next()?);
        let (run, rest) = text.split_at(text.find(|c| test(c) != kind).unwrap_or(text.len()));
        text = rest;
        Some((run, kind))
    })
}

fn characters(run: &str, width: usize) -> impl Iterator<Item = &str> {
    let offsets = move || run.char_indices().map(|(offset, _)| offset).chain([run.len()]);
    offsets().zip(offsets().skip(width)).map(|(start, end)| &run[start..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(text: &str) -> String {
        Vec::from_iter(of_query(&lower(text)).flat_map(|it| it.words)).join(" ")
    }

    #[test]
    fn words_lose_case_and_syntax() {
        let words = asked("Café \"NOT\" c++, C# a+b node.js 3.2 ＩＰＡ Weißbier* -x");
        assert_eq!(words, "café not c++ c# a b node js 3.2 ipa weißbier x");
    }

    #[test]
    fn chinese_and_korean_are_indexed_by_characters_and_pairs() {
        let indexed = |text| Vec::from_iter(of_document(text)).join(" ");
        assert_eq!(indexed("用缓存redis"), "用 缓 存 用缓 缓存 redis");
        assert_eq!(indexed("tv에서"), "tv 에 서 에서 tv에서");
        assert_eq!(asked("缓存层 酒 서울역"), "缓存 存层 酒 서울 울역");
    }
}
