//! Big floats as decimal text.

use rug::Float;

/// `value` to so many significant `digits`, without an exponent where a few zeros will do instead.
pub(crate) fn decimal(value: &Float, digits: usize) -> String {
    match value.to_sign_string_exp(10, Some(digits)) {
        (is_negative, figures, Some(point @ -3..=0)) => {
            let (sign, zeros) = (if is_negative { "-" } else { "" }, point.unsigned_abs() as usize);
            format!("{sign}0.{}{figures}", "0".repeat(zeros))
        }
        _ => value.to_string_radix(10, Some(digits)),
    }
}
