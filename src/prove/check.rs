//! The checker: the only code that can say that a claim is proved.
//!
//! Take any case of the claim, and any outcome of its noise. It meets the premises of one leaf of each argument.
//! There every fact has its stated sign, and every multiplier has a value and the sign that it needs. The identity
//! holds for all values of the atoms and symbols, and so for theirs. Hence the goal holds.

use super::algebra::{Polynomial, Ratio};
use super::certificate::{Argument, Certificate, Combination, Sign, Split, Term};
use super::model::{Form, Goal, Model, Premise, Sense, Source};

/// A certificate that the checker has accepted, with its model.
#[derive(Clone, Debug)]
pub(crate) struct Theorem {
    model: Model,
    certificate: Certificate,
}

/// What is wrong with a certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    /// It leaves out a goal or an obligation.
    Incomplete,
    /// It cites what is no fact, premise or choice here.
    Citation,
    /// A sign is not shown, or is that of something else.
    Sign,
    /// A denominator might be zero.
    Divisor,
    /// The terms do not sum to the goal.
    Identity,
    /// No term is certainly positive, although one must be.
    Strictness,
}

fn require(condition: bool, flaw: Flaw) -> Result<(), Flaw> {
    if condition { Ok(()) } else { Err(flaw) }
}

impl Theorem {
    pub(crate) fn check(model: Model, certificate: Certificate) -> Result<Self, Flaw> {
        let Certificate { obligations, arguments } = &certificate;
        require(obligations.len() == model.obligations.len(), Flaw::Incomplete)?;
        require(arguments.len() == model.goals.len(), Flaw::Incomplete)?;
        for (sign, (value, sense)) in obligations.iter().zip(&model.obligations) {
            let is_positive = sign.shows(value, &model.premises)?;
            require(is_positive || *sense == Sense::Nonnegative, Flaw::Strictness)?;
        }
        for (argument, goal) in arguments.iter().zip(&model.goals) {
            argument.check(&model, &model.premises, goal)?;
        }
        Ok(Self { model, certificate })
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn certificate(&self) -> &Certificate {
        &self.certificate
    }
}

impl Argument {
    fn check(&self, model: &Model, premises: &[Premise], goal: &Goal) -> Result<(), Flaw> {
        match self {
            Self::Sum(combination) => combination.check(model, premises, goal),
            Self::Cases(split, cases) => {
                let hypotheses = split.hypotheses(model).ok_or(Flaw::Citation)?;
                (cases.iter().zip(hypotheses)).try_for_each(|(case, hypothesis)| {
                    case.check(model, &[premises, &[hypothesis]].concat(), goal)
                })
            }
        }
    }
}

impl Split {
    /// Neither is random, so the one that holds does so at every outcome.
    pub(crate) fn hypotheses(&self, model: &Model) -> Option<[Premise; 2]> {
        let scalar = |value: &Polynomial| Form::from(Ratio::from(value.clone()));
        let cases = match self {
            Self::Sign(value) => [(scalar(value), Sense::Nonnegative), (-scalar(value), Sense::Positive)],
            Self::Zero(value) => [(scalar(value), Sense::Nonzero), (scalar(value), Sense::Zero)],
            Self::Choice(index) => model
                .choices
                .get(*index)?
                .bounds
                .map(|bound| (model.premises[bound].form.clone(), Sense::Zero)),
        };
        Some(cases.map(|(form, sense)| Premise { form, sense, source: Source::Case }))
    }
}

impl Combination {
    fn check(&self, model: &Model, premises: &[Premise], goal: &Goal) -> Result<(), Flaw> {
        let mut nonzero = Vec::new();
        for divisor in &self.divisors {
            let (value, is_positive) = divisor.evaluate(premises)?;
            require(is_positive, Flaw::Divisor)?;
            nonzero.push(value);
        }
        let has_value = |ratio: &Ratio| {
            let q = Ratio::from(ratio.denominator());
            q.as_number().is_some() || [-&q, q.squared(), q].iter().any(|value| nonzero.contains(value))
        };

        let (mut sum, mut is_positive) = (Form::default(), false);
        for Term { fact, is_averaged, multiplier, sign } in &self.terms {
            require(fact.parameters().into_iter().all(has_value), Flaw::Divisor)?;
            let (form, sense) = fact.statement(model, premises).ok_or(Flaw::Citation)?;
            match sense {
                Sense::Nonzero => return Err(Flaw::Citation),
                Sense::Zero => require(has_value(multiplier), Flaw::Divisor)?,
                Sense::Nonnegative | Sense::Positive => {
                    let has_weight = sign.as_ref().ok_or(Flaw::Sign)?.shows(multiplier, premises)?;
                    is_positive |= has_weight && sense == Sense::Positive;
                }
            }
            sum.add_multiple(multiplier, &if *is_averaged { model.mean(&form) } else { form });
        }

        let rest = if self.is_absurd { sum } else { sum - goal.form.clone() };
        require(rest.is_zero(), Flaw::Identity)?;
        require(is_positive || !(self.is_absurd || goal.is_strict), Flaw::Strictness)
    }
}

impl Sign {
    /// Whether `expected` is positive, given that this shows it to be nonnegative.
    fn shows(&self, expected: &Ratio, premises: &[Premise]) -> Result<bool, Flaw> {
        let (value, is_positive) = self.evaluate(premises)?;
        require(value == *expected, Flaw::Sign)?;
        Ok(is_positive)
    }

    /// Its value, which exists and is not negative wherever the premises hold, and whether it is positive there.
    pub(crate) fn evaluate(&self, premises: &[Premise]) -> Result<(Ratio, bool), Flaw> {
        let scalar = |index: &usize| {
            let known =
                premises.get(*index).and_then(|premise| Some((premise.form.as_scalar()?, premise.sense)));
            known.ok_or(Flaw::Citation)
        };
        match self {
            Self::Number(value) => {
                require(!value.is_negative(), Flaw::Sign)?;
                Ok((value.clone().into(), value.is_positive()))
            }
            Self::Premise(index) => Ok(match scalar(index)? {
                (value, Sense::Nonnegative | Sense::Zero) => (value, false),
                (value, Sense::Positive) => (value, true),
                (value, Sense::Nonzero) => (value.squared(), true),
            }),
            Self::Multiple(index, factor) => {
                let (value, sense) = scalar(index)?;
                require(sense == Sense::Zero, Flaw::Citation)?;
                Ok((value * factor.clone().into(), false))
            }
            Self::Square(root) => Ok(((root * root).into(), false)),
            Self::Sum(terms) => terms.iter().try_fold((0.into(), false), |(sum, any), term| {
                term.evaluate(premises).map(|(value, is_positive)| (sum + value, any || is_positive))
            }),
            Self::Product(factors) => factors.iter().try_fold((1.into(), true), |(product, all), factor| {
                factor.evaluate(premises).map(|(value, is_positive)| (product * value, all && is_positive))
            }),
            Self::Quotient(parts) => {
                let ((above, is_positive), (below, divides)) =
                    (parts[0].evaluate(premises)?, parts[1].evaluate(premises)?);
                Ok((above.over(&below).filter(|_| divides).ok_or(Flaw::Divisor)?, is_positive))
            }
            Self::Factor(parts) => {
                let ((value, _), (multiple, is_positive)) =
                    (parts[0].evaluate(premises)?, parts[1].evaluate(premises)?);
                require(
                    is_positive && multiple.numerator().divided(&value.numerator()).is_some(),
                    Flaw::Sign,
                )?;
                Ok((value, true))
            }
        }
    }
}
