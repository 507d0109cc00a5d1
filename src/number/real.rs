//! The traits that every textbook definition is written against.

use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::Constant;

/// `+ - * /` with `Rhs` on the right.
pub trait Arithmetic<Rhs>:
    Sized + Add<Rhs, Output = Self> + Sub<Rhs, Output = Self> + Mul<Rhs, Output = Self> + Div<Rhs, Output = Self>
{
}

impl<T, Rhs> Arithmetic<Rhs> for T where
    T: Add<Rhs, Output = T> + Sub<Rhs, Output = T> + Mul<Rhs, Output = T> + Div<Rhs, Output = T>
{
}

/// A real number, or what is known of one.
///
/// There is no ordering, so that code written over `Real` cannot branch on a value and stays valid
/// on intervals. The right operand of `+ - * /` may be a value, a reference or an `f64`, which is
/// taken exactly. A result has the highest precision among its operands.
pub trait Real:
    Clone
    + Debug
    + Send
    + Sync
    + 'static
    + Neg<Output = Self>
    + Arithmetic<Self>
    + for<'a> Arithmetic<&'a Self>
    + Arithmetic<f64>
{
    /// Exactly `value`; unknown if it is not finite.
    fn from_f64(value: f64) -> Self;

    /// `value` at the precision of `self`.
    fn constant(&self, value: &Constant) -> Self;

    /// An approximation for display and for heuristics; NaN if unknown.
    fn to_f64(&self) -> f64;

    /// Whether the value is certainly zero.
    fn is_zero(&self) -> bool;

    /// Whether the value is certainly above zero.
    fn is_positive(&self) -> bool;

    /// The lesser of the two.
    fn min(&self, other: &Self) -> Self;

    /// The greater of the two.
    fn max(&self, other: &Self) -> Self;

    /// The absolute value.
    fn abs(&self) -> Self;

    /// Replaces `values` by their order statistics, least first.
    fn sort(values: &mut [Self]);

    /// Zero.
    fn zero() -> Self {
        Self::from_f64(0.0)
    }

    /// One.
    fn one() -> Self {
        Self::from_f64(1.0)
    }

    /// `max(self, 0)`.
    fn positive_part(&self) -> Self {
        self.max(&Self::zero())
    }

    /// `1 / self`.
    fn recip(&self) -> Self {
        Self::one() / self
    }

    /// The square, which unlike `x * x` is never negative on an interval.
    fn square(&self) -> Self {
        let magnitude = self.abs();
        magnitude.clone() * magnitude
    }

    /// An integer power, with 0⁰ = 1.
    fn powi(&self, exponent: i32) -> Self {
        let power = natural_power(self, exponent.unsigned_abs());
        if exponent < 0 { power.recip() } else { power }
    }
}

fn natural_power<R: Real>(base: &R, exponent: u32) -> R {
    match exponent {
        // The product keeps an unknown base unknown.
        0 => base.clone() * 0.0 + 1.0,
        1 => base.clone(),
        _ if exponent.is_multiple_of(2) => natural_power(base, exponent / 2).square(),
        _ => natural_power(base, exponent - 1) * base,
    }
}

/// A [`Real`] with the operations that leave the rationals.
pub trait Elementary: Real {
    /// The exponential.
    fn exp(&self) -> Self;

    /// The natural logarithm.
    fn ln(&self) -> Self;

    /// eˣ − 1, which keeps its relative accuracy near zero.
    fn exp_m1(&self) -> Self;

    /// ln(1 + x), which keeps its relative accuracy near zero.
    fn ln_1p(&self) -> Self;

    /// The hyperbolic tangent.
    fn tanh(&self) -> Self;

    /// The square root.
    fn sqrt(&self) -> Self;

    /// A real power. The base may be negative only under an integer exponent, and 0⁰ = 1.
    fn pow(&self, exponent: &Self) -> Self;

    /// x·ln(x/y) for x = `self`, which is 0 at x = 0 whatever y is.
    fn x_ln_ratio(&self, y: &Self) -> Self;

    /// The zero of an increasing function, which `f` gives with its derivative.
    ///
    /// Newton's method must converge from `start`, as it does from above for a convex function and
    /// from below for a concave one. If it does not, an enclosure comes back unknown, never wrong.
    fn root(start: &Self, f: &dyn Fn(&Self) -> (Self, Self)) -> Self;
}

/// Derives the operators of a number type from its by-reference methods `plus`, `minus`, `times`
/// and `over`.
macro_rules! operators {
    ([$($generics:tt)*] $number:ty) => {
        operators!([$($generics)*] $number, Add, add, plus);
        operators!([$($generics)*] $number, Sub, sub, minus);
        operators!([$($generics)*] $number, Mul, mul, times);
        operators!([$($generics)*] $number, Div, div, over);
    };
    ([$($generics:tt)*] $number:ty, $operator:ident, $method:ident, $by_reference:ident) => {
        impl<$($generics)*> std::ops::$operator<&Self> for $number {
            type Output = Self;
            #[inline]
            fn $method(self, other: &Self) -> Self {
                self.$by_reference(other)
            }
        }
        impl<$($generics)*> std::ops::$operator for $number {
            type Output = Self;
            #[inline]
            fn $method(self, other: Self) -> Self {
                self.$by_reference(&other)
            }
        }
        impl<$($generics)*> std::ops::$operator<f64> for $number {
            type Output = Self;
            #[inline]
            fn $method(self, other: f64) -> Self {
                self.$by_reference(&<Self as $crate::number::Real>::from_f64(other))
            }
        }
    };
}
pub(super) use operators;
