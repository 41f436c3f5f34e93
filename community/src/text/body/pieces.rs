//! HTML as a flat run of tags and text.

use std::{
    cell::{Cell, RefCell},
    fmt::Write,
};

use html_escape::{encode_double_quoted_attribute, encode_text};
use html5ever::{
    LocalName,
    tendril::StrTendril,
    tokenizer::{
        BufferQueue, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
        states::RawKind,
    },
};

pub enum Piece {
    Start(Element),
    End(LocalName),
    Text(StrTendril),
}

pub struct Element {
    pub name: LocalName,
    attributes: Vec<(LocalName, StrTendril)>,
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), attributes: Vec::new() }
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == attribute).map(|(_, value)| &**value)
    }

    pub fn take(&mut self, attribute: &str) -> Option<StrTendril> {
        let at = self.attributes.iter().position(|(name, _)| name == attribute)?;
        let (_, value) = self.attributes.remove(at);
        Some(value)
    }

    pub fn set(&mut self, attribute: &str, value: &str) {
        match self.attributes.iter_mut().find(|(name, _)| name == attribute) {
            Some((_, old)) => *old = value.into(),
            None => self.attributes.push((attribute.into(), value.into())),
        }
    }

    pub fn has_class(&self, class: &str) -> bool {
        self.get("class").is_some_and(|all| all.split_ascii_whitespace().any(|it| it == class))
    }
}

impl Piece {
    pub fn write(&self, html: &mut String) {
        match self {
            Self::Start(Element { name, attributes }) => {
                let _ = write!(html, "<{name}");
                for (name, value) in attributes {
                    let _ =
                        write!(html, " {name}=\"{}\"", encode_double_quoted_attribute(&**value));
                }
                html.push('>');
            }
            Self::End(name) => _ = write!(html, "</{name}>"),
            Self::Text(text) => html.push_str(&encode_text(&**text)),
        }
    }
}

/// 1 to 6 for `h1` to `h6`.
pub fn heading_level(name: &str) -> Option<i32> {
    name.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
}

/// Leaves out comments, and what a browser does not show of scripts, styles and frames.
pub fn split(html: &str) -> Vec<Piece> {
    let (tokenizer, input) =
        (Tokenizer::new(Collector::default(), TokenizerOpts::default()), BufferQueue::default());
    input.push_back(html.into());
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.pieces.take()
}

/// The HTML after `edit` has had each of its elements.
pub fn edit_elements(html: &str, edit: impl Fn(&mut Element)) -> String {
    let mut edited = String::with_capacity(html.len());
    for mut piece in split(html) {
        if let Piece::Start(element) = &mut piece {
            edit(element);
        }
        piece.write(&mut edited);
    }
    edited
}

#[derive(Default)]
struct Collector {
    pieces: RefCell<Vec<Piece>>,
    is_unseen: Cell<bool>,
}

impl TokenSink for Collector {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let piece = match token {
            Token::CharacterTokens(text) if !self.is_unseen.get() => Piece::Text(text),
            Token::TagToken(tag) if tag.kind == TagKind::EndTag => Piece::End(tag.name),
            Token::TagToken(tag) => {
                let attributes = tag.attrs.into_iter().map(|it| (it.name.local, it.value));
                Piece::Start(Element { name: tag.name, attributes: attributes.collect() })
            }
            _ => return TokenSinkResult::Continue,
        };
        let is_raw = |it: &Element| matches!(&*it.name, "script" | "style" | "iframe");
        self.is_unseen.set(matches!(&piece, Piece::Start(element) if is_raw(element)));
        self.pieces.borrow_mut().push(piece);
        // Without this, the text inside would be taken for tags that the sanitiser has passed.
        match self.is_unseen.get() {
            true => TokenSinkResult::RawData(RawKind::Rawtext),
            false => TokenSinkResult::Continue,
        }
    }
}
