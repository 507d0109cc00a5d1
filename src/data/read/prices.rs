//! A table with a row for each period and a column for each asset.

use std::collections::BTreeMap;

use super::columns::{self, Gaps};
use super::{Loaded, Reader};
use crate::data::error::{excerpt, listing};
use crate::data::table::{Calendar, Table, is_date, is_date_name, is_missing, is_number, whole_number};
use crate::data::{Dataset, Error, Fault, Layout, Matrix};

/// What the numbers of a price file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Rows {
    /// Price levels, such as 101.5
    Prices,
    /// Each price divided by the one before, such as 1.015
    Relatives,
    /// Simple returns, such as 0.015 or 1.5%
    Returns,
    /// Simple returns in per cent, such as 1.5
    Percent,
}

impl Rows {
    /// The price relatives of a matrix with such rows, oldest first.
    pub fn relatives(self, mut data: Dataset) -> Result<Loaded<Dataset>, Error> {
        let (mut notes, width) = (Vec::new(), data.features.columns());
        if self != Self::Relatives {
            let Layout::Dense(values) = data.features.layout() else {
                return Err(Error::Inapplicable { option: "any --rows but relatives", file: "sparse data" });
            };
            let values = values.iter().map(|&value| self.level(value).map_err(Error::Shape));
            data.features = self.finish(values.collect::<Result<_, _>>()?, width, false, &mut notes)?;
        }
        Ok(Loaded { data, notes })
    }

    /// A number as a price or a price relative, or else what it must be.
    fn level(self, value: f64) -> Result<f64, &'static str> {
        let (level, requirement) = match self {
            Self::Prices => return if value > 0.0 { Ok(value) } else { Err("a price must be positive") },
            Self::Relatives => (value, "a price relative must not be negative"),
            Self::Returns => (1.0 + value, "a return must be at least -1; for per cent, pass --rows percent"),
            Self::Percent => (1.0 + value / 100.0, "a return must be at least -100 per cent"),
        };
        if level >= 0.0 { Ok(level) } else { Err(requirement) }
    }

    /// Turns rows of [levels](Self::level) into price relatives, unless they are plainly something else. Undated
    /// relatives may be likelihoods, of any size.
    fn finish(
        self,
        mut values: Vec<f64>,
        width: usize,
        is_dated: bool,
        notes: &mut Vec<String>,
    ) -> Result<Matrix, Error> {
        let share = |is_counted: fn(f64) -> bool| {
            values.iter().filter(|&&value| is_counted(value)).count() as f64 / values.len() as f64
        };
        let only_soars = || share(|value| value < 1.0) == 0.0 && share(|value| value > 1.5) > 0.5;
        match self {
            Self::Prices => divide_by_previous(&mut values, width)?,
            Self::Relatives if is_dated && only_soars() => return Err(Error::Implausible("relatives")),
            Self::Returns | Self::Percent if only_soars() => return Err(Error::Implausible("returns")),
            Self::Returns if share(|value| (value - 1.0).abs() > 0.2) > 0.5 => {
                notes.push(
                    "most returns are beyond 20 %; if they are in per cent, pass --rows percent".to_owned(),
                );
            }
            Self::Relatives | Self::Returns | Self::Percent => {}
        }
        Matrix::dense(width, values)
    }
}

pub(super) fn read(
    mut table: Table,
    reader: &Reader,
    rows: Rows,
    notes: &mut Vec<String>,
) -> Result<Dataset, Error> {
    let mut assets = columns::kept(&table, &reader.drop)?;
    let date_columns: Vec<usize> = (0..table.width())
        .filter(|&column| {
            holds_dates(&table, column) || (column == 0 && rows == Rows::Prices && has_dated_labels(&table))
        })
        .collect();
    let in_use = date_columns.iter().find(|column| assets.contains(column));
    let mut dates = in_use.or(date_columns.first()).map(|&column| (column, Calendar::new()));
    // Dropped dates still give the order if they can, but their faults are no errors.
    let dates_are_dropped = in_use.is_none();
    assets.retain(|column| Some(column) != in_use);
    columns::remove_row_labels(&table, &mut assets, notes);
    if assets.is_empty() {
        return Err(Error::Shape("at least one asset"));
    }
    refuse_fields(&table, &assets)?;
    let counter = assets.iter().copied().find(|&column| columns::is_counter(&table, column));

    let (mut values, mut gaps, mut is_first) = (Vec::new(), Gaps::new(reader.missing), true);
    while table.advance()? {
        if let Some(column) = counter {
            return Err(table.fault(column, Fault::Counter));
        }
        let cells = assets.iter().map(|&column| cell(&table, column, rows));
        if std::mem::take(&mut is_first) && rows != Rows::Prices && cells.clone().all(is_missing) {
            notes.push("passed over the first period, which has no values".to_owned());
            continue;
        } else if gaps.drops(cells.chain(in_use.map(|&column| table.cell(column)))) {
            continue;
        }
        if let Some((column, calendar)) = &mut dates
            && let Err(fault) = calendar.push(table.cell(*column))
        {
            if columns::is_labelled_total(&table) {
                return Err(table.row_fault(Fault::Totals));
            } else if !dates_are_dropped {
                return Err(table.fault(*column, fault));
            }
            dates = None;
        }
        for &column in &assets {
            values.push(level(&table, column, rows)?);
        }
        if values[values.len() - assets.len()..].iter().all(|&value| value == 0.0) {
            return Err(table.row_fault(Fault::Ruin));
        }
    }
    gaps.finish(&values, notes)?;
    let width = assets.len();
    columns::refuse_totals(&table, &values, width)?;

    let is_dated = dates.is_some();
    match dates.map(|(column, calendar)| (column, calendar.is_newest_first())) {
        Some((column, Some(is_newest_first))) => {
            let name = excerpt(table.header().name(column).as_bytes());
            let order =
                if is_newest_first { "newest first, so the rows were reversed" } else { "oldest first" };
            notes.push(format!("column `{name}` holds the dates, {order}"));
            if is_newest_first {
                values.reverse();
                values.chunks_mut(width).for_each(<[f64]>::reverse);
            }
        }
        Some((column, None)) if !dates_are_dropped => {
            return Err(table.fault(column, Fault::DayOrMonth(excerpt(table.cell(column)))));
        }
        _ => {}
    }
    let (features, names) = (rows.finish(values, width, is_dated, notes)?, table.header().names(&assets));
    Ok(Dataset { features, targets: Vec::new(), names, labels: Vec::new() })
}

/// A cell, in which Kenneth French's mark for a missing return is empty.
fn cell<'a>(table: &'a Table, column: usize, rows: Rows) -> &'a [u8] {
    match (rows, table.cell(column)) {
        (Rows::Percent, b"-99.99" | b"-999") => b"",
        (_, cell) => cell,
    }
}

#[inline]
fn level(table: &Table, column: usize, mut rows: Rows) -> Result<f64, Error> {
    if rows == Rows::Percent {
        match cell(table, column, rows) {
            [] => return Err(table.fault(column, Fault::Missing)),
            // The sign has already divided by 100.
            text if text.contains(&b'%') => rows = Rows::Returns,
            _ => {}
        }
    }
    rows.level(table.number(column)?).map_err(|requirement| table.out_of_range(column, requirement))
}

/// Refuses a close beside another field of a quote. One such word proves nothing: `LOW` and `OPEN` are tickers.
fn refuse_fields(table: &Table, assets: &[usize]) -> Result<(), Error> {
    const FIELDS: [&str; 8] = ["adj", "adjusted", "close", "open", "high", "low", "volume", "vol"];
    let field = |heading: &str| {
        let words = || heading.split(|c: char| !c.is_alphabetic());
        FIELDS.iter().position(|field| words().any(|word| word.eq_ignore_ascii_case(field)))
    };
    for level in 0..table.header().levels(0).count() {
        let headings = assets.iter().filter_map(|&column| table.header().levels(column).nth(level));
        let fields: BTreeMap<usize, _> =
            headings.filter_map(|heading| Some((field(&heading)?, heading))).collect();
        let has = |field| fields.contains_key(&field);
        if ((0..3).any(has) && fields.len() >= 2) || (3..6).all(has) {
            return Err(Error::Fields(listing(fields.values())));
        }
    }
    Ok(())
}

/// Whether a column holds dates or counts periods. A word in its name is not enough: a fund may have it too.
fn holds_dates(table: &Table, column: usize) -> bool {
    const PERIODS: [&str; 8] = ["day", "week", "month", "year", "time", "period", "index", "id"];
    let is_headed =
        |is_wanted: &dyn Fn(&str) -> bool| table.header().levels(column).any(|heading| is_wanted(&heading));
    let is_price = |cell| {
        whole_number(cell).is_none() && table.value_of(cell).is_some_and(|v| v < columns::EARLY_DATE as f64)
    };
    let sample = table.sample(column);
    let numbers: Option<Vec<u64>> = sample.clone().map(whole_number).collect();
    is_headed(&|heading| heading.eq_ignore_ascii_case("date"))
        || (is_headed(&|heading| is_date_name(heading.as_bytes())) && !sample.clone().any(is_price))
        || sample.take(2).any(is_date)
        || numbers.is_some_and(|numbers| {
            are_compact_dates(&numbers)
                || (column == 0
                    && is_headed(&|heading| PERIODS.iter().any(|name| heading.eq_ignore_ascii_case(name))))
        })
}

/// Whether the labels of the rows are serial numbers, or mention years. The order of prices matters, so such labels
/// must be read and not just left out.
fn has_dated_labels(table: &Table) -> bool {
    let has_year =
        |cell: &[u8]| cell.split(|byte| !byte.is_ascii_digit()).filter_map(whole_number).any(is_year);
    let is_dated = |cell| {
        whole_number(cell)
            .map_or_else(|| !is_number(cell) && has_year(cell), |serial| serial >= columns::EARLY_DATE)
    };
    table.header().heading(0).is_some_and(|heading| heading.is_empty()) && table.sample(0).all(is_dated)
}

fn is_year(number: u64) -> bool {
    (1700..2200).contains(&number)
}

/// Whether numbers are days as 20240131, months as 202401, or one year after another.
fn are_compact_dates(numbers: &[u64]) -> bool {
    let is_month = |number: u64| is_year(number / 100) && (1..=12).contains(&(number % 100));
    let is_day = |number: u64| is_month(number / 100) && (1..=31).contains(&(number % 100));
    let all = |is_date: &dyn Fn(u64) -> bool| numbers.iter().all(|&number| is_date(number));
    let step_by_one = || {
        numbers.windows(2).all(|pair| {
            pair[1].wrapping_sub(pair[0]) == numbers[1].wrapping_sub(numbers[0])
                && pair[0].abs_diff(pair[1]) == 1
        })
    };
    numbers.len() >= 2
        && (all(&is_day) || all(&is_month) || (numbers.len() >= 3 && all(&is_year) && step_by_one()))
}

/// Turns rows of prices into one row fewer of price relatives.
fn divide_by_previous(values: &mut Vec<f64>, width: usize) -> Result<(), Error> {
    let length = values.len().saturating_sub(width);
    for index in 0..length {
        values[index] = values[index + width] / values[index];
    }
    values.truncate(length);
    if length == 0 {
        Err(Error::Shape("at least two rows of prices"))
    } else if values.iter().all(|ratio| ratio.is_normal()) {
        Ok(())
    } else {
        Err(Error::Shape("prices whose ratios fit an f64"))
    }
}
