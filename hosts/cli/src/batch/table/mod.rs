//! Reading a table as spreadsheets save it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

const MAX_BYTES: usize = 16 << 20;
const MAX_ROWS: usize = 100_000;
const MAX_CELLS: usize = 2_000_000;

/// The header is looked for this far down, below any titles.
const HEAD_ROWS: usize = 20;
const HEAD_BYTES: usize = 1 << 18;

/// The delimiter of a table of one column, whose commas are text. No text file holds it.
const NO_DELIMITER: u8 = 0;

/// A row that is not empty.
#[derive(Debug, PartialEq)]
pub struct Row {
    /// As a spreadsheet numbers it: from 1, counting the header and empty rows.
    pub number: usize,
    /// How many cells it has, empty ones included.
    pub width: usize,
    /// The cells that are not empty, trimmed, each with its column's index.
    pub cells: Vec<(usize, String)>,
}

#[derive(Debug)]
pub struct Table {
    pub header: Row,
    pub rows: Vec<Row>,
    pub delimiter: u8,
    pub warnings: Vec<String>,
}

impl Table {
    /// `is_heading` knows a parameter's column, which tells the header from a title and one delimiter from another.
    pub fn open(path: &Path, is_heading: &dyn Fn(&str) -> bool) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| format!("cannot read the table {}: {error}", path.display()))?;
        Self::parse(&bytes, is_heading).map_err(|fault| format!("{}: {fault}", path.display()))
    }

    fn parse(bytes: &[u8], is_heading: &dyn Fn(&str) -> bool) -> Result<Self, String> {
        let mut warnings = Vec::new();
        let text = decode(bytes, &mut warnings)?;
        let (declared, text) = split_declaration(&text);
        let delimiter = declared.unwrap_or_else(|| detect_delimiter(text, is_heading));
        let mut rows = read_rows(text, delimiter)?;
        let titles = rows
            .iter()
            .take(HEAD_ROWS)
            .position(|row| row.cells.iter().any(|(_, cell)| is_heading(cell)));
        let ignored = |row: Row| format!("row {} is above the header, and is ignored", row.number);
        warnings.extend(rows.drain(..titles.unwrap_or(0)).map(ignored));
        if rows.is_empty() {
            return Err("it is empty; head each column `node.param`, and give a row for each run".into());
        }
        let header = rows.remove(0);
        if rows.len() > MAX_ROWS {
            return Err(too_large());
        }
        Ok(Self {
            header,
            rows,
            delimiter,
            warnings,
        })
    }
}

/// A spreadsheet's name for a column: A to Z, then AA.
pub fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 {
        last.into()
    } else {
        format!("{}{last}", letters(index / 26 - 1))
    }
}

fn too_large() -> String {
    let mebibytes = MAX_BYTES >> 20;
    format!("it is over the limit of {mebibytes} MiB, {MAX_ROWS} rows or {MAX_CELLS} filled cells; split it in two")
}

/// Gives plain line feeds.
fn decode(bytes: &[u8], warnings: &mut Vec<String>) -> Result<String, String> {
    if bytes.len() > MAX_BYTES {
        return Err(too_large());
    }
    let text = kinegraph_text::decode(bytes);
    let is_damaged = text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(bytes).is_err();
    if is_damaged || text.contains('\0') {
        return Err("it is a workbook, or is damaged; save it from the spreadsheet as `CSV UTF-8`".into());
    }
    if text.as_bytes() != bytes && !kinegraph_text::has_byte_order_mark(bytes) {
        warnings.push("it is not UTF-8, so its encoding was guessed; `CSV UTF-8` is the safer format".into());
    }
    Ok(kinegraph_text::with_line_feeds(text).into_owned())
}

/// Takes off a first line such as `sep=;`, which Excel obeys and does not show as a row.
fn split_declaration(text: &str) -> (Option<u8>, &str) {
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    match line.trim_matches(['"', ' ']).to_ascii_lowercase().as_bytes() {
        [b's', b'e', b'p', b'=', delimiter, padding @ ..] if padding.iter().all(|it| it == delimiter) => {
            (Some(*delimiter), rest)
        }
        _ => (None, text),
    }
}

/// The one that gives a row with the most headings, or else with the most cells.
fn detect_delimiter(text: &str, is_heading: &dyn Fn(&str) -> bool) -> u8 {
    let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
    let score = |&delimiter: &u8| {
        let records = || {
            reader(head, delimiter)
                .into_records()
                .flatten()
                .filter(|it| filled(it).next().is_some())
        };
        let headings = |record: StringRecord| filled(&record).filter(|(_, cell)| is_heading(cell)).count();
        let most = records().take(HEAD_ROWS).map(headings).max().unwrap_or(0);
        (
            most,
            records().next().filter(|_| most == 0).map_or(0, |first| first.len()),
        )
    };
    // The last wins a tie.
    [b'|', b'\t', b';', b',', NO_DELIMITER]
        .into_iter()
        .max_by_key(score)
        .unwrap_or(b',')
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn filled(record: &StringRecord) -> impl Iterator<Item = (usize, &str)> {
    record
        .iter()
        .map(str::trim)
        .enumerate()
        .filter(|(_, cell)| !cell.is_empty())
}

fn read_rows(text: &str, delimiter: u8) -> Result<Vec<Row>, String> {
    // The reader lets a quote run to the end of the file. It would then swallow this last row too.
    const END: &str = "end";
    let text = format!("{text}\n{END}");
    let mut reader = reader(&text, delimiter);
    let mut record = StringRecord::new();
    let mut rows = Vec::new();
    let mut number = 0;
    let mut cells = 0;
    loop {
        // The reader passes over empty lines, which a spreadsheet counts.
        let start = reader.position().byte() as usize;
        let empty_lines = text.as_bytes()[start..]
            .iter()
            .take_while(|&&byte| byte == b'\n')
            .count();
        number += empty_lines + 1;
        if start + empty_lines == text.len() - END.len() {
            return Ok(rows);
        }
        reader
            .read_record(&mut record)
            .map_err(|error| format!("row {number}: {error}"))?;
        if reader.position().byte() as usize == text.len() {
            let column = letters(record.len().saturating_sub(1));
            return Err(format!(
                "row {number}, column {column}: a quote is never closed; write one in text as \"\""
            ));
        }
        let count = filled(&record).count();
        cells += count;
        if cells > MAX_CELLS || rows.len() > MAX_ROWS + HEAD_ROWS {
            return Err(too_large());
        }
        if count > 0 {
            let cells = filled(&record).map(|(index, cell)| (index, cell.into())).collect();
            rows.push(Row {
                number,
                width: record.len(),
                cells,
            });
        }
    }
}

#[cfg(test)]
mod tests;
