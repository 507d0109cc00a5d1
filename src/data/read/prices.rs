//! A table with a row for each period and a column for each asset.

use super::columns;
use crate::data::error::excerpt;
use crate::data::table::{Calendar, Table, is_date, is_date_name, whole_number};
use crate::data::{Dataset, Error, Fault, Matrix};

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
}

pub(super) fn read(
    mut table: Table,
    drop: &[String],
    rows: Rows,
    notes: &mut Vec<String>,
) -> Result<Dataset, Error> {
    let mut assets = columns::kept(&table, drop)?;
    let date_columns: Vec<usize> = (0..table.width()).filter(|&column| holds_dates(&table, column)).collect();
    let in_use = date_columns.iter().find(|column| assets.contains(column));
    let mut dates = in_use.or(date_columns.first()).map(|&column| (column, Calendar::new()));
    // Dropped dates still give the order if they can, but their faults are no errors.
    let dates_are_dropped = in_use.is_none();
    assets.retain(|column| Some(column) != in_use);
    columns::remove_row_labels(&table, &mut assets, notes);
    if assets.is_empty() {
        return Err(Error::Shape("at least one asset"));
    }
    let counter = assets.iter().copied().find(|&column| columns::is_counter(&table, column));

    let (offset, requirement) = match rows {
        Rows::Prices => (0.0, "a price must be positive"),
        Rows::Relatives => (0.0, "a price relative must be positive"),
        Rows::Returns => (1.0, "a return must be above -1; write a percentage with its sign, as -1.5%"),
    };
    let mut values = Vec::new();
    while table.advance()? {
        if let Some(column) = counter {
            return Err(table.fault(column, Fault::Counter));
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
            let value = table.number(column)? + offset;
            if value <= 0.0 {
                return Err(table.out_of_range(column, requirement));
            }
            values.push(value);
        }
    }
    let width = assets.len();
    columns::refuse_totals(&table, &values, width)?;

    match dates.map(|(column, calendar)| (column, calendar.is_newest_first())) {
        Some((column, Some(is_newest_first))) => {
            let name = excerpt(table.name(column).as_bytes());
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
    if rows == Rows::Prices {
        divide_by_previous(&mut values, width)?;
    }
    let names = assets.iter().map(|&column| table.name(column)).collect();
    Ok(Dataset { features: Matrix::dense(width, values)?, targets: Vec::new(), names, labels: Vec::new() })
}

/// Whether a column holds dates or counts periods. The name is not enough: a fund may have it too.
fn holds_dates(table: &Table, column: usize) -> bool {
    const PERIODS: [&str; 8] = ["day", "week", "month", "year", "time", "period", "index", "id"];
    let heading = table.heading(column).unwrap_or_default();
    let is_period = PERIODS.iter().any(|name| heading.eq_ignore_ascii_case(name.as_bytes()));
    let is_compact = |cell: &[u8]| cell.len() == 8 && jiff::civil::Date::strptime("%Y%m%d", cell).is_ok();
    let is_price = |cell| {
        whole_number(cell).is_none() && table.value_of(cell).is_some_and(|v| v < columns::EARLY_DATE as f64)
    };
    let mut sample = table.sample(column);
    (is_date_name(heading) && !sample.clone().any(is_price))
        || sample.clone().take(2).any(is_date)
        || (column == 0 && is_period && sample.clone().all(|cell| whole_number(cell).is_some()))
        || (column == 0 && sample.len() >= 3 && sample.all(is_compact))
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
