//! Passes over the data in `f64`, on vector instructions and on all threads.

use std::num::NonZeroUsize;
use std::ops::Range;

use rand::RngExt;

use super::{Records, in_parts};
use crate::data::Row;
use crate::problem::{Evaluation, Random};
use crate::simd::{Lanes, Level, Simd, Wide, axpy, blocks, dispatch, dot};

/// The entries in one thread's piece of work.
const PART: usize = 1 << 18;

/// The rows whose losses are computed together. They stay in the cache until their gradients are added.
const GROUP: usize = 32;

impl Records<'_> {
    /// The mean loss, overwriting `gradient` with its gradient.
    pub(in crate::problem) fn evaluate(self, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        let part = |rows| dispatch!(Level::best(), simd => self.sums(simd, rows, x));
        let sums = in_parts(self.matrix, PART, &part, &|mut left: Sums, right| {
            left.gradient.iter_mut().zip(&right.gradient).for_each(|(left, right)| *left += right);
            Sums { value: left.value + right.value, magnitude: left.magnitude + right.magnitude, ..left }
        });
        let count = self.matrix.rows() as f64;
        gradient.iter_mut().zip(&sums.gradient).for_each(|(mean, sum)| *mean = sum / count);
        Evaluation { value: sums.value.value() / count, magnitude: sums.magnitude / count }
    }

    #[inline(always)]
    fn sums<S: Simd>(self, simd: S, rows: Range<usize>, x: &[f64]) -> Sums {
        let mut gradient = vec![0.0; x.len()];
        let (mut value, mut magnitude) = (Wide::zero(simd), Lanes::splat(simd, 0.0));
        let [mut scores, mut sizes, mut slopes] = [[0.0; GROUP]; 3];
        for first in rows.clone().step_by(GROUP) {
            let len = GROUP.min(rows.end - first);
            for i in 0..len {
                (scores[i], sizes[i]) = score_and_size(simd, self.matrix.row(first + i), x);
            }
            let targets = self.targets.get(first..).filter(|rest| !rest.is_empty()).unwrap_or(&[0.0; GROUP]);
            for at in blocks(simd, len) {
                let (loss, slope) = self.loss.lanes(at.load(&scores, 1.0), at.load(targets, 1.0));
                let loss = loss * at.load(&[1.0; GROUP], 0.0);
                value += loss;
                magnitude += slope.abs().mul_add(at.load(&sizes, 0.0), loss.abs());
                at.store(&mut slopes, slope);
            }
            for (i, &slope) in slopes[..len].iter().enumerate() {
                add_row(simd, slope, self.matrix.row(first + i), &mut gradient);
            }
        }
        Sums { value: value.reduce_sum(), magnitude: magnitude.reduce_sum(), gradient }
    }

    /// Overwrites `gradient` with the mean gradient of `batch` rows, drawn with replacement from `count`.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(
        self,
        simd: S,
        count: usize,
        x: &[f64],
        batch: NonZeroUsize,
        random: &mut Random,
        gradient: &mut [f64],
    ) {
        for draw in 0..batch.get() {
            let index = random.random_range(0..count);
            let row = self.matrix.row(index);
            let score = match row {
                Row::Dense(values) => dot(simd, values, x),
                Row::Sparse { .. } => score_and_size(simd, row, x).0,
            };
            let mut weight = self.loss.slope(score, self.target(index));
            if batch > NonZeroUsize::MIN {
                weight /= batch.get() as f64;
            }
            match row {
                Row::Dense(values) if draw == 0 => {
                    for at in blocks(simd, values.len()) {
                        at.store(gradient, at.load(values, 0.0) * weight);
                    }
                    continue;
                }
                _ if draw == 0 => gradient.fill(0.0),
                _ => {}
            }
            add_row(simd, weight, row, gradient);
        }
    }
}

/// Sums over some of the rows.
struct Sums {
    value: Wide<f64>,
    /// Of |loss| + |slope|·Σ|aⱼxⱼ|: the second term is how far the rounding of the score can move the loss.
    magnitude: f64,
    gradient: Vec<f64>,
}

/// Σ aⱼxⱼ and Σ |aⱼxⱼ|.
#[inline(always)]
fn score_and_size<S: Simd>(simd: S, row: Row, x: &[f64]) -> (f64, f64) {
    match row {
        Row::Dense(values) => {
            let (mut score, mut size) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
            for at in blocks(simd, values.len()) {
                let terms = at.load(values, 0.0) * at.load(x, 0.0);
                score += terms;
                size += terms.abs();
            }
            (score.reduce_sum(), size.reduce_sum())
        }
        Row::Sparse { indices, values } => {
            let (mut score, mut size) = (0.0, 0.0);
            for (&index, value) in indices.iter().zip(values) {
                let term = value * x[index as usize];
                score += term;
                size += term.abs();
            }
            (score, size)
        }
    }
}

#[inline(always)]
fn add_row<S: Simd>(simd: S, weight: f64, row: Row, sum: &mut [f64]) {
    match row {
        Row::Dense(values) => axpy(simd, weight, values, sum),
        Row::Sparse { indices, values } => {
            for (&index, value) in indices.iter().zip(values) {
                sum[index as usize] += weight * value;
            }
        }
    }
}
