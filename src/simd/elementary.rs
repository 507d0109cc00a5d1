//! Exponentials, logarithms and powers of two on lanes.
//!
//! A binary exponent is held as an integer-valued `f64`, because AVX2 can neither convert nor compare
//! 64-bit integers cheaply. The polynomials interpolate at the Chebyshev nodes of their ranges.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::{Batch, Float, Lanes, Simd, Wide, two_to};

/// ln 2 to 93 bits. `hi` has only 40, so that its product with any binary exponent is exact.
pub(crate) const LN_2: Wide<f64> = Wide { hi: 0.6931471805592082, lo: 7.371002565167799e-13 };

/// Adding this rounds to an integer n, and leaves the exponent field of 2ⁿ in the lowest bits.
const ROUNDER: f64 = 1.5 * two_to(52) + 1023.0;

/// A little over ½ ln 2, the range to which an [`Exponential`] reduces its argument.
pub(crate) const REDUCED: f64 = 0.3467;

/// (eʳ − 1 − r)/r² for |r| ≤ [`REDUCED`], within u.
const EXP_REMAINDER: [f64; 10] = [
    0.5000000000000001,
    0.16666666666666669,
    0.04166666666662404,
    0.008333333333330055,
    0.0013888888917258759,
    0.00019841269863088255,
    2.4801521225986432e-5,
    2.7557268406190795e-6,
    2.7620121717381933e-7,
    2.51004110820149e-8,
];

/// 2(atanh s − s)/s³ in powers of s², for |s| ≤ 0.1813, within u/2.
const ATANH_REMAINDER: [f64; 8] = [
    0.6666666666666666,
    0.40000000000001923,
    0.2857142857020199,
    0.22222222520066828,
    0.1818178272054039,
    0.1538690231052068,
    0.13252024096501194,
    0.1325211906799723,
];

/// 2(atanh s − s)/s³, given s² ≤ 0.1813². The logarithm of (1 + s)/(1 − s) is 2 atanh s.
#[inline(always)]
pub(crate) fn atanh_remainder<T: Float>(square: T) -> T {
    square.polynomial(&ATANH_REMAINDER)
}

/// eᵗ as 2ⁿ·eʳ with |r| ≤ ½ ln 2, for |t| ≤ 5000. The error of r is at most u/2, however large t is.
#[derive(Clone, Copy)]
pub(crate) struct Exponential<T> {
    /// n.
    pub(crate) exponent: T,
    /// r.
    pub(crate) reduced: T,
    /// n + [`ROUNDER`].
    rounded: T,
}

impl<T: Float> Exponential<T> {
    /// With t = a·b, which is never rounded.
    #[inline(always)]
    pub(crate) fn of_product(a: T, b: f64) -> Self {
        let rounded = a.fused(a.constant(b * LOG2_E), a.constant(ROUNDER));
        let exponent = rounded - a.constant(ROUNDER);
        let leading = a.fused(a.constant(b), exponent * a.constant(-LN_2.hi));
        Self { exponent, reduced: exponent.fused(a.constant(-LN_2.lo), leading), rounded }
    }

    /// With |t| ≤ [`REDUCED`].
    #[inline(always)]
    pub(crate) fn unreduced(t: T) -> Self {
        Self { exponent: t.constant(0.0), reduced: t, rounded: t.constant(ROUNDER) }
    }

    /// With t in double-double.
    #[inline(always)]
    pub(crate) fn of(Wide { hi, lo }: Wide<T>) -> Self {
        let rounded = hi.fused(hi.constant(LOG2_E), hi.constant(ROUNDER));
        let exponent = rounded - hi.constant(ROUNDER);
        let reduced = exponent.fused(hi.constant(-LN_2.hi), hi) + exponent.fused(hi.constant(-LN_2.lo), lo);
        Self { exponent, reduced, rounded }
    }

    /// (eʳ − 1 − r)/r², within 4u of itself.
    #[inline(always)]
    pub(crate) fn remainder(self) -> T {
        self.reduced.polynomial(&EXP_REMAINDER)
    }

    /// eʳ − 1. Its error, with that of r, is at most 1.3u of eʳ.
    #[inline(always)]
    pub(crate) fn excess(self) -> T {
        (self.reduced * self.reduced).fused(self.remainder(), self.reduced)
    }

    /// factor·eʳ, within 2.3u.
    #[inline(always)]
    pub(crate) fn times(self, factor: T) -> T {
        factor.fused(self.excess(), factor)
    }
}

impl<S: Simd, const N: usize> Exponential<Batch<S, N>> {
    /// 2ⁿ times 2^`shift`, if that is a normal number.
    #[inline(always)]
    pub(crate) fn power(self, shift: u64) -> Batch<S, N> {
        self.rounded.map(
            #[inline(always)]
            |rounded| Lanes::from_bits((rounded.to_bits() + shift) << 52),
        )
    }
}

impl<S: Simd> Lanes<S> {
    /// 2^self, for integers from −1022 to 1023.
    #[inline(always)]
    pub(crate) fn power_of_two(self) -> Self {
        Self::from_bits((self + ROUNDER).to_bits() << 52)
    }

    /// self·2ⁿ for any integer n, rounded once, if 2⁻⁴⁰⁰ ≤ |self| ≤ 2⁴⁰⁰ or the result is normal and
    /// |n| ≤ 1622.
    #[inline(always)]
    pub(crate) fn scaled(self, n: Self) -> Self {
        let last = n.max(-1022.0).min(1022.0);
        self * (n - last).max(-600.0).min(600.0).power_of_two() * last.power_of_two()
    }

    /// The bits above the fraction, as a number: for a positive normal number, its exponent plus 1023.
    #[inline(always)]
    pub(crate) fn exponent_field(self) -> Self {
        Self::from_bits(self.to_bits() >> 52 | two_to(52).to_bits()) - two_to(52)
    }

    /// The m in [1, 2) and the integer n with self = m·2ⁿ, for any positive finite number.
    /// Zero gives m = 1 and n = −1087, below every other.
    #[inline(always)]
    pub(crate) fn split(self) -> (Self, Self) {
        let is_subnormal = self.lt(f64::MIN_POSITIVE);
        let normal = self.abs() * is_subnormal.select(two_to(64), 1.0);
        let significand = Self::from_bits(normal.to_bits() & ((1 << 52) - 1) | 1.0_f64.to_bits());
        (significand, normal.exponent_field() - is_subnormal.select(1087.0, 1023.0))
    }

    /// e^self, within 2 ULP, for any number but NaN.
    #[inline(always)]
    pub(crate) fn exp(self) -> Self {
        let exponential = Exponential::of(Wide::new(self.max(-750.0).min(750.0)));
        (exponential.excess() + 1.0).scaled(exponential.exponent)
    }

    /// The natural logarithm of a positive finite number, within 1 ULP.
    #[inline(always)]
    pub(crate) fn ln(self) -> Self {
        let (significand, exponent) = self.split();
        let is_high = (significand * FRAC_1_SQRT_2).gt(1.0);
        let f = is_high.select(significand * 0.5, significand) - 1.0;
        let exponent = is_high.select(exponent + 1.0, exponent);
        // ln(1 + f) = 2 atanh s, and 2s = f − f²/2 + s·f²/2 keeps the rounding of s out of the leading terms.
        let s = f / (f + 2.0);
        let (square, half_f_square) = (s * s, f * f * 0.5);
        let small = s.mul_add(square.mul_add(atanh_remainder(square), half_f_square), exponent * LN_2.lo);
        exponent.mul_add(LN_2.hi, f - (half_f_square - small))
    }

    /// ln(1 + self) for finite self > −1, within 2 ULP.
    #[inline(always)]
    pub(crate) fn ln_1p(self) -> Self {
        let sum = Wide::sum(self, Self::splat(self.simd(), 1.0));
        sum.hi.ln() + sum.lo / sum.hi
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_ulps_eq;

    use super::*;
    use crate::simd::{Level, dispatch};

    /// Magnitudes from the least subnormal to the greatest number, and a fine grid around 1.
    fn positives() -> impl Iterator<Item = f64> {
        let bits = (1..f64::MAX.to_bits()).step_by(0x3_1234_5678_9abd);
        bits.map(f64::from_bits).chain((1..4000).map(|i| f64::from(i) / 1999.0)).chain([1.0, f64::MAX])
    }

    #[test]
    fn exp_and_ln_agree_with_the_standard_library() {
        for level in Level::available() {
            for x in positives() {
                let (ln, ln_1p) = dispatch!(level, simd => {
                    let x = Lanes::splat(simd, x);
                    (x.ln().lane(0), x.ln_1p().lane(0))
                });
                assert_ulps_eq!(ln, x.ln(), epsilon = 0.0, max_ulps = 1);
                assert_ulps_eq!(ln_1p, x.ln_1p(), epsilon = 0.0, max_ulps = 2);
                for t in [x, -x, ln] {
                    let exp = dispatch!(level, simd => Lanes::splat(simd, t).exp().lane(0));
                    assert_ulps_eq!(exp, t.exp(), epsilon = 0.0, max_ulps = 2);
                }
            }
        }
    }

    #[test]
    fn scaling_undoes_splitting() {
        for level in Level::available() {
            for x in positives() {
                let (significand, restored) = dispatch!(level, simd => {
                    let (significand, exponent) = Lanes::splat(simd, x).split();
                    (significand.lane(0), significand.scaled(exponent).lane(0))
                });
                assert!((1.0..2.0).contains(&significand));
                assert_eq!(restored, x);
            }
        }
    }
}
