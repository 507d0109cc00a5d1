//! Rational functions.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use rug::Rational;

use super::Polynomial;

/// A quotient of polynomials in lowest terms. Zero has one form, so a difference tells whether two are equal.
///
/// A result's denominator divides the product of its operands' denominators and of its divisor's numerator. So it
/// has a value wherever they have one and the divisor is not zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ratio(Form);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Number(Rational),
    /// The numerator and a primitive denominator, not both numbers.
    Quotient(Arc<[Polynomial; 2]>),
}

impl From<Rational> for Ratio {
    fn from(value: Rational) -> Self {
        Self(Form::Number(value))
    }
}

impl From<i32> for Ratio {
    fn from(value: i32) -> Self {
        Rational::from(value).into()
    }
}

impl From<Polynomial> for Ratio {
    fn from(numerator: Polynomial) -> Self {
        Self::new(numerator, 1.into())
    }
}

impl Default for Ratio {
    fn default() -> Self {
        0.into()
    }
}

/// The two without their common factor.
fn cancelled<'a>(a: &'a Polynomial, b: &'a Polynomial) -> (Cow<'a, Polynomial>, Cow<'a, Polynomial>) {
    let common = (!a.is_number() && !b.is_number())
        .then(|| a.gcd(b).primitive().1)
        .filter(|common| !common.is_number());
    match common.and_then(|common| a.divided(&common).zip(b.divided(&common))) {
        Some((a, b)) => (Cow::Owned(a), Cow::Owned(b)),
        None => (Cow::Borrowed(a), Cow::Borrowed(b)),
    }
}

impl Ratio {
    pub(crate) fn symbol(symbol: usize) -> Self {
        Polynomial::symbol(symbol).into()
    }

    pub(crate) fn half() -> Self {
        Rational::from((1, 2)).into()
    }

    /// The denominator is primitive, as is a product or an exact quotient of such, by Gauss's lemma.
    fn new(numerator: Polynomial, denominator: Polynomial) -> Self {
        match (numerator.is_zero() || denominator.is_number()).then(|| numerator.as_number()).flatten() {
            Some(value) => value.into(),
            None => Self(Form::Quotient(Arc::new([numerator, denominator]))),
        }
    }

    fn parts(&self) -> Arc<[Polynomial; 2]> {
        match &self.0 {
            Form::Number(value) => Arc::new([value.clone().into(), 1.into()]),
            Form::Quotient(parts) => parts.clone(),
        }
    }

    pub(crate) fn numerator(&self) -> Polynomial {
        self.parts()[0].clone()
    }

    /// It is [primitive](Polynomial::primitive).
    pub(crate) fn denominator(&self) -> Polynomial {
        self.parts()[1].clone()
    }

    pub(crate) fn as_number(&self) -> Option<&Rational> {
        if let Form::Number(value) = &self.0 { Some(value) } else { None }
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.as_number().is_some_and(Rational::is_zero)
    }

    pub(crate) fn symbols(&self) -> BTreeSet<usize> {
        if self.as_number().is_some() {
            return BTreeSet::new();
        }
        self.parts().iter().flat_map(Polynomial::symbols).collect()
    }

    /// As [`Polynomial::size`].
    pub(crate) fn size(&self) -> usize {
        match &self.0 {
            Form::Number(value) => {
                1 + (value.numer().significant_bits() + value.denom().significant_bits()) as usize / 64
            }
            Form::Quotient(parts) => parts[0].size() + parts[1].size(),
        }
    }

    /// `None` if the divisor is the zero function.
    pub(crate) fn over(&self, divisor: &Self) -> Option<Self> {
        let reciprocal = match &divisor.0 {
            Form::Number(value) if value.is_zero() => return None,
            Form::Number(value) => value.clone().recip().into(),
            Form::Quotient(parts) => {
                let (content, denominator) = parts[0].primitive();
                Self::new(parts[1].scaled(&content.recip()), denominator)
            }
        };
        Some(self * &reciprocal)
    }

    pub(crate) fn squared(&self) -> Self {
        self * self
    }

    /// Its value in floating point, for the search. What is zero but for rounding is zero.
    pub(crate) fn estimate(&self, values: &[f64]) -> f64 {
        match &self.0 {
            Form::Number(value) => value.to_f64(),
            Form::Quotient(parts) => {
                let (above, size) = parts[0].estimate(values);
                if above.abs() < 1e-14 * size { 0.0 } else { above / parts[1].estimate(values).0 }
            }
        }
    }
}

impl Add for &Ratio {
    type Output = Ratio;

    fn add(self, other: Self) -> Ratio {
        if let Some((a, b)) = self.as_number().zip(other.as_number()) {
            return Rational::from(a + b).into();
        }
        let ([a, b], [c, d]) = (&*self.parts(), &*other.parts());
        let (numerator, denominator) = if b == d {
            (a + c, b.clone())
        } else {
            let (b_alone, d_alone) = cancelled(b, d);
            (&(a * &d_alone) + &(c * &b_alone), b * &d_alone)
        };
        let (numerator, denominator) = cancelled(&numerator, &denominator);
        Ratio::new(numerator.into_owned(), denominator.into_owned())
    }
}

impl Mul for &Ratio {
    type Output = Ratio;

    fn mul(self, other: Self) -> Ratio {
        match (&self.0, &other.0) {
            (Form::Number(a), Form::Number(b)) => Rational::from(a * b).into(),
            (Form::Number(factor), Form::Quotient(parts)) | (Form::Quotient(parts), Form::Number(factor)) => {
                if *factor == 1 {
                    return Ratio(Form::Quotient(parts.clone()));
                }
                Ratio::new(parts[0].scaled(factor), parts[1].clone())
            }
            (Form::Quotient(left), Form::Quotient(right)) => {
                let ((a, d), (c, b)) = (cancelled(&left[0], &right[1]), cancelled(&right[0], &left[1]));
                Ratio::new(&*a * &c, &*b * &d)
            }
        }
    }
}

impl Neg for &Ratio {
    type Output = Ratio;

    fn neg(self) -> Ratio {
        match &self.0 {
            Form::Number(value) => Rational::from(-value).into(),
            Form::Quotient(parts) => Ratio(Form::Quotient(Arc::new([-&parts[0], parts[1].clone()]))),
        }
    }
}

impl Sub for &Ratio {
    type Output = Ratio;

    fn sub(self, other: Self) -> Ratio {
        self + &-other
    }
}

macro_rules! by_value {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Ratio {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                (&self).$method(&other)
            }
        }
    )*};
}
by_value!(Add add, Sub sub, Mul mul);

impl Neg for Ratio {
    type Output = Self;

    fn neg(self) -> Self {
        -&self
    }
}
