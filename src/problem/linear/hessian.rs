//! The Hessian of a linear model: the mean of wᵢ·aᵢaᵢᵀ, where wᵢ is the curvature of the loss at record i.

use std::ops::Range;

use ndarray::Array2;

use super::in_parts;
use crate::data::{Layout, Matrix, Row};
use crate::linalg;
use crate::problem::HessianForm;

/// The entries of a dense block, which stays in the cache while it is worked on.
const BLOCK: usize = 1 << 15;

/// Some columns of a matrix, with a factor on each column and on each row.
pub(in crate::problem) struct Weighted<'a> {
    matrix: &'a Matrix,
    columns: &'a [usize],
    column_factors: Vec<f64>,
    row_factors: &'a [f64],
    /// For sparse data, the place of each column among the chosen ones, or else one past them.
    places: Vec<u32>,
}

impl<'a> Weighted<'a> {
    /// The rising `columns`, each divided by its entry of `units`.
    pub fn new(matrix: &'a Matrix, columns: &'a [usize], units: &[f64], row_factors: &'a [f64]) -> Self {
        let mut places = Vec::new();
        if let Layout::Sparse { .. } = matrix.layout() {
            places.resize(matrix.columns(), columns.len() as u32);
            (0..).zip(columns).for_each(|(place, &column)| places[column] = place);
        }
        Self {
            matrix,
            columns,
            column_factors: units.iter().map(|unit| unit.recip()).collect(),
            row_factors,
            places,
        }
    }

    /// What a form costs for `count` columns, in the units of [`Model::cost`](crate::problem::Model::cost).
    pub fn cost(matrix: &Matrix, count: usize, form: HessianForm) -> f64 {
        let products = matrix.rows() as f64 * (count as f64).powi(2);
        match form {
            HessianForm::Matrix => Self::sparse_cost(matrix).min(products / 12.0),
            HessianForm::Root => products / 3.0,
        }
    }

    /// The cost of adding up the products of the stored entries one by one.
    fn sparse_cost(matrix: &Matrix) -> f64 {
        2.0 * (matrix.values().len() as f64).powi(2) / matrix.rows() as f64
    }

    /// The lower triangle of BᵀB for this matrix B.
    pub fn gram(&self) -> Array2<f64> {
        let size = self.columns.len();
        let is_sparse = Self::cost(self.matrix, size, HessianForm::Matrix) == Self::sparse_cost(self.matrix);
        let part = |rows: Range<usize>| {
            let mut sum = Array2::zeros((size, size));
            if is_sparse || (!self.places.is_empty() && 8 * size < self.matrix.columns()) {
                self.add_products(rows, linalg::entries_mut(&mut sum));
            } else {
                self.blocks(rows).for_each(|block| linalg::add_gram(&mut sum, block.view()));
            }
            sum
        };
        in_parts(self.matrix, self.part(), &part, &|left, right| left + right)
    }

    /// The lower triangular root of BᵀB, from a QR factorisation of B.
    pub fn root(&self) -> Array2<f64> {
        let part = |rows: Range<usize>| {
            let mut root = Array2::zeros((self.columns.len(), self.columns.len()));
            for block in self.blocks(rows) {
                linalg::absorb(&mut root, &mut block.t().as_standard_layout().into_owned());
            }
            root
        };
        in_parts(self.matrix, self.part(), &part, &|mut left, mut right| {
            linalg::absorb(&mut left, &mut right);
            left
        })
    }

    /// These rows of B.
    pub fn block(&self, rows: Range<usize>) -> Array2<f64> {
        let mut block = Array2::zeros((rows.len(), self.columns.len()));
        for (index, row) in rows.zip(linalg::entries_mut(&mut block).chunks_mut(self.columns.len())) {
            self.visit(index, |place, entry| row[place] = entry);
        }
        block
    }

    /// The stored entries in one thread's piece of work, which must outweigh a square matrix.
    fn part(&self) -> usize {
        (16 * self.columns.len().pow(2)).max(1 << 19)
    }

    fn blocks(&self, rows: Range<usize>) -> impl Iterator<Item = Array2<f64>> {
        let height = (BLOCK / self.columns.len()).clamp(128, 1024);
        rows.clone().step_by(height).map(move |first| self.block(first..rows.end.min(first + height)))
    }

    fn add_products(&self, rows: Range<usize>, sum: &mut [f64]) {
        let mut entries = Vec::new();
        for index in rows {
            entries.clear();
            self.visit(index, |place, entry| {
                entries.push((place, entry));
                let sums = &mut sum[place * self.columns.len()..];
                entries.iter().for_each(|&(earlier, other)| sums[earlier] += entry * other);
            });
        }
    }

    /// Shows each stored entry of a row of B, with its place.
    #[inline(always)]
    fn visit(&self, index: usize, mut show: impl FnMut(usize, f64)) {
        let weight = self.row_factors[index];
        match self.matrix.row(index) {
            Row::Dense(values) => {
                for (place, (&column, factor)) in self.columns.iter().zip(&self.column_factors).enumerate() {
                    show(place, values[column] * factor * weight);
                }
            }
            Row::Sparse { indices, values } => {
                for (&column, value) in indices.iter().zip(values) {
                    let place = self.places[column as usize] as usize;
                    if let Some(factor) = self.column_factors.get(place) {
                        show(place, value * factor * weight);
                    }
                }
            }
        }
    }
}

/// For each of `scales`, a power of two near it, so that dividing a column by it rounds nothing; 1 for a zero.
pub(in crate::problem) fn units(scales: impl Iterator<Item = f64>) -> Vec<f64> {
    scales
        .map(|scale| if scale.is_normal() { f64::from_bits(scale.to_bits() >> 52 << 52) } else { 1.0 })
        .collect()
}
