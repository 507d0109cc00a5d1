//! Which columns of a table are data, and the guards against row numbers, gaps and totals among them.

use std::collections::HashSet;

use crate::data::error::counted;
use crate::data::table::{Table, is_missing, is_number, is_saved_index, whole_number};
use crate::data::{DataError, Fault};

/// A spreadsheet's serial number of a day in 1954.
pub(super) const EARLY_DATE: u64 = 20_000;

/// What to do with a row in which a value is missing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Missing {
    /// Stop, and name the place
    #[default]
    Refuse,
    /// Leave the row out
    Drop,
}

impl Missing {
    /// Whether to leave out the row with these cells.
    #[inline]
    pub(super) fn drops<'a>(self, mut cells: impl Iterator<Item = &'a [u8]>) -> bool {
        self == Self::Drop && cells.any(is_missing)
    }
}

/// Checks a table at its end, where `values` holds its rows of length `width`, but for those `dropped` for a gap.
pub(super) fn finish(
    table: &Table,
    values: &[f64],
    width: usize,
    dropped: usize,
    notes: &mut Vec<String>,
) -> Result<(), DataError> {
    if values.is_empty() {
        return Err(DataError::Shape(
            "a row in which no value is missing; --drop leaves out an empty column",
        ));
    }
    notes.extend((dropped > 0).then(|| format!("left out {} with a missing value", counted(dropped, "row"))));
    let is_total = !table.is_isolated() && (ends_in_sums(values, width) || is_labelled_total(table));
    if is_total { Err(table.row_fault(Fault::Totals)) } else { Ok(()) }
}

/// The columns that `drop` does not name, in order.
pub(super) fn kept(table: &Table, drop: &[String]) -> Result<Vec<usize>, DataError> {
    let mut is_kept = vec![true; table.width()];
    let mut leave_out = |name| {
        table.header().find_all(name).map(|all| all.iter().for_each(|&column| is_kept[column] = false))
    };
    for wanted in drop {
        // A comma separates columns unless it is part of a name.
        match leave_out(wanted) {
            Err(DataError::NoColumn { .. }) if wanted.contains(',') => {
                wanted.split(',').try_for_each(&mut leave_out)?
            }
            found => found?,
        }
    }
    Ok((0..table.width()).filter(|&column| is_kept[column]).collect())
}

/// Removes the labels of the rows: in front under no heading, as pandas and R save them, or anywhere as pandas saves
/// them again. Says whether the first column was among them.
pub(super) fn remove_row_labels(table: &Table, columns: &mut Vec<usize>, notes: &mut Vec<String>) -> bool {
    let header = table.header();
    let is_index = |&column: &usize| {
        let is_label = |cell| whole_number(cell).is_some() || !is_number(cell);
        header.heading(column).is_some_and(|heading| heading.is_empty())
            && (column == 0 || header.levels(column).all(|level| level.is_empty()))
            && (is_sorted(table, column) || table.sample(column).all(is_label))
    };
    let (leading, had_first) = ((0..table.width()).take_while(is_index).count(), columns.first() == Some(&0));
    columns.retain(|&column| {
        let is_label =
            column < leading || header.heading(column).is_some_and(|name| is_saved_index(name.as_bytes()));
        notes.extend(is_label.then(|| format!("left out column {}, which labels the rows", column + 1)));
        !is_label
    });
    had_first && columns.first() != Some(&0)
}

/// Whether a column holds different whole numbers under a heading that pandas or R makes up for row labels, but that a
/// user might choose too.
pub(super) fn may_be_index(table: &Table, column: usize) -> bool {
    let (mut cells, mut seen) = (table.sample(column), HashSet::new());
    let is_made_up = table.header().heading(column).is_some_and(|heading| {
        matches!(&*heading, "index" | "level_0" | "X.1" | "...1") || (heading == "X" && column > 0)
    });
    is_made_up && cells.len() >= 5 && cells.all(|cell| whole_number(cell).is_some() && seen.insert(cell))
}

/// Whether a column begins with five or more numbers, in strict order either way.
pub(super) fn is_sorted(table: &Table, column: usize) -> bool {
    let values: Option<Vec<f64>> = table.sample(column).map(|cell| table.value_of(cell)).collect();
    values.is_some_and(|all| {
        all.len() >= 5 && (all.is_sorted_by(|a, b| a < b) || all.is_sorted_by(|a, b| a > b))
    })
}

/// Whether a column begins like row numbers, or like dates written as serial numbers.
pub(super) fn is_counter(table: &Table, column: usize) -> bool {
    let Some(mut numbers) =
        table.sample(column).map(whole_number).collect::<Option<Vec<u64>>>().filter(|all| all.len() >= 5)
    else {
        return false;
    };
    if numbers.first() > numbers.last() {
        numbers.reverse();
    }
    let steps_are = |most: u64| numbers.windows(2).all(|pair| pair[0] < pair[1] && pair[1] - pair[0] <= most);
    let counts = steps_are(1) && (numbers[0] <= 1 || (column == 0 && numbers.len() >= 50));
    counts || (column == 0 && numbers[0] >= EARLY_DATE && steps_are(numbers[0] / 600))
}

pub(super) fn says_total(cell: &[u8]) -> bool {
    const WORDS: [&str; 8] = ["total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt"];
    WORDS.iter().any(|word| cell.strip_suffix(b":").unwrap_or(cell).eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a cell of the current row calls it a total. A word that also stands in other rows is a category.
pub(super) fn is_labelled_total(table: &Table) -> bool {
    let is_rare = |column| table.sample(column).filter(|cell| says_total(cell)).count() <= 1;
    (0..table.width()).any(|column| says_total(table.cell(column)) && is_rare(column))
}

/// Whether the last row is the sum of those above it.
fn ends_in_sums(values: &[f64], width: usize) -> bool {
    let (above, last) = values.split_at(values.len().saturating_sub(width));
    // For each column that adds up: whether that is more than a sum of zeros or of one entry.
    let sums = last.iter().enumerate().map(|(column, &total)| {
        let entries = above.iter().skip(column).step_by(width);
        let (sum, largest) = entries.fold((0.0, 0.0), |(sum, largest), v| (sum + v, v.abs().max(largest)));
        ((sum - total).abs() <= 1e-6 * total.abs().max(largest)).then_some(total.abs() > 2.0 * largest)
    });
    sums.collect::<Option<Vec<bool>>>().is_some_and(|sums| sums.iter().filter(|&&s| s).count() >= 2)
}
