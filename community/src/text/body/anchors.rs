//! Gives each heading an id, puts a prefix before every id, and makes the links to them follow.
//!
//! The prefix keeps a body from taking an id of the page around it, or of another body there.

use comrak::Anchorizer;
use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use super::pieces::{Element, Piece, heading_level};

#[derive(Serialize, Deserialize)]
pub struct Heading {
    pub level: i32,
    pub text: String,
    pub anchor: String,
}

/// The ids that have been given, without their prefix.
#[derive(Default)]
struct Targets {
    by_name: HashMap<String, String>,
    /// Each generator has its own idea of a heading's id, but they agree on its letters and digits.
    by_letters: HashMap<String, String>,
}

pub fn assign(pieces: &mut [Piece], prefix: &str) -> Vec<Heading> {
    let mut targets = Targets::default();
    elements(pieces).for_each(|element| targets.keep_written_id(element));

    let (mut headings, mut anchorizer) = (Vec::new(), Anchorizer::new());
    for at in 0..pieces.len() {
        let [Piece::Start(element), rest @ ..] = &mut pieces[at..] else { continue };
        let Some(level) = heading_level(&element.name) else { continue };
        let text = text_of_heading(rest);
        let id = element.get("id").map(str::to_owned).unwrap_or_else(|| {
            loop {
                let id = anchorizer.anchorize(&text);
                if !id.is_empty() && targets.add(&id, &id) {
                    break id;
                }
            }
        });
        element.set("id", &id);
        targets.by_letters.entry(letters(&text)).or_insert_with(|| id.clone());
        headings.push(Heading { level, text, anchor: format!("{prefix}{id}") });
    }

    for element in elements(pieces) {
        if let Some(id) = element.get("id") {
            element.set("id", &format!("{prefix}{id}"));
        }
        // A link to something that the body lacks may be meant for the page.
        if let Some(id) = element.get("href").and_then(|it| targets.find(it.strip_prefix('#')?)) {
            element.set("href", &format!("#{prefix}{id}"));
        }
    }
    headings
}

impl Targets {
    /// Returns whether the name was free.
    fn add(&mut self, name: &str, id: &str) -> bool {
        let is_free = !name.is_empty() && !self.by_name.contains_key(name);
        if is_free {
            self.by_name.insert(name.to_owned(), id.to_owned());
            self.by_letters.entry(letters(name)).or_insert_with(|| id.to_owned());
        }
        is_free
    }

    /// An anchor's `name` is the old way to write its id. Only the first use of either counts.
    fn keep_written_id(&mut self, element: &mut Element) {
        for name in [element.take("id"), element.take("name")].into_iter().flatten() {
            let id = element.get("id").unwrap_or(&name).to_owned();
            if self.add(&name, &id) {
                element.set("id", &id);
            }
        }
    }

    fn find(&self, fragment: &str) -> Option<&String> {
        let decoded = percent_decode_str(fragment).decode_utf8_lossy();
        let loosely = || self.by_letters.get(&Some(letters(&decoded)).filter(|it| !it.is_empty())?);
        self.by_name.get(fragment).or_else(|| self.by_name.get(&*decoded)).or_else(loosely)
    }
}

fn elements(pieces: &mut [Piece]) -> impl Iterator<Item = &mut Element> {
    pieces.iter_mut().filter_map(|it| if let Piece::Start(it) = it { Some(it) } else { None })
}

fn text_of_heading(pieces: &[Piece]) -> String {
    let text = pieces.iter().map_while(|piece| match piece {
        Piece::Text(text) => Some(&**text),
        Piece::Start(element) if &element.name == "br" => Some(" "),
        Piece::Start(Element { name, .. }) | Piece::End(name) => {
            heading_level(name).is_none().then_some("")
        }
    });
    text.collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
