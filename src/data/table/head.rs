//! What the first lines say about a table: its separator, its width, its header and where its data begins.
//!
//! Only words are ever passed over. A line that could be a damaged row of data is taken as data, so that
//! its fault is reported.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::glance::{first_rows, has_numbers, is_comment, separator};
use super::header::{Header, is_saved_index};
use super::notation::truth;
use super::numeric_names::has_numbers_as_names;
use super::records::{Isolation, Record};
use super::{Format, Separator, absence, is_date, is_number, whole_number};
use crate::data::DataError;
use crate::data::lines::Source;

pub(super) struct Head {
    pub separator: Separator,
    pub isolation: Isolation,
    /// The lines above the table.
    pub titles: Vec<Record>,
    pub header: Header,
    /// The first rows of data; none if nothing may be inferred from them.
    pub sample: Vec<Record>,
}

impl Head {
    pub fn inferred(source: &Source, format: Format) -> Result<Self, DataError> {
        let separator = format.separator.unwrap_or_else(|| separator(source));
        let (mut rows, fault) = first_rows(source, separator, Isolation::None);
        let above = usual_width(&rows)
            .and_then(|width| Some((rows.iter().position(|row| is_data(row, width))?, width)));
        let Some((above, usual_width)) = above else { return Err(fault.unwrap_or(DataError::NoRows)) };
        // With no header below it, a short line of numbers is a damaged row and no caption.
        let first = rows[..above].iter().position(has_numbers).unwrap_or(above);
        let (main, start) = match (format.header, header_among(&rows[..above], usual_width)) {
            (Some(false), _) => (None, 0),
            (_, Some(main)) => {
                let further =
                    rows[main + 1..above].iter().take_while(|row| goes_on_naming(row, &rows[above..]));
                (Some(main), main + 1 + further.count())
            }
            (None, None) if !has_numbers_as_names(&rows[first..], separator)? => (None, first),
            (_, None) => (Some(first), first + 1),
        };
        let sample = rows.split_off(start);
        if sample.is_empty() {
            return Err(fault.unwrap_or(DataError::NoRows));
        }
        let mut names = rows.split_off(main.unwrap_or(start));
        let (mut width, naming) = (usual_width, names.len());
        if let Some(main) = names.first_mut() {
            if has_row_names(main, &sample, separator) {
                main.shift();
            }
            width = width.clamp(main.extent(), main.width());
            // A full row just above the names groups them, as pandas does with a column of several levels.
            let above = main.line - 1;
            names.extend(
                rows.pop_if(|row| {
                    row.line == above && row.extent() == width && width > 2 && !is_comment(row)
                }),
            );
        }
        let header = Header { rows: names, naming, width };
        Ok(Self { separator, isolation: Isolation::None, titles: rows, header, sample })
    }

    /// The head of a table of which nothing is guessed. Unless `has_header` says, a first line of words is a title.
    pub fn stated(
        source: &Source,
        separator: Separator,
        isolation: Isolation,
        has_header: Option<bool>,
    ) -> Result<Self, DataError> {
        let (mut rows, fault) = first_rows(source, separator, isolation);
        let is_passed_over = has_header.unwrap_or_else(|| only_names_columns(&rows));
        let Some(mut width) = rows.get(usize::from(is_passed_over)).map(Record::width) else {
            return Err(fault.unwrap_or(DataError::NoRows));
        };
        let mut sample = rows.split_off(is_passed_over.into());
        if isolation != Isolation::None {
            sample.clear();
        }
        let (titles, mut rows) = if has_header.is_none() { (rows, Vec::new()) } else { (Vec::new(), rows) };
        if let Some(names) = rows.first_mut() {
            if names.is_quoted() && names.width() + 1 == width {
                names.shift();
            }
            width = names.width();
        }
        let header = Header { naming: rows.len(), rows, width };
        Ok(Self { separator, isolation, titles, header, sample })
    }
}

/// Whether the first of these rows holds no value, and says nothing about the others but what they might be called.
fn only_names_columns(rows: &[Record]) -> bool {
    let is_name = |cell: &[u8]| {
        !is_number(cell) && truth(cell).is_none() && absence(cell).is_none() && !is_saved_index(cell)
    };
    rows.first().is_some_and(|first| {
        (0..first.width()).all(|column| is_name(first.cell(column)))
            && rows.get(1).is_none_or(|second| second.width() == first.width())
    })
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

/// Whether a row of words between the header and the `data` names the columns further, as units or tickers do.
/// A damaged row of data would mark a missing value, or hold a label that comes again.
fn goes_on_naming(row: &Record, data: &[Record]) -> bool {
    let is_datum = |column| {
        let cell = row.cell(column);
        !cell.is_empty() && (absence(cell).is_some() || data.iter().any(|below| below.cell(column) == cell))
    };
    !row.filled().any(is_number) && !(0..row.width()).any(is_datum)
}

/// Whether each row begins with a label for which the header has no cell, as R writes a table and pandas prints one.
/// Bare numbers must stand left of an aligned header, or else rise and not stand before a comma, where they could be
/// the whole part of a decimal.
fn has_row_names(header: &Record, sample: &[Record], separator: Separator) -> bool {
    let (width, mut seen) = (header.width() + 1, HashSet::new());
    let labels = || sample.iter().map(|row| row.cell(0));
    let numbers: Option<Vec<u64>> = labels().map(whole_number).collect();
    let counts_rows = |numbers: Vec<u64>| {
        header.is_quoted() || (separator != Separator::Comma && numbers.len() >= 3 && numbers.is_sorted())
    };
    let is_one_short =
        sample.iter().all(|row| row.width() == width) && sample.iter().any(|row| row.extent() == width);
    let is_set_off =
        sample.len() >= 5 && sample.iter().all(|row| row.indent + row.cell(0).len() < header.indent);
    labels().all(|label| seen.insert(label))
        && (is_set_off || (is_one_short && (!labels().any(is_number) || numbers.is_some_and(counts_rows))))
}
