//! The two floating-point formats in which a kernel can be audited.

use std::fmt;

/// A binary floating-point format. Values of either are held in an `f64`, which is exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Dtype {
    /// Single precision.
    F32,
    /// Double precision.
    F64,
}

impl Dtype {
    /// The bits of a significand.
    pub(super) fn digits(self) -> i32 {
        (if self == Self::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS }) as i32
    }

    /// The exponent of the largest power of two.
    pub(super) fn max_exponent(self) -> i32 {
        (if self == Self::F32 { f32::MAX_EXP } else { f64::MAX_EXP }) - 1
    }

    /// The exponent of the least subnormal.
    pub(super) fn min_exponent(self) -> i32 {
        2 - self.max_exponent() - self.digits()
    }

    /// The unit in the last place of 1.
    pub(super) fn epsilon(self) -> f64 {
        self.nudged(1.0, 1) - 1.0
    }

    /// The largest finite value.
    pub(super) fn max(self) -> f64 {
        self.nudged(f64::INFINITY, -1)
    }

    /// The nearest value, which is infinite past the largest.
    pub(super) fn rounded(self, value: f64) -> f64 {
        if self == Self::F32 { f64::from(value as f32) } else { value }
    }

    /// The nearest finite value; zero for NaN.
    pub(super) fn finite(self, value: f64) -> f64 {
        if value.is_nan() { 0.0 } else { self.rounded(value).clamp(-self.max(), self.max()) }
    }

    /// The value that lies `ulps` places above `value`.
    pub(super) fn nudged(self, value: f64, ulps: i32) -> f64 {
        let sign = f64::from(ulps.signum());
        let next = |value: f64| match self {
            Self::F32 => f64::from((value as f32).next_up()),
            Self::F64 => value.next_up(),
        };
        (0..ulps.abs()).fold(value, |value, _| sign * next(sign * value))
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(if *self == Self::F32 { "f32" } else { "f64" })
    }
}

/// `f32` or `f64`: the type of a closure's numbers sets the format of its audit.
pub trait Float: num_traits::Float + Into<f64> {
    /// The format of this type.
    const DTYPE: Dtype;

    /// The nearest value of this type.
    fn nearest(value: f64) -> Self;
}

impl Float for f32 {
    const DTYPE: Dtype = Dtype::F32;

    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const DTYPE: Dtype = Dtype::F64;

    fn nearest(value: f64) -> Self {
        value
    }
}

#[cfg(test)]
mod tests {
    use super::Dtype::{F32, F64};

    #[test]
    fn the_limits_are_those_of_ieee_754() {
        assert_eq!((F32.min_exponent(), F32.max_exponent(), F32.max()), (-149, 127, f32::MAX.into()));
        assert_eq!((F64.min_exponent(), F64.max_exponent(), F64.max()), (-1074, 1023, f64::MAX));
        assert_eq!((F32.epsilon(), F64.epsilon()), (f32::EPSILON.into(), f64::EPSILON));
        assert_eq!(F64.nudged(0.0, -2), -1e-323);
    }
}
