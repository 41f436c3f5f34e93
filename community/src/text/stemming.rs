//! The spellings under which a word is found. Two words match if they have one in common.

use std::{str::FromStr, sync::LazyLock};

use freshet_host::Result;
use frostem::{Algorithm, Stemmer};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::text::words::fold;

/// Letters that one keyboard has in place of another, or that differ only by their place in a word.
const ALIKE: [(&str, char); 12] = [
    ("ىیێ", 'ي'),
    ("ةہۀ", 'ه'),
    ("ک", 'ك'),
    ("ٱ", 'ا'),
    ("ך", 'כ'),
    ("ם", 'מ'),
    ("ן", 'נ'),
    ("ף", 'פ'),
    ("ץ", 'צ'),
    ("ґ", 'г'),
    ("ə", 'e'),
    ("\u{901}", '\u{902}'),
];
/// What German, the Nordic languages and Serbian write where these cannot be typed.
const DIGRAPHS: [(char, &str); 6] =
    [('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('å', "aa"), ('ø', "oe"), ('đ', "dj")];

/// A Snowball stemmer, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Language(Option<Algorithm>);

impl FromStr for Language {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.eq_ignore_ascii_case("none") {
            return Ok(Self(None));
        }
        Algorithm::from_name(name).map(|it| Self(Some(it))).map_err(|_| {
            let names = Vec::from_iter(Algorithm::all().iter().map(|it| it.name()));
            format!("use none, or one of {}", names.join(", "))
        })
    }
}

impl Language {
    /// As `--search-language` takes it.
    pub fn name(self) -> &'static str {
        self.0.map_or("none", |it| it.name())
    }

    /// The forms of a word in lower case, without repeats. The first is its stem.
    pub(crate) fn forms(self, word: &str) -> Vec<String> {
        let mut spellings = vec![word.to_owned()];
        if !word.is_ascii() {
            let typed =
                DIGRAPHS.iter().fold(word.to_owned(), |word, (it, by)| word.replace(*it, by));
            spellings.extend([loose(word), typed]);
        }
        let stemmer = self.0.map(Stemmer::new);
        let stems = spellings.iter().filter_map(|it| Some(loose(&stemmer.as_ref()?.stem(it))));
        let mut forms = Vec::new();
        for form in stems.chain(spellings.iter().map(|it| loose(it))) {
            if !form.is_empty() && !forms.contains(&form) {
                forms.push(form);
            }
        }
        // It may have been nothing but marks.
        forms.extend(forms.is_empty().then(|| word.to_owned()));
        forms
    }
}

/// In lower case, without the marks that readers leave out, and with one letter for those that are alike.
pub fn loose(text: &str) -> String {
    // The marks of Japanese, Thai and Lao are always typed.
    static OPTIONAL: LazyLock<Regex> = LazyLock::new(|| {
        let marks = r"\p{Mn}&&[\p{Diacritic}\p{Arabic}\p{Hebrew}\p{Syriac}\p{Inherited}]--[\x{3099}\x{309a}\p{Thai}\p{Lao}]";
        Regex::new(&format!(
            r"[[{marks}]\p{{Default_Ignorable_Code_Point}}\x{{640}}\x{{2b9}}-\x{{2bf}}]"
        ))
        .expect("a pattern")
    });
    static HAS_ASCII_FORM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\p{Latin}\p{Nd}--\p{ASCII}]").expect("a pattern"));

    let folded = fold(text);
    if folded.is_ascii() {
        return folded;
    }
    let letter = |c: char| match c {
        // Katakana becomes hiragana.
        'ァ'..='ヶ' => char::from_u32(u32::from(c) - 0x60).unwrap_or(c),
        _ => ALIKE.iter().find(|(these, _)| these.contains(c)).map_or(c, |(_, one)| *one),
    };
    let bare: String =
        OPTIONAL.replace_all(&String::from_iter(folded.nfd()), "").nfc().map(letter).collect();
    HAS_ASCII_FORM
        .replace_all(&bare, |it: &regex::Captures| deunicode::deunicode(&it[0]).to_lowercase())
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::segmentation::lower;

    fn is_match(language: &str, written: &str, typed: &str) -> bool {
        let forms = |word| language.parse::<Language>().unwrap().forms(&lower(word));
        forms(written).iter().any(|it| forms(typed).contains(it))
    }

    #[test]
    fn a_word_is_found_as_readers_type_it() {
        for (written, typed) in [
            ("Łódź", "lodz"),
            ("Ærø", "aero"),
            ("Tromsø", "tromsoe"),
            ("Müller", "mueller"),
            ("Müller", "muller"),
            ("Đà", "da"),
            ("Þór", "thor"),
            ("œuvre", "oeuvre"),
            ("Diyarbakır", "DIYARBAKIR"),
            ("İzmir", "izmir"),
            ("Hawaiʻi", "hawaii"),
            ("ΟΔΌΣ", "οδος"),
            ("ёлка", "елка"),
            ("שָׁלוֹם", "שלום"),
            ("مُحَمَّد", "محمد"),
            ("أحمد", "احمد"),
            ("مدرسة", "مدرسه"),
            ("كتـــاب", "کتاب"),
            ("می\u{200c}روم", "ميروم"),
            ("۱۴۰۲", "1402"),
            ("ज़रूर", "जरूर"),
            ("ネコ", "ねこ"),
            ("co\u{ad}operate", "cooperate"),
        ] {
            assert!(is_match("none", written, typed), "{written} as {typed}");
        }
    }

    #[test]
    fn marks_that_tell_words_apart_stay() {
        for (one, other) in [("はは", "ばば"), ("ม้า", "มา"), ("कम", "काम"), ("c++", "c")]
        {
            assert!(!is_match("english", one, other), "{one} and {other}");
        }
    }

    #[test]
    fn stems_are_those_of_the_language() {
        for (language, written, typed) in [
            ("english", "qubits", "qubit"),
            ("German", "Häuser", "haus"),
            ("french", "aimées", "aimer"),
            ("russian", "красный", "красная"),
        ] {
            assert!(
                is_match(language, written, typed) && !is_match("none", written, typed),
                "{written}"
            );
        }
    }
}
