//! A matrix with what a file says about it: targets and column names.

use std::borrow::Cow;

use super::Matrix;

/// Records to learn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// One row for each record.
    pub features: Matrix,
    /// One finite number for each row, ±1 for labels; empty if no target was asked for.
    pub targets: Vec<f64>,
    /// The names of the columns of `features`.
    pub names: Names,
}

/// The names of the columns of a matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Names(Vec<String>);

impl Names {
    /// The name of a column: its header, or else its number in the file.
    pub fn get(&self, column: usize) -> Cow<'_, str> {
        Cow::Borrowed(&self.0[column])
    }
}
