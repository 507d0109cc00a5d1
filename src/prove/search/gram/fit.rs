//! Rational functions from their exact values.

use rug::Rational;
use rug::ops::Pow;

use crate::prove::algebra::{Polynomial, Ratio};
use crate::sdp::Echelon;

/// The value of `ratio` when each symbol is replaced by its entry of `values`, if all of its symbols have one.
pub(super) fn substituted(ratio: &Ratio, values: &[Option<Ratio>]) -> Option<Ratio> {
    if ratio.as_number().is_some() {
        return Some(ratio.clone());
    }
    let at = |polynomial: Polynomial| {
        polynomial.terms().try_fold(Ratio::default(), |sum, (monomial, coefficient)| {
            let mut factors = monomial
                .iter()
                .zip(values)
                .flat_map(|(&power, value)| std::iter::repeat_n(value, power as usize));
            Some(
                sum + factors.try_fold(Ratio::from(coefficient.clone()), |product, value| {
                    Some(&product * value.as_ref()?)
                })?,
            )
        })
    };
    at(ratio.numerator())?.over(&at(ratio.denominator())?)
}

/// The powers of `variables` symbols in each monomial of at most this degree, by rising degree.
pub(super) fn monomials(variables: usize, degree: u32) -> Vec<Vec<u32>> {
    let mut all = (0..variables).fold(vec![Vec::new()], |shorter: Vec<Vec<u32>>, _| {
        let extended = |powers: Vec<u32>| {
            (0..=degree - powers.iter().sum::<u32>()).map(move |power| [&powers[..], &[power]].concat())
        };
        shorter.into_iter().flat_map(extended).collect()
    });
    all.sort_by_key(|powers| powers.iter().sum::<u32>());
    all
}

/// A quotient of polynomials of at most this degree that takes these values, in the symbols from 0. There must be
/// more points than it has coefficients, or one exists by mere counting.
pub(super) fn interpolant(points: &[Vec<Rational>], values: &[Rational], degree: u32) -> Option<Ratio> {
    let monomials = monomials(points.first()?.len(), degree);
    // The unknowns are the coefficients, of the numerator and the denominator by turns: p(x) − value·q(x) = 0.
    let mut echelon = Echelon::default();
    for (point, value) in points.iter().zip(values) {
        let terms = monomials.iter().flat_map(|powers| {
            let monomial: Rational =
                point.iter().zip(powers).map(|(x, &power)| x.clone().pow(power)).product();
            [monomial.clone(), -monomial * value]
        });
        echelon.add(terms.enumerate().collect(), |_| 1.0);
    }
    let mut coefficients = vec![Rational::new(); 2 * monomials.len()];
    let free = (0..coefficients.len()).find(|&unknown| echelon.is_free(unknown))?;
    coefficients[free] = 1.into();
    echelon.complete(&mut coefficients);
    let part = |first: usize| {
        Ratio::from(Polynomial::from_terms(
            monomials.iter().cloned().zip(coefficients.iter().skip(first).step_by(2).cloned()),
        ))
    };
    part(0).over(&part(1))
}
