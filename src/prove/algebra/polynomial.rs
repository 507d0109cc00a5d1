//! Polynomials with rational coefficients, in symbols that are numbered from zero.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Mul, Neg, Sub};

use rug::{Integer, Rational};

/// The exponent of each symbol, without trailing zeros, so that the order of vectors is the lexicographic one.
type Monomial = Vec<u32>;

/// No coefficient is zero, so equal polynomials are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Polynomial(BTreeMap<Monomial, Rational>);

impl<T: Into<Rational>> From<T> for Polynomial {
    fn from(value: T) -> Self {
        Self::from_terms([(Vec::new(), value.into())])
    }
}

impl Polynomial {
    pub(crate) fn symbol(symbol: usize) -> Self {
        let mut monomial = vec![0; symbol];
        monomial.push(1);
        Self::from_terms([(monomial, 1.into())])
    }

    pub(crate) fn from_terms(terms: impl IntoIterator<Item = (Monomial, Rational)>) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|(monomial, coefficient)| sum.add_term(monomial, coefficient));
        sum
    }

    fn add_term(&mut self, mut monomial: Monomial, mut coefficient: Rational) {
        while monomial.last() == Some(&0) {
            monomial.pop();
        }
        if let Some(known) = self.0.remove(&monomial) {
            coefficient += known;
        }
        if !coefficient.is_zero() {
            self.0.insert(monomial, coefficient);
        }
    }

    /// The exponents and the coefficient of each term, with the leading term last.
    pub(crate) fn terms(&self) -> impl DoubleEndedIterator<Item = (&[u32], &Rational)> + ExactSizeIterator {
        self.0.iter().map(|(monomial, coefficient)| (&monomial[..], coefficient))
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// Its value, if it has no symbol.
    pub(crate) fn as_number(&self) -> Option<Rational> {
        match self.0.last_key_value() {
            None => Some(Rational::new()),
            Some((monomial, coefficient)) => monomial.is_empty().then(|| coefficient.clone()),
        }
    }

    pub(crate) fn symbols(&self) -> BTreeSet<usize> {
        self.0
            .keys()
            .flat_map(|monomial| (0..monomial.len()).filter(|&symbol| monomial[symbol] > 0))
            .collect()
    }

    pub(crate) fn degree(&self, symbol: usize) -> usize {
        self.0.keys().filter_map(|monomial| monomial.get(symbol)).max().map_or(0, |&degree| degree as usize)
    }

    /// Roughly the words of memory that it would take to write it out.
    pub(crate) fn size(&self) -> usize {
        let words =
            |value: &Rational| (value.numer().significant_bits() + value.denom().significant_bits()) / 64;
        self.terms().map(|(powers, value)| (1 + words(value) + powers.iter().sum::<u32>() / 8) as usize).sum()
    }

    /// The coefficients of the powers of `symbol`, from the zeroth.
    pub(crate) fn coefficients(&self, symbol: usize) -> Vec<Self> {
        let mut coefficients = vec![Self::default(); self.degree(symbol) + 1];
        for (mut monomial, coefficient) in self.0.clone() {
            let power = monomial.get_mut(symbol).map_or(0, std::mem::take);
            coefficients[power as usize].add_term(monomial, coefficient);
        }
        coefficients
    }

    pub(crate) fn scaled(&self, factor: &Rational) -> Self {
        Self::from_terms(self.0.iter().map(|(monomial, value)| (monomial.clone(), (value * factor).into())))
    }

    pub(crate) fn pow(&self, exponent: usize) -> Self {
        (0..exponent).fold(1.into(), |power, _| &power * self)
    }

    /// A number, and the multiple of it with coprime integer coefficients of which the leading one is positive.
    pub(crate) fn primitive(&self) -> (Rational, Self) {
        let Some((_, leading)) = self.0.last_key_value() else { return (1.into(), Self::default()) };
        let numerator = self.0.values().fold(Integer::new(), |gcd, value| gcd.gcd(value.numer()));
        let denominator = self.0.values().fold(Integer::from(1), |lcm, value| lcm.lcm(value.denom()));
        let content =
            Rational::from((if leading.is_negative() { -numerator } else { numerator }, denominator));
        let primitive = if content == 1 { self.clone() } else { self.scaled(&content.clone().recip()) };
        (content, primitive)
    }

    /// The quotient, if `divisor` divides it.
    pub(crate) fn divided(&self, divisor: &Self) -> Option<Self> {
        let (head, leading) = divisor.0.last_key_value()?;
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        while let Some((monomial, coefficient)) = rest.0.last_key_value() {
            let (mut shift, factor) = (monomial.clone(), Rational::from(coefficient / leading));
            for (symbol, power) in head.iter().enumerate() {
                let own = shift.get_mut(symbol)?;
                *own = own.checked_sub(*power)?;
            }
            for (monomial, coefficient) in &divisor.0 {
                rest.add_term(product(monomial, &shift), -Rational::from(coefficient * &factor));
            }
            quotient.add_term(shift, factor);
        }
        Some(quotient)
    }

    /// Its value in floating point, and the sum of the magnitudes of its terms.
    pub(crate) fn estimate(&self, values: &[f64]) -> (f64, f64) {
        let term = |(powers, coefficient): (&[u32], &Rational)| {
            powers
                .iter()
                .zip(values)
                .fold(coefficient.to_f64(), |term, (&power, x)| term * x.powi(power as i32))
        };
        self.terms().map(term).fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
    }
}

fn product(a: &[u32], b: &[u32]) -> Monomial {
    (0..a.len().max(b.len()))
        .map(|symbol| a.get(symbol).unwrap_or(&0) + b.get(symbol).unwrap_or(&0))
        .collect()
}

impl Add for &Polynomial {
    type Output = Polynomial;

    fn add(self, other: Self) -> Polynomial {
        let mut sum = self.clone();
        other.0.iter().for_each(|(monomial, value)| sum.add_term(monomial.clone(), value.clone()));
        sum
    }
}

impl Neg for &Polynomial {
    type Output = Polynomial;

    fn neg(self) -> Polynomial {
        Polynomial(self.0.iter().map(|(monomial, value)| (monomial.clone(), -value.clone())).collect())
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;

    fn sub(self, other: Self) -> Polynomial {
        self + &-other
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;

    fn mul(self, other: Self) -> Polynomial {
        let terms =
            self.terms().flat_map(|(a, x)| other.terms().map(move |(b, y)| (product(a, b), (x * y).into())));
        Polynomial::from_terms(terms)
    }
}
