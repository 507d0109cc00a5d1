//! Exact rational arithmetic, written once over any big rational.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};

use super::real::operators;
use super::{Constant, Elementary, Enclosure, Real};

/// What a big rational must offer beyond its operators.
pub trait Rational:
    Clone
    + Debug
    + Ord
    + Send
    + Sync
    + 'static
    + Neg<Output = Self>
    + for<'a> Add<&'a Self, Output = Self>
    + for<'a> Sub<&'a Self, Output = Self>
    + for<'a> Mul<&'a Self, Output = Self>
    + for<'a> Div<&'a Self, Output = Self>
{
    /// The [`size`](Self::size) at which one operation takes some milliseconds. A longer result is unknown.
    const MAX_SIZE: u64;

    fn exactly(value: f64) -> Option<Self>;
    fn from_constant(value: &Constant) -> Self;
    fn approximate(&self) -> f64;
    fn order_to_zero(&self) -> Ordering;
    /// The bits of the numerator and the denominator together.
    fn size(&self) -> u64;
    /// The numerator and the denominator, if both are small.
    fn small_parts(&self) -> Option<(i32, u32)>;
    /// The `degree`-th roots of a non-negative value's numerator and denominator, rounded down.
    fn truncated_root(&self, degree: u32) -> Self;
}

/// A longer guess at a root is not tried: it is hardly ever right, and testing it can take minutes.
const MAX_ROOT_SIZE: u64 = 1 << 11;

/// An exact rational, or unknown where the result is undefined, not rational or too long to work with.
#[derive(Clone, Debug)]
pub struct Fraction<Q>(Option<Q>);

impl<Q: Rational> From<Q> for Fraction<Q> {
    fn from(value: Q) -> Self {
        Self(Some(value))
    }
}

impl<Q: Rational> Fraction<Q> {
    /// The rational, unless it is unknown.
    pub fn value(&self) -> Option<&Q> {
        self.0.as_ref()
    }

    fn zip(&self, other: &Self, f: impl FnOnce(&Q, &Q) -> Option<Q>) -> Self {
        let result = self.value().zip(other.value()).and_then(|(a, b)| f(a, b));
        Self(result.filter(|result| result.size() <= Q::MAX_SIZE))
    }

    fn only_if(self, condition: bool) -> Self {
        Self(self.0.filter(|_| condition))
    }

    fn equals(&self, other: &Self) -> bool {
        self.compare(other) == Some(Ordering::Equal)
    }

    pub(super) fn plus(&self, other: &Self) -> Self {
        self.zip(other, |a, b| Some(a.clone() + b))
    }

    pub(super) fn minus(&self, other: &Self) -> Self {
        self.zip(other, |a, b| Some(a.clone() - b))
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        self.zip(other, |a, b| Some(a.clone() * b))
    }

    pub(super) fn over(&self, other: &Self) -> Self {
        self.zip(other, |a, b| b.order_to_zero().is_ne().then(|| a.clone() / b))
    }

    /// The power, unless its size would pass `limit`, which is known before it is computed.
    pub(super) fn pow_within(&self, exponent: &Self, limit: u64) -> Self {
        (exponent.value().and_then(Q::small_parts))
            .and_then(|(numerator, denominator)| self.rational_power(numerator, denominator, limit))
            .unwrap_or(Self(None))
    }

    fn rational_power(&self, numerator: i32, denominator: u32, limit: u64) -> Option<Self> {
        let base = self.value()?;
        let root = match denominator {
            1 => self.clone(),
            _ if base.order_to_zero().is_lt() => return None,
            _ => {
                let root = Self::from(base.truncated_root(denominator));
                let is_exact = root.powi(denominator.try_into().ok()?).equals(self);
                root.only_if(is_exact)
            }
        };
        let size = root.value()?.size().saturating_sub(2) * u64::from(numerator.unsigned_abs());
        (size <= limit).then(|| root.powi(numerator))
    }
}

operators!([Q: Rational] Fraction<Q>);

impl<Q: Rational> Neg for Fraction<Q> {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.map(Neg::neg))
    }
}

impl<Q: Rational> Real for Fraction<Q> {
    fn from_f64(value: f64) -> Self {
        Self(Q::exactly(value))
    }

    fn constant(&self, value: &Constant) -> Self {
        Q::from_constant(value).into()
    }

    fn to_f64(&self) -> f64 {
        self.value().map_or(f64::NAN, Q::approximate)
    }

    fn is_zero(&self) -> bool {
        self.sign() == Some(Ordering::Equal)
    }

    fn is_positive(&self) -> bool {
        self.sign() == Some(Ordering::Greater)
    }

    fn min(&self, other: &Self) -> Self {
        self.zip(other, |a, b| Some(a.min(b).clone()))
    }

    fn max(&self, other: &Self) -> Self {
        self.zip(other, |a, b| Some(a.max(b).clone()))
    }

    fn abs(&self) -> Self {
        if self.sign() == Some(Ordering::Less) { -self.clone() } else { self.clone() }
    }

    fn sort(values: &mut [Self]) {
        if values.iter().all(Self::is_known) {
            values.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        } else {
            values.fill(Self::unknown());
        }
    }
}

impl<Q: Rational> Elementary for Fraction<Q> {
    fn exp(&self) -> Self {
        Self::one().only_if(self.is_zero())
    }

    fn ln(&self) -> Self {
        Self::zero().only_if(self.equals(&Self::one()))
    }

    fn exp_m1(&self) -> Self {
        Self::zero().only_if(self.is_zero())
    }

    fn ln_1p(&self) -> Self {
        Self::zero().only_if(self.is_zero())
    }

    fn tanh(&self) -> Self {
        Self::zero().only_if(self.is_zero())
    }

    fn sqrt(&self) -> Self {
        self.rational_power(1, 2, Q::MAX_SIZE).unwrap_or(Self(None))
    }

    fn pow(&self, exponent: &Self) -> Self {
        self.pow_within(exponent, Q::MAX_SIZE)
    }

    fn x_ln_ratio(&self, y: &Self) -> Self {
        match self.sign() {
            Some(Ordering::Equal) => self.times(y),
            sign => Self::zero().only_if(sign == Some(Ordering::Greater) && self.equals(y)),
        }
    }

    /// Finds the zero only where one Newton step lands on it, as for an affine function.
    fn root(start: &Self, f: &dyn Fn(&Self) -> (Self, Self)) -> Self {
        let (value, slope) = f(start);
        let next = start.clone() - value / slope;
        let is_root = next.value().is_some_and(|next| next.size() <= MAX_ROOT_SIZE) && f(&next).0.is_zero();
        next.only_if(is_root)
    }
}

impl<Q: Rational> Enclosure for Fraction<Q> {
    fn unknown() -> Self {
        Self(None)
    }

    fn is_known(&self) -> bool {
        self.0.is_some()
    }

    fn with_precision(&self, _bits: u32) -> Self {
        self.clone()
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.value()?.cmp(other.value()?))
    }

    fn sign(&self) -> Option<Ordering> {
        self.value().map(Q::order_to_zero)
    }

    fn lower(&self) -> Self {
        self.clone()
    }

    fn upper(&self) -> Self {
        self.clone()
    }

    fn hull(&self, other: &Self) -> Self {
        self.clone().only_if(self.equals(other))
    }

    fn bounds(&self) -> (f64, f64) {
        // `approximate` is within one unit, in either direction.
        let near = self.to_f64();
        match Self::from_f64(near).compare(self) {
            Some(Ordering::Equal) => (near, near),
            Some(Ordering::Less) => (near, near.next_up()),
            Some(Ordering::Greater) => (near.next_down(), near),
            None => (near.next_down(), near.next_up()),
        }
    }
}

impl Rational for BigRational {
    /// Its greatest common divisor takes quadratic time.
    const MAX_SIZE: u64 = 1 << 15;

    fn exactly(value: f64) -> Option<Self> {
        Self::from_float(value)
    }

    fn from_constant(value: &Constant) -> Self {
        value.exact().clone()
    }

    fn approximate(&self) -> f64 {
        ToPrimitive::to_f64(self).unwrap_or(f64::NAN)
    }

    fn order_to_zero(&self) -> Ordering {
        self.is_positive().cmp(&self.is_negative())
    }

    fn size(&self) -> u64 {
        self.numer().bits() + self.denom().bits()
    }

    fn small_parts(&self) -> Option<(i32, u32)> {
        self.numer().to_i32().zip(self.denom().to_u32())
    }

    fn truncated_root(&self, degree: u32) -> Self {
        Self::new(self.numer().nth_root(degree), self.denom().nth_root(degree))
    }
}
