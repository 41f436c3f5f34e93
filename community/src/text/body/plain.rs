//! The words that a reader sees.

use super::{
    Format,
    format::{markdown_to_html, markup},
    pieces,
    pieces::{Element, Piece, heading_level},
};
use crate::text::words;

const EXCERPT_CHARACTERS: usize = 200;
const WORDS_PER_MINUTE: usize = 230;

/// These can be in the middle of a word. Any other tag parts two.
const INLINE: [&str; 27] = [
    "a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em",
    "font", "i", "ins", "kbd", "mark", "s", "small", "span", "strike", "strong", "sub", "sup", "u",
    "wbr",
];

/// A body's text, with single spaces between its words.
pub struct PlainText {
    pub whole: String,
    /// Without headings, code, captions and footnotes, which make a poor excerpt.
    prose: String,
}

impl PlainText {
    pub fn new(body: &str, format: Format) -> Self {
        // Only tags that were written by hand can be costly to split, and most bodies have none.
        let html = match format.is_markdown() && !body.contains('<') {
            true => markdown_to_html(body).into(),
            false => markup(body, format),
        };
        let (mut whole, mut prose) = (String::new(), String::new());
        // The element whose content is no prose, and how many of its kind are open.
        let mut aside = None;
        for piece in pieces::split(&html) {
            let text = match &piece {
                Piece::Text(text) => &**text,
                Piece::Start(Element { name, .. }) | Piece::End(name) => {
                    if INLINE.contains(&&**name) { "" } else { " " }
                }
            };
            whole.push_str(text);
            if aside.is_none() {
                prose.push_str(text);
            }
            match (piece, &mut aside) {
                (Piece::Start(element), _) if &element.name == "img" => {
                    whole.extend([element.get("alt").unwrap_or_default(), " "]);
                }
                (Piece::Start(element), None) if is_aside(&element) => {
                    whole.push(' ');
                    aside = Some((element.name, 1));
                }
                (Piece::Start(element), Some((name, open))) if element.name == *name => *open += 1,
                (Piece::End(ended), Some((name, open))) if ended == *name => *open -= 1,
                _ => {}
            }
            aside.take_if(|(_, open)| *open == 0);
        }
        Self { whole: single_spaced(&whole), prose: single_spaced(&prose) }
    }

    /// The start of the prose, or else of the whole, cut after a word if there is one near the end.
    pub fn excerpt(&self) -> String {
        let text = if self.prose.is_empty() { &self.whole } else { &self.prose };
        let mut offsets = text.char_indices().map(|(at, _)| at).skip(EXCERPT_CHARACTERS - 1);
        let (Some(end), Some(_)) = (offsets.next(), offsets.next()) else { return text.clone() };
        let cut = text[..end].rfind(' ').filter(|space| *space > end * 3 / 4).unwrap_or(end);
        format!("{}…", &text[..cut])
    }

    pub fn reading_minutes(&self) -> i32 {
        // Chinese and Japanese have no spaces, and are read at about two characters to a word.
        let unspaced = self.whole.chars().filter(|c| words::is_unspaced(*c)).count() / 2;
        let words = self.whole.split(' ').count() + unspaced;
        words.div_ceil(WORDS_PER_MINUTE).try_into().unwrap_or(i32::MAX)
    }
}

fn is_aside(element: &Element) -> bool {
    matches!(&*element.name, "pre" | "figcaption")
        || heading_level(&element.name).is_some()
        || ["footnote-ref", "footnotes"].iter().any(|class| element.has_class(class))
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
