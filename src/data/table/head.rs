//! What the first lines say about a table: its separator, its width, its header and where its data begins.
//!
//! Only words are ever passed over. A line that could be a damaged row of data is taken as data, so that
//! its fault is reported.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::glance::{first_rows, has_numbers, is_comment, separator};
use super::header::Header;
use super::notation::{Notation, truth};
use super::records::{Isolation, Record};
use super::{Format, Separator, absence, is_date, is_date_name, is_number, whole_number};
use crate::data::lines::Source;
use crate::data::{Error, Fault};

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
    pub fn inferred(source: &Source, format: Format) -> Result<Self, Error> {
        let separator = format.separator.unwrap_or_else(|| separator(source));
        let (mut rows, fault) = first_rows(source, separator, Isolation::None);
        let above = usual_width(&rows)
            .and_then(|width| Some((rows.iter().position(|row| is_data(row, width))?, width)));
        let Some((above, usual_width)) = above else { return Err(fault.unwrap_or(Error::NoRows)) };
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
            return Err(fault.unwrap_or(Error::NoRows));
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

    /// The head of a table with commas and one row of names.
    pub fn plain(source: &Source) -> Result<Self, Error> {
        let (separator, isolation) = (Separator::Comma, Isolation::None);
        let (mut sample, _) = first_rows(source, separator, isolation);
        let width = sample.first().ok_or(Error::NoRows)?.width();
        let header = Header { rows: vec![sample.remove(0)], naming: 1, width };
        Ok(Self { separator, isolation, titles: Vec::new(), header, sample })
    }

    /// The head of a table in which no valid record may change how another is read. Every line must agree with the
    /// first on the separator and the width, and a line without a value cannot be a record.
    pub fn isolated(source: &Source, format: Format) -> Result<Self, Error> {
        let (mut lines, mut line) = (source.head(), Vec::new());
        while lines.read(&mut line)? && line.trim_ascii().is_empty() {}
        let (separator, isolation) = match format.separator {
            Some(separator) => (separator, Isolation::Lines),
            None => (Separator::of_line(&line), Isolation::LinesAndSeparator),
        };
        let (mut rows, fault) = first_rows(source, separator, isolation);
        let is_value = |cell: &[u8]| is_number(cell) || truth(cell).is_some() || absence(cell).is_some();
        let is_names = |row: &Record| row.extent() > 0 && !row.filled().any(is_value);
        let has_header = format.header.unwrap_or_else(|| rows.first().is_some_and(is_names));
        let Some(mut width) = rows.get(usize::from(has_header)).map(Record::width) else {
            return Err(fault.unwrap_or(Error::NoRows));
        };
        rows.truncate(has_header.into());
        if let Some(names) = rows.first_mut() {
            if format.header.is_some() && names.is_quoted() && names.width() + 1 == width {
                names.shift();
            }
            width = names.width();
        }
        Ok(Self {
            separator,
            isolation,
            titles: Vec::new(),
            header: Header { naming: rows.len(), rows, width },
            sample: Vec::new(),
        })
    }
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

/// Whether each row begins with a label for which the header has no cell, as R writes a table. Bare numbers must
/// rise, and not stand before a comma, where they could be the whole part of a decimal.
fn has_row_names(header: &Record, sample: &[Record], separator: Separator) -> bool {
    let (width, mut seen) = (header.width() + 1, HashSet::new());
    let labels = || sample.iter().map(|row| row.cell(0));
    let numbers: Option<Vec<u64>> = labels().map(whole_number).collect();
    let counts_rows = |numbers: Vec<u64>| {
        header.is_quoted() || (separator != Separator::Comma && numbers.len() >= 3 && numbers.is_sorted())
    };
    sample.iter().all(|row| row.width() == width)
        && sample.iter().any(|row| row.extent() == width)
        && labels().all(|label| seen.insert(label))
        && (!labels().any(is_number) || numbers.is_some_and(counts_rows))
}

/// Whether the first of these rows names the columns although it holds numbers, as `Date,7203,6758` and `,0,1,2`
/// do. Bare whole numbers that count up, or that are unlike the rows below, are an error: they could be either.
fn has_numbers_as_names(rows: &[Record], separator: Separator) -> Result<bool, Error> {
    let [first, below @ ..] = rows else { return Ok(false) };
    let numbers = first.filled().filter(|cell| is_number(cell)).map(whole_number);
    let Some(numbers) = numbers.collect::<Option<Vec<u64>>>() else { return Ok(false) };
    let counts_up =
        numbers.len() >= 2 && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let corner = first.cell(0);
    let is_above_dates =
        !is_number(corner) && !is_date(corner) && below.first().is_some_and(|row| is_date(row.cell(0)));
    if (corner.is_empty() && counts_up && numbers[0] == 0)
        || is_above_dates
        || first.filled().any(is_date_name)
    {
        return Ok(true);
    }
    let mut seen = HashSet::new();
    if numbers.len() < 2 || !numbers.iter().all(|number| seen.insert(number)) {
        return Ok(false);
    }
    let notation = Notation::infer(below.iter().flat_map(Record::filled), separator);
    let stands_apart = |&column: &usize| {
        let values = below.iter().filter_map(|row| notation.read(row.cell(column)).ok());
        let (low, high) =
            values.fold((f64::MAX, f64::MIN), |(low, high), value| (value.min(low), value.max(high)));
        let margin = (3.0 * (high - low)).max(high.abs() / 4.0);
        low < high
            && whole_number(first.cell(column))
                .is_some_and(|name| !(low - margin..=high + margin).contains(&(name as f64)))
    };
    let apart = if below.len() >= 3 { (0..first.width()).filter(stands_apart).count() } else { 0 };
    let has_decimals = |row: &Record| row.filled().any(|cell| cell.iter().any(|byte| b".,".contains(byte)));
    let is_unlike_data = below.len() >= 3 && below.iter().all(has_decimals);
    let is_a_count =
        counts_up && (numbers.len() >= 6 || (is_unlike_data && (numbers.len() >= 4 || numbers[0] == 0)));
    if is_a_count || 2 * apart > numbers.len() || (apart > 0 && is_unlike_data) {
        Err(Error::Line { line: first.line, fault: Fault::HeaderOrData })
    } else {
        Ok(false)
    }
}
