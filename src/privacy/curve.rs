//! The exact privacy curve of the Gaussian mechanism, in interval arithmetic.

use std::str::FromStr;

use super::PrivacyError;
use crate::number::{Constant, Elementary, Enclosure, MpfrInterval, Real, precisions};

/// An (ε, δ) guarantee, with 0 ≤ ε ≤ 10⁶ and 10⁻³⁰⁰ ≤ δ < 1. It parses from `EPS,DELTA`, exactly.
#[derive(Clone, Debug, PartialEq)]
pub struct Guarantee {
    epsilon: Constant,
    delta: Constant,
}

impl Guarantee {
    /// The guarantee, if both numbers are in range.
    pub fn new(epsilon: Constant, delta: Constant) -> Result<Self, PrivacyError> {
        if epsilon.is_negative() || epsilon > 1_000_000.into() {
            return Err(PrivacyError::OutOfRange {
                name: "epsilon",
                value: epsilon.to_string(),
                range: "from 0 to 1e6",
            });
        }
        if delta.nearest() < 1e-300 || delta >= 1.into() {
            let range = "at least 1e-300 and below 1";
            return Err(PrivacyError::OutOfRange { name: "delta", value: delta.to_string(), range });
        }
        Ok(Self { epsilon, delta })
    }

    /// ε.
    pub fn epsilon(&self) -> &Constant {
        &self.epsilon
    }

    /// δ.
    pub fn delta(&self) -> &Constant {
        &self.delta
    }

    /// The least `f64` σ for which N(0, σ²) noise certainly gives this guarantee at sensitivity 1.
    pub fn sigma(&self) -> f64 {
        least_f64(|sigma| {
            is_private(&self.delta, |one| curve(&one.constant(&self.epsilon), &(one.clone() / sigma)))
        })
    }

    /// The least `f64` ε that N(0, σ²) noise certainly gives at sensitivity 1, with this `delta`.
    pub fn epsilon_for(sigma: f64, delta: &Constant) -> f64 {
        least_f64(|epsilon| is_private(delta, |one| curve(&(one.clone() * epsilon), &(one.clone() / sigma))))
    }
}

impl FromStr for Guarantee {
    type Err = PrivacyError;

    fn from_str(text: &str) -> Result<Self, PrivacyError> {
        let (epsilon, delta) =
            text.split_once(',').ok_or_else(|| PrivacyError::Malformed(text.to_owned()))?;
        Self::new(epsilon.parse()?, delta.parse()?)
    }
}

/// The least δ at `epsilon` when the sensitivity is `m` standard deviations:
/// N(m/2 − ε/m) − e^ε·N(−m/2 − ε/m), with N the normal distribution function.
pub(crate) fn curve(epsilon: &MpfrInterval, m: &MpfrInterval) -> MpfrInterval {
    let root_two = m.constant(&2.into()).sqrt();
    let normal = |t: MpfrInterval| (-t / &root_two).erfc() / 2.0;
    let (half, shift) = (m.clone() / 2.0, epsilon.clone() / m);
    normal(half - &shift) - epsilon.exp() * normal(-(m.clone() / 2.0) - shift)
}

/// Whether the δ that `needed` computes, at the precision of its argument, is certainly at most `delta`.
fn is_private(delta: &Constant, needed: impl Fn(&MpfrInterval) -> MpfrInterval) -> bool {
    let order = precisions().find_map(|bits| {
        let one = MpfrInterval::one().with_precision(bits);
        needed(&one).compare(&one.constant(delta))
    });
    order.is_some_and(std::cmp::Ordering::is_le)
}

/// The least non-negative `f64` that passes a test which larger ones pass too; infinity if none does.
///
/// The search doubles from 1 before it bisects, so that it never asks about needlessly large values.
fn least_f64(passes: impl Fn(f64) -> bool) -> f64 {
    let mut high = 1.0_f64;
    while high.is_finite() && !passes(high) {
        high *= 2.0;
    }
    // Non-negative doubles are ordered as their bits are.
    let (mut low, mut high) = (0, high.to_bits());
    while low < high {
        let middle = low.midpoint(high);
        if passes(f64::from_bits(middle)) { high = middle } else { low = middle + 1 }
    }
    f64::from_bits(high)
}
