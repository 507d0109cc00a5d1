//! Upper bounds on the size of S, the mean of aᵢaᵢᵀ over the rows of the data.

use std::ops::Range;
use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};

use super::common::Common;
use super::in_parts;
use crate::data::{Layout, Matrix, Row};
use crate::geometry::Norm;
use crate::linalg;
use crate::problem::Error;

/// Covers every rounding in this file. Each is a relative error of at most 2⁻⁵³ times a count below 2³²: the
/// length of a sum of positive terms, or, in ‖fl(MᵀM) − MᵀM‖₂ ≤ γₙ‖M‖_F² ≤ γₙ·m·‖M‖₂², the size n·m of M.
const ROUNDING: f64 = 1.0 + 1.0 / (1 << 19) as f64;

/// With its largest entry in this range, nothing in S overflows, and all that underflows is negligible.
const SIZES: Range<f64> = 1e-130..1e130;

/// An eigenvalue's bound that is within this factor is not worth another pass over the data.
const SLACK: f64 = 1.12;

/// What is kept of S.
#[derive(Clone, Debug)]
pub(in crate::problem) struct Moments {
    /// The root mean square of each column.
    pub scales: Vec<f64>,
    /// What S may cost, in passes over the data.
    passes: usize,
    second: OnceLock<Option<Array2<f64>>>,
    common: OnceLock<Option<Common>>,
}

impl Moments {
    pub fn new(matrix: &Matrix, passes: usize) -> Result<Self, Error> {
        let mut peaks = vec![0.0; matrix.columns()];
        for_each_entry(matrix, &mut peaks, |peak, entry| *peak = entry.abs().max(*peak));
        let size = greatest(&peaks);
        if size != 0.0 && !SIZES.contains(&size) {
            return Err(Error::Scale { size, excess: if size > 1.0 { "large" } else { "small" } });
        }
        // In units of its peak, even a column far smaller than the others has squares.
        let mut sums: Vec<(f64, f64)> = peaks.iter().map(|peak| (peak.max(1e-300).recip(), 0.0)).collect();
        for_each_entry(matrix, &mut sums, |(factor, sum), entry| *sum += (entry * *factor).powi(2));
        let count = matrix.rows() as f64;
        let scales = sums.iter().map(|(factor, sum)| (sum / count).sqrt() / factor).collect();
        Ok(Self { scales, passes, second: OnceLock::new(), common: OnceLock::new() })
    }

    /// Those of these `columns` alone.
    pub fn among(&self, columns: &[usize]) -> Self {
        let scales = columns.iter().map(|&column| self.scales[column]).collect();
        Self { scales, passes: self.passes, second: OnceLock::new(), common: OnceLock::new() }
    }

    /// S itself, unless it takes too much time or memory.
    pub fn second(&self, matrix: &Matrix) -> Option<&Array2<f64>> {
        let is_worthwhile =
            || self.affords(matrix, matrix.columns().pow(2)) && matrix.columns() <= matrix.rows();
        self.second.get_or_init(|| is_worthwhile().then(|| second_moment(matrix))).as_ref()
    }

    /// The part of S that matters most.
    pub(super) fn common(&self, matrix: &Matrix) -> Option<&Common> {
        self.common.get_or_init(|| Common::new(matrix)).as_ref()
    }

    /// Whether to form the Gram matrix of the shorter side, which takes room for this many `entries`.
    fn affords(&self, matrix: &Matrix, entries: usize) -> bool {
        let (rows, columns, stored) = (matrix.rows() as f64, matrix.columns() as f64, matrix.values().len());
        // A product of matrices does about ten times the flops a second of a pass.
        let budget = (10.0 * self.passes as f64 * stored as f64).max(2e8);
        rows * columns * rows.min(columns) <= budget
            && rows * columns < f64::from(u32::MAX / 2)
            && entries <= (stored / 8).max(1 << 18)
    }

    /// λ_max(S) from above, up to rounding.
    fn largest_eigenvalue(&self, matrix: &Matrix) -> f64 {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let is_dense = matches!(matrix.layout(), Layout::Dense(_));
        let gram = if let Some(second) = self.second(matrix) {
            second.clone()
        } else if rows < columns && self.affords(matrix, rows * if is_dense { rows } else { columns }) {
            gram(dense(matrix, 0..rows).t()) / rows as f64
        } else {
            return perron_bound(matrix) / rows as f64;
        };
        // In dimension m the excess is at most the 2^(squarings + 1)-th root of m: 0.06 %, or 11 %.
        spectral_bound(gram, if rows.min(columns) <= 128 { 12 } else { 5 })
    }

    /// At least the trace of S.
    pub fn trace(&self) -> f64 {
        self.scales.iter().map(|scale| scale * scale).sum::<f64>() * ROUNDING
    }

    /// At least hᵀSh/‖h‖² for every h, and positive.
    pub fn curvature(&self, matrix: &Matrix, norm: &Norm) -> f64 {
        // √(hᵀSh) ≤ Σ |hⱼ|·√Sⱼⱼ, and Cauchy–Schwarz over the rows of h does the rest.
        let by_rows = |rows: usize| -> f64 {
            self.scales.chunks(self.scales.len().div_ceil(rows)).map(|row| greatest(row).powi(2)).sum()
        };
        let bound = match *norm {
            Norm::RowSums(1) => by_rows(1),
            Norm::RowSums(rows) => by_rows(rows).min(self.largest_eigenvalue(matrix)),
            _ => self.largest_eigenvalue(matrix),
        };
        if bound > 0.0 { bound * ROUNDING } else { 1.0 }
    }
}

fn for_each_entry<T>(matrix: &Matrix, columns: &mut [T], mut visit: impl FnMut(&mut T, f64)) {
    match matrix.layout() {
        Layout::Dense(values) => values.chunks(columns.len()).for_each(|row| {
            columns.iter_mut().zip(row).for_each(|(column, &entry)| visit(column, entry));
        }),
        Layout::Sparse { indices, values, .. } => {
            indices
                .iter()
                .zip(values)
                .for_each(|(&index, &entry)| visit(&mut columns[index as usize], entry));
        }
    }
}

fn greatest<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |greatest, value| value.abs().max(greatest))
}

/// S.
fn second_moment(matrix: &Matrix) -> Array2<f64> {
    let part = |rows: Range<usize>| {
        let mut sum = Array2::zeros((matrix.columns(), matrix.columns()));
        for first in rows.clone().step_by(256) {
            let block = dense(matrix, first..rows.end.min(first + 256));
            linalg::add_gram(&mut sum, block.view());
        }
        sum
    };
    let entries = (8 * matrix.columns().pow(2)).max(1 << 16);
    mirrored(in_parts(matrix, entries, &part, &|left, right| left + right)) / matrix.rows() as f64
}

/// MᵀM.
fn gram(matrix: ArrayView2<f64>) -> Array2<f64> {
    let mut sum = Array2::zeros((matrix.ncols(), matrix.ncols()));
    linalg::add_gram(&mut sum, matrix);
    mirrored(sum)
}

/// The symmetric matrix with this lower triangle.
fn mirrored(mut lower: Array2<f64>) -> Array2<f64> {
    let size = lower.nrows();
    let entries = linalg::entries_mut(&mut lower);
    for i in 0..size {
        (0..i).for_each(|j| entries[j * size + i] = entries[i * size + j]);
    }
    lower
}

fn dense(matrix: &Matrix, rows: Range<usize>) -> CowArray<'_, f64, Ix2> {
    let shape = (rows.len(), matrix.columns());
    if let Layout::Dense(values) = matrix.layout()
        && let Ok(view) = ArrayView2::from_shape(shape, &values[rows.start * shape.1..rows.end * shape.1])
    {
        return view.into();
    }
    let mut block = Array2::zeros(shape);
    for (position, index) in rows.enumerate() {
        matrix.row(index).entries().for_each(|(column, entry)| block[(position, column)] = entry);
    }
    block.into()
}

/// ‖M‖₂ from above, by ‖M‖₂² = ‖MᵀM‖₂ and, at the end, ‖M‖₂ ≤ ‖M‖_F.
fn spectral_bound(matrix: Array2<f64>, squarings: u32) -> f64 {
    let scale = greatest(&matrix);
    if scale == 0.0 {
        return 0.0;
    }
    let unit = matrix / scale;
    let square = match squarings {
        0 => unit.iter().map(|entry| entry * entry).sum(),
        _ => spectral_bound(gram(unit.view()), squarings - 1),
    };
    scale * square.sqrt()
}

/// ‖A‖₂² from above: it is at most the Perron root of B = |A|ᵀ|A|, which is at most maxⱼ (Bv)ⱼ/vⱼ for any
/// v > 0. That is nearly tight for data without signs, as most sparse data is.
fn perron_bound(matrix: &Matrix) -> f64 {
    let (mut v, mut bound) = (vec![1.0; matrix.columns()], f64::INFINITY);
    for _ in 0..3 {
        let mut image = vec![0.0; v.len()];
        for row in matrix.iter() {
            match row {
                Row::Dense(values) => add_image(values.iter().copied().enumerate(), &v, &mut image),
                Row::Sparse { indices, values } => {
                    add_image(
                        indices.iter().zip(values).map(|(&at, &entry)| (at as usize, entry)),
                        &v,
                        &mut image,
                    );
                }
            }
        }
        bound = bound.min(image.iter().zip(&v).fold(0.0, |ratio, (image, v)| (image / v).max(ratio)));
        // The Rayleigh quotient bounds the root from below.
        if bound <= SLACK * linalg::dot(&v, &image) / linalg::dot(&v, &v) {
            break;
        }
        let peak = greatest(&image);
        v = image.iter().map(|entry| (entry / peak).max(1e-9)).collect();
    }
    bound
}

/// Adds |a|·⟨|a|, v⟩ to `image`, for the row a with these `entries`.
#[inline(always)]
fn add_image(entries: impl Iterator<Item = (usize, f64)> + Clone, v: &[f64], image: &mut [f64]) {
    let score = entries.clone().fold(0.0, |score, (column, entry)| score + entry.abs() * v[column]);
    entries.for_each(|(column, entry)| image[column] += entry.abs() * score);
}
