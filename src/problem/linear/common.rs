//! The columns of sparse data that many records share: an intercept, measurements, frequent words and categories.
//!
//! Rare columns are nearly orthogonal, so most of the ill-conditioning of S lies among these few.

use std::cmp::Reverse;

use ndarray::Array2;

use super::hessian::Weighted;
use crate::data::{Layout, Matrix};

/// A common column has this many times the entries of the average one, or is in every so many records.
const EXCESS: usize = 4;
const EVERY: usize = 8;

/// For each stored entry, about the most products spent on forming S among them, and on each factorisation of it.
const PRODUCTS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Common {
    /// Rising.
    pub columns: Vec<usize>,
    /// The lower triangle of S among them.
    pub second: Array2<f64>,
}

impl Common {
    /// `None` for dense data, and where no two columns are common.
    pub fn new(matrix: &Matrix) -> Option<Self> {
        let Layout::Sparse { indices, .. } = matrix.layout() else { return None };
        let (rows, stored, mut counts) = (matrix.rows(), indices.len(), vec![0; matrix.columns()]);
        indices.iter().for_each(|&index| counts[index as usize] += 1);
        let least = (EXCESS * stored / counts.len()).min(rows / EVERY);
        let mut columns: Vec<usize> = (0..counts.len()).filter(|&j| counts[j] > least).collect();
        columns.sort_by_key(|&j| Reverse(counts[j]));
        let (budget, mut entries) = ((PRODUCTS * stored) as f64, 0.0);
        columns.truncate(budget.cbrt() as usize);
        columns.retain(|&j| {
            entries += counts[j] as f64;
            entries * entries / (2 * rows) as f64 <= budget
        });
        columns.sort_unstable();
        (columns.len() > 1).then(|| {
            let ones = vec![1.0; rows.max(columns.len())];
            let second = Weighted::new(matrix, &columns, &ones[..columns.len()], &ones).gram() / rows as f64;
            Self { columns, second }
        })
    }
}
