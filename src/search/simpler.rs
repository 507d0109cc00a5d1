//! What shrinks a case: simpler numbers near a float, and how long a number is to write.

use num_rational::BigRational;

use crate::number::Constant;

/// The relative distances within which simple numbers are sought, the boldest first.
pub(crate) const TOLERANCES: [f64; 12] =
    [0.5, 0.2, 0.05, 1e-2, 2e-3, 3e-4, 1e-5, 1e-6, 1e-8, 1e-10, 1e-13, 3e-16];

/// What might stand for a magnitude, the boldest first: a plain value, a milder power of ten, fewer digits.
pub(crate) fn simpler(magnitude: f64) -> Vec<Constant> {
    let plain = [0.0, 1.0, magnitude.round(), magnitude.ceil(), 0.5];
    let milder = [0.02, 0.1, 0.3, 0.6].map(|part| 10_f64.powf((magnitude.log10() * part).trunc()));
    // A value just beside it may be on the right side of a boundary where the nearest simple one is not.
    let shorter = TOLERANCES.into_iter().flat_map(|tolerance| {
        [0.0, -1.0, 1.0].map(|side| (magnitude * (1.0 + side * tolerance), tolerance / (1.0 + side * side)))
    });
    let mut targets = Vec::new();
    for (value, tolerance) in plain.into_iter().chain(milder).map(|value| (value, 1e-15)).chain(shorter) {
        let target = simplest(value, tolerance).filter(|target| !targets.contains(target));
        targets.extend(target);
    }
    targets
}

/// How long a number is to write, with zero and then one the shortest.
pub(crate) fn length(value: &rug::Rational) -> usize {
    let magnitude = value.as_abs();
    if *magnitude == 0 || *magnitude == 1 {
        return usize::from(*magnitude == 1);
    }
    let text = Constant::from(&*magnitude).to_string();
    2 * text.len() + 3 * usize::from(text.contains('/') && *magnitude.denom() > 9)
}

/// The decimal with the fewest digits within a relative `tolerance` of `value`; `None` unless that is finite.
pub(crate) fn shortest_decimal(value: f64, tolerance: f64) -> Option<String> {
    let is_near = |other: f64| (other - value).abs() <= tolerance * value.abs();
    (0..17).map(|digits| format!("{value:.digits$e}")).find(|text| text.parse().is_ok_and(is_near))
}

/// The decimal or fraction that is shortest to write among those within a relative `tolerance` of `value`;
/// `None` unless `value` is finite.
pub(crate) fn simplest(value: f64, tolerance: f64) -> Option<Constant> {
    let is_near = |other: f64| (other - value).abs() <= tolerance * value.abs();
    let decimal = shortest_decimal(value, tolerance)?;
    let digits = decimal[..decimal.find('e')?].matches(|c: char| c.is_ascii_digit()).count();
    // Thirds and sevenths read well; 21/23 reads worse than 0.913.
    let is_shorter =
        |&(p, q): &(i64, i64)| format!("{p}{q}").len() <= if q < 10 { digits } else { digits - 1 };
    match convergents(value.abs())
        .find(|&(p, q)| is_near((p as f64 / q as f64).copysign(value)))
        .filter(is_shorter)
    {
        Some((p, q)) => Some(BigRational::new((p * value.signum() as i64).into(), q.into()).into()),
        None => decimal.parse().ok(),
    }
}

/// The best fractions p/q for a value that is not negative, while they are of a readable size.
fn convergents(value: f64) -> impl Iterator<Item = (i64, i64)> {
    let (mut rest, mut previous, mut last) = (value, (0.0, 1.0), (1.0, 0.0));
    std::iter::from_fn(move || {
        let whole = rest.floor();
        (previous, last) = (last, (whole * last.0 + previous.0, whole * last.1 + previous.1));
        rest = (rest - whole).recip();
        (last.0 < 1e9 && last.1 < 1e9).then_some((last.0 as i64, last.1 as i64))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shorter_form_wins() {
        for (value, tolerance, expected) in [
            (0.333_333_3, 1e-6, "1/3"),
            (-2.333_34, 1e-4, "-7/3"),
            (0.1 + 0.2, 1e-9, "0.3"),
            (1.04e-60, 0.1, "1e-60"),
            (143.2, 0.01, "143"),
            (0.0, 0.5, "0"),
        ] {
            assert_eq!(simplest(value, tolerance).unwrap().to_string(), expected);
        }
        assert_eq!(simplest(f64::NAN, 0.5), None);
    }
}
