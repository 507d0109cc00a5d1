//! A table with a row for each record.

use super::labels::Labels;
use super::{Reader, Target, columns};
use crate::data::error::excerpt;
use crate::data::table::Table;
use crate::data::{Dataset, Error, Matrix};

pub(super) fn read(
    mut table: Table,
    reader: &Reader,
    kind: Target,
    notes: &mut Vec<String>,
) -> Result<Dataset, Error> {
    let mut features = columns::kept(&table, &reader.drop)?;
    let target = match &reader.target {
        Some(wanted) => Some(table.find(wanted)?),
        None => features.last().copied().filter(|_| kind != Target::None),
    };
    if target.is_some_and(|target| !features.contains(&target)) {
        return Err(Error::Inapplicable { option: "--drop", file: "the target" });
    }
    features.retain(|&column| Some(column) != target);
    columns::remove_row_labels(&table, &mut features, notes);
    if features.is_empty() {
        return Err(Error::Shape("at least one column of features, separated by commas, semicolons or tabs"));
    }
    if let Some(&column) = features.iter().find(|&&column| columns::is_counter(&table, column)) {
        let name = excerpt(table.name(column).as_bytes());
        notes.push(format!(
            "column `{name}` looks like row numbers or dates, and is used; --drop leaves it out"
        ));
    }

    let (mut values, mut targets, mut labels) = (Vec::new(), Vec::new(), Labels::default());
    while table.advance()? {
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
    columns::refuse_totals(&table, &values, features.len())?;
    Ok(Dataset {
        features: Matrix::dense(features.len(), values)?,
        labels: labels
            .finish(&mut targets)
            .map_err(|fault| table.fault(target.unwrap_or_default(), fault))?,
        targets,
        names: features.iter().map(|&column| table.name(column)).collect(),
    })
}
