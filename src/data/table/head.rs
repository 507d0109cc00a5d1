//! What the first lines say about a table: its separator, its width, its header and where its data begins.
//!
//! Only words are ever passed over. A line that could be a damaged row of data is taken as data, so that
//! its fault is reported.

use std::cmp::Reverse;

use super::records::{Record, Records};
use super::{absence, is_date, is_date_name, is_number, whole_number};
use crate::data::lines::Source;
use crate::data::{Error, Fault};

/// The most rows that are looked at.
const ROWS: usize = 200;

pub(super) struct Head {
    pub separator: u8,
    pub width: usize,
    /// The lines above the table.
    pub titles: Vec<Record>,
    pub header: Option<Record>,
    /// The first rows of data; at least one.
    pub sample: Vec<Record>,
}

impl Head {
    pub fn new(source: &Source, has_header: Option<bool>) -> Result<Self, Error> {
        let separator = separator(source);
        let (mut rows, fault) = first_rows(source, separator);
        let Some(usual_width) = usual_width(&rows) else { return Err(fault.unwrap_or(Error::NoRows)) };
        let above = rows.iter().position(|row| is_data(row, usual_width)).ok_or(Error::NoRows)?;
        let words = header_among(&rows[..above], usual_width);
        // With no header below it, a short line of numbers is a damaged row and no caption.
        let first = rows[..above].iter().position(has_numbers).unwrap_or(above);
        let (header, start) = match (has_header, words) {
            (Some(false), _) => (None, 0),
            (_, Some(header)) => (Some(header), header + 1),
            (None, None) if !has_numbers_as_names(&rows[first..])? => (None, first),
            (_, None) => (Some(first), first + 1),
        };
        let sample = rows.split_off(start);
        let header = header.and_then(|_| rows.pop());
        let width = header.as_ref().map_or(usual_width, |h| usual_width.clamp(h.extent(), h.width()));
        if sample.is_empty() {
            return Err(Error::NoRows);
        }
        Ok(Self { separator, width, titles: rows, header, sample })
    }
}

/// The first rows, and the fault that cut them short, which shows again when the file is read.
fn first_rows(source: &Source, separator: u8) -> (Vec<Record>, Option<Error>) {
    let (mut records, mut rows) = (Records::new(source.head(), separator), Vec::new());
    loop {
        let mut record = Record::default();
        match records.read(&mut record) {
            Ok(true) if rows.len() < ROWS => rows.push(record),
            end => return (rows, end.err()),
        }
    }
}

/// Commas may also be decimal marks, so they separate only if they split at least twice as many rows into
/// numbers as tabs and semicolons do.
fn separator(source: &Source) -> u8 {
    let scores = [b'\t', b';', b','].map(|separator| {
        let (rows, _) = first_rows(source, separator);
        (separator, rows.iter().filter(|row| row.filled().nth(1).is_some() && has_numbers(row)).count())
    });
    let best = scores.iter().map(|&(_, score)| score).max().unwrap_or(0);
    scores.iter().find(|&&(_, score)| 2 * score > best).map_or(b',', |&(separator, _)| separator)
}

/// Whether a row that is no comment holds a number.
fn has_numbers(row: &Record) -> bool {
    !row.cell(0).starts_with(b"# ") && row.filled().any(is_number)
}

/// The commonest extent of the rows that hold a number; in a tie, the widest.
fn usual_width(rows: &[Record]) -> Option<usize> {
    let extents: Vec<usize> = rows.iter().filter(|row| has_numbers(row)).map(Record::extent).collect();
    extents
        .iter()
        .copied()
        .max_by_key(|&extent| (extents.iter().filter(|&&other| other == extent).count(), extent))
}

/// Whether a row holds values, and is no caption such as `Rows:,500`.
fn is_data(row: &Record, width: usize) -> bool {
    let is_caption = row.extent() < width && !is_number(row.cell(0));
    let is_dated = row.width() > 1 && is_date(row.cell(0));
    (has_numbers(row) && !is_caption) || is_dated || row.filled().all(|cell| absence(cell).is_some())
}

/// The header among the lines above the data: in the last block of adjacent lines that could be one, the
/// fullest that fits the table.
fn header_among(rows: &[Record], width: usize) -> Option<usize> {
    let could_be = |row: &Record| {
        let is_comment = row.cell(0).starts_with(b"#") && row.extent() != width;
        row.extent() >= width.min(2) && !is_comment && !has_numbers(row)
    };
    let last = rows.iter().rposition(could_be)?;
    let first = (1..=last).rfind(|&index| rows[index].line > rows[index - 1].line + 1).unwrap_or(0);
    (first..=last).filter(|&index| could_be(&rows[index])).max_by_key(|&index| {
        let row = &rows[index];
        // One column has no separator to tell a title from its header.
        (row.extent() == width, row.filled().count(), width == 1 && index == last, Reverse(index))
    })
}

/// Whether the first of these rows names the columns although it holds numbers, as `Date,7203,6758` and
/// `,0,1,2` do. A bare `0,1,2` above unlike rows is an error, since it could be either.
fn has_numbers_as_names(rows: &[Record]) -> Result<bool, Error> {
    let [first, below @ ..] = rows else { return Ok(false) };
    let numbers: Vec<Option<u64>> = first.filled().filter(|cell| is_number(cell)).map(whole_number).collect();
    let counts_up = numbers.len() >= 2
        && numbers.windows(2).all(|pair| matches!(pair, [Some(a), Some(b)] if a.checked_add(1) == Some(*b)));
    let has_corner = first.cell(0).is_empty() && counts_up && numbers[0] == Some(0);
    if has_corner || (first.filled().any(is_date_name) && numbers.iter().all(Option::is_some)) {
        return Ok(true);
    }
    let has_decimals = |row: &Record| row.filled().any(|cell| cell.iter().any(|byte| b".,".contains(byte)));
    let is_unlike_data = below.len() >= 3 && below.iter().all(has_decimals);
    let stands_out =
        numbers.len() >= 6 || (is_unlike_data && (numbers.len() >= 4 || numbers.contains(&Some(0))));
    if counts_up && stands_out {
        Err(Error::Line { line: first.line, fault: Fault::HeaderOrData })
    } else {
        Ok(false)
    }
}
