//! The scalar equations of a region, as rules that lower the degree of a symbol.

use crate::prove::algebra::{Linear, Polynomial, Ratio};
use crate::prove::model::{Premise, Sense};

/// Triangulation stops after this many divisions, and a rule may have this size.
const MAX_ROUNDS: usize = 400;
const MAX_SIZE: usize = 2000;

/// A combination of the premises that are zero.
pub(super) type Cofactors = Linear<usize>;

/// A polynomial that is zero in the region, read as one in `symbol`.
#[derive(Clone)]
pub(super) struct Rule {
    pub symbol: usize,
    pub polynomial: Polynomial,
    pub cofactors: Cofactors,
}

/// At most one for each symbol, with the last symbol first.
#[derive(Clone, Default)]
pub(super) struct Rules(pub Vec<Rule>);

/// Divides as polynomials in `symbol`, and gives the quotient and the remainder.
pub(super) fn divide(value: &Polynomial, divisor: &Polynomial, symbol: usize) -> (Ratio, Ratio) {
    let degree = divisor.degree(symbol);
    let leading = &divisor.coefficients(symbol)[degree];
    let (mut quotient, mut rest, mut scale) = (Polynomial::default(), value.clone(), Polynomial::from(1));
    while !rest.is_zero() && rest.degree(symbol) >= degree {
        let top = rest.degree(symbol);
        let head = &rest.coefficients(symbol)[top] * &Polynomial::symbol(symbol).pow(top - degree);
        (quotient, rest) = (&(&quotient * leading) + &head, &(&rest * leading) - &(&head * divisor));
        scale = &scale * leading;
    }
    let unscaled = |part: Polynomial| Ratio::from(part).over(&scale.clone().into()).unwrap_or_default();
    (unscaled(quotient), unscaled(rest))
}

impl Rules {
    /// `None` if the equations are too tangled.
    pub(super) fn new(premises: &[Premise]) -> Option<Self> {
        let equations = premises.iter().enumerate().filter(|(_, premise)| premise.sense == Sense::Zero);
        let mut pending: Vec<(Ratio, Cofactors)> = equations
            .rev()
            .filter_map(|(index, known)| Some((known.form.as_scalar()?, Linear::of(index))))
            .collect();
        let mut rules = Self::default();
        for _ in 0..MAX_ROUNDS {
            let Some((value, cofactors)) = pending.pop() else { return Some(rules) };
            let (rest, taken) = rules.divide(&value.numerator());
            let cofactors = (cofactors * &value.denominator().into() - taken) * &rest.denominator().into();
            let polynomial = Some(rest.numerator()).filter(|polynomial| polynomial.size() <= MAX_SIZE)?;
            let Some(symbol) = polynomial.symbols().pop_last() else { continue };
            // It has a lower degree than any earlier rule for its symbol, which it now reduces in turn.
            let earlier = rules.0.extract_if(.., |rule| rule.symbol == symbol);
            pending.extend(earlier.map(|rule| (rule.polynomial.into(), rule.cofactors)));
            let place = rules.0.partition_point(|rule| rule.symbol > symbol);
            rules.0.insert(place, Rule { symbol, polynomial, cofactors });
        }
        None
    }

    /// What remains of `value`, and the combination of equations that was taken from it.
    pub(super) fn divide(&self, value: &Polynomial) -> (Ratio, Cofactors) {
        let (mut rest, mut taken) = (Ratio::from(value.clone()), Cofactors::default());
        for Rule { symbol, polynomial, cofactors } in &self.0 {
            let numerator = rest.numerator();
            if numerator.degree(*symbol) >= polynomial.degree(*symbol) && numerator.size() <= MAX_SIZE {
                let scale = Ratio::from(1).over(&rest.denominator().into()).unwrap_or_default();
                let (quotient, remainder) = divide(&numerator, polynomial, *symbol);
                taken.add_multiple(&(&quotient * &scale), cofactors);
                rest = remainder * scale;
            }
        }
        (rest, taken)
    }

    /// A function with the same values in the region, which is zero if the rules can tell that those are.
    pub(super) fn reduce(&self, value: Ratio) -> Ratio {
        if self.0.is_empty() || value.as_number().is_some() {
            return value;
        }
        self.divide(&value.numerator()).0.over(&self.divide(&value.denominator()).0).unwrap_or(value)
    }
}
