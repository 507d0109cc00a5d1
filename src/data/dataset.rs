//! A matrix with what a file says about it, and the changes that a user may ask for.

use super::{DataError, Layout, Matrix, Names};

/// Records to learn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// One row for each record.
    pub features: Matrix,
    /// One finite number for each row, ±1 for labels; empty if no target was asked for.
    pub targets: Vec<f64>,
    /// For each column of `features`, its header or else its number in the file.
    pub names: Names,
    /// Each label as the file spells it, with its target, −1 first; empty unless the reader chose the signs.
    pub labels: Vec<(String, f64)>,
}

/// A way to bring the columns to one scale.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ScaleRule {
    /// Subtract the mean and divide by the standard deviation
    Standard,
    /// Divide by the largest magnitude, which keeps sparse data sparse
    Max,
}

/// How each column was changed: an entry a became (a − shift)/divisor.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "exact", derive(serde::Serialize))]
pub struct Scaling {
    /// What was subtracted from each column.
    pub shift: Vec<f64>,
    /// What each column was then divided by; always positive.
    pub divisor: Vec<f64>,
}

impl Dataset {
    /// Appends a column of ones, named `intercept`.
    pub fn add_intercept(&mut self) -> Result<(), DataError> {
        self.features.append_ones()?;
        self.names.push("intercept");
        Ok(())
    }

    /// Divides each row that is not zero by its Euclidean length. No row affects another.
    pub fn normalise(&mut self) {
        self.features.for_each_row(|row| {
            // In [−1, 1] no square overflows.
            let largest = row.iter().fold(0.0, |largest, entry| entry.abs().max(largest));
            if largest > 0.0 {
                let length = row.iter().map(|entry| (entry / largest).powi(2)).sum::<f64>().sqrt();
                row.iter_mut().for_each(|entry| *entry = *entry / largest / length);
            }
        });
    }

    /// Scales the columns in place.
    pub fn scale(&mut self, scale: ScaleRule) -> Result<Scaling, DataError> {
        let features = &mut self.features;
        let (rows, zeros) = (features.rows() as f64, vec![0.0; features.columns()]);
        let or_one = |size: f64| if size > 0.0 { size } else { 1.0 };
        if scale == ScaleRule::Standard && matches!(features.layout(), Layout::Sparse { .. }) {
            return Err(DataError::Inapplicable {
                option: "--scale standard",
                file: "sparse data; use --scale max",
            });
        }
        // In [−1, 1] no sum below overflows, and a constant column has an exact mean.
        let largest = fold_columns(features, |largest, entry| entry.abs().max(largest));
        let mut scaling = Scaling { shift: zeros, divisor: largest.into_iter().map(or_one).collect() };
        features.map_entries(|column, entry| entry / scaling.divisor[column]);
        if scale == ScaleRule::Standard {
            let sums = fold_columns(features, |sum, entry| sum + entry);
            features.map_entries(|column, entry| entry - sums[column] / rows);
            let squares = fold_columns(features, |sum, entry| sum + entry * entry);
            let deviations: Vec<f64> = squares.iter().map(|sum| or_one((sum / rows).sqrt())).collect();
            features.map_entries(|column, entry| entry / deviations[column]);
            for (column, divisor) in scaling.divisor.iter_mut().enumerate() {
                scaling.shift[column] = sums[column] / rows * *divisor;
                *divisor *= deviations[column];
            }
        }
        Ok(scaling)
    }
}

/// Folds the stored entries of each column, from zero.
fn fold_columns(matrix: &Matrix, fold: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    let mut folded = vec![0.0; matrix.columns()];
    for (column, entry) in matrix.iter().flat_map(|row| row.entries()) {
        folded[column] = fold(folded[column], entry);
    }
    folded
}
