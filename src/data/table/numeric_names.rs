//! Whether a first row that holds numbers names the columns.
//!
//! It does if it stands above the labels of the rows and is none itself. It may if it is the odd one out, which a row
//! of data is with a chance of at most one in their number.

use std::collections::HashSet;

use super::header::is_saved_index;
use super::notation::{Notation, finite};
use super::records::Record;
use super::{Separator, absence, is_date, is_date_name, is_number, whole_number};
use crate::data::{DataError, Fault};

/// Among so many rows, a slight oddity counts.
const MANY: usize = 20;

/// True for a first row such as `Date,7203,6758` or `,0,1,2`, and an error if it could be either.
pub(super) fn has_numbers_as_names(rows: &[Record], separator: Separator) -> Result<bool, DataError> {
    let [first, below @ ..] = rows else { return Ok(false) };
    let notation = Notation::infer(below.iter().flat_map(Record::filled), separator);
    let numbers = |row: &Record| -> Vec<f64> {
        row.filled().filter(|cell| is_number(cell)).filter_map(|cell| notation.read(cell).ok()).collect()
    };
    let (names, corner) = (numbers(first), first.cell(0));
    let are_whole = first.filled().all(|cell| whole_number(cell).is_some() || !is_number(cell));
    let is_numbering = names.len() >= 2 && counts_from(0.0, &names);

    let labels: Vec<f64> = below.iter().map_while(|row| notation.read(row.cell(0)).ok()).collect();
    let is_above_index = is_numbering
        || (labels.len() >= 3 && counts_from(0.0, &labels))
        || (labels.is_empty() && are_whole && names.len() >= 3 && is_series(&names));
    let is_above_dates =
        !is_number(corner) && !is_date(corner) && below.first().is_some_and(|row| is_date(row.cell(0)));
    if (corner.is_empty() && is_above_index && below.iter().all(|row| absence(row.cell(0)).is_none()))
        || is_saved_index(corner)
        || (are_whole && (is_above_dates || first.filled().any(is_date_name)))
    {
        return Ok(true);
    }
    let mut seen = HashSet::new();
    if names.len() < 2 || !names.iter().all(|name| seen.insert(name.to_bits())) {
        return Ok(false);
    }

    let is_long = below.len() >= MANY;
    let is_only_series = (names.len() >= 6
        || (is_long && (names.len() >= 4 || (names.len() == 3 && is_numbering))))
        && is_series(&names)
        && !below
            .iter()
            .map(numbers)
            .any(|row| if is_numbering && is_long { row == names } else { is_series(&row) });
    // R quotes every name and no number.
    let is_only_quoted = first.is_quoted()
        && first.filled().all(|cell| finite(cell).is_some())
        && below.len() >= 3
        && !below.iter().any(Record::is_quoted);
    let is_odd_and_whole = || {
        let column = |column| -> Vec<f64> {
            rows.iter().filter_map(|row| notation.read(row.cell(column)).ok()).collect()
        };
        let columns = || (0..first.width()).filter(|&at| is_number(first.cell(at))).map(column);
        let apart = columns().filter(|values| begins_with_a_jump(values)).count();
        let has_decimals =
            |row: &Record| row.filled().any(|cell| cell.iter().any(|byte| b".,".contains(byte)));
        let is_a_count = is_numbering || (names.len() >= 4 && counts_from(names[0], &names));
        2 * apart > names.len()
            || (below.iter().all(has_decimals) && (apart > 0 || is_a_count))
            || (is_long && columns().filter(|values| begins_with_a_code(values)).count() >= 2)
    };
    if is_only_series || is_only_quoted || (are_whole && below.len() >= 3 && is_odd_and_whole()) {
        Err(DataError::Line { line: first.line, fault: Fault::HeaderOrData })
    } else {
        Ok(false)
    }
}

fn counts_from(start: f64, numbers: &[f64]) -> bool {
    (0_u32..).zip(numbers).all(|(index, &number)| number == start + f64::from(index))
}

/// Whether numbers rise, as years or wavelengths do; a few must rise evenly.
fn is_series(numbers: &[f64]) -> bool {
    let is_even =
        |three: &[f64]| (three[0] + three[2] - 2.0 * three[1]).abs() <= 1e-9 * (three[2] - three[0]);
    numbers.is_sorted_by(|a, b| a < b) && (numbers.len() >= 8 || numbers.windows(3).all(is_even))
}

/// Whether the first step of a column is far greater than any other.
fn begins_with_a_jump(values: &[f64]) -> bool {
    let [first, second, ..] = *values else { return false };
    let greatest = values[1..].windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
    let least = if values.len() > MANY { 0.0 } else { second.abs() / 4.0 };
    greatest > 0.0 && (first - second).abs() > least.max(4.0 * greatest)
}

/// Whether a column's only whole number is its first, and is not round as a starting value would be.
fn begins_with_a_code(values: &[f64]) -> bool {
    matches!(values, [first, rest @ ..] if *first > 1.0 && first % 5.0 != 0.0 && rest.iter().all(|v| v.fract() != 0.0))
}
