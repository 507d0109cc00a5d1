//! A table with a row for each record.

use super::labels::Labels;
use super::{PrivateDataset, Reader, Target, columns};
use crate::data::error::excerpt;
use crate::data::table::{Table, whole_number};
use crate::data::{DataError, Dataset, Fault, Matrix};

/// The records, and the [possible names](Table::possible_names) of their features.
pub(super) fn read(
    mut table: Table,
    reader: &Reader,
    kind: Target,
    mut labels: Labels,
    notes: &mut Vec<String>,
) -> Result<PrivateDataset, DataError> {
    let mut features = columns::kept(&table, &reader.drop)?;
    let target = match &reader.target {
        Some(wanted) => Some(table.header().find(wanted)?),
        None => features.last().copied().filter(|_| kind != Target::None),
    };
    if target.is_some_and(|target| !features.contains(&target)) {
        return Err(DataError::Inapplicable { option: "--drop", file: "the target" });
    }
    features.retain(|&column| Some(column) != target);
    let is_headed_as_target = |&column: &usize| table.header().is_headed(column, &["target", "label"]);
    if reader.target.is_none()
        && target.is_some_and(|last| !is_headed_as_target(&last))
        && features.iter().any(is_headed_as_target)
    {
        return Err(DataError::Shape(
            "--target, since the column headed `target` or `label` is not the last",
        ));
    }
    let is_numbered = columns::remove_row_labels(&table, &mut features, notes)
        && table.sample(0).next().and_then(whole_number).is_some();
    if features.is_empty() {
        return Err(DataError::Shape(
            "at least one column of features, separated by commas, semicolons, tabs or blanks",
        ));
    }
    if features.len() > 1 && !reader.as_given && columns::may_be_index(&table, features[0]) {
        return Err(DataError::SavedIndex(table.header().name(features[0])));
    }
    if let Some(&column) = features.iter().find(|&&column| columns::is_counter(&table, column)) {
        let name = excerpt(table.header().name(column).as_bytes());
        notes.push(format!(
            "column `{name}` looks like row numbers or dates, and is used; --drop leaves it out"
        ));
    }

    let (mut values, mut targets, mut dropped) = (Vec::new(), Vec::new(), 0);
    let possible_names = table.possible_names(&features);
    if possible_names.is_some() {
        (values, targets) = (vec![0.0; features.len()], vec![-1.0]);
    }
    while table.advance()? {
        if is_numbered && columns::says_total(table.cell(0)) {
            return Err(table.row_fault(Fault::Totals));
        }
        if reader.missing.drops(features.iter().chain(&target).map(|&column| table.cell(column))) {
            dropped += 1;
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
    columns::finish(&table, &values, features.len(), dropped, notes)?;
    let data = Dataset {
        features: Matrix::dense(features.len(), values)?,
        labels: labels
            .finish(&mut targets)
            .map_err(|fault| table.fault(target.unwrap_or_default(), fault))?,
        targets,
        names: table.header().names(&features),
    };
    Ok(PrivateDataset { data, possible_names })
}
