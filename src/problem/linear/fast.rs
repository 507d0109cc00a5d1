//! Passes over the data in `f64`, on vector instructions and on all threads.

use std::num::NonZeroUsize;
use std::ops::Range;

use rand::Rng;

use super::{Loss, Records, in_parts};
use crate::data::{Layout, Row};
use crate::problem::{Evaluation, Random};
use crate::simd::{Lanes, Level, Simd, Wide, axpy, blocks, dispatch, dot, prefetch};

/// The entries in one thread's piece of work.
pub(super) const PART: usize = 1 << 18;

/// The rows whose losses are computed together. They stay in the cache until their gradients are added.
const GROUP: usize = 32;

/// A pass whose terms are this many times its value has lost too many digits, and is made again with compensated sums.
const CANCELLATION: f64 = 1e4;

impl<'a> Records<'a> {
    /// The mean loss, overwriting `gradient` with its gradient unless it is empty.
    pub(in crate::problem) fn evaluate(self, x: &[f64], gradient: &mut [f64]) -> Evaluation {
        let wanted = gradient.len();
        let part = |rows| dispatch!(Level::best(), simd => self.sums(simd, rows, x, wanted));
        let sums = in_parts(self.matrix, PART, &part, &|mut left: Sums, right| {
            left.gradient.iter_mut().zip(&right.gradient).for_each(|(left, right)| *left += right);
            Sums { value: left.value + right.value, magnitude: left.magnitude + right.magnitude, ..left }
        });
        if sums.magnitude > CANCELLATION * sums.value.hi
            && self.loss != Loss::NegativeLog
            && !self.targets.is_empty()
        {
            return self.evaluate_compensated(x, gradient);
        }
        let count = self.matrix.rows() as f64;
        gradient.iter_mut().zip(&sums.gradient).for_each(|(mean, sum)| *mean = sum / count);
        Evaluation { value: sums.value.value() / count, magnitude: sums.magnitude / count }
    }

    /// [`Matrix::row`](crate::data::Matrix::row), with the storage looked up once.
    #[inline(always)]
    fn rows(self) -> impl Fn(usize) -> Row<'a> {
        let (layout, columns) = (self.matrix.layout(), self.matrix.columns());
        #[inline(always)]
        move |index| match layout {
            Layout::Dense(values) => Row::Dense(&values[index * columns..][..columns]),
            Layout::Sparse { starts, indices, values } => {
                let span = starts[index]..starts[index + 1];
                Row::Sparse { indices: &indices[span.clone()], values: &values[span] }
            }
        }
    }

    /// ⟨aᵢ, x⟩ for each row.
    pub(super) fn scores(self, x: &[f64]) -> Vec<f64> {
        let mut scores = Vec::with_capacity(self.matrix.rows());
        dispatch!(Level::best(), simd => {
            for row in self.matrix.iter() {
                scores.push(score_and_size(simd, row, x).0);
            }
        });
        scores
    }

    #[inline(always)]
    fn sums<S: Simd>(self, simd: S, rows: Range<usize>, x: &[f64], wanted: usize) -> Sums {
        let (mut gradient, row) = (vec![0.0; wanted], self.rows());
        let (mut value, mut magnitude) = (Wide::zero(simd), Lanes::splat(simd, 0.0));
        let [mut scores, mut sizes, mut slopes] = [[0.0; GROUP]; 3];
        for first in rows.clone().step_by(GROUP) {
            let len = GROUP.min(rows.end - first);
            for i in 0..len {
                (scores[i], sizes[i]) = score_and_size(simd, row(first + i), x);
            }
            let targets = self.targets.get(first..).filter(|rest| !rest.is_empty()).unwrap_or(&[0.0; GROUP]);
            for at in blocks(simd, len) {
                let (loss, slope) = self.loss.lanes(at.load(&scores, 1.0), at.load(targets, 1.0));
                let loss = loss * at.load(&[1.0; GROUP], 0.0);
                value += loss;
                magnitude += slope.abs().mul_add(at.load(&sizes, 0.0), loss.abs());
                at.store(&mut slopes, slope);
            }
            for (i, &slope) in slopes[..if wanted > 0 { len } else { 0 }].iter().enumerate() {
                add_row(simd, slope, row(first + i), &mut gradient);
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
        // One dense row is the whole of many a step, so it has the shortest path.
        if let (Layout::Dense(values), 1) = (self.matrix.layout(), batch.get()) {
            let index = draw(random, count);
            let (row, gradient) = (&values[index * x.len()..][..x.len()], &mut gradient[..x.len()]);
            prefetch(simd, &values[draw(&mut random.clone(), count) * x.len()..][..x.len()]);
            // The entries past the last whole register go one by one, beside the others and not after them.
            let whole = row.len() - row.len() % Lanes::<S>::LEN;
            let rest = row[whole..].iter().zip(&x[whole..]).fold(0.0, |sum, (entry, x)| sum + entry * x);
            let slope = self.loss.slope(dot(simd, &row[..whole], x) + rest, self.target(index));
            for at in blocks(simd, whole) {
                at.store(gradient, at.load(row, 0.0) * slope);
            }
            for (entry, value) in gradient[whole..].iter_mut().zip(&row[whole..]).take(Lanes::<S>::LEN - 1) {
                *entry = value * slope;
            }
            return;
        }
        gradient.fill(0.0);
        for _ in 0..batch.get() {
            let index = draw(random, count);
            prefetch(simd, self.matrix.row(draw(&mut random.clone(), count)).values());
            let row = self.matrix.row(index);
            let slope = self.loss.slope(score_and_size(simd, row, x).0, self.target(index));
            add_row(simd, slope / batch.get() as f64, row, gradient);
        }
    }
}

/// An index below `count`, uniform to within 2⁻⁶⁴.
#[inline(always)]
fn draw(random: &mut Random, count: usize) -> usize {
    ((u128::from(random.next_u64()) * count as u128) >> 64) as usize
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
