//! What the kernels share in the geometries whose step adds to ∇ω(x): Euclidean, polynomial and p-norm.

use super::Regulariser;
use crate::simd::{Lanes, Simd, Wide, two_to};

/// `value`, if it is between 2⁻²⁰⁰ and 2²⁰⁰, where a few products neither overflow nor underflow.
#[inline(always)]
pub(super) fn moderate(value: f64) -> Option<f64> {
    (two_to(-200)..=two_to(200)).contains(&value).then_some(value)
}

/// The weights of ‖x‖₁ and of ‖x‖₂²/2, if each is an `f64` that is zero or [`moderate`].
#[inline(always)]
pub(super) fn weights(regulariser: &Regulariser) -> Option<(f64, f64)> {
    let (l1, l2) = (regulariser.l1().as_f64()?, regulariser.l2().as_f64()?);
    let is_usable = |weight| weight == 0.0 || moderate(weight).is_some();
    (is_usable(l1) && is_usable(l2)).then_some((l1, l2))
}

/// A value that is not negative.
#[derive(Clone, Copy, Default)]
pub(super) struct Estimate {
    pub(super) value: f64,
    /// The value is within its budget if it is at least this.
    pub(super) doubt: f64,
}

impl Estimate {
    /// The estimate of a sum.
    pub(super) fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, doubt: self.doubt + other.doubt }
    }
}

impl From<f64> for Estimate {
    fn from(value: f64) -> Self {
        Self { value, doubt: 0.0 }
    }
}

/// Evaluates a quantity that is quadratic in some of its inputs, and keeps it from underflow.
///
/// `estimate(lift)` takes those inputs times `lift`. A result below 2⁻⁸⁰⁰ is taken again with a lift of 2⁶⁰⁰,
/// after which whatever underflows is far below the least subnormal, so zero needs no case of its own.
#[inline(always)]
pub(super) fn lifted(mut estimate: impl FnMut(f64) -> Option<Estimate>) -> Option<f64> {
    // The least normal number, lifted: below it a ULP shrinks no further.
    const NORMAL: f64 = two_to(1200 - 1022);
    for (lift, least, floor) in [(1.0, two_to(-800), 0.0), (two_to(600), -1.0, NORMAL)] {
        if let Some(Estimate { value, doubt }) = estimate(lift)
            && (least..=f64::MAX).contains(&value)
            && doubt <= value.max(floor)
        {
            return Some(if lift == 1.0 { value } else { value.max(0.0) / lift / lift });
        }
    }
    None
}

/// x − η·g, moved η·`weight` towards zero and no further.
///
/// g ± `weight` is formed first, so that its cancellation at a minimiser costs nothing.
#[inline(always)]
pub(super) fn soft_threshold<S: Simd>(x: Lanes<S>, g: Lanes<S>, eta: f64, weight: f64) -> Lanes<S> {
    if weight == 0.0 {
        return g.mul_add(-eta, x);
    }
    (g + weight).mul_add(-eta, x).max((g - weight).mul_add(-eta, x).min(0.0))
}

/// What the ℓ₁ term makes of a step in the dual space, with no cancellation.
pub(super) struct DualMove<S: Simd> {
    /// ρ(∇ω(x) − ∇ω(x⁺)), which is g + w·s for the subgradient s of |·| at x⁺.
    pub(super) drop: Wide<Lanes<S>>,
    /// w(|x| − s·x), which is zero unless the coordinate reaches or crosses zero.
    pub(super) kink: Lanes<S>,
}

impl<S: Simd> DualMove<S> {
    /// At `x`, where `dual` is ρ∇ω(x), normalised. Unless `WIDE`, low parts are neither read nor written.
    /// A NaN in `g` reaches `kink`.
    #[inline(always)]
    pub(super) fn new<const WIDE: bool>(x: Lanes<S>, dual: Wide<Lanes<S>>, g: Lanes<S>, weight: f64) -> Self {
        let weight = Lanes::splat(g.simd(), weight);
        let (upper, lower, own) =
            (Wide::sum(g, weight), Wide::sum(g, -weight), Wide::sum(g, weight.copysign(x)));
        if WIDE {
            let drop = dual.min(upper).max(lower);
            return Self { drop, kink: (own - drop).value() * x };
        }
        let drop = dual.hi.min(upper.hi).max(lower.hi);
        Self { drop: Wide::new(drop), kink: (own.hi - drop) * x }
    }
}
