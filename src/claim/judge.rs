//! The verdict on one case. Nothing here is heuristic, and nothing has a tolerance.

use std::cmp::Ordering;

use super::evaluate::{Evaluator, Place, Scalar};
use super::inputs::{self, Inputs};
use super::language::syntax::Comparison;
use super::language::{Op, Relation, Term};
use super::{Case, Claim, Doubt, Error};
use crate::geometry::Setting;
use crate::number::{Enclosure, Exact, Interval64, MAX_PRECISION, NumFraction, Real, precisions};
use crate::problem::{Certifiable, Objective};

/// Overlapping enclosures are tied once they are narrower than the terms by this many bits.
const TIE_BITS: f64 = 200.0;

/// How one case fares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The assumptions and the claim certainly hold.
    Held,
    /// The assumptions hold, and the sides agree to 2⁻²⁰⁰ of their terms, as in an identity.
    Tied,
    /// An assumption or the claim is neither certainly true nor certainly false. A tie of `<` or `>` is too.
    Undecided,
    /// The assumptions certainly hold, and the claim is certainly false.
    Failed,
    /// An expression certainly has no finite value.
    Undefined,
    /// An assumption is certainly false.
    Excluded,
}

impl From<Doubt> for Outcome {
    fn from(doubt: Doubt) -> Self {
        if doubt == Doubt::Undecided { Self::Undecided } else { Self::Undefined }
    }
}

/// How far the precision rises, in bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    /// A tie is accepted from here on; a failure may hide in it until then.
    pub ties: u32,
    pub cap: u32,
}

impl Patience {
    pub(super) const FULL: Self = Self { ties: MAX_PRECISION, cap: MAX_PRECISION };
}

/// Judges cases of one claim in one setting: on `f64` intervals first, then on rationals and MPFR intervals.
///
/// ```
/// use mirrorcheck::claim::{Case, Claim, Judge, Outcome};
/// use mirrorcheck::geometry::Setting;
///
/// let claim = Claim::parse("D(x, y) >= norm(x - y)^2 / 2")?;
/// let setting = Setting::parse("entropy", None, None)?;
/// let mut case = Case::default();
/// case.set_f64s("x", &[0.25, 0.75])?;
/// case.set_f64s("y", &[0.5, 0.5])?;
/// assert_eq!(Judge::new(&claim, &setting).judge(&case)?, Outcome::Held);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Judge<'a> {
    claim: &'a Claim,
    setting: &'a Setting,
    outside: Option<&'a dyn Certifiable>,
    quick: Evaluator<'a, Interval64>,
    exact: Evaluator<'a, Exact>,
    pub(super) patience: Patience,
    /// The precision at which the last case was settled; 0 for `f64` intervals.
    pub(super) last_precision: u32,
}

impl<'a> Judge<'a> {
    /// A judge for whom F is the objective of each case.
    pub fn new(claim: &'a Claim, setting: &'a Setting) -> Self {
        Self {
            claim,
            setting,
            outside: None,
            quick: Evaluator::new(&claim.program, None),
            exact: Evaluator::new(&claim.program, None),
            patience: Patience { ties: 0, cap: MAX_PRECISION },
            last_precision: 0,
        }
    }

    /// Takes `objective` for F. Each case must then bind the `ell` and `mu` that the claim needs, and they
    /// are taken on trust.
    pub fn with_objective(self, objective: &'a dyn Certifiable) -> Self {
        Self { outside: Some(objective), ..self }
    }

    /// Leaves a case undecided past `bits` of precision, which bounds the cost on a large objective.
    pub fn with_max_precision(mut self, bits: u32) -> Self {
        self.patience.cap = bits;
        self
    }

    /// The outcome at the case, with its points moved exactly into the domain.
    pub fn judge(&mut self, case: &Case) -> Result<Outcome, Error> {
        let dim = self.check(case)?;
        self.last_precision = 0;
        let inputs = self.read(case, dim, Interval64::one());
        if self.outside.is_some() || inputs.uncertified(case).is_none() {
            let objective =
                self.outside.map_or(&inputs.objective as &dyn Objective<_>, |outside| outside as _);
            let outcome = decide(self.claim, &mut self.quick, &inputs, objective, |_, _, _| false);
            if !matches!(outcome, Outcome::Undecided | Outcome::Failed) {
                return Ok(outcome);
            }
        }
        let mut outcome = Outcome::Undecided;
        // No tie is narrow enough at 128 bits.
        let cap = self.patience.cap.max(256);
        for bits in precisions().skip(1).take_while(|&bits| bits <= cap) {
            outcome = self.judge_exactly(case, dim, bits)?;
            match outcome {
                Outcome::Undecided => {}
                Outcome::Tied if bits < self.patience.ties => {}
                Outcome::Failed if self.second_opinion_differs(case, dim) => return Ok(Outcome::Undecided),
                _ => break,
            }
        }
        Ok(outcome)
    }

    fn judge_exactly(&mut self, case: &Case, dim: usize, bits: u32) -> Result<Outcome, Error> {
        let inputs = self.read(case, dim, Exact::one().with_precision(bits));
        if self.outside.is_none() {
            inputs.certify(case)?;
        }
        self.last_precision = bits;
        let objective = self.outside.map_or(&inputs.objective as &dyn Objective<_>, |outside| outside as _);
        let claim = self.claim;
        let is_tied = |evaluator: &Evaluator<Exact>, index: usize, place: Place| {
            is_narrow(evaluator, &claim.relations[index], &claim.terms[index], place)
        };
        Ok(decide(claim, &mut self.exact, &inputs, objective, is_tied))
    }

    /// Re-checks a failure on rationals that share no code with GMP, as far as it stays rational.
    fn second_opinion_differs(&self, case: &Case, dim: usize) -> bool {
        // The prox point comes from an iteration, in which rationals would grow without bound.
        if self.outside.is_some() || self.claim.program.uses(|op| op == Op::Proximal) {
            return false;
        }
        let inputs = self.read(case, dim, NumFraction::one());
        let mut evaluator = Evaluator::new(&self.claim.program, None);
        let outcome = decide(self.claim, &mut evaluator, &inputs, &inputs.objective, |_, _, _| false);
        !matches!(outcome, Outcome::Failed | Outcome::Undecided)
    }

    fn check(&self, case: &Case) -> Result<usize, Error> {
        let program = &self.claim.program;
        let needed = [("ell", program.uses_ell()), ("mu", program.uses(|op| op == Op::Mu))];
        if self.outside.is_some()
            && let Some((name, _)) = needed.iter().find(|(name, is_needed)| *is_needed && !case.binds(name))
        {
            return Err(Error::Unbound((*name).to_owned()));
        }
        inputs::check_differentiable(program, self.setting, case)?;
        inputs::check(program, self.setting, case)
    }

    fn read<R: Scalar + Enclosure>(&self, case: &Case, dim: usize, unit: R) -> Inputs<R> {
        Inputs::read(&self.claim.program, self.setting, case, dim, unit).settled(&self.claim.program)
    }
}

/// The outcome at one precision. `is_tied` is asked about overlaps in the claim's relation of that index.
fn decide<R: Scalar + Enclosure>(
    claim: &Claim,
    evaluator: &mut Evaluator<R>,
    inputs: &Inputs<R>,
    objective: &dyn Objective<R>,
    is_tied: impl Fn(&Evaluator<R>, usize, Place) -> bool,
) -> Outcome {
    evaluator.reset();
    let mut assumed = Outcome::Held;
    for (relation, schedule) in &claim.conditions {
        let outcome = match evaluator.run(schedule, inputs, objective) {
            Ok(()) => worst(evaluator, relation, |_| false),
            Err(doubt) => doubt.into(),
        };
        if outcome == Outcome::Failed {
            return Outcome::Excluded;
        }
        assumed = assumed.max(outcome);
    }
    if assumed != Outcome::Held {
        return assumed;
    }
    if let Err(doubt) = evaluator.run(&claim.schedule, inputs, objective) {
        return doubt.into();
    }
    let outcomes = (claim.relations.iter().enumerate())
        .map(|(index, relation)| worst(evaluator, relation, |place| is_tied(evaluator, index, place)));
    outcomes.max().unwrap_or(Outcome::Held)
}

/// The worst outcome over the components and the outcomes of the noise.
fn worst<R: Scalar + Enclosure>(
    evaluator: &Evaluator<R>,
    relation: &Relation,
    is_tied: impl Fn(Place) -> bool,
) -> Outcome {
    let outcome = |(place, left, right)| match relation.comparison.decide(left, right) {
        Some(true) => Outcome::Held,
        Some(false) => Outcome::Failed,
        None if !relation.comparison.is_strict() && is_tied(place) => Outcome::Tied,
        None => Outcome::Undecided,
    };
    evaluator.pairs(relation.left, relation.right).map(outcome).max().unwrap_or(Outcome::Held)
}

impl Comparison {
    /// Whether the comparison is true, if that is certain.
    pub(crate) fn decide<R: Enclosure>(self, left: &R, right: &R) -> Option<bool> {
        let order = left.compare(right);
        match self {
            Self::Equal => order.map(Ordering::is_eq),
            Self::AtMost => order.map(Ordering::is_le).or_else(|| left.is_at_most(right).then_some(true)),
            Self::AtLeast => Self::AtMost.decide(right, left),
            Self::Less => Self::AtMost.decide(right, left).map(|at_least| !at_least),
            Self::Greater => Self::Less.decide(right, left),
        }
    }
}

/// Whether both sides are narrower than 2⁻²⁰⁰ of the largest term.
fn is_narrow(evaluator: &Evaluator<Exact>, relation: &Relation, terms: &[Term], place: Place) -> bool {
    let width = |side| {
        let values = evaluator.at(side, place.outcome.unwrap_or(0));
        log2(&values[place.entry.unwrap_or(0).min(values.len() - 1)].width())
    };
    // The lower end, so that a wide enclosure cannot vouch for itself.
    let size = |id, exponent: i32| {
        let end = |value: &Exact| if exponent > 0 { value.abs().lower() } else { value.abs().upper() };
        evaluator.values(id).iter().map(|value| log2(&end(value))).fold(f64::NEG_INFINITY, f64::max)
            * f64::from(exponent)
    };
    let largest = (terms.iter())
        .map(|term| term.iter().map(|&(id, exponent)| size(id, exponent)).sum::<f64>())
        .fold(f64::NEG_INFINITY, f64::max);
    f64::max(width(relation.left), width(relation.right)) < largest - TIE_BITS
}

/// The binary logarithm of an exact value that is not negative, whatever its size.
fn log2(value: &Exact) -> f64 {
    value.to_interval().ends().map_or(f64::NAN, |(_, high)| {
        let (mantissa, exponent) = high.to_f64_exp();
        mantissa.log2() + f64::from(exponent)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only a fault in GMP would show this through `judge`.
    #[test]
    fn the_second_opinion_objects_only_to_what_it_can_disprove() {
        let setting = Setting::parse("euclidean", None, None).unwrap();
        for (text, objects) in [("1/3 < 1/2", true), ("1/3 > 1/2", false), ("log(3) < 2", false)] {
            let claim = Claim::parse(text).unwrap();
            assert_eq!(Judge::new(&claim, &setting).second_opinion_differs(&Case::default(), 1), objects);
        }
    }
}
