//! A table with a row for each record.

use super::columns::Gaps;
use super::labels::Labels;
use super::{Reader, Target, columns};
use crate::data::error::excerpt;
use crate::data::table::Table;
use crate::data::{Dataset, Error, Matrix, Names};

/// The records, and the number of each feature's column.
pub(super) fn read(
    mut table: Table,
    reader: &Reader,
    kind: Target,
    mut labels: Labels,
    notes: &mut Vec<String>,
) -> Result<(Dataset, Names), Error> {
    let mut features = columns::kept(&table, &reader.drop)?;
    let target = match &reader.target {
        Some(wanted) => Some(table.header().find(wanted)?),
        None => features.last().copied().filter(|_| kind != Target::None),
    };
    if target.is_some_and(|target| !features.contains(&target)) {
        return Err(Error::Inapplicable { option: "--drop", file: "the target" });
    }
    features.retain(|&column| Some(column) != target);
    columns::remove_row_labels(&table, &mut features, notes);
    if features.is_empty() {
        return Err(Error::Shape(
            "at least one column of features, separated by commas, semicolons, tabs or blanks",
        ));
    }
    if let Some(&column) = features.iter().find(|&&column| columns::is_counter(&table, column)) {
        let name = excerpt(table.header().name(column).as_bytes());
        notes.push(format!(
            "column `{name}` looks like row numbers or dates, and is used; --drop leaves it out"
        ));
    }

    let (mut values, mut targets, mut gaps) = (Vec::new(), Vec::new(), Gaps::new(reader.missing));
    while table.advance()? {
        if gaps.drops(features.iter().chain(&target).map(|&column| table.cell(column))) {
            continue;
        }
        for &column in &features {
            values.push(table.number(column)?);
        }
        match target {
            Some(column) if kind == Target::Labels => {
                let code = labels.code(table.cell(column), |text| table.value_of(text));
                targets.push(code.map_err(|fault| table.fault(column, fault))?);
            }
            Some(column) => targets.push(table.number(column)?),
            None => {}
        }
    }
    gaps.finish(&values, notes)?;
    if !table.is_isolated() {
        columns::refuse_totals(&table, &values, features.len())?;
    }
    let numbers = features.iter().map(|column| column + 1);
    let data = Dataset {
        features: Matrix::dense(features.len(), values)?,
        labels: labels
            .finish(&mut targets)
            .map_err(|fault| table.fault(target.unwrap_or_default(), fault))?,
        targets,
        names: table.header().names(&features),
    };
    Ok((data, numbers.collect()))
}
