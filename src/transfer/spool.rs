//! Checks each line of a file, and sorts the lines by type into temporary files. So records may come
//! in any order, from a pipe too, and memory does not grow with them.

use std::{
    fs::File,
    io::{BufRead, BufReader, BufWriter, Read, Seek, Write},
};

use anyhow::{Context, Result, anyhow, ensure};

use super::record::{Record, TYPES};

/// Room for the longest body with every character escaped.
const LONGEST_LINE: u64 = 8 << 20;

/// The lines of one type, each after its number.
pub struct Spool {
    pub index: usize,
    pub records: u64,
    file: File,
}

pub fn sort(mut input: impl BufRead) -> Result<Vec<Spool>> {
    let new = |_| {
        Ok((
            0,
            BufWriter::new(
                tempfile::tempfile().context("cannot create a temporary file; set TMPDIR")?,
            ),
        ))
    };
    let mut spools = TYPES.iter().map(new).collect::<Result<Vec<_>>>()?;
    let mut line = String::new();
    for number in 1_u64.. {
        line.clear();
        let length = input
            .by_ref()
            .take(LONGEST_LINE)
            .read_line(&mut line)
            .with_context(|| format!("line {number}: it cannot be read"))?;
        ensure!(
            (length as u64) < LONGEST_LINE,
            "line {number}: it has more than {LONGEST_LINE} bytes"
        );
        if length == 0 {
            break;
        }
        let json = line.trim_start_matches('\u{feff}').trim();
        if json.is_empty() {
            continue;
        }
        let (index, record) =
            Record::parse(json).map_err(|problem| anyhow!("line {number}: {problem}"))?;
        record.into_row(0, |_| true).map_err(|problem| anyhow!("line {number}: {problem}"))?;
        let (records, file) = &mut spools[index];
        writeln!(file, "{number} {json}").context("cannot write a temporary file; set TMPDIR")?;
        *records += 1;
    }
    let finish = |(index, (records, file)): (usize, (u64, BufWriter<File>))| {
        Ok(Spool { index, records, file: file.into_inner()? })
    };
    spools.into_iter().enumerate().map(finish).collect()
}

impl Spool {
    /// Each record from the start, with its line's number and length.
    pub fn read(&self) -> Result<impl Iterator<Item = Result<(u64, usize, Record)>> + use<>> {
        let (mut file, index) = (self.file.try_clone()?, self.index);
        file.rewind()?;
        Ok(BufReader::new(file).lines().map(move |line| {
            let line = line?;
            let (number, json) = line.split_once(' ').context("a temporary file is damaged")?;
            Ok((
                number.parse()?,
                json.len(),
                Record::parse_as(index, json).map_err(anyhow::Error::msg)?,
            ))
        }))
    }
}
