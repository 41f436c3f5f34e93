//! Parses a document, or says in a sentence why it cannot.
//!
//! async-graphql's own parser misreads valid documents, such as those with a surrogate pair in a string
//! or a space in a list type. So apollo-parser reads the text, and async-graphql is handed the tree.

use std::borrow::Cow;

use apollo_parser::{Lexer, Parser, Token, TokenKind};
use async_graphql::parser::{parse_query, types::ExecutableDocument};

use super::tree::{self, Positions};
use crate::error::{Error, Located};

pub(super) fn parse(text: &str) -> Result<ExecutableDocument, Located> {
    let mut text = Cow::Borrowed(text);
    let mut parsed = Parser::new(&text).parse();
    if parsed.errors().len() > 0 {
        text = without_descriptions(&text).into();
        parsed = Parser::new(&text).parse();
    }
    match parsed.errors().min_by_key(|error| error.index().wrapping_sub(error.is_eof().into())) {
        None => tree::convert(&text, &parsed.document()),
        // That parser also takes a few invalid documents with one meaning, such as `query Q() { a }`.
        Some(error) => parse_query(&text).map_err(|_| explain(&text, error)),
    }
}

fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    use TokenKind::{Comma, Comment, Eof, Whitespace};
    Lexer::new(text).flatten().filter(|it| !matches!(it.kind(), Whitespace | Comment | Comma | Eof))
}

/// Blanks the descriptions of operations, fragments and variables, which apollo-parser does not know yet.
fn without_descriptions(text: &str) -> String {
    let (mut blanked, mut copied, mut open) = (String::with_capacity(text.len()), 0, Vec::new());
    let (mut tokens, mut previous) = (tokens(text).peekable(), None);
    while let Some(token) = tokens.next() {
        follow_brackets(&mut open, &token);
        let next = tokens.peek().map_or("", Token::data);
        let is_in_place = match &open[..] {
            [] => ["query", "mutation", "subscription", "fragment"].contains(&next),
            [(b'(', _)] => next == "$" && previous != Some(TokenKind::Eq),
            _ => false,
        };
        if token.kind() == TokenKind::StringValue && is_in_place {
            blanked.push_str(&text[copied..token.index()]);
            blanked.extend(
                token.data().chars().map(|c| if matches!(c, '\n' | '\r') { c } else { ' ' }),
            );
            copied = token.index() + token.data().len();
        }
        previous = Some(token.kind());
    }
    blanked + &text[copied..]
}

/// Keeps the brackets that are open, with their places.
fn follow_brackets(open: &mut Vec<(u8, usize)>, token: &Token<'_>) {
    match *token.data().as_bytes() {
        [bracket @ (b'{' | b'[' | b'(')] => open.push((bracket, token.index())),
        [bracket] => _ = open.pop_if(|(opening, _)| closing(*opening) == char::from(bracket)),
        _ => {}
    }
}

fn closing(opening: u8) -> char {
    match opening {
        b'{' => '}',
        b'[' => ']',
        _ => ')',
    }
}

/// It never quotes the text, which may hold a password. The location says as much.
fn explain(text: &str, error: &apollo_parser::Error) -> Located {
    let (mut open, is_lexed) = (Vec::new(), Lexer::new(text).all(|token| token.is_ok()));
    tokens(text).for_each(|token| follow_brackets(&mut open, &token));
    if is_lexed && tokens(text).next().is_none() {
        return Error::bad_input(
            "the document is empty; send an operation, such as `{ __typename }`",
        )
        .into();
    }
    let (problem, index) = match open.last().filter(|_| is_lexed) {
        Some(&(opening, index)) => (
            format!("this `{}` is missing its closing `{}`", char::from(opening), closing(opening)),
            index,
        ),
        None => (in_plain_words(error.message()), error.index()),
    };
    Error::bad_input(format!("the document's syntax is wrong: {problem}"))
        .at(Positions::new(text).of(index))
}

fn in_plain_words(message: &str) -> String {
    let expectation = message.split([',', '"']).next().unwrap_or(message).trim();
    let (verb, object) = expectation.split_once(' ').unwrap_or((expectation, ""));
    let object = match object {
        "L_CURLY" | "a Selection Set" | "Selection Set" => "`{`",
        "R_CURLY" => "`}`",
        "R_PAREN" => "`)`",
        "R_BRACK" => "`]`",
        "COLON" => "`:`",
        "at least one Selection in Selection Set" => "a field",
        "a StringValue" | "definition" | "a definition" => "an operation or a fragment",
        other => other,
    };
    format!("{verb} {object}").to_lowercase()
}
