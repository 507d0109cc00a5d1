//! From floats to the rationals that they stand for, and linear equations in those.

use std::collections::BTreeMap;

use rug::ops::Pow;
use rug::{Integer, Rational};

use super::Float;

/// The fraction p/q that a computed `value` most likely is, and the doubt q²·|value − p/q|. The doubt of a chance
/// match is rarely below 0.01.
pub(crate) fn recognise<T: Float>(value: T) -> (Rational, f64) {
    let (exact, noise) = (value.to_rational(), 4.0 * T::EPSILON * value.nearest().abs());
    let (mut top, mut bottom) = exact.clone().into_numer_denom();
    let (mut previous, mut last) = ([0, 1].map(Integer::from), [1, 0].map(Integer::from));
    let mut best = (Rational::new(), f64::INFINITY);
    while bottom != 0 {
        let (whole, rest) = top.div_rem_floor(bottom.clone());
        (top, bottom) = (bottom, rest);
        let next = [0, 1].map(|i| whole.clone() * &last[i] + &previous[i]);
        previous = std::mem::replace(&mut last, next);
        let weight = last[1].to_f64().powi(2);
        if weight * noise >= best.1 {
            break;
        }
        // The remainder of Euclid's algorithm is |q·value − p| times the denominator of the value.
        let error = bottom.to_f64() / exact.denom().to_f64() / last[1].to_f64();
        if weight * error.max(noise) < best.1 {
            best = (Rational::from((&last[0], &last[1])), weight * error.max(noise));
        }
    }
    best
}

/// `value` to this many significant decimal digits.
pub(crate) fn rounded(value: &Rational, digits: i32) -> Rational {
    if *value == 0 {
        return Rational::new();
    }
    let unit =
        Rational::from(10).pow(value.to_f64().abs().log10().floor().clamp(-400.0, 400.0) as i32 + 1 - digits);
    (value.clone() / &unit).round() * unit
}

/// The fraction of least denominator in [`low`, `high`].
pub(crate) fn simplest_between(low: &Rational, high: &Rational) -> Rational {
    if *high < 0 {
        return -simplest_between(&-high.clone(), &-low.clone());
    }
    let ceiling = low.clone().ceil().max(Rational::new());
    if ceiling <= *high {
        return ceiling;
    }
    let whole = low.clone().floor();
    simplest_between(&(high.clone() - &whole).recip(), &(low.clone() - &whole).recip()).recip() + whole
}

/// The entries that are not zero.
pub(super) type Row = BTreeMap<usize, Rational>;

/// Homogeneous linear equations, each solved for one unknown in terms of those that stay free.
#[derive(Debug, Default)]
pub(crate) struct Echelon(BTreeMap<usize, Row>);

/// Replaces `unknown` in `row` by what it equals.
fn substitute(row: &mut Row, unknown: usize, equal: &Row) {
    if let Some(factor) = row.remove(&unknown) {
        equal.iter().for_each(|(&other, entry)| *row.entry(other).or_default() += factor.clone() * entry);
        row.retain(|_, entry| *entry != 0);
    }
}

impl Echelon {
    /// Adds Σ coefficient·unknown = 0, and solves it for the unknown of the greatest |coefficient|·`size`.
    pub(crate) fn add(&mut self, mut equation: Row, size: impl Fn(usize) -> f64) {
        equation.retain(|_, entry| *entry != 0);
        for unknown in equation.keys().copied().collect::<Vec<_>>() {
            if let Some(equal) = self.0.get(&unknown) {
                substitute(&mut equation, unknown, equal);
            }
        }
        let sizes = equation.iter().map(|(&unknown, entry)| (entry.to_f64().abs() * size(unknown), unknown));
        let Some((_, pivot)) = sizes.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let factor = -equation.remove(&pivot).unwrap_or_default().recip();
        equation.values_mut().for_each(|entry| *entry *= &factor);
        self.0.values_mut().for_each(|row| substitute(row, pivot, &equation));
        self.0.insert(pivot, equation);
    }

    pub(crate) fn is_free(&self, unknown: usize) -> bool {
        !self.0.contains_key(&unknown)
    }

    /// Sets the unknowns that are not free, so that every equation holds.
    pub(crate) fn complete(&self, unknowns: &mut [Rational]) {
        for (&unknown, row) in &self.0 {
            unknowns[unknown] = row.iter().map(|(&free, entry)| entry.clone() * &unknowns[free]).sum();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sdp::Quad;

    #[test]
    fn a_fraction_shows_through_noise_and_a_root_does_not() {
        let (fraction, doubt) = recognise(-5.0 / 36.0 + 3e-10);
        assert!(fraction.to_string() == "-5/36" && doubt < 1e-6);
        let long = Rational::from((43_046_721, 100_000_000));
        assert_eq!(recognise(Quad::from_rational(&long) + Quad::from(1e-24)).0, long);
        assert!(recognise(2_f64.sqrt()).1 > 0.1);
    }

    #[test]
    fn short_numbers() {
        let between = |low: f64, high: f64| simplest_between(&low.to_rational(), &high.to_rational());
        assert_eq!(
            [between(0.3, 0.35), between(-0.7, -0.6), between(-1.0, 5.0)],
            [(1, 3), (-2, 3), (0, 1)].map(Rational::from)
        );
        assert_eq!(rounded(&Rational::from((-200, 3)), 3), Rational::from((-667, 10)));
    }

    #[test]
    fn equations_are_solved_for_their_largest_terms() {
        let mut echelon = Echelon::default();
        for row in [[1, 1, -4], [2, 2, -8], [3, -1, 0]] {
            echelon.add(row.into_iter().map(Rational::from).enumerate().collect(), |_| 1.0);
        }
        let mut unknowns = [0, 3, 0].map(Rational::from);
        echelon.complete(&mut unknowns);
        assert_eq!(unknowns, [1, 3, 1]);
    }
}
