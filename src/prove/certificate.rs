//! What a search hands to the checker. Nothing in it is believed.

use rug::Rational;

use super::algebra::{Polynomial, Ratio};
use super::fact::Fact;

/// Shows that the goals of a model follow from its premises.
#[derive(Clone, Debug)]
pub(crate) struct Certificate {
    /// One for each of the model's obligations.
    pub obligations: Vec<Sign>,
    /// One for each of its goals.
    pub arguments: Vec<Argument>,
}

/// Shows one goal.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Sum(Combination),
    /// Two cases, each with one more premise.
    Cases(Split, Box<[Argument; 2]>),
}

/// Two hypotheses of which one holds.
#[derive(Clone, Debug)]
pub(crate) enum Split {
    /// p ≥ 0, or −p > 0.
    Sign(Polynomial),
    /// p ≠ 0, or p = 0.
    Zero(Polynomial),
    /// The first bound of this entry of the model's choices is zero, or the second is.
    Choice(usize),
}

/// An identity in the atoms and the symbols: the goal is the sum of the terms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Combination {
    /// The sum is zero instead, although a term is positive: the case cannot arise.
    pub is_absurd: bool,
    pub terms: Vec<Term>,
    /// For each denominator q of a fact's parameters, or of a multiplier without a sign, a positive sign whose
    /// value is q, −q or q².
    pub divisors: Vec<Sign>,
}

/// A multiple of a fact.
#[derive(Clone, Debug)]
pub(crate) struct Term {
    pub fact: Fact,
    /// Whether it is the fact's expectation that enters.
    pub is_averaged: bool,
    pub multiplier: Ratio,
    /// Its value is the multiplier. A fact that is zero needs none.
    pub sign: Option<Sign>,
}

/// An expression in the symbols whose shape shows that it is not negative in the region, and perhaps positive.
#[derive(Clone, Debug)]
pub(crate) enum Sign {
    Number(Rational),
    /// A scalar premise; its square, if it only says that it is not zero.
    Premise(usize),
    /// A scalar premise that is zero, times anything.
    Multiple(usize, Polynomial),
    Square(Polynomial),
    Sum(Vec<Sign>),
    Product(Vec<Sign>),
    /// The second is positive.
    Quotient(Box<[Sign; 2]>),
    /// The first, which is positive because its numerator divides that of the second, which is positive.
    Factor(Box<[Sign; 2]>),
}
