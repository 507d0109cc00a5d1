//! A look at the first lines of a table, and the separator that fits them best.

use super::notation::truth;
use super::records::{Isolation, Record, Records};
use super::{Separator, is_number};
use crate::data::lines::Source;
use crate::data::{DataError, Fault};

/// The most rows that are looked at.
const ROWS: usize = 200;

/// The first rows, and the fault that cut them short, which shows again when the file is read.
pub(super) fn first_rows(
    source: &Source,
    separator: Separator,
    isolation: Isolation,
) -> (Vec<Record>, Option<DataError>) {
    let (mut records, mut rows) = (Records::new(source.head(), separator, isolation), Vec::new());
    loop {
        let mut record = Record::default();
        match records.read(&mut record) {
            Ok(true) if rows.len() < ROWS => rows.push(record),
            end => return (rows, end.err()),
        }
    }
}

pub(super) fn is_comment(row: &Record) -> bool {
    row.cell(0).starts_with(b"# ")
}

/// Whether a row that is no comment holds a number, or is mostly `True` and `False`.
pub(super) fn has_numbers(row: &Record) -> bool {
    !is_comment(row)
        && (row.filled().any(is_number) || 2 * row.filled().filter_map(truth).count() > row.filled().count())
}

/// A comma may also be a decimal mark, and a blank part of a cell. So each separator counts only if it splits at
/// least twice as many rows into numbers as those before it do, and blanks not at all below a header with commas.
pub(super) fn separator(source: &Source) -> Separator {
    use Separator::{Blank, Comma, Pipe, Semicolon, Tab};
    let commas = first_rows(source, Comma, Isolation::None);
    let has_header = commas.0.first_chunk().is_some_and(|[names, row]| {
        names.width() > 1 && names.width() == row.width() && has_numbers(row) && !has_numbers(names)
    });
    let last = (Comma, rows_split(Comma, commas));
    let others = [Tab, Semicolon, Pipe, Blank].into_iter().filter(|&mark| !(mark == Blank && has_header));
    let fit = |mark| (mark, rows_split(mark, first_rows(source, mark, Isolation::None)));
    let fits: Vec<_> = others.map(fit).chain([last]).collect();
    let best = fits.iter().map(|fit| fit.1).max().unwrap_or(0);
    fits.iter().find(|fit| 2 * fit.1 > best).map_or(Comma, |fit| fit.0)
}

/// How many of the [`first_rows`] a separator has split into cells with a number among them.
fn rows_split(separator: Separator, (rows, fault): (Vec<Record>, Option<DataError>)) -> usize {
    let has_stray_comma = |cell: &[u8]| {
        cell.contains(&b',') && (cell.ends_with(b",") || cell.starts_with(b",") || !is_number(cell))
    };
    let is_split = |row: &&Record| {
        let is_csv = separator == Separator::Blank && row.filled().any(has_stray_comma);
        row.filled().nth(1).is_some() && has_numbers(row) && !is_csv
    };
    let is_too_wide = matches!(fault, Some(DataError::Line { fault: Fault::TooWide(_), .. }));
    rows.iter().filter(is_split).count() + usize::from(is_too_wide)
}
