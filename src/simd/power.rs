//! Powers in double-double, for the geometries whose kernels amplify the error of a power.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::{Float, Lanes, Simd, Wide, two_to};

/// ln 2 − [`LN_2`].
const LN_2_REST: f64 = 2.3190468138462996e-17;

/// 8!/i! for i = 9, 10, …, 19.
const EXP_TAIL: [f64; 11] = {
    let (mut table, mut denominator, mut i) = ([0.0; 11], 1.0, 0);
    while i < table.len() {
        denominator *= (i + 9) as f64;
        table[i] = 1.0 / denominator;
        i += 1;
    }
    table
};

/// eʳ for |r| ≤ 0.35, within 2⁻⁸⁴.
///
/// The Taylor series is taken times 8!, which makes its first nine coefficients integers. The terms after
/// them are below 2⁻³², so plain arithmetic serves there; those after the twentieth are below 2⁻⁹¹.
#[inline(always)]
fn reduced_exp<S: Simd>(r: Lanes<S>) -> Wide<Lanes<S>> {
    let mut sum = Wide::new(r.polynomial(&EXP_TAIL));
    for coefficient in [1.0, 8.0, 56.0, 336.0, 1680.0, 6720.0, 20160.0, 40320.0, 40320.0] {
        sum = sum * r + r.constant(coefficient);
    }
    sum * Wide::new(40320.0).recip().splat(r.simd())
}

impl<S: Simd> Wide<Lanes<S>> {
    /// e^self within 2⁻⁸⁴, or within the least subnormal if that is more.
    #[inline(always)]
    pub(crate) fn exp(self) -> Self {
        let t = self.clamp(-750.0, 750.0);
        let n = t.hi.mul_add(LOG2_E, 1.5 * two_to(52)) - 1.5 * two_to(52);
        let r = (t - Self::ln_2(n.simd()) * n).normalised();
        let power = reduced_exp(r.hi);
        let power = Self { hi: power.hi, lo: power.hi.mul_add(r.lo, power.lo) }.normalised();
        Self { hi: power.hi.scaled(n), lo: power.lo.scaled(n) }
    }

    /// The logarithm of a positive number, to an absolute error of 2⁻⁸⁴: one Newton step from the plain one.
    #[inline(always)]
    pub(crate) fn ln(self) -> Self {
        let (significand, n) = self.hi.split();
        let is_high = (significand * FRAC_1_SQRT_2).gt(1.0);
        let (significand, n) = (is_high.select(significand * 0.5, significand), is_high.select(n + 1.0, n));
        let estimate = significand.ln();
        let ratio = reduced_exp(-estimate) * significand;
        let correction = (ratio.hi - 1.0) + (ratio.lo + self.lo / self.hi);
        Self::ln_2(n.simd()) * n + Self { hi: estimate, lo: correction }
    }

    #[inline(always)]
    fn ln_2(simd: S) -> Self {
        Wide { hi: LN_2, lo: LN_2_REST }.splat(simd)
    }
}

impl Wide<f64> {
    /// The root of a positive number.
    #[inline(always)]
    pub(crate) fn sqrt(self) -> Self {
        let hi = self.hi.sqrt();
        Self { hi, lo: ((-hi).mul_add(hi, self.hi) + self.lo) / (2.0 * hi) }
    }

    /// self^exponent for a positive base, within (1 + |exponent|)·2⁻⁸⁴. Too long to be worth inlining.
    pub(crate) fn pow<S: Simd>(self, simd: S, exponent: Self) -> Self {
        simd.vectorize(
            #[inline(always)]
            || (self.splat(simd).ln() * exponent.splat(simd)).exp().lane(0),
        )
    }
}

/// [`binomial_tail`] is for |z|·max(k, 1) below this.
pub(crate) const BINOMIAL_RANGE: f64 = two_to(-7);

/// The t with (1 + z)ᵏ = 1 + kz + k(k − 1)z²/2·(1 + t), within 2⁻⁵⁹.
#[inline(always)]
pub(crate) fn binomial_tail<T: Float>(k: f64, z: T) -> T {
    let mut tail = z.constant(0.0);
    for order in [10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0] {
        let ratio = z * z.constant((k + 1.0 - order) * (1.0 / order));
        tail = ratio.fused(tail, ratio);
    }
    tail
}
