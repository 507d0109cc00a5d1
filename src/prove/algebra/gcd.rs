//! Common factors, by the heuristic of Char, Geddes and Gonnet (1989).
//!
//! No proof rests on this file: whoever takes a factor from here divides by it exactly.

use rug::{Integer, Rational};

use super::Polynomial;

/// The heuristic gives up where its integers would grow past this.
const MAX_BITS: usize = 1 << 18;

impl Polynomial {
    /// A number and primitive polynomials, with repeats, whose product it is. They need not be irreducible.
    pub(crate) fn factors(&self) -> (Rational, Vec<Self>) {
        if let Some(number) = self.as_number() {
            return (number, Vec::new());
        }
        let (content, primitive) = self.primitive();
        let proper = |factor: Self| {
            let rest = primitive.divided(&factor)?;
            (!factor.is_number() && !rest.is_number()).then_some([factor, rest])
        };
        let parts = primitive.symbols().into_iter().find_map(|symbol| {
            let (variable, coefficients) = (Self::symbol(symbol), primitive.coefficients(symbol));
            let derivative = || {
                let terms = coefficients.iter().enumerate().skip(1);
                terms.rfold(Self::default(), |sum, (k, part)| &(&sum * &variable) + &part.scaled(&k.into()))
            };
            proper(variable.clone())
                .or_else(|| proper(coefficients.iter().fold(Self::default(), |gcd, part| gcd.gcd(part))))
                .or_else(|| (coefficients.len() > 2).then(|| proper(primitive.gcd(&derivative())))?)
        });
        match parts {
            Some(parts) => (content, parts.iter().flat_map(|part| part.factors().1).collect()),
            None => (content, vec![primitive]),
        }
    }

    /// A [primitive](Self::primitive) common factor, which is the greatest unless the heuristic gives up.
    pub(crate) fn gcd(&self, other: &Self) -> Self {
        if self.is_zero() || other.is_zero() {
            return (self + other).primitive().1;
        }
        if self.terms().len() == 1 || other.terms().len() == 1 {
            let monomials = self.terms().chain(other.terms()).map(|(powers, _)| powers.to_vec());
            let least = monomials.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect());
            return Self::from_terms(least.map(|monomial| (monomial, 1.into())));
        }
        let (own, theirs) = (self.symbols(), other.symbols());
        if own.is_disjoint(&theirs) {
            return 1.into();
        }
        // A common factor lacks any symbol that one of the two lacks, so it divides that symbol's coefficients.
        if let Some(&symbol) = own.symmetric_difference(&theirs).next() {
            let (with, without) = if own.contains(&symbol) { (self, other) } else { (other, self) };
            return with.coefficients(symbol).iter().fold(without.clone(), |gcd, part| gcd.gcd(part));
        }
        by_evaluation(&self.primitive().1, &other.primitive().1).map_or(1.into(), |gcd| gcd.primitive().1)
    }
}

/// Over the integers: puts a large number for a symbol, and reads the factor off the digits of the images' gcd.
fn by_evaluation(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    let ((a_content, a), (b_content, b)) = (a.primitive(), b.primitive());
    let content = Rational::from(a_content.numer().clone().gcd(b_content.numer()));
    let Some(&symbol) = a.symbols().union(&b.symbols()).next() else { return Some(content.into()) };
    let height = |p: &Polynomial| p.terms().map(|(_, value)| value.numer().clone().abs()).max();
    let mut base: Integer = height(&a)?.min(height(&b)?) * 2 + 29;
    for _ in 0..4 {
        if base.significant_bits() as usize * a.degree(symbol).max(b.degree(symbol)) > MAX_BITS {
            break;
        }
        let image = |p: &Polynomial| {
            let base = Rational::from(&base);
            p.coefficients(symbol).iter().rfold(Polynomial::default(), |sum, part| &sum.scaled(&base) + part)
        };
        let candidate = digits(&by_evaluation(&image(&a), &image(&b))?, symbol, &base).primitive().1;
        if a.divided(&candidate).is_some() && b.divided(&candidate).is_some() {
            return Some(candidate.scaled(&content));
        }
        base = base * 1009 / 37;
    }
    None
}

/// Writes each coefficient in balanced digits, and puts `symbol` for the base.
fn digits(image: &Polynomial, symbol: usize, base: &Integer) -> Polynomial {
    let mut terms = Vec::new();
    for (powers, value) in image.terms() {
        let (mut monomial, mut rest) = (powers.to_vec(), value.numer().clone());
        monomial.resize(powers.len().max(symbol + 1), 0);
        while !rest.is_zero() {
            let (quotient, digit) = rest.div_rem_round(base.clone());
            terms.push((monomial.clone(), digit.into()));
            monomial[symbol] += 1;
            rest = quotient;
        }
    }
    Polynomial::from_terms(terms)
}
