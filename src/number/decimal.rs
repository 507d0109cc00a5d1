//! Big floats as decimal text.

use rug::{Float, Integer};

use super::ScaledFloat;

/// `value` to so many significant `digits`, without an exponent where a few zeros will do instead.
pub(crate) fn decimal(value: &ScaledFloat, digits: usize) -> String {
    let (significand, scale) = value.parts();
    if scale.is_zero() {
        return match significand.to_sign_string_exp(10, Some(digits)) {
            (is_negative, figures, Some(point @ -3..=0)) => {
                format!("{}0.{}{figures}", sign(is_negative), "0".repeat(point.unsigned_abs() as usize))
            }
            _ => significand.to_string_radix(10, Some(digits)),
        };
    }
    // 2^scale = 10^whole·10^fraction, with the fraction to far more places than are shown.
    let bits = scale.significant_bits() + 4 * digits as u32 + 64;
    let (whole, fraction) = (Float::with_val(bits, 2).log10() * scale).trunc_fract(Float::new(bits));
    let (is_negative, figures, point) = (fraction.exp10() * significand).to_sign_string_exp(10, Some(digits));
    let exponent: Integer = whole.to_integer().unwrap_or_default() + point.unwrap_or(0) - 1;
    let (first, rest) = figures.split_at(1);
    format!("{}{first}{}{rest}e{exponent}", sign(is_negative), if rest.is_empty() { "" } else { "." })
}

fn sign(is_negative: bool) -> &'static str {
    if is_negative { "-" } else { "" }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::{Elementary, Enclosure, MpfrInterval, Real};

    /// The digits are those of mpmath.
    #[test]
    fn an_exponent_of_any_size_is_written() {
        let written =
            |x: f64| decimal(MpfrInterval::from_f64(x).with_precision(128).exp().ends().unwrap().0, 8);
        assert_eq!(written(3e9), "5.1257271e1302883445");
        assert_eq!(written(-1e20), "7.7109539e-43429448190325182766");
    }
}
