//! The floating-point formats in which a kernel can be audited.

use std::fmt;

use half::{bf16, f16};
use serde::Serialize;

/// A binary floating-point format. Values of each are held in an `f64`, which is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Dtype {
    /// Half precision.
    F16,
    /// The range of `f32`, with 8 bits.
    Bf16,
    /// Single precision.
    F32,
    /// Double precision.
    #[default]
    F64,
}

impl Dtype {
    /// The bits of a significand.
    pub(super) fn digits(self) -> i32 {
        match self {
            Self::F16 => 11,
            Self::Bf16 => 8,
            Self::F32 => 24,
            Self::F64 => 53,
        }
    }

    /// The exponent of the largest power of two.
    pub(super) fn max_exponent(self) -> i32 {
        match self {
            Self::F16 => 15,
            Self::Bf16 | Self::F32 => 127,
            Self::F64 => 1023,
        }
    }

    /// The exponent of the least subnormal.
    pub(super) fn min_exponent(self) -> i32 {
        2 - self.max_exponent() - self.digits()
    }

    /// The unit in the last place of 1.
    pub(super) fn epsilon(self) -> f64 {
        power_of_two(1 - self.digits())
    }

    /// The least positive value that has all its digits.
    pub(super) fn least_normal(self) -> f64 {
        power_of_two(1 - self.max_exponent())
    }

    /// The largest finite value.
    pub(super) fn max(self) -> f64 {
        (2.0 - self.epsilon()) * power_of_two(self.max_exponent())
    }

    /// The gap between the values of the format around `value`.
    fn spacing(self, value: f64) -> f64 {
        let binade = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
        binade.clamp(self.least_normal(), power_of_two(self.max_exponent())) * self.epsilon()
    }

    /// The nearest value, which is infinite past the largest. `half` would round twice, through `f32`.
    pub(super) fn rounded(self, value: f64) -> f64 {
        let spacing = self.spacing(value);
        let rounded = (value / spacing).round_ties_even() * spacing;
        if rounded.abs() > self.max() { f64::INFINITY.copysign(value) } else { rounded }
    }

    /// The nearest finite value; zero for NaN.
    pub(super) fn finite(self, value: f64) -> f64 {
        if value.is_nan() { 0.0 } else { self.rounded(value).clamp(-self.max(), self.max()) }
    }

    /// The value that lies `ulps` places above `value`, which may be past the largest.
    pub(super) fn nudged(self, value: f64, ulps: i32) -> f64 {
        let sign = f64::from(ulps.signum());
        let next = |value: f64| value + self.spacing(value.next_up());
        (0..ulps.abs()).fold(value, |value, _| sign * next(sign * value))
    }
}

/// For the exponent of a normal `f64`.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// `f64`, `f32`, or `f16` or `bf16` of the `half` crate: a closure's number type sets the format of its audit.
pub trait Float: Copy + Into<f64> {
    /// The format of this type.
    const DTYPE: Dtype;

    /// The nearest value of this type.
    fn nearest(value: f64) -> Self;
}

macro_rules! floats {
    ($($float:ty: $dtype:ident, $convert:expr;)*) => {$(
        impl Float for $float {
            const DTYPE: Dtype = Dtype::$dtype;

            fn nearest(value: f64) -> Self {
                $convert(Self::DTYPE.rounded(value))
            }
        }
    )*};
}

floats! {
    f16: F16, f16::from_f64;
    bf16: Bf16, bf16::from_f64;
    f32: F32, |value| value as f32;
    f64: F64, f64::from;
}

#[cfg(test)]
mod tests {
    use super::Dtype::{Bf16, F16, F32, F64};
    use super::*;

    #[test]
    fn the_limits_are_those_of_ieee_754() {
        assert_eq!((F32.min_exponent(), F32.max_exponent(), F32.max()), (-149, 127, f32::MAX.into()));
        assert_eq!((F64.min_exponent(), F64.max_exponent(), F64.max()), (-1074, 1023, f64::MAX));
        assert_eq!((F32.epsilon(), F64.epsilon()), (f32::EPSILON.into(), f64::EPSILON));
        for value in [0.0, -5e-324, 1.0, -1.0, 1.0_f64.next_down(), -1.0_f64.next_up(), -f64::MAX, 0.1] {
            assert_eq!((F64.nudged(value, 1), F64.rounded(value)), (value.next_up(), value));
        }
    }

    #[test]
    fn every_short_float_has_its_neighbours_and_ties_go_to_even() {
        let formats: [(_, fn(_) -> f64); 2] =
            [(F16, |bits: u16| f16::from_bits(bits).into()), (Bf16, |bits| bf16::from_bits(bits).into())];
        for (dtype, of) in formats {
            for bits in (0..).take_while(|&bits| of(bits) < dtype.max()) {
                let (low, high) = (of(bits), of(bits + 1));
                assert_eq!((dtype.nudged(low, 1), dtype.nudged(high, -1)), (high, low));
                let tie = low.midpoint(high);
                let rounded = [tie.next_down(), tie, tie.next_up()].map(|value| dtype.rounded(value));
                assert_eq!(rounded, [low, of(bits + bits % 2), high]);
            }
            assert_eq!(dtype.rounded(dtype.max() * (1.0 + dtype.epsilon() / 2.0)), f64::INFINITY);
        }
    }
}
