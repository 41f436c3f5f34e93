//! Names the characters that a parser trips over and an editor does not show.

/// A clause to add to the message about a line that failed to parse, if it has such a character.
pub fn explain(line: &str) -> Option<String> {
    line.chars().zip(1..).find_map(|(character, column)| {
        let (name, code) = (name(character)?, u32::from(character));
        let remedy = if character.is_whitespace() { "type a plain space" } else { "delete it" };
        Some(format!("column {column} has {name} (U+{code:04X}); {remedy}"))
    })
}

fn name(character: char) -> Option<&'static str> {
    Some(match character {
        ' ' | '\t' | '\n' | '\r' => return None,
        '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
        '\u{ad}' => "a soft hyphen",
        '\u{200b}' => "a zero-width space",
        '\u{200c}' | '\u{200d}' | '\u{2060}' => "a zero-width joiner or non-joiner",
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "a mark of writing direction"
        }
        '\u{2028}' | '\u{2029}' => "a line or paragraph separator",
        '\u{3000}' => "an ideographic space",
        '\u{feff}' => "a byte order mark",
        other if other.is_control() => "a control character",
        other if other.is_whitespace() => "a typographic space",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::explain;

    #[test]
    fn only_a_character_that_cannot_be_seen_is_named() {
        assert_eq!(
            explain("é:\u{a0}x").as_deref(),
            Some("column 3 has a no-break space (U+00A0); type a plain space")
        );
        assert_eq!(
            explain("\u{200b}a = 1").as_deref(),
            Some("column 1 has a zero-width space (U+200B); delete it")
        );
        assert_eq!(explain("\ttitle = \"潮汐 🌊\"\r"), None);
    }
}
