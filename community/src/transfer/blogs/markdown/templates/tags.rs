//! Finds the tags of Liquid, Hugo and Zola in a body, and pairs each opening one with its end.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashMap;
use regex::{Captures, Regex};

/// Whose tags a body has. In it, those of the others are only text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Liquid,
    Hugo,
    Zola,
    /// Where the generator is not known.
    Any,
    None,
}

const LIQUID: &str = r"
      \{%-?\s*raw\s*-?%\}\n? (?<raw>.*?) (?:\{%-?\s*endraw\s*-?%\}|\z)";
const HUGO: &str = r#"
      (?<open>\{\{[<%]) /\* (?<escaped>.*?) \*/ (?<close>[>%]\}\})
    | \{\{[<%]\s* (?<end>/\s*)? (?<shortcode>\w[\w./-]*?)
      (?<parameters>(?:\s (?:"(?:\\.|[^"\\])*"|`[^`]*`|[^"`{}])*? )?) (?<lone>/\s*)? [>%]\}\}"#;
const ZOLA: &str = r"
      (?<zola_open>\{[{%]) /\* (?<zola_escaped>.*?) \*/ (?<zola_close>[%}]\})
    | (?<before>\]\(|\]:\ ) @/(?<file>[^\s)]+)
    | \{\#\s .*? \#\}";
/// What Liquid and Zola have in common.
const BRACES: &str = r"
      \{%-?\s* (?<name>[\w-]+|\#) (?<arguments>(?:[^{}]|\{\{[^{}]*\}\})*?) -?%\}
    | \{\{-?\s* (?<value>[^{}]*?) \s*-?\}\}";

static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"(?s)(?:([\w-]+)\s*=\s*)?(?:"((?:\\.|[^"\\])*)"|`([^`]*)`|'([^']*)'|([^\s,]+))"#;
    Regex::new(pattern).expect("a pattern")
});

pub struct Tag<'a> {
    pub range: Range<usize>,
    pub kind: Kind<'a>,
    /// The index of the tag that ends it.
    pub end: Option<usize>,
}

pub enum Kind<'a> {
    /// What a generator writes out as it is.
    Literal(String),
    Call {
        name: &'a str,
        arguments: &'a str,
        is_liquid: bool,
    },
    End,
    /// `{{ site.url }}`.
    Value(&'a str),
    /// Zola's `](@/posts/tides.md)`.
    Link {
        before: &'a str,
        file: &'a str,
    },
}

pub fn find(body: &str, dialect: Dialect) -> Vec<Tag<'_>> {
    let Some(pattern) = pattern(dialect) else { return Vec::new() };
    let (mut tags, mut open) = (Vec::<Tag>::new(), HashMap::<&str, Vec<usize>>::default());
    for found in pattern.captures_iter(body) {
        let part = |name| found.name(name).map(|part| part.as_str());
        // Zola ends every call with a bare `end`, so those all wait under the empty name.
        let ended =
            part("end").and(part("shortcode")).or_else(|| part("name")?.strip_prefix("end"));
        let opening = ended.and_then(|name| open.get_mut(name)?.pop());
        let kind = match opening {
            Some(opening) => {
                tags[opening].end = Some(tags.len());
                Kind::End
            }
            None if part("end").is_some() => Kind::Literal(found[0].to_owned()),
            None => kind(&found),
        };
        if let Kind::Call { name, arguments, .. } = kind
            && part("lone").or(part("value")).is_none()
        {
            let name = if arguments.starts_with('(') { "" } else { name };
            open.entry(name).or_default().push(tags.len());
        }
        tags.push(Tag { range: found.get_match().range(), kind, end: None });
    }
    tags
}

fn pattern(dialect: Dialect) -> Option<&'static Regex> {
    static PATTERNS: LazyLock<[(Dialect, Regex); 4]> = LazyLock::new(|| {
        let of =
            |parts: &[&str]| Regex::new(&format!("(?sx){}", parts.join("|"))).expect("a pattern");
        [
            (Dialect::Liquid, of(&[LIQUID, BRACES])),
            (Dialect::Hugo, of(&[HUGO])),
            (Dialect::Zola, of(&[ZOLA, BRACES])),
            (Dialect::Any, of(&[LIQUID, HUGO, ZOLA, BRACES])),
        ]
    });
    PATTERNS.iter().find(|(it, _)| *it == dialect).map(|(_, pattern)| pattern)
}

fn kind<'a>(found: &Captures<'a>) -> Kind<'a> {
    let part = |name| found.name(name).map(|part| part.as_str());
    if let Some((name, arguments)) = part("shortcode").zip(part("parameters")) {
        Kind::Call { name, arguments, is_liquid: false }
    } else if let Some((name, arguments)) = part("name").zip(part("arguments")) {
        Kind::Call { name, arguments, is_liquid: !arguments.starts_with('(') }
    } else if let Some((before, file)) = part("before").zip(part("file")) {
        Kind::Link { before, file }
    } else if let Some(value) = part("value") {
        let (name, arguments) = value.split_at(value.find('(').unwrap_or(0));
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        match is_name && arguments.ends_with(')') {
            true => Kind::Call { name, arguments, is_liquid: false },
            false => Kind::Value(value),
        }
    } else {
        Kind::Literal(found.iter().skip(1).flatten().map(|part| part.as_str()).collect())
    }
}

/// Those of one call, by their places and their names.
pub struct Arguments(Vec<(Option<String>, String)>);

impl Arguments {
    pub fn parse(text: &str) -> Self {
        let text = text.trim();
        let text = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(text);
        let argument = |found: Captures| {
            let value = found.iter().skip(2).flatten().next().map_or("", |it| it.as_str());
            let value =
                if found.get(2).is_some() { value.replace("\\\"", "\"") } else { value.into() };
            (found.get(1).map(|name| name.as_str().to_owned()), value)
        };
        Self(ARGUMENT.captures_iter(text).map(argument).collect())
    }

    pub fn named(&self, names: &[&str]) -> Option<&str> {
        let named = |name: &&str| self.0.iter().find(|(key, _)| key.as_deref() == Some(*name));
        names.iter().filter_map(named).map(|(_, value)| &**value).find(|value| !value.is_empty())
    }

    pub fn unnamed(&self) -> Vec<&str> {
        self.0.iter().filter(|(name, _)| name.is_none()).map(|(_, value)| &**value).collect()
    }

    /// The one of this name, or else the first that has none.
    pub fn main(&self, name: &str) -> Option<&str> {
        self.named(&[name]).or_else(|| self.unnamed().first().copied())
    }
}
