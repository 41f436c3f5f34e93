//! A file's text, which knows its line and refuses to be read into memory without bound.

use std::{
    cell::Cell,
    fs::File,
    io,
    io::{BufRead, BufReader, Read},
    path::Path,
    rc::Rc,
};

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub struct Input {
    text: BufReader<Box<dyn Read>>,
    position: Position,
}

/// How far an [`Input`] has been read. It can be asked while a parser holds the input.
#[derive(Clone, Default)]
pub struct Position(Rc<Counts>);

#[derive(Default)]
struct Counts {
    line_ends: Cell<u64>,
    bytes: Cell<usize>,
    limit: Cell<Option<usize>>,
}

impl Input {
    /// Opens a plain or compressed file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            return Ok(Self::new(io::stdin()));
        }
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        Ok(if is_compressed(path) { Self::new(MultiGzDecoder::new(file)) } else { Self::new(file) })
    }

    pub fn new(bytes: impl Read + 'static) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Self { text: BufReader::new(Box::new(text)), position: Position::default() }
    }

    pub fn position(&self) -> Position {
        self.position.clone()
    }
}

impl Position {
    pub fn line(&self) -> u64 {
        self.0.line_ends.get() + 1
    }

    /// Reading fails once it has gone this far from here.
    pub fn allow(&self, bytes: usize) {
        self.0.bytes.set(0);
        self.0.limit.set(Some(bytes));
    }
}

impl BufRead for Input {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let Counts { bytes, limit, .. } = &*self.position.0;
        match limit.get().filter(|limit| bytes.get() > *limit) {
            Some(limit) => Err(io::Error::other(format!("it has more than {limit} bytes"))),
            None => self.text.fill_buf(),
        }
    }

    fn consume(&mut self, amount: usize) {
        let Counts { line_ends, bytes, .. } = &*self.position.0;
        let ends = self.text.buffer().iter().take(amount).filter(|byte| **byte == b'\n').count();
        line_ends.update(|count| count + ends as u64);
        bytes.update(|count| count + amount);
        self.text.consume(amount);
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let amount = self.fill_buf()?.read(buffer)?;
        self.consume(amount);
        Ok(amount)
    }
}

/// Whether its name ends in `.gz`.
pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}
