//! Distances in units in the last place (ULP), from a value that is only enclosed.

use rug::{Float, Integer};

use super::Dtype;
use crate::number::{Enclosure, Exact, MpfrInterval, Real};

/// A unit in the last place, 2 to this power.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unit(Integer);

impl Unit {
    /// The gap from the float nearest to `value` to the next one away from zero, as Python's `math.ulp`
    /// has it, and carried on past the largest float.
    pub fn of(value: &MpfrInterval, dtype: Dtype) -> Self {
        let exponent = value.abs().ends().and_then(|(_, high)| {
            let (significand, scale) = high.parts();
            let rounded = Float::with_val(dtype.digits() as u32, significand);
            Some(Integer::from(scale + (rounded.get_exp()? - dtype.digits())))
        });
        Self(exponent.into_iter().fold(dtype.min_exponent().into(), Integer::max))
    }

    /// Bounds on |`length`| in this unit.
    fn measure(&self, length: &MpfrInterval) -> Ulps {
        let (least, most) = (length.abs() / MpfrInterval::power_of_two(&self.0)).bounds();
        if length.is_known() {
            Ulps { least: least.abs(), most: most.abs() }
        } else {
            Ulps { least: 0.0, most: f64::INFINITY }
        }
    }
}

/// Certain bounds on a distance in ULP.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ulps {
    pub least: f64,
    pub most: f64,
}

impl Ulps {
    pub const ZERO: Self = Self { least: 0.0, most: 0.0 };
    pub const INFINITE: Self = Self { least: f64::INFINITY, most: f64::INFINITY };

    pub fn max(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.max(other.most) }
    }
}

/// One component of an exact result, with the unit that errors in it are measured in.
#[derive(Clone, Debug)]
pub(super) struct Target {
    pub value: MpfrInterval,
    pub unit: Unit,
}

impl Target {
    /// An enclosure narrower than this many ULP gives an error to more digits than a report shows.
    const RESOLUTION: f64 = 1.0 / 65536.0;

    pub fn new(value: &Exact, dtype: Dtype) -> Self {
        let value = value.to_interval();
        Self { unit: Unit::of(&value, dtype), value }
    }

    pub fn is_resolved(&self) -> bool {
        self.unit.measure(&self.value.width()).most <= Self::RESOLUTION
    }

    /// The distance to another exact value.
    pub fn distance(&self, other: &MpfrInterval) -> Ulps {
        self.unit.measure(&(self.value.clone() - other))
    }

    /// The distance to `answer`, less so many ULP. An infinity stands for all beyond the largest float.
    pub fn excess(&self, answer: f64, ulps: f64, dtype: Dtype) -> MpfrInterval {
        let gap = self.value.clone() - dtype.finite(answer);
        let distance = if answer.is_finite() { gap.abs() } else { gap * -answer.signum() };
        distance - MpfrInterval::power_of_two(&self.unit.0) * ulps
    }

    /// The error of `answer`. An infinity is right if the value lies beyond the largest float on its side.
    pub fn error(&self, answer: f64, dtype: Dtype) -> Ulps {
        if answer.is_finite() {
            return self.distance(&MpfrInterval::from_f64(answer));
        }
        let excess = self.value.clone() * answer.signum() - dtype.max();
        if excess.is_positive() {
            Ulps::ZERO
        } else if excess.upper().is_positive() {
            Ulps { least: 0.0, most: f64::INFINITY }
        } else {
            Ulps::INFINITE
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(exact: Exact, answer: f64, dtype: Dtype) -> f64 {
        Target::new(&exact, dtype).error(answer, dtype).least
    }

    #[test]
    fn neighbours_are_one_unit_apart_in_every_range() {
        for dtype in [Dtype::F32, Dtype::F64] {
            for value in [0.0, dtype.nudged(0.0, 5), 1.0, 1.5, dtype.nudged(dtype.max(), -1)] {
                assert_eq!(error(Exact::from_f64(value), dtype.nudged(value, 1), dtype), 1.0, "{value}");
            }
        }
    }

    #[test]
    fn an_error_is_a_real_number_of_units() {
        assert_eq!(error(Exact::one() + f64::EPSILON / 4.0, 1.0, Dtype::F64), 0.25);
        assert_eq!(error(Exact::one(), 1.0_f64.next_down(), Dtype::F64), 0.5);
    }

    #[test]
    fn infinity_is_right_only_for_a_value_that_overflows() {
        let huge = || Exact::from_f64(f64::MAX) * 4.0;
        assert_eq!(error(huge(), f64::INFINITY, Dtype::F64), 0.0);
        assert_eq!(error(Exact::from_f64(1e39), f64::INFINITY, Dtype::F32), 0.0);
        assert!(error(huge(), f64::MAX, Dtype::F64) > 1e15);
        for wrong in [f64::NEG_INFINITY, f64::NAN] {
            assert_eq!(error(huge(), wrong, Dtype::F64), f64::INFINITY);
        }
        assert_eq!(error(Exact::from_f64(f64::MAX), f64::INFINITY, Dtype::F64), f64::INFINITY);
    }
}
