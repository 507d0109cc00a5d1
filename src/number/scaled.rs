//! Interval endpoints on MPFR, with an exponent of any size.
//!
//! MPFR's exponent is a machine word, which e^(10¹⁹) outgrows, though a softmax of such logits is ordinary.

use std::cmp::Ordering;

use rug::float::Constant::Log2;
use rug::{Float, Integer};

use super::gmp::directed;
use super::interval::{Endpoint, Round};
use super::{Constant, MpfrInterval};

/// The largest exponent left to MPFR. It allows 2³⁰, so no product or quotient of two floats overflows.
const ORDINARY: i32 = 1 << 28;

/// eˣ has an ordinary exponent while x has at most this one.
const ORDINARY_ARGUMENT: i32 = 27;

/// The largest exponent of an x whose eˣ is computed, since that takes as many bits of ln 2.
const LARGEST_ARGUMENT: i32 = 1 << 12;

/// Bits added to an intermediate result, so that two roundings cost hardly more than one.
const GUARD_BITS: u32 = 16;

/// `significand`·2^`scale`.
///
/// A number of ordinary size has no scale, and costs what MPFR's does. Any other has a significand between ½
/// and 1 in magnitude, so each value has one form.
#[derive(Clone, Debug, PartialEq)]
pub struct ScaledFloat {
    significand: Float,
    scale: Option<Integer>,
}

impl From<Float> for ScaledFloat {
    #[inline]
    fn from(value: Float) -> Self {
        match value.get_exp() {
            Some(exponent) if exponent.abs() > ORDINARY => Self::new(value, Integer::new()),
            _ => Self { significand: value, scale: None },
        }
    }
}

impl ScaledFloat {
    fn new(value: Float, scale: Integer) -> Self {
        let Some(own) = value.get_exp() else { return Self { significand: value, scale: None } };
        let (significand, exponent) = (value >> own, scale + own);
        match exponent.to_i32().filter(|exponent| (-ORDINARY..=ORDINARY).contains(exponent)) {
            Some(exponent) => Self { significand: significand << exponent, scale: None },
            None => Self { significand, scale: Some(exponent) },
        }
    }

    /// The significand, and the power of two that multiplies it, which is zero for a number of ordinary size.
    pub fn parts(&self) -> (&Float, &Integer) {
        static ZERO: Integer = Integer::ZERO;
        (&self.significand, self.scale.as_ref().unwrap_or(&ZERO))
    }

    /// A significand between ½ and 1 in magnitude, or zero, and its exponent, both rounded to `f64`.
    pub fn to_f64_exp(&self) -> (f64, f64) {
        let (significand, exponent) = self.significand.to_f64_exp();
        (significand, self.scale().to_f64() + f64::from(exponent))
    }

    fn scale(&self) -> &Integer {
        self.parts().1
    }

    /// The value over 2^`scale`, with its own scale cut back to the ordinary range. What is cut is far too small
    /// or large for its size to change how an `f64`, or a sum with a number near 1, is rounded.
    fn clamped(&self, scale: &Integer) -> Float {
        let shift = Integer::from(self.scale() - scale).clamp(&(-2 * ORDINARY), &(2 * ORDINARY));
        self.significand.clone() << shift.to_i32_wrapping()
    }

    /// A plain float that is no further towards the other side than this is; `None` if there is none.
    fn bound(&self, round: Round) -> Option<Float> {
        let Some(scale) = &self.scale else { return Some(self.significand.clone()) };
        let is_away_from_zero = self.significand.is_sign_negative() == (round == Round::Down);
        match (scale.is_positive(), is_away_from_zero) {
            (true, true) => None,
            (true, false) => Some(self.significand.clone() << ORDINARY),
            (false, true) => Some(self.significand.clone() >> ORDINARY),
            (false, false) => Some(Float::new(self.precision())),
        }
    }

    /// f(x) for a tiny x, given that |f(x) − x| ≤ x².
    fn nearly_itself(&self, round: Round) -> Option<Self> {
        let square = self.mul(self, Round::Up)?;
        self.add(&if round == Round::Up { square } else { square.negated() }, round)
    }

    /// eˣ = 2ᵏ·e^(x − k·ln 2) holds for any integer k, so only the remainder needs a directed rounding.
    fn reduced_exp(x: &Float, exponent: i32, round: Round) -> Option<Self> {
        let bits = x.prec() + exponent.unsigned_abs() + GUARD_BITS;
        let k = (x / Float::with_val(bits, Log2)).to_integer()?;
        let remainder = directed(bits, x - &times_ln_2(&k, bits, round.reversed())?, round)?;
        Some(Self::new(directed(x.prec(), remainder.exp_ref(), round)?, k))
    }
}

fn times_ln_2(factor: &Integer, bits: u32, round: Round) -> Option<Float> {
    let ln_2 = directed(bits, Log2, if factor.is_negative() { round.reversed() } else { round })?;
    directed(bits, &ln_2 * factor, round)
}

impl PartialOrd for ScaledFloat {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if self.scale == other.scale {
            return self.significand.partial_cmp(&other.significand);
        }
        let (sign, magnitudes) = (self.order_to_zero(), self.scale().cmp(other.scale()));
        Some(sign.cmp(&other.order_to_zero()).then(if sign.is_lt() {
            magnitudes.reverse()
        } else {
            magnitudes
        }))
    }
}

impl Endpoint for ScaledFloat {
    type Ends = Option<(Self, Self)>;

    fn exactly(value: f64) -> Option<Self> {
        value.is_finite().then(|| Float::with_val(f64::MANTISSA_DIGITS, value).into())
    }

    fn rounded(&self, value: &Constant, round: Round) -> Option<Self> {
        directed(self.precision(), &rug::Rational::from(value), round).map(Self::from)
    }

    fn precision(&self) -> u32 {
        self.significand.prec()
    }

    fn raised_to_precision(&self, bits: u32) -> Self {
        let significand = Float::with_val(bits.max(self.precision()), &self.significand);
        Self { significand, scale: self.scale.clone() }
    }

    fn nearest_f64(&self) -> f64 {
        if self.scale.is_none() { self.significand.to_f64() } else { self.clamped(&Integer::ZERO).to_f64() }
    }

    fn order_to_zero(&self) -> Ordering {
        self.significand.cmp0().unwrap_or(Ordering::Equal)
    }

    fn negated(&self) -> Self {
        Self { significand: -self.significand.clone(), scale: self.scale.clone() }
    }

    fn add(&self, other: &Self, round: Round) -> Option<Self> {
        let bits = self.precision().max(other.precision());
        if self.scale.is_none() && other.scale.is_none() {
            return directed(bits, &self.significand + &other.significand, round).map(Self::from);
        }
        let terms = [self, other].into_iter().filter(|term| !term.significand.is_zero());
        let scale = terms.map(Self::scale).max()?;
        Some(Self::new(directed(bits, &self.clamped(scale) + &other.clamped(scale), round)?, scale.clone()))
    }

    fn mul(&self, other: &Self, round: Round) -> Option<Self> {
        let bits = self.precision().max(other.precision());
        let product = directed(bits, &self.significand * &other.significand, round)?;
        Some(match (&self.scale, &other.scale) {
            (None, None) => product.into(),
            _ => Self::new(product, (self.scale() + other.scale()).into()),
        })
    }

    fn div(&self, other: &Self, round: Round) -> Option<Self> {
        let bits = self.precision().max(other.precision());
        let quotient = directed(bits, &self.significand / &other.significand, round)?;
        Some(match (&self.scale, &other.scale) {
            (None, None) => quotient.into(),
            _ => Self::new(quotient, (self.scale() - other.scale()).into()),
        })
    }

    fn sqrt(&self, round: Round) -> Option<Self> {
        let Some(scale) = &self.scale else {
            return directed(self.precision(), self.significand.sqrt_ref(), round).map(Self::from);
        };
        let square = self.significand.clone() << u32::from(scale.is_odd());
        Some(Self::new(directed(self.precision(), square.sqrt_ref(), round)?, scale.clone() >> 1))
    }

    fn exp(&self, round: Round) -> Option<Self> {
        let Some(x) = self.bound(round) else {
            return (round == Round::Down).then(|| Float::new(self.precision()).into());
        };
        match x.get_exp().unwrap_or(0) {
            ..=ORDINARY_ARGUMENT => directed(x.prec(), x.exp_ref(), round).map(Self::from),
            exponent @ ..=LARGEST_ARGUMENT => Self::reduced_exp(&x, exponent, round),
            _ if x.is_sign_positive() => None,
            _ if round == Round::Down => Some(Float::new(x.prec()).into()),
            // eˣ < 2ˣ for a negative x.
            _ => Some(Self::new(Float::with_val(x.prec(), 1), Integer::from(-1) << LARGEST_ARGUMENT)),
        }
    }

    fn ln(&self, round: Round) -> Option<Self> {
        let Some(scale) = &self.scale else {
            return directed(self.precision(), self.significand.ln_ref(), round).map(Self::from);
        };
        let bits = self.precision() + GUARD_BITS;
        let (whole, rest) =
            (times_ln_2(scale, bits, round)?, directed(bits, self.significand.ln_ref(), round)?);
        directed(self.precision(), &whole + &rest, round).map(Self::from)
    }

    fn exp_m1(&self, round: Round) -> Option<Self> {
        match self.scale().cmp0() {
            Ordering::Less => self.nearly_itself(round),
            Ordering::Equal if self.significand.get_exp().unwrap_or(0) <= ORDINARY_ARGUMENT => {
                directed(self.precision(), self.significand.exp_m1_ref(), round).map(Self::from)
            }
            _ => self.exp(round)?.add(&Self::exactly(-1.0)?, round),
        }
    }

    fn ln_1p(&self, round: Round) -> Option<Self> {
        match self.scale().cmp0() {
            Ordering::Less => self.nearly_itself(round),
            Ordering::Equal => {
                directed(self.precision(), self.significand.ln_1p_ref(), round).map(Self::from)
            }
            Ordering::Greater => self.add(&Self::exactly(1.0)?, round)?.ln(round),
        }
    }
}

impl MpfrInterval {
    /// Exactly 2^`exponent`.
    pub(crate) fn power_of_two(exponent: &Integer) -> Self {
        Self::outward(|_| Some(ScaledFloat::new(Float::with_val(1, 1), exponent.clone())))
    }

    /// The complementary error function, which decreases.
    pub(crate) fn erfc(&self) -> Self {
        Self::outward(|round| {
            let (low, high) = self.ends()?;
            let end = if round == Round::Up { low } else { high }.bound(round.reversed())?;
            directed(end.prec(), end.erfc_ref(), round).map(ScaledFloat::from)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::{Enclosure, Real};

    #[test]
    fn erfc_encloses_its_values_at_both_ends() {
        let (low, high) = MpfrInterval::one().hull(&MpfrInterval::from_f64(2.0)).erfc().bounds();
        let [at_one, at_two] = [1, 2].map(|x| Float::with_val(200, x).erfc());
        assert!(low < at_two && at_two < low.next_up() && high.next_down() < at_one && at_one < high);
    }

    /// MPFR reaches a little past the ordinary range, so there it can check every rounding.
    #[test]
    fn scaled_operations_round_as_mpfr_does() {
        let exponents = [-ORDINARY - 70, -ORDINARY - 1, -ORDINARY, 0, ORDINARY, ORDINARY + 1, ORDINARY + 70];
        let values: Vec<Float> = (exponents.iter())
            .flat_map(|&exponent| [0.7, -0.5, 0.0].map(|value| Float::with_val(64, value) << exponent))
            .collect();
        for (a, round) in values.iter().flat_map(|a| [(a, Round::Down), (a, Round::Up)]) {
            let x = ScaledFloat::from(a.clone());
            let scaled = |value: Option<Float>| value.map(ScaledFloat::from);
            for b in &values {
                let y = ScaledFloat::from(b.clone());
                assert_eq!(x.partial_cmp(&y), a.partial_cmp(b));
                assert_eq!(x.add(&y, round), scaled(directed(64, a + b, round)));
                assert_eq!(x.mul(&y, round), scaled(directed(64, a * b, round)));
                assert_eq!(x.div(&y, round), scaled(directed(64, a / b, round)));
            }
            if *a > 0 {
                assert_eq!(x.sqrt(round), scaled(directed(64, a.sqrt_ref(), round)));
                assert_eq!(x.ln(round), scaled(directed(64, a.ln_ref(), round)));
            }
        }
        for (x, round) in [3e8, -3e8, 1.4e8].into_iter().flat_map(|x| [(x, Round::Down), (x, Round::Up)]) {
            let x = Float::with_val(64, x);
            let expected = directed(64, x.exp_ref(), round).map(ScaledFloat::from);
            assert_eq!(ScaledFloat::from(x).exp(round), expected);
        }
    }
}
