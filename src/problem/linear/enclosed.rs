//! Passes over the data on the number types of a certificate.

use std::ops::Range;

use super::ball::{Accumulator, Ball};
use super::floating::Derivative;
use super::{Records, in_parts};
use crate::data::{Matrix, Row};
use crate::number::{Enclosure, Interval64, Real, vector};
#[cfg(feature = "exact")]
use crate::number::{Exact, MpfrInterval};
use crate::simd::{Level, dispatch};

/// The entries in one thread's piece of work. Small pieces also keep the sums narrow.
const PART: usize = 1 << 12;

/// What a pass computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// The mean loss, as a vector of one entry.
    Value,
    /// Its gradient.
    Gradient,
    /// S·x, with S the mean of aᵢaᵢᵀ.
    Moment,
    /// The trace of S, as a vector of one entry.
    Trace,
}

/// Up to this precision, a pass over the data needs no big float for any row.
#[cfg(feature = "exact")]
pub(crate) const FLOATING_BITS: u32 = 80;

/// A number type on which the data models can be enclosed.
pub trait Enclosed: Enclosure {
    /// Makes the pass with sums as precise as `x` is.
    fn pass(records: Records, pass: Pass, x: &[Self]) -> Vec<Self>;

    /// S times each row of `x`, unless `x` is more precise than S is.
    fn images(moment: &EnclosedMoment, x: &[Self]) -> Option<Vec<Self>>;
}

impl Enclosed for Interval64 {
    fn pass(records: Records, pass: Pass, x: &[Self]) -> Vec<Self> {
        records.enclose_quickly::<Self, 1>(pass, x, &Self::zero())
    }

    fn images(moment: &EnclosedMoment, x: &[Self]) -> Option<Vec<Self>> {
        Some(moment.times::<Self, 1>(x, &Self::zero()))
    }
}

#[cfg(feature = "exact")]
impl Enclosed for Exact {
    fn pass(records: Records, pass: Pass, x: &[Self]) -> Vec<Self> {
        let (intervals, zero, bits) = on_intervals(x);
        let result = match bits {
            ..=FLOATING_BITS => records.enclose_quickly::<_, 2>(pass, &intervals, &zero),
            _ if bits <= 128 => records.enclose::<_, Ball<3>>(pass, &intervals, &zero),
            _ if bits <= 256 => records.enclose::<_, Ball<5>>(pass, &intervals, &zero),
            // A question that 256 bits left open is often an exact tie, which only rationals can settle.
            _ => return records.enclose::<Self, Self>(pass, x, &Self::zero().with_precision(bits)),
        };
        result.into_iter().map(Self::from).collect()
    }

    fn images(moment: &EnclosedMoment, x: &[Self]) -> Option<Vec<Self>> {
        let (intervals, zero, bits) = on_intervals(x);
        (bits <= 128).then(|| moment.times::<_, 3>(&intervals, &zero).into_iter().map(Self::from).collect())
    }
}

/// `x` and zero as intervals of one precision, with that precision.
#[cfg(feature = "exact")]
fn on_intervals(x: &[Exact]) -> (Vec<MpfrInterval>, MpfrInterval, u32) {
    let bits = x.iter().map(Exact::precision).max().unwrap_or_default();
    let intervals = x.iter().map(|x| x.with_precision(bits).to_interval()).collect();
    (intervals, MpfrInterval::zero().with_precision(bits), bits)
}

/// S, the mean of aᵢaᵢᵀ, to about 140 bits. A model that needs only S then makes no further pass over the data.
#[derive(Clone, Debug)]
pub struct EnclosedMoment {
    /// Σ aᵢaᵢᵀ. Each row stops at the diagonal.
    triangle: Vec<Ball<3>>,
    columns: usize,
    records: usize,
}

impl EnclosedMoment {
    pub(in crate::problem) fn new(matrix: &Matrix) -> Self {
        let columns = matrix.columns();
        let part = |rows: Range<usize>| {
            let mut triangle = vec![Ball::ZERO; Self::position(columns, 0)];
            dispatch!(Level::best(), _simd => for row in rows.map(|row| matrix.row(row)) {
                for (count, (i, entry)) in row.entries().enumerate() {
                    let sums = &mut triangle[Self::position(i, 0)..][..=i];
                    match row {
                        Row::Dense(values) => sums.iter_mut().zip(values).for_each(|(sum, &other)| sum.add_exact_product(entry, other)),
                        Row::Sparse { .. } => row.entries().take(count + 1).for_each(|(j, other)| sums[j].add_exact_product(entry, other)),
                    }
                }
            });
            triangle
        };
        let mut triangle =
            in_parts(matrix, (16 * PART).max(columns * columns), &part, &merged::<Interval64, _>);
        triangle.iter_mut().for_each(|sum| *sum = sum.inflated());
        Self { triangle, columns, records: matrix.rows() }
    }

    fn position(row: usize, column: usize) -> usize {
        row * (row + 1) / 2 + column
    }

    fn times<R: Enclosure, const K: usize>(&self, x: &[R], zero: &R) -> Vec<R> {
        let x: Vec<Ball<K>> = x.iter().map(Ball::enclose).collect();
        let entries = x.chunks(self.columns).flat_map(|x| (0..self.columns).map(move |i| (x, i)));
        let entry = |(x, i): (&[Ball<K>], usize)| {
            let mut sum = Ball::ZERO;
            dispatch!(Level::best(), _simd => for (j, x) in x.iter().enumerate() {
                sum.add_ball_product(&self.triangle[Self::position(i.max(j), i.min(j))], x);
            });
            sum.total(zero) / self.records as f64
        };
        entries.map(entry).collect()
    }

    /// The trace of S, at the precision of `like` as far as S has it.
    pub(in crate::problem) fn trace<R: Enclosure>(&self, like: &R) -> R {
        let zero = like.clone() * 0.0;
        let diagonal = (0..self.columns).map(|i| self.triangle[Self::position(i, i)].total(&zero));
        vector::sum(diagonal) / self.records as f64
    }
}

fn merged<R, A: Accumulator<R>>(mut left: Vec<A>, right: Vec<A>) -> Vec<A> {
    left.iter_mut().zip(right).for_each(|(left, right)| left.add_product(1.0, &right.closed()));
    left
}

impl Records<'_> {
    /// In floating point alone where `x` is narrow enough.
    fn enclose_quickly<R: Enclosure, const K: usize>(self, pass: Pass, x: &[R], zero: &R) -> Vec<R> {
        let floating = match pass {
            Pass::Value => self.enclose_floating::<R, K>(Derivative::Value, x, zero),
            Pass::Gradient => self.enclose_floating::<R, K>(Derivative::Gradient, x, zero),
            Pass::Moment | Pass::Trace => None,
        };
        floating.unwrap_or_else(|| self.enclose::<R, Ball<K>>(pass, x, zero))
    }

    fn enclose<R: Enclosure, A: Accumulator<R>>(self, pass: Pass, x: &[R], zero: &R) -> Vec<R> {
        let x: Vec<A> = x.iter().map(A::enclose).collect();
        // Of the vector instructions this wants only the fused multiply-add.
        self.mean_of_parts(
            &|rows| dispatch!(Level::best(), _simd => self.enclose_sums(pass, rows, &x, zero)),
            zero,
        )
    }

    /// The means over all rows, from the sums that `part` takes over some.
    pub(super) fn mean_of_parts<R: Enclosure, A: Accumulator<R>>(
        self,
        part: &(impl Fn(Range<usize>) -> Vec<A> + Sync),
        zero: &R,
    ) -> Vec<R> {
        let sums = in_parts(self.matrix, PART, part, &merged::<R, A>);
        sums.iter().map(|sum| sum.total(zero) / self.matrix.rows() as f64).collect()
    }

    #[inline(always)]
    fn enclose_sums<R: Enclosure, A: Accumulator<R>>(
        self,
        pass: Pass,
        rows: Range<usize>,
        x: &[A],
        zero: &R,
    ) -> Vec<A> {
        let nothing = A::enclose(zero);
        let is_scalar = matches!(pass, Pass::Value | Pass::Trace);
        let mut sums = vec![nothing.clone(); if is_scalar { 1 } else { x.len() }];
        let mut losses = Vec::new();
        for index in rows {
            let entries = self.matrix.row(index).entries();
            if pass == Pass::Trace {
                for (_, entry) in entries {
                    sums[0].add_product(entry, &A::exactly(entry, zero));
                }
                continue;
            }
            let mut score = nothing.clone();
            for (column, entry) in entries.clone() {
                score.add_product(entry, &x[column]);
            }
            let weight = match pass {
                Pass::Gradient => A::enclose(&self.loss.slope(score.total(zero), self.target(index))),
                Pass::Moment => score.closed(),
                _ => {
                    losses.push(self.loss.value(score.total(zero), self.target(index)));
                    continue;
                }
            };
            for (column, entry) in entries {
                sums[column].add_product(entry, &weight);
            }
        }
        if pass == Pass::Value {
            sums[0] = A::enclose(&vector::sum(losses.chunks(32).map(|run| vector::sum(run.iter().cloned()))));
        }
        sums
    }
}
