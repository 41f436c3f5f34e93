//! What slugs, handles and search all need to know of letters.

use unicode_normalization::UnicodeNormalization;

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

/// No name that starts with `prefix` sorts after this.
pub fn last_with(prefix: &str) -> String {
    format!("{prefix}{}", char::MAX)
}
