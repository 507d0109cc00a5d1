//! Decimal strings for an enclosed number, in which every digit is right.

use std::cmp::Ordering;

use rug::Float;
use rug::float::Round;

use crate::number::{Enclosure, MpfrInterval, Real, decimal};

/// The least exponent of a [`zero`]; a lower one would only be slow to read back.
const LEAST_ZERO_EXPONENT: i32 = -9999;

/// `digits` significant digits, within one unit of the last; `None` if the enclosure is too wide for that.
pub(super) fn significant(value: &MpfrInterval, digits: usize) -> Option<String> {
    if value.is_zero() {
        return Some("0".to_owned());
    }
    let (low, _) = value.ends()?;
    // One unit of the last digit is over 10^−digits of the value. Rounding takes up half of it.
    let tenth_of_unit = value.abs().lower() / MpfrInterval::from_f64(10.0).powi(digits as i32 + 1);
    value.width().is_at_most(&tenth_of_unit).then(|| decimal(low, digits))
}

/// A value that cannot be told from zero, as a zero whose one digit is in the right place: `0e-4900`.
pub(super) fn zero(value: &MpfrInterval) -> Option<String> {
    if value.sign().is_some() {
        return None;
    }
    let magnitude = value.abs();
    let (significand, scale) = magnitude.ends()?.1.parts();
    let point = match scale.cmp0() {
        Ordering::Less => LEAST_ZERO_EXPONENT,
        Ordering::Equal => {
            Float::with_val_round(8, significand, Round::Up).0.to_sign_string_exp(10, Some(1)).2?
        }
        Ordering::Greater => return None,
    };
    Some(format!("0e{}", point.max(LEAST_ZERO_EXPONENT)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quotient(numerator: f64, denominator: f64) -> MpfrInterval {
        MpfrInterval::from_f64(numerator).with_precision(128) / denominator
    }

    #[test]
    fn the_point_goes_where_people_put_it() {
        let texts =
            [(2.0, 3.0), (-2000.0, 3.0), (2e4, 3.0), (2e5, 3.0), (1.0, 3e3), (1.0, 3e4), (99999.0, 1e5)]
                .map(|(numerator, denominator)| significant(&quotient(numerator, denominator), 4).unwrap());
        assert_eq!(texts, ["0.6667", "-666.7", "6667", "6.667e4", "0.0003333", "3.333e-5", "1.000"]);
    }

    #[test]
    fn no_digit_is_given_that_the_enclosure_does_not_fix() {
        let third = quotient(1.0, 3.0);
        assert!(significant(&third, 36).is_some() && significant(&third, 39).is_none());
        let nothing = third.clone() - third;
        assert_eq!((significant(&nothing, 1), zero(&nothing)), (None, Some("0e-38".to_owned())));
    }
}
