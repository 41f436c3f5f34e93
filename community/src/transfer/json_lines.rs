//! Reads records that stand one on a line, or in one JSON array.

use std::{
    fmt,
    io::{BufRead, Read},
    path::Path,
};

use anyhow::{Context, Result, anyhow};
use serde::{
    Deserializer,
    de::{Error, SeqAccess, Visitor},
};
use serde_json::value::RawValue;

use super::{
    input::{Input, Position},
    record::Record,
    spool::{Sorter, Spools},
    values::without_position,
};

/// Room for the largest image in Base64.
const LONGEST_RECORD: usize = 16 << 20;
const MOST_WARNINGS: usize = 20;

/// A field that no record has, and the first line that it is on.
pub struct UnknownField {
    name: String,
    line: u64,
}

struct Reader {
    sorter: Sorter,
    position: Position,
    unknown_fields: Vec<UnknownField>,
}

/// Reads a file, plain or compressed, or with `-` standard input. Also gives a warning for each unknown field.
pub fn read_file(path: &Path) -> Result<(Spools, Vec<String>)> {
    let (spools, unknown) = read(Input::open(path)?)?;
    Ok((spools, unknown.iter().map(ToString::to_string).collect()))
}

/// Reads records that this release has written.
pub fn read_stream(bytes: impl Read + 'static) -> Result<Spools> {
    read(Input::new(bytes)).map(|(spools, _)| spools)
}

fn read(mut input: Input) -> Result<(Spools, Vec<UnknownField>)> {
    let position = input.position();
    let mut reader = Reader { sorter: Sorter::new()?, position, unknown_fields: Vec::new() };
    if first_character(&mut input).context("line 1: it cannot be read")? == Some(b'[') {
        reader.array(input)?;
    } else {
        reader.lines(input)?;
    }
    Ok((reader.sorter.finish()?, reader.unknown_fields))
}

fn first_character(input: &mut Input) -> Result<Option<u8>> {
    loop {
        match input.fill_buf()?.first() {
            Some(byte) if byte.is_ascii_whitespace() => input.consume(1),
            first => return Ok(first.copied()),
        }
    }
}

impl Reader {
    fn lines(&mut self, mut input: Input) -> Result<()> {
        let mut line = String::new();
        loop {
            let number = self.position.line();
            self.position.allow(LONGEST_RECORD);
            line.clear();
            let unreadable = || format!("line {number}: it cannot be read");
            if input.read_line(&mut line).with_context(unreadable)? == 0 {
                return Ok(());
            }
            // Files that were joined have a byte order mark each.
            let json = line.trim_start_matches('\u{feff}').trim();
            if !json.is_empty() {
                self.add(number, json)?;
            }
        }
    }

    fn array(&mut self, input: Input) -> Result<()> {
        let (mut json, mut refusal) = (serde_json::Deserializer::from_reader(input), None);
        self.position.allow(LONGEST_RECORD);
        let outcome = json.deserialize_seq(Elements { reader: self, refusal: &mut refusal });
        outcome.and_then(|()| json.end()).map_err(|error| {
            let cause = without_position(&error);
            refusal.unwrap_or_else(|| anyhow!("line {}: {cause}", self.position.line()))
        })
    }

    fn add(&mut self, line: u64, json: &str) -> Result<()> {
        let unknown = &mut self.unknown_fields;
        let note = |name: String| {
            if unknown.len() < MOST_WARNINGS && unknown.iter().all(|it| it.name != name) {
                unknown.push(UnknownField { name, line });
            }
        };
        let refusal = |problem: String| anyhow!("line {line}: {problem}");
        let record = Record::parse(json, note).map_err(refusal)?;
        let index = record.type_index();
        record.into_row(0, |_| true).map_err(|error| refusal(error.to_string()))?;
        self.sorter.add_json(index, line, json)
    }
}

struct Elements<'a> {
    reader: &'a mut Reader,
    refusal: &'a mut Option<anyhow::Error>,
}

impl<'de> Visitor<'de> for Elements<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        while let Some(json) = elements.next_element::<Box<RawValue>>()? {
            let line = self.reader.position.line() - json.get().matches('\n').count() as u64;
            if let Err(error) = self.reader.add(line, &json.get().replace(['\r', '\n'], " ")) {
                *self.refusal = Some(error);
                return Err(A::Error::custom("refused"));
            }
            self.reader.position.allow(LONGEST_RECORD);
        }
        Ok(())
    }
}

impl fmt::Display for UnknownField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.escape_debug().to_string();
        write!(
            f,
            "line {}: the field `{name:.100}` is unknown, and is ignored throughout",
            self.line
        )
    }
}
