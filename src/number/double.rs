//! Directed rounding on `f64`, without touching the processor's rounding mode.
//!
//! `exp` and `ln` are series with an error bound derived beside them, in units of u = 2⁻⁵³. They
//! rely on IEEE 754 arithmetic alone, and share nothing with the platform's library or with `simd`.

use std::cmp::Ordering;
use std::f64::consts::{LN_2, LOG2_E, SQRT_2};
use std::hint::select_unpredictable;

use super::Constant;
use super::interval::{Endpoint, Ends, Round};

const UNIT: f64 = f64::EPSILON / 2.0;

/// Past this, adding or subtracting 1 costs `ln_1p` and `exp_m1` only a few bits.
const NEAR_ZERO: f64 = 0.25;

const INVERSE_FACTORIALS: [f64; 14] = {
    let (mut table, mut factorial, mut i) = ([1.0; 14], 1.0, 1);
    while i < table.len() {
        factorial *= i as f64;
        table[i] = 1.0 / factorial;
        i += 1;
    }
    table
};

/// NaN stands for no ends, so that an interval travels in two registers.
impl Ends<f64> for (f64, f64) {
    #[inline]
    fn new(ends: Option<Self>) -> Self {
        ends.unwrap_or((f64::NAN, f64::NAN))
    }

    #[inline]
    fn get(&self) -> Option<(&f64, &f64)> {
        (!self.0.is_nan()).then_some((&self.0, &self.1))
    }
}

impl Endpoint for f64 {
    type Ends = (Self, Self);

    #[inline]
    fn exactly(value: f64) -> Option<Self> {
        value.is_finite().then_some(value)
    }

    fn rounded(&self, value: &Constant, round: Round) -> Option<Self> {
        bound(value.nearest(), value.as_f64().is_some(), round)
    }

    #[inline]
    fn precision(&self) -> u32 {
        f64::MANTISSA_DIGITS
    }

    #[inline]
    fn raised_to_precision(&self, _bits: u32) -> Self {
        *self
    }

    #[inline]
    fn nearest_f64(&self) -> f64 {
        *self
    }

    #[inline]
    fn order_to_zero(&self) -> Ordering {
        if *self < 0.0 {
            Ordering::Less
        } else if *self > 0.0 {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    #[inline]
    fn negated(&self) -> Self {
        -self
    }

    /// Knuth's two-sum gives the rounding error, so an exact sum stays exact.
    #[inline]
    fn add(&self, other: &Self, round: Round) -> Option<Self> {
        let sum = self + other;
        let moved = sum - self;
        let error = (self - (sum - moved)) + (other - moved);
        bound(sum, if round == Round::Up { error <= 0.0 } else { error >= 0.0 }, round)
    }

    #[inline]
    fn mul(&self, other: &Self, round: Round) -> Option<Self> {
        let product = self * other;
        // Two significands of 26 bits multiply exactly, and a power of two only moves the exponent.
        if spare_bits(*self) + spare_bits(*other) < 53 {
            return bound(product, false, round);
        }
        bound(product, *self == 0.0 || *other == 0.0 || is_safely_normal(product), round)
    }

    #[inline]
    fn div(&self, other: &Self, round: Round) -> Option<Self> {
        let quotient = self / other;
        let is_exact =
            *self == 0.0 || self == other || (spare_bits(*other) > 52 && is_safely_normal(quotient));
        bound(quotient, is_exact, round)
    }

    fn sqrt(&self, round: Round) -> Option<Self> {
        bound(f64::sqrt(*self), *self == 0.0 || *self == 1.0, round)
    }

    #[inline]
    fn exp(&self, round: Round) -> Option<Self> {
        match *self {
            0.0 => Some(1.0),
            // e⁻⁷⁰⁰ = 9.86e-305.
            ..-700.0 => Some(if round == Round::Up { 1e-304 } else { 0.0 }),
            700.0.. => None,
            x => Some(padded(exp_within_6u(x), 8.0 * UNIT, round)),
        }
    }

    #[inline]
    fn ln(&self, round: Round) -> Option<Self> {
        Some(padded(ln_within_10u(*self), 12.0 * UNIT, round))
    }

    /// Near zero, x·(1 + x/2! + … + x¹²/13!). Horner's rule errs by at most Σ (2i + 2)u|x|ⁱ/(i + 1)! < 2.6u and
    /// the tail is under 0.01u; relative to a bracket above 0.88 they come to 3u.
    fn exp_m1(&self, round: Round) -> Option<Self> {
        if self.abs() > NEAR_ZERO {
            return Endpoint::exp(self, round)?.add(&-1.0, round);
        }
        times_padded(*self, horner(&INVERSE_FACTORIALS[1..], *self), round)
    }

    /// Near zero, x·2(1 + s²/3 + …)/(2 + x) with s = x/(2 + x). The bracket errs by 1.2u as in `ln`, and the
    /// sum and the quotient by u each.
    fn ln_1p(&self, round: Round) -> Option<Self> {
        if self.abs() > NEAR_ZERO {
            return Endpoint::ln(&self.add(&1.0, round)?, round);
        }
        times_padded(*self, 2.0 * artanh_over(self / (2.0 + self)) / (2.0 + self), round)
    }
}

/// A bound on x times a positive `factor` that is known within 4u.
fn times_padded(x: f64, factor: f64, round: Round) -> Option<f64> {
    x.mul(&padded(factor, 6.0 * UNIT, if x < 0.0 { round.reversed() } else { round }), round)
}

/// Horner's rule on the even and on the odd terms, which halves the wait. If the first coefficient is exact, term i still
/// meets at most 2i + 2 roundings.
#[inline]
fn horner(coefficients: &[f64], x: f64) -> f64 {
    let half = |first: usize| {
        let terms = coefficients[first..].iter().step_by(2).rev().copied();
        terms.reduce(|sum, coefficient| sum * (x * x) + coefficient).unwrap_or_default()
    };
    half(0) + x * half(1)
}

/// artanh(s)/s, as 1 + s²/3 + … + s²⁰/21.
#[inline]
fn artanh_over(s: f64) -> f64 {
    1.0 + s * s * horner(&[3.0, 5.0, 7.0, 9.0, 11.0, 13.0, 15.0, 17.0, 19.0, 21.0].map(f64::recip), s * s)
}

/// The trailing zeros of the significand; 53 for a power of two, which costs a product no bit.
#[inline]
fn spare_bits(value: f64) -> u32 {
    (value.to_bits() & ((1 << 52) - 1) | 1 << 53).trailing_zeros()
}

/// Whether a result is neither infinite nor possibly rounded up from a subnormal.
#[inline]
fn is_safely_normal(value: f64) -> bool {
    value.abs() > f64::MIN_POSITIVE && value.is_finite()
}

/// A result that was rounded to nearest if it `is_bound` already, or else the next float towards `round`.
///
/// A share of u(1 + 2u) of a normal number is more than half of the gap to either neighbour, and less than one and a half
/// (Rump, Zimmermann, Boldo and Melquiond 2009). It is dropped without a branch, since half of all sums go either way.
#[inline(always)]
fn bound(nearest: f64, is_bound: bool, round: Round) -> Option<f64> {
    if !(1e-280..1e300).contains(&nearest.abs()) {
        return extreme_bound(nearest, is_bound, round);
    }
    let margin = select_unpredictable(is_bound, 0.0, nearest.abs() * (UNIT * (1.0 + f64::EPSILON)));
    Some(if round == Round::Up { nearest + margin } else { nearest - margin })
}

/// [`bound`] at zero and at the ends of the range. An underflow keeps its sign.
#[cold]
fn extreme_bound(nearest: f64, is_bound: bool, round: Round) -> Option<f64> {
    f64::exactly(match round {
        _ if is_bound || (nearest == 0.0 && nearest.is_sign_negative() == (round == Round::Up)) => nearest,
        Round::Up => nearest.next_up(),
        Round::Down => nearest.next_down(),
    })
    .filter(|_| nearest.is_finite())
}

/// Moves a normal or zero `value` outwards by `relative`, less one u for this rounding.
fn padded(value: f64, relative: f64, round: Round) -> f64 {
    let margin = value.abs() * relative;
    if round == Round::Up { value + margin } else { value - margin }
}

/// eˣ for |x| ≤ 700, as 2ᵏ·eʳ with |r| < 0.35.
///
/// `LN_2_HIGH` has 32 bits, so x − k·`LN_2_HIGH` is exact and r is off by under 0.4u. Horner's rule,
/// with rounded coefficients, errs by at most Σ (2i + 2)u|r|ⁱ/i! < 3.84u and the series' tail is under
/// 0.07u; relative to eʳ > 0.70 they come to 5.6u.
#[inline]
fn exp_within_6u(x: f64) -> f64 {
    const LN_2_HIGH: f64 = f64::from_bits(0x3fe6_2e42_fee0_0000);
    const LN_2_LOW: f64 = f64::from_bits(0x3dea_39ef_3579_3c76);
    let k = (x * LOG2_E + 0.5_f64.copysign(x)) as i32;
    let r = (x - f64::from(k) * LN_2_HIGH) - f64::from(k) * LN_2_LOW;
    horner(&INVERSE_FACTORIALS, r) * f64::from_bits(((k + 1023) as u64) << 52)
}

/// ln x for x > 0, as k·ln 2 + 2s(1 + s²/3 + … + s²⁰/21) with s = (m − 1)/(m + 1) and m = x/2ᵏ.
///
/// m is within a factor √2 of 1, so s² < 0.03 and the tail is under 0.01u. s errs by 2u, the bracket by
/// 1.2u and their product by u: 4.3u of ln m, which is at most the result. k·ln 2 errs by 2u and is at
/// most twice the result. With the last sum that is 9.3u.
#[inline]
fn ln_within_10u(x: f64) -> f64 {
    let (x, scaled_by) = if x < f64::MIN_POSITIVE { (x * (1_u64 << 54) as f64, 54) } else { (x, 0) };
    let exponent = (x.to_bits() >> 52) as i32 - 1023 - scaled_by;
    let significand = f64::from_bits(x.to_bits() & ((1 << 52) - 1) | 1.0_f64.to_bits());
    let (m, k) =
        if significand > SQRT_2 { (significand / 2.0, exponent + 1) } else { (significand, exponent) };
    let s = (m - 1.0) / (m + 1.0);
    f64::from(k) * LN_2 + 2.0 * s * artanh_over(s)
}
