//! A table with a row for each period and a column for each asset.

use std::collections::BTreeMap;

use super::{Reader, Rows, columns};
use crate::data::error::{excerpt, listing};
use crate::data::table::{Calendar, Table, is_date, is_date_name, is_missing, is_number, whole_number};
use crate::data::{DataError, Dataset, Fault};

pub(super) fn read(
    mut table: Table,
    reader: &Reader,
    rows: Rows,
    notes: &mut Vec<String>,
) -> Result<Dataset, DataError> {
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
        return Err(DataError::Shape("at least one asset"));
    }
    let counter = assets.iter().copied().find(|&column| !reader.as_given && counts_periods(&table, column));
    if !reader.as_given {
        refuse_fields(&table, &assets)?;
        let is_headed_by_date = |&column: &usize| is_date(table.header().name(column).as_bytes());
        if dates.is_none() && assets.len() > 1 && assets.iter().all(is_headed_by_date) {
            return Err(DataError::Transposed);
        }
    }

    let (mut values, mut dropped, mut is_first) = (Vec::new(), 0, true);
    while table.advance()? {
        if let Some(column) = counter {
            return Err(table.fault(column, Fault::Counter));
        }
        let cells = assets.iter().map(|&column| cell(&table, column, rows));
        if std::mem::take(&mut is_first) && rows != Rows::Prices && cells.clone().all(is_missing) {
            notes.push("passed over the first period, which has no values".to_owned());
            continue;
        } else if reader.missing.drops(cells.chain(in_use.map(|&column| table.cell(column)))) {
            dropped += 1;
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
    let width = assets.len();
    columns::finish(&table, &values, width, dropped, notes)?;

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
    let (features, names) =
        (rows.finish(values, width, is_dated, reader, notes)?, table.header().names(&assets));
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
fn level(table: &Table, column: usize, mut rows: Rows) -> Result<f64, DataError> {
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

/// Refuses headings that differ only in the field of a quote, if one is a closing price. Two other such words prove
/// nothing: `LOW` and `OPEN` are tickers.
fn refuse_fields(table: &Table, assets: &[usize]) -> Result<(), DataError> {
    const FIELDS: [&str; 10] =
        ["adj", "adjusted", "close", "last", "price", "open", "high", "low", "volume", "vol"];
    let field = |word: &str| FIELDS.iter().position(|field| word.eq_ignore_ascii_case(field));
    let mut quotes: BTreeMap<_, BTreeMap<usize, _>> = BTreeMap::new();
    for (level, heading) in assets.iter().flat_map(|&column| table.header().levels(column).enumerate()) {
        let words = || heading.split(|c: char| !c.is_alphanumeric());
        if let Some(first) = words().filter_map(field).min() {
            let asset: String = words().filter(|word| field(word).is_none()).collect();
            quotes.entry((level, asset)).or_default().insert(first, heading);
        }
    }
    let is_quote = |fields: &&BTreeMap<usize, _>| {
        let has = |field| fields.contains_key(&field);
        ((0..5).any(has) && fields.len() >= 2) || (5..8).all(has) || has(8)
    };
    quotes.values().find(is_quote).map_or(Ok(()), |fields| Err(DataError::Fields(listing(fields.values()))))
}

/// The headings of a first column that counts periods. No asset has the first four, in any column.
const PERIODS: [&str; 8] = ["day", "week", "month", "year", "time", "period", "index", "id"];

/// Whether a column that is not taken for the dates is still no asset.
fn counts_periods(table: &Table, column: usize) -> bool {
    let is_whole = || table.sample(column).all(|cell| whole_number(cell).is_some());
    columns::is_counter(table, column) || (table.header().is_headed(column, &PERIODS[..4]) && is_whole())
}

/// Whether a column holds dates or counts periods. A word in its name is not enough: a fund may have it too.
fn holds_dates(table: &Table, column: usize) -> bool {
    let is_price = |cell| {
        whole_number(cell).is_none() && table.value_of(cell).is_some_and(|v| v < columns::EARLY_DATE as f64)
    };
    let (header, sample) = (table.header(), table.sample(column));
    let numbers: Option<Vec<u64>> = sample.clone().map(whole_number).collect();
    // `T` is a ticker, and an `Index` may only rise.
    let is_time = || header.is_headed(0, &PERIODS[..6]) || header.heading(0).is_some_and(|name| name == "t");
    let is_period = || {
        (numbers.is_some() && header.is_headed(0, &PERIODS)) || (is_time() && columns::is_sorted(table, 0))
    };
    header.is_headed(column, &["date"])
        || (header.levels(column).any(|heading| is_date_name(heading.as_bytes()))
            && !sample.clone().any(is_price))
        || sample.take(2).any(is_date)
        || numbers.as_deref().is_some_and(are_compact_dates)
        || (column == 0 && is_period())
}

/// Whether the labels of the rows are serial numbers, or mention years. The order of prices matters, so such labels
/// must be read and not just left out.
fn has_dated_labels(table: &Table) -> bool {
    let has_year =
        |cell: &[u8]| cell.split(|byte| !byte.is_ascii_digit()).filter_map(whole_number).any(is_year);
    let is_sorted = columns::is_sorted(table, 0);
    let is_dated = |cell| match whole_number(cell) {
        Some(serial) => serial >= columns::EARLY_DATE,
        None => (is_sorted || !is_number(cell)) && has_year(cell),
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
    let step_by =
        |step: i64| numbers.windows(2).all(|pair| pair[0].checked_add_signed(step) == Some(pair[1]));
    numbers.len() >= 2
        && (all(&is_day)
            || all(&is_month)
            || (numbers.len() >= 3 && all(&is_year) && (step_by(1) || step_by(-1))))
}
