//! Polynomials with rational coefficients, in symbols that are numbered from zero.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::{Add, Mul, Neg, Sub};

use rug::{Integer, Rational};

/// The exponent of each symbol, without trailing zeros, so that the order of vectors is the lexicographic one.
type Monomial = Vec<u32>;

/// The monomials rise strictly and no coefficient is zero, so equal polynomials are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Polynomial(Vec<(Monomial, Rational)>);

thread_local! {
    static EFFORT: Cell<usize> = const { Cell::new(0) };
}

/// How many terms this thread has computed, with long ones counted as several. A search is bounded by it.
pub(crate) fn effort() -> usize {
    EFFORT.get()
}

fn words(value: &Rational) -> usize {
    1 + (value.numer().significant_bits() + value.denom().significant_bits()) as usize / 64
}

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
        let mut terms: Vec<_> = terms.into_iter().collect();
        for (monomial, coefficient) in &mut terms {
            monomial.truncate(monomial.iter().rposition(|&power| power > 0).map_or(0, |last| last + 1));
            EFFORT.set(EFFORT.get() + words(coefficient));
        }
        terms.sort_by(|a, b| a.0.cmp(&b.0));
        terms.dedup_by(|next, kept| {
            let is_like = next.0 == kept.0;
            if is_like {
                kept.1 += &next.1;
            }
            is_like
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Self(terms)
    }

    /// The exponents and the coefficient of each term, with the leading term last.
    pub(crate) fn terms(&self) -> impl DoubleEndedIterator<Item = (&[u32], &Rational)> + ExactSizeIterator {
        self.0.iter().map(|(monomial, coefficient)| (&monomial[..], coefficient))
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn is_number(&self) -> bool {
        self.0.last().is_none_or(|(monomial, _)| monomial.is_empty())
    }

    /// Its value, if it has no symbol.
    pub(crate) fn as_number(&self) -> Option<Rational> {
        self.is_number().then(|| self.0.last().map_or_else(Rational::new, |(_, value)| value.clone()))
    }

    pub(crate) fn symbols(&self) -> BTreeSet<usize> {
        let count = self.terms().map(|(powers, _)| powers.len()).max().unwrap_or(0);
        (0..count).filter(|&symbol| self.degree(symbol) > 0).collect()
    }

    pub(crate) fn degree(&self, symbol: usize) -> usize {
        self.terms().filter_map(|(powers, _)| powers.get(symbol)).max().map_or(0, |&degree| degree as usize)
    }

    /// Roughly the words of memory that it would take to write it out.
    pub(crate) fn size(&self) -> usize {
        self.terms().map(|(powers, value)| words(value) + powers.iter().sum::<u32>() as usize / 8).sum()
    }

    /// The coefficients of the powers of `symbol`, from the zeroth.
    pub(crate) fn coefficients(&self, symbol: usize) -> Vec<Self> {
        let mut terms = vec![Vec::new(); self.degree(symbol) + 1];
        for (mut monomial, coefficient) in self.0.clone() {
            let power = monomial.get_mut(symbol).map_or(0, std::mem::take);
            terms[power as usize].push((monomial, coefficient));
        }
        terms.into_iter().map(Self::from_terms).collect()
    }

    pub(crate) fn scaled(&self, factor: &Rational) -> Self {
        Self::from_terms(self.0.iter().map(|(monomial, value)| (monomial.clone(), (value * factor).into())))
    }

    pub(crate) fn pow(&self, exponent: usize) -> Self {
        (0..exponent).fold(1.into(), |power, _| &power * self)
    }

    /// A number, and the multiple of it with coprime integer coefficients of which the leading one is positive.
    pub(crate) fn primitive(&self) -> (Rational, Self) {
        let Some((_, leading)) = self.0.last() else { return (1.into(), Self::default()) };
        let numerator = self.terms().fold(Integer::new(), |gcd, (_, value)| gcd.gcd(value.numer()));
        let denominator = self.terms().fold(Integer::from(1), |lcm, (_, value)| lcm.lcm(value.denom()));
        let content =
            Rational::from((if leading.is_negative() { -numerator } else { numerator }, denominator));
        let primitive = if content == 1 { self.clone() } else { self.scaled(&content.clone().recip()) };
        (content, primitive)
    }

    /// The quotient, if `divisor` divides it.
    pub(crate) fn divided(&self, divisor: &Self) -> Option<Self> {
        let (head, leading) = divisor.0.last()?;
        if (0..head.len()).any(|symbol| divisor.degree(symbol) > self.degree(symbol)) {
            return self.is_zero().then(Self::default);
        }
        let (mut rest, mut quotient) = (self.clone(), Vec::new());
        while let Some((mut shift, coefficient)) = rest.0.pop() {
            for (symbol, power) in head.iter().enumerate() {
                let own = shift.get_mut(symbol)?;
                *own = own.checked_sub(*power)?;
            }
            let factor = coefficient / leading;
            if divisor.0.len() > 1 {
                let tail = divisor.terms().rev().skip(1);
                rest.0.extend(
                    tail.map(|(powers, value)| (product(powers, &shift), -Rational::from(value * &factor))),
                );
                rest = Self::from_terms(rest.0);
            }
            quotient.push((shift, factor));
        }
        Some(Self::from_terms(quotient))
    }

    /// Its value in floating point, and the sum of the magnitudes of its terms.
    pub(crate) fn estimate(&self, values: &[f64]) -> (f64, f64) {
        let term = |(powers, coefficient): (&[u32], &Rational)| {
            let factors = powers.iter().zip(values).filter(|(power, _)| **power > 0);
            let number = coefficient.numer().to_i32().filter(|_| coefficient.is_integer());
            factors.fold(number.map_or_else(|| coefficient.to_f64(), f64::from), |term, (&power, x)| {
                term * x.powi(power as i32)
            })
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
        Polynomial::from_terms(self.0.iter().chain(&other.0).cloned())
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
        Polynomial::from_terms(self.0.iter().cloned().chain((-other).0))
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
