//! `f64` as a [`Real`], so that a textbook definition also runs in ordinary floating point.

use super::enclosure::NEWTON_STEPS;
use super::{Constant, Elementary, Real};

impl Real for f64 {
    #[inline]
    fn from_f64(value: f64) -> Self {
        value
    }

    fn constant(&self, value: &Constant) -> Self {
        value.nearest()
    }

    #[inline]
    fn to_f64(&self) -> f64 {
        *self
    }

    #[inline]
    fn is_zero(&self) -> bool {
        *self == 0.0
    }

    #[inline]
    fn is_positive(&self) -> bool {
        *self > 0.0
    }

    // Unlike `f64::min` and `f64::max`, these two keep a NaN.
    #[inline]
    fn min(&self, other: &Self) -> Self {
        if self < other || self.is_nan() { *self } else { *other }
    }

    #[inline]
    fn max(&self, other: &Self) -> Self {
        if self > other || self.is_nan() { *self } else { *other }
    }

    #[inline]
    fn abs(&self) -> Self {
        f64::abs(*self)
    }

    fn sort(values: &mut [Self]) {
        values.sort_unstable_by(f64::total_cmp);
    }
}

impl Elementary for f64 {
    #[inline]
    fn exp(&self) -> Self {
        f64::exp(*self)
    }

    #[inline]
    fn ln(&self) -> Self {
        f64::ln(*self)
    }

    fn exp_m1(&self) -> Self {
        f64::exp_m1(*self)
    }

    fn ln_1p(&self) -> Self {
        f64::ln_1p(*self)
    }

    fn tanh(&self) -> Self {
        f64::tanh(*self)
    }

    #[inline]
    fn sqrt(&self) -> Self {
        f64::sqrt(*self)
    }

    fn pow(&self, exponent: &Self) -> Self {
        self.powf(*exponent)
    }

    fn x_ln_ratio(&self, y: &Self) -> Self {
        if *self == 0.0 { 0.0 } else { self * f64::ln(self / y) }
    }

    fn root(start: &Self, f: &dyn Fn(&Self) -> (Self, Self)) -> Self {
        let mut point = *start;
        for _ in 0..NEWTON_STEPS {
            let (value, slope) = f(&point);
            let correction = value / slope;
            point -= correction;
            if f64::abs(correction) <= 4.0 * f64::EPSILON * f64::abs(point) {
                break;
            }
        }
        point
    }
}
