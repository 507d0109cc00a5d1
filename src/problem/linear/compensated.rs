//! A pass over the data in double-double, for points at which large terms cancel.
//!
//! Nearly dependent columns have huge weights of opposite signs. A plain pass then loses the residuals in the rounding
//! of the scores, and the slope along the flat directions in the rounding of the gradient.

use std::ops::Range;

use super::fast::PART;
use super::{Loss, Records, in_parts};
use crate::data::Row;
use crate::problem::Evaluation;
use crate::simd::{Lanes, Level, Simd, Wide, blocks, dispatch};

/// Sums over some of the rows.
struct WideSums {
    value: Wide<f64>,
    magnitude: f64,
    /// The leading and the trailing part of each entry of the gradient.
    hi: Vec<f64>,
    lo: Vec<f64>,
}

impl WideSums {
    #[inline(always)]
    fn add(&mut self, column: usize, term: Wide<f64>) {
        Wide { hi: self.hi[column], lo: self.lo[column] } =
            Wide { hi: self.hi[column], lo: self.lo[column] } + term;
    }
}

impl Records<'_> {
    /// The mean loss, overwriting `gradient` with its gradient.
    pub(super) fn evaluate_compensated(self, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        let part = |rows| dispatch!(Level::best(), simd => self.wide_sums(simd, rows, x));
        let sums = in_parts(self.matrix, PART, &part, &|mut left: WideSums, right| {
            (0..x.len()).for_each(|j| left.add(j, Wide { hi: right.hi[j], lo: right.lo[j] }));
            WideSums { value: left.value + right.value, magnitude: left.magnitude + right.magnitude, ..left }
        });
        let count = self.matrix.rows() as f64;
        for ((mean, hi), lo) in gradient.iter_mut().zip(&sums.hi).zip(&sums.lo) {
            *mean = (hi + lo) / count;
        }
        Evaluation { value: sums.value.value() / count, magnitude: sums.magnitude / count }
    }

    #[inline(always)]
    fn wide_sums<S: Simd>(self, simd: S, rows: Range<usize>, x: &[f64]) -> WideSums {
        let zeros = vec![0.0; x.len()];
        let mut sums = WideSums { value: Wide::new(0.0), magnitude: 0.0, hi: zeros.clone(), lo: zeros };
        for index in rows {
            let (row, target) = (self.matrix.row(index), self.target(index));
            // The target is taken off before the score is rounded.
            let (shift, target) = if self.loss == Loss::Square { (target, 0.0) } else { (0.0, target) };
            let score = (wide_score(simd, row, x) + -shift).value();
            let (loss, slope) = self.loss.lanes(Lanes::splat(simd, score), Lanes::splat(simd, target));
            let (loss, slope) = (loss.lane(0), slope.lane(0));
            sums.value += loss;
            sums.magnitude += loss + (slope * score).abs();
            match row {
                Row::Dense(values) => {
                    for at in blocks(simd, values.len()) {
                        let sum = Wide { hi: at.load(&sums.hi, 0.0), lo: at.load(&sums.lo, 0.0) }
                            + Wide::product(at.load(values, 0.0), Lanes::splat(simd, slope));
                        at.store(&mut sums.hi, sum.hi);
                        at.store(&mut sums.lo, sum.lo);
                    }
                }
                Row::Sparse { indices, values } => {
                    for (&column, &entry) in indices.iter().zip(values) {
                        sums.add(column as usize, Wide::product(entry, slope));
                    }
                }
            }
        }
        sums
    }
}

#[inline(always)]
fn wide_score<S: Simd>(simd: S, row: Row, x: &[f64]) -> Wide<f64> {
    match row {
        Row::Dense(values) => {
            let mut score = Wide::zero(simd);
            for at in blocks(simd, values.len()) {
                score += Wide::product(at.load(values, 0.0), at.load(x, 0.0));
            }
            score.reduce_sum()
        }
        Row::Sparse { indices, values } => {
            let mut score = Wide::new(0.0);
            for (&column, &entry) in indices.iter().zip(values) {
                score += Wide::product(entry, x[column as usize]);
            }
            score
        }
    }
}
