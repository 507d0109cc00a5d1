//! With rᵢ = xᵢ/x⁺ᵢ, `bfbe` is 2ρ²Σ(rᵢ − 1 − ln rᵢ) and `bgm` is ρ²Σ(rᵢ − 1)²/rᵢ, on either domain.
//!
//! Near stationarity r − 1 cancels, so each domain finds ρ(r − 1) in its own way. A term is the square of
//! that times a function of r that varies no faster than r does, so it errs by twice the error of the one,
//! the error of the other, and 12u.

use crate::geometry::{Measure, relative_entropy};
use crate::simd::{Block, Lanes, Simd, Wide, blocks, two_to, unscaled};

/// The measure, from ρ(r − 1) and r at each block. r must lie within 2^±800, or be NaN to decline.
#[inline(always)]
pub(super) fn sum<S: Simd>(
    simd: S,
    measure: Measure,
    len: usize,
    change_and_ratio: impl Fn(Block<S>) -> (Lanes<S>, Lanes<S>),
) -> Option<f64> {
    // The terms are taken too large, against underflow, or else too small, against overflow.
    for scale in [two_to(250), two_to(-32)] {
        let mut total = Wide::zero(simd);
        for at in blocks(simd, len) {
            let (change, ratio) = change_and_ratio(at);
            total += term(measure, change * scale, ratio);
        }
        let total = total.reduce_sum();
        if total.hi.is_finite() {
            return unscaled(total.value(), (scale * scale).recip());
        }
        if total.hi == f64::INFINITY && scale < 1.0 {
            return Some(f64::INFINITY);
        }
    }
    None
}

#[inline(always)]
fn term<S: Simd>(measure: Measure, change: Lanes<S>, ratio: Lanes<S>) -> Lanes<S> {
    match measure {
        Measure::Envelope => {
            let (one, rho) = (Lanes::splat(ratio.simd(), 1.0), change / (ratio - 1.0));
            ratio.eq(1.0).select(change * change, rho * relative_entropy::term(one, ratio) * rho * 2.0)
        }
        Measure::GradientMapping => change / ratio * change,
    }
}
