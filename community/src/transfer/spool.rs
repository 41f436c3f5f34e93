//! Sorts records by type into temporary files. So they may come in any order, from a pipe too, and
//! memory does not grow with them.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Seek, Write},
};

use anyhow::{Context, Result};

use super::record::{Record, TYPES};

pub const NO_ROOM: &str = "cannot write a temporary file; set TMPDIR";

/// For each type, how many records it has and their file.
pub struct Sorter(Vec<(u64, BufWriter<File>)>);

/// Records that have been checked one by one, in the order in which they can be loaded.
pub struct Spools(pub(super) Vec<Spool>);

/// The records of one type, each after the number of its line.
pub struct Spool {
    pub index: usize,
    pub records: u64,
    file: File,
}

pub struct SpooledRecord {
    pub line: u64,
    pub bytes: usize,
    pub record: Record,
}

impl Sorter {
    pub fn new() -> Result<Self> {
        let new = |_| Ok((0, BufWriter::new(tempfile::tempfile().context(NO_ROOM)?)));
        TYPES.iter().map(new).collect::<Result<_>>().map(Self)
    }

    pub fn add(&mut self, line: u64, record: &Record) -> Result<()> {
        self.add_json(record.type_index(), line, &serde_json::to_string(record)?)
    }

    pub fn add_json(&mut self, index: usize, line: u64, json: &str) -> Result<()> {
        let (records, file) = &mut self.0[index];
        *records += 1;
        writeln!(file, "{line} {json}").context(NO_ROOM)
    }

    pub fn finish(self) -> Result<Spools> {
        let finish = |(index, (records, file)): (usize, (u64, BufWriter<File>))| {
            Ok(Spool { index, records, file: file.into_inner().context(NO_ROOM)? })
        };
        self.0.into_iter().enumerate().map(finish).collect::<Result<_>>().map(Spools)
    }
}

impl Spools {
    /// How many there are.
    pub fn records(&self) -> u64 {
        self.0.iter().map(|spool| spool.records).sum()
    }
}

impl Spool {
    /// Each record from the start.
    pub fn read(&self) -> Result<impl Iterator<Item = Result<SpooledRecord>> + use<>> {
        let (mut file, index) = (self.file.try_clone()?, self.index);
        file.rewind()?;
        Ok(BufReader::new(file).lines().map(move |line| {
            let line = line?;
            let (number, json) = line.split_once(' ').context("a temporary file is damaged")?;
            let record = Record::parse_as(index, json, drop).map_err(anyhow::Error::msg)?;
            Ok(SpooledRecord { line: number.parse()?, bytes: json.len(), record })
        }))
    }
}
