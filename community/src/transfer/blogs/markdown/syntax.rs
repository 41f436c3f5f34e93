//! Reads front matter and configuration files: YAML, TOML or JSON.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, Result, anyhow, bail, ensure};
use freshet_host::invisible;
use serde_json::Value;
use serde_saphyr::DuplicateKeyPolicy;

use super::fields::Fields;
use crate::transfer::input::Input;

const LONGEST_FILE: usize = 16 << 20;

/// Fails with a line and a cause.
type Parser = fn(&str) -> Result<Value, (usize, String)>;

pub struct Page {
    pub front_matter: Option<Fields>,
    pub body: String,
    /// Names the invisible character that was read as a space, since nothing parsed otherwise.
    pub mended: Option<String>,
}

pub fn read_text(path: &Path) -> Result<String> {
    let (mut input, mut bytes) = (Input::new(File::open(path)?), Vec::new());
    input.position().allow(LONGEST_FILE);
    input.read_to_end(&mut bytes)?;
    let text = String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        anyhow!("line {}: it is not UTF-8", before.split(|byte| *byte == b'\n').count())
    })?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// `None` if its extension is of no syntax that is known.
pub fn read_config(file: &Path) -> Result<Option<Value>> {
    let parser: Parser = match file.extension().and_then(|it| it.to_str()) {
        Some("yml" | "yaml") => yaml,
        Some("toml") => toml,
        Some("json") => json,
        _ => return Ok(None),
    };
    let value = read_text(file).and_then(|text| parse(&text, 0, parser));
    let named = || format!("{} says what is published, so mend it first", file.display());
    value.map(Some).with_context(named)
}

pub fn read_page(file: &Path) -> Result<Page> {
    let text = read_text(file)?;
    let Some((source, lines_before, parser, body)) = split(&text)? else {
        return Ok(Page { front_matter: None, body: text, mended: None });
    };
    let group = |source: &str| {
        let value = parse(source, lines_before, parser)?;
        let cause = hint(source, lines_before, 1).unwrap_or_else(|| {
            format!("line {}: its front matter is not a list of names and values", lines_before + 1)
        });
        ensure!(value.is_object() || value.is_null(), cause);
        Ok(value)
    };
    let (value, mended) = match group(source) {
        Ok(value) => (value, None),
        Err(error) => match group(&with_plain_spaces(source)) {
            Ok(value) => (value, Some(error.to_string())),
            Err(_) => return Err(error),
        },
    };
    let body = body.trim_start_matches('\n').to_owned();
    Ok(Page { front_matter: Some(Fields::of(&value)), body, mended })
}

/// The front matter, the number of lines before it, its parser, and the body.
fn split(text: &str) -> Result<Option<(&str, usize, Parser, &str)>> {
    let lines_before = |rest: &str| text[..text.len() - rest.len()].matches('\n').count();
    let start = text.trim_start();
    if start.strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"')) {
        let mut values = serde_json::Deserializer::from_str(start).into_iter::<Value>();
        let is_whole = matches!(values.next(), Some(Ok(_)));
        let (source, body) =
            start.split_at(if is_whole { values.byte_offset() } else { start.len() });
        return Ok(Some((source, lines_before(start), json, body)));
    }
    let (fence, rest) = start.split_once('\n').unwrap_or((start, ""));
    let fence = fence.trim_end();
    let parser: Parser = match fence {
        "---" => yaml,
        "+++" => toml,
        _ => return Ok(None),
    };
    let is_end =
        |line: &str| line.trim_end() == fence || (fence, line.trim_end()) == ("---", "...");
    let length = rest.split_inclusive('\n').take_while(|it| !is_end(it)).map(str::len).sum();
    let (source, end) = rest.split_at(length);
    if end.is_empty() {
        bail!("line {}: its front matter has no closing {fence}", lines_before(rest));
    }
    Ok(Some((source, lines_before(rest), parser, end.split_once('\n').map_or("", |(_, it)| it))))
}

fn parse(source: &str, lines_before: usize, parser: Parser) -> Result<Value> {
    parser(source).map_err(|(line, cause)| {
        let is_to_blame = parser(&with_plain_spaces(source)).is_ok();
        match hint(source, lines_before, line).filter(|_| is_to_blame) {
            Some(hint) => anyhow!(hint),
            None => anyhow!("line {}: {cause:.200}", lines_before + line),
        }
    })
}

/// Names the invisible character nearest to `line`, since a parser may notice it lines later.
fn hint(source: &str, lines_before: usize, line: usize) -> Option<String> {
    let hints = source.lines().zip(1..).filter_map(|(it, at)| Some((at, invisible::explain(it)?)));
    let (at, hint) = hints.min_by_key(|(at, _): &(usize, _)| (*at > line, at.abs_diff(line)))?;
    Some(format!("line {}: {hint}", lines_before + at))
}

fn with_plain_spaces(source: &str) -> String {
    let plain = |c: char| match invisible::explain(c.encode_utf8(&mut [0; 4])) {
        Some(_) => c.is_whitespace().then_some(' '),
        None => Some(c),
    };
    source.chars().filter_map(plain).collect()
}

fn yaml(source: &str) -> Result<Value, (usize, String)> {
    let options = serde_saphyr::options! {
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(source, options).map_err(|error| {
        (error.location().map_or(1, |at| at.line() as usize), without_position(&error.to_string()))
    })
}

fn json(source: &str) -> Result<Value, (usize, String)> {
    serde_json::from_str(source).map_err(|it| (it.line(), without_position(&it.to_string())))
}

fn toml(source: &str) -> Result<Value, (usize, String)> {
    let table = source.parse::<toml::Table>().map_err(|error| {
        let before = error.span().and_then(|span| source.get(..span.start)).unwrap_or_default();
        (before.matches('\n').count() + 1, error.message().to_owned())
    })?;
    Ok(from_toml(table.into()))
}

fn from_toml(value: toml::Value) -> Value {
    match value {
        toml::Value::Table(it) => it.into_iter().map(|(name, it)| (name, from_toml(it))).collect(),
        toml::Value::Array(items) => items.into_iter().map(from_toml).collect(),
        toml::Value::Datetime(time) => time.to_string().into(),
        plain => serde_json::to_value(plain).unwrap_or_default(),
    }
}

fn without_position(cause: &str) -> String {
    cause.split(" at line ").next().unwrap_or_default().to_owned()
}
