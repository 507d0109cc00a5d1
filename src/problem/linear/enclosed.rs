//! Passes over the data on the number types of a certificate.

use std::ops::Range;

use super::ball::{Accumulator, Ball};
use super::{Records, in_parts};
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

/// A number type on which the data models can be enclosed.
pub trait Enclosed: Enclosure {
    /// Makes the pass with sums as precise as `x` is.
    fn pass(records: Records, pass: Pass, x: &[Self]) -> Vec<Self>;
}

impl Enclosed for Interval64 {
    fn pass(records: Records, pass: Pass, x: &[Self]) -> Vec<Self> {
        records.enclose::<Self, Ball<1>>(pass, x, &Self::from_f64(0.0))
    }
}

#[cfg(feature = "exact")]
impl Enclosed for Exact {
    fn pass(records: Records, pass: Pass, x: &[Self]) -> Vec<Self> {
        let bits = x.iter().map(Self::precision).max().unwrap_or_default();
        // A question that 256 bits left open is often an exact tie, which only rationals can settle.
        if bits > 256 {
            return records.enclose::<Self, Self>(pass, x, &Self::zero().with_precision(bits));
        }
        let x: Vec<MpfrInterval> = x.iter().map(|x| x.with_precision(bits).to_interval()).collect();
        let zero = MpfrInterval::zero().with_precision(bits);
        let result = match bits {
            ..=128 => records.enclose::<_, Ball<3>>(pass, &x, &zero),
            _ => records.enclose::<_, Ball<5>>(pass, &x, &zero),
        };
        result.into_iter().map(Self::from).collect()
    }
}

impl Records<'_> {
    fn enclose<R: Enclosure, A: Accumulator<R>>(self, pass: Pass, x: &[R], zero: &R) -> Vec<R> {
        let x: Vec<A> = x.iter().map(A::enclose).collect();
        // Of the vector instructions this wants only the fused multiply-add.
        let part = |rows| dispatch!(Level::best(), _simd => self.enclose_sums(pass, rows, &x, zero));
        let sums = in_parts(self.matrix, PART, &part, &|mut left: Vec<A>, right| {
            left.iter_mut().zip(right).for_each(|(left, right)| left.add_product(1.0, &right.closed()));
            left
        });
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
