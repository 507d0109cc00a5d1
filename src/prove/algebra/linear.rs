//! Linear combinations whose coefficients are rational functions.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg, Sub};

use super::{Polynomial, Ratio};

/// No coefficient is zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Linear<K>(BTreeMap<K, Ratio>);

impl<K> Default for Linear<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord + Clone> FromIterator<(K, Ratio)> for Linear<K> {
    fn from_iter<I: IntoIterator<Item = (K, Ratio)>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|(key, coefficient)| sum.add_term(key, coefficient));
        sum
    }
}

impl<K: Ord + Clone> Linear<K> {
    /// `key` with the coefficient 1.
    pub(crate) fn of(key: K) -> Self {
        Self([(key, 1.into())].into())
    }

    pub(crate) fn terms(&self) -> impl DoubleEndedIterator<Item = (&K, &Ratio)> + ExactSizeIterator + Clone {
        self.0.iter()
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.0.keys()
    }

    pub(crate) fn get(&self, key: &K) -> Option<&Ratio> {
        self.0.get(key)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn size(&self) -> usize {
        self.0.values().map(Ratio::size).sum()
    }

    pub(crate) fn add_term(&mut self, key: K, coefficient: Ratio) {
        if let Some(known) = self.0.get_mut(&key) {
            *known = &*known + &coefficient;
            if known.is_zero() {
                self.0.remove(&key);
            }
        } else if !coefficient.is_zero() {
            self.0.insert(key, coefficient);
        }
    }

    pub(crate) fn add_multiple(&mut self, factor: &Ratio, other: &Self) {
        other.terms().for_each(|(key, coefficient)| self.add_term(key.clone(), factor * coefficient));
    }

    /// A factor, and what it multiplies: coprime polynomials, which all the multiples of this combination share.
    /// The factor has a value wherever the coefficients have.
    pub(crate) fn primitive(&self) -> (Ratio, Self) {
        let denominator = self.0.values().fold(Ratio::from(1), |multiple, coefficient| {
            &multiple * &(&multiple * coefficient).denominator().into()
        });
        let numerators = || self.0.values().map(|coefficient| (coefficient * &denominator).numerator());
        let common = numerators().fold(Polynomial::default(), |common, numerator| common.gcd(&numerator));
        let quotients: Option<Vec<_>> = numerators().map(|numerator| numerator.divided(&common)).collect();
        let normalised = quotients.and_then(|quotients| {
            let content = quotients.first()?.primitive().0;
            let factor = Ratio::from(common.scaled(&content)).over(&denominator)?;
            let coefficients =
                quotients.iter().map(|quotient| quotient.scaled(&content.clone().recip()).into());
            let primitive: Self = self.keys().cloned().zip(coefficients).collect();
            (primitive.clone() * &factor == *self).then_some((factor, primitive))
        });
        normalised.unwrap_or_else(|| (1.into(), self.clone()))
    }
}

impl<K: Ord + Clone> Add for Linear<K> {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(key, coefficient)| self.add_term(key, coefficient));
        self
    }
}

impl<K: Ord + Clone> Neg for Linear<K> {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.0.values_mut().for_each(|coefficient| *coefficient = -&*coefficient);
        self
    }
}

impl<K: Ord + Clone> Sub for Linear<K> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<K: Ord + Clone> Mul<&Ratio> for Linear<K> {
    type Output = Self;

    fn mul(self, factor: &Ratio) -> Self {
        self.0.into_iter().map(|(key, coefficient)| (key, &coefficient * factor)).collect()
    }
}
