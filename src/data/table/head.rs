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
        let (separator, mut rows) = split(source)?;
        let usual_width = usual_width(&rows).ok_or(Error::NoRows)?;
        let first_data = rows.iter().position(|row| is_data(row, usual_width)).ok_or(Error::NoRows)?;
        let header = match (has_header, header_among(&rows[..first_data], usual_width)) {
            (None | Some(true), Some(header)) => Some(header),
            (Some(true), None) => Some(first_data),
            (None, None) => has_numbers_as_names(&rows[first_data..])?.then_some(first_data),
            (Some(false), _) => None,
        };
        let start =
            header.map_or(if has_header == Some(false) { 0 } else { first_data }, |header| header + 1);
        let sample = rows.split_off(start);
        let header = header.and_then(|_| rows.pop());
        let width = header.as_ref().map_or(usual_width, |h| usual_width.clamp(h.extent(), h.width()));
        if sample.is_empty() {
            return Err(Error::NoRows);
        }
        Ok(Self { separator, width, titles: rows, header, sample })
    }
}

/// The separator, and the first rows split at it. Commas may also be decimal marks, so they count only
/// if they split clearly more rows into numbers than tabs and semicolons do.
fn split(source: &Source) -> Result<(u8, Vec<Record>), Error> {
    let mut trials = [b'\t', b';', b','].map(|separator| {
        let (mut records, mut record, mut rows) =
            (Records::new(source.head(), separator), Record::default(), vec![]);
        // A fault shows again, and is reported, when the file is read.
        let mut outcome = Ok(true);
        while rows.len() < ROWS && matches!(outcome, Ok(true)) {
            outcome = records.read(&mut record);
            rows.extend(matches!(outcome, Ok(true)).then(|| record.clone()));
        }
        let score =
            rows.iter().filter(|row| row.filled().nth(1).is_some() && row.filled().any(is_number)).count();
        (score, separator, rows, outcome)
    });
    let best = trials.iter().map(|trial| trial.0).max().unwrap_or(0);
    let chosen = trials.iter().position(|trial| 2 * trial.0 > best).unwrap_or(2);
    trials.rotate_left(chosen);
    let [(score, separator, rows, outcome), ..] = trials;
    match outcome {
        Err(error) if score == 0 => Err(error),
        _ => Ok((separator, rows)),
    }
}

/// The commonest extent of the rows that hold a number; in a tie, the widest.
fn usual_width(rows: &[Record]) -> Option<usize> {
    let extents: Vec<usize> =
        rows.iter().filter(|row| row.filled().any(is_number)).map(Record::extent).collect();
    extents
        .iter()
        .copied()
        .max_by_key(|&extent| (extents.iter().filter(|&&other| other == extent).count(), extent))
}

/// Whether a row holds values, and is neither a comment nor a short line such as `Rows:,500`.
fn is_data(row: &Record, width: usize) -> bool {
    let is_comment = row.cell(0).starts_with(b"# ");
    let is_caption = row.extent() < width && !is_number(row.cell(0));
    let is_dated = row.width() > 1 && is_date(row.cell(0));
    let has_values = is_dated || (row.filled().any(is_number) && !is_comment && !is_caption);
    has_values || row.filled().all(|cell| absence(cell).is_some())
}

/// The header among the lines above the data: in the last block of adjacent lines that could be one, the
/// fullest that fits the table.
fn header_among(rows: &[Record], width: usize) -> Option<usize> {
    let could_be = |row: &Record| {
        row.extent() >= width.min(2) && (row.extent() == width || !row.cell(0).starts_with(b"#"))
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
    let stands_out = numbers.len() >= 6 || (below.len() >= 3 && below.iter().all(has_decimals));
    if counts_up && stands_out {
        Err(Error::Line { line: first.line, fault: Fault::HeaderOrData })
    } else {
        Ok(false)
    }
}
