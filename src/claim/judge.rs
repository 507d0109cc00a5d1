//! The verdict on one case. Nothing here is heuristic, and nothing has a tolerance.

use std::cmp::Ordering;
use std::f64::consts::LOG2_E;
use std::sync::Arc;

use super::evaluate::{Evaluator, Place};
use super::inputs::Inputs;
use super::scalar::Scalar;
use super::{Case, Claim, ClaimError, Doubt, fit};
use crate::geometry::Setting;
use crate::language::{Comparison, NodeId, Op, Program, Relation};
use crate::number::{Enclosure, Exact, Interval64, MAX_PRECISION, NumFraction, Real, precisions};

/// Overlapping enclosures are tied once they are narrower than the least value of the case by this many bits.
const TIE_BITS: f64 = 256.0;

/// How one case fares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// The assumptions and the claim certainly hold.
    Held,
    /// The assumptions hold, and the sides agree far below every value in the claim, as in an identity. This is
    /// evidence for `==` alone, so in a claim that has one, a tied inequality is undecided.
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
pub(crate) struct Patience {
    /// A tie is accepted from here on; a failure may hide in it until then.
    pub ties: u32,
    pub cap: u32,
}

impl Patience {
    pub(crate) const FULL: Self = Self { ties: MAX_PRECISION, cap: MAX_PRECISION };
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
    /// Those of the last case's horizon.
    program: Arc<Program>,
    quick: Evaluator<'a, Interval64>,
    exact: Evaluator<'a, Exact>,
    pub(crate) patience: Patience,
    /// The precision at which the last case was settled; 0 for `f64` intervals.
    pub(crate) last_precision: u32,
}

impl<'a> Judge<'a> {
    /// A judge of cases at any horizon of the claim.
    pub fn new(claim: &'a Claim, setting: &'a Setting) -> Self {
        let program = claim.first_program().clone();
        let (quick, exact) = (Evaluator::new(&program, None), Evaluator::new(&program, None));
        let patience = Patience { ties: 0, cap: MAX_PRECISION };
        Self { claim, setting, program, quick, exact, patience, last_precision: 0 }
    }

    /// Leaves a case undecided past `bits` of precision, which bounds its cost.
    pub fn with_max_precision(mut self, bits: u32) -> Self {
        self.patience.cap = bits;
        self
    }

    /// The outcome at the case, with its points moved exactly into the domain.
    pub fn judge(&mut self, case: &Case) -> Result<Outcome, ClaimError> {
        let horizon = self.claim.horizon_of(case)?;
        if !self.program.horizon.iter().map(|(_, value)| value).eq(&horizon) {
            self.program = self.claim.program(&horizon)?;
            (self.quick, self.exact) =
                (Evaluator::new(&self.program, None), Evaluator::new(&self.program, None));
        }
        fit::check_differentiable(&self.program, self.setting, case)?;
        let dim = fit::check(&self.program, self.setting, case)?;
        self.last_precision = 0;
        let inputs = self.read(case, dim, Interval64::one());
        if inputs.uncertified(&self.program, case).is_none() {
            let outcome = decide(&self.program, &mut self.quick, &inputs, |_, _, _| false);
            if !matches!(outcome, Outcome::Undecided | Outcome::Failed) {
                return Ok(outcome);
            }
        }
        let mut outcome = Outcome::Undecided;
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

    fn judge_exactly(&mut self, case: &Case, dim: usize, bits: u32) -> Result<Outcome, ClaimError> {
        let inputs = self.read(case, dim, Exact::one().with_precision(bits));
        inputs.certify(&self.program, case)?;
        self.last_precision = bits;
        let (is_identity, magnitudes) = (self.program.has_equality(), std::cell::OnceCell::new());
        let is_tied = |evaluator: &Evaluator<Exact>, relation: &Relation, place: Place| {
            let (least, greatest) = *magnitudes.get_or_init(|| magnitude_range(evaluator));
            let is_narrow = |side: NodeId| {
                let values = evaluator.at(side, &place.scenario);
                log2(&values[place.entry.unwrap_or(0).min(values.len() - 1)].width()) < least - TIE_BITS
            };
            let may_tie = if is_identity {
                relation.comparison == Comparison::Equal
            } else {
                !relation.comparison.is_strict()
            };
            may_tie
                && f64::from(bits) > greatest - least + TIE_BITS
                && is_narrow(relation.left)
                && is_narrow(relation.right)
        };
        Ok(decide(&self.program, &mut self.exact, &inputs, is_tied))
    }

    /// Re-checks a failure on rationals that share no code with GMP, as far as it stays rational.
    fn second_opinion_differs(&self, case: &Case, dim: usize) -> bool {
        // The prox point comes from an iteration, in which rationals would grow without bound.
        if self.program.uses(|op| op == Op::Proximal) {
            return false;
        }
        let inputs = self.read(case, dim, NumFraction::one());
        let outcome =
            decide(&self.program, &mut Evaluator::new(&self.program, None), &inputs, |_, _, _| false);
        !matches!(outcome, Outcome::Failed | Outcome::Undecided)
    }

    fn read<R: Scalar + Enclosure>(&self, case: &Case, dim: usize, unit: R) -> Inputs<R> {
        Inputs::read(&self.program, self.setting, case, dim, unit).settled(&self.program)
    }
}

/// The outcome at one precision. `is_tied` is asked about overlaps in a conclusion.
fn decide<R: Scalar + Enclosure>(
    program: &Program,
    evaluator: &mut Evaluator<R>,
    inputs: &Inputs<R>,
    is_tied: impl Fn(&Evaluator<R>, &Relation, Place) -> bool,
) -> Outcome {
    evaluator.reset();
    let assumed = assumed(program, evaluator, inputs);
    if assumed != Outcome::Held {
        return assumed;
    }
    let mut sides = program.conclusions.iter().map(|relation| [relation.left, relation.right]);
    if let Err(doubt) = sides.try_for_each(|sides| evaluator.run(&sides, inputs)) {
        return doubt.into();
    }
    let outcomes = (program.conclusions.iter())
        .map(|relation| worst(evaluator, relation, |place| is_tied(evaluator, relation, place)));
    outcomes.max().unwrap_or(Outcome::Held)
}

/// `Held` if the assumptions certainly hold.
pub(super) fn assumed<R: Scalar + Enclosure>(
    program: &Program,
    evaluator: &mut Evaluator<R>,
    inputs: &Inputs<R>,
) -> Outcome {
    let mut assumed = Outcome::Held;
    for relation in &program.assumptions {
        let outcome = match evaluator.run(&[relation.left, relation.right], inputs) {
            Ok(()) => worst(evaluator, relation, |_| false),
            Err(doubt) => doubt.into(),
        };
        if outcome == Outcome::Failed {
            return Outcome::Excluded;
        }
        assumed = assumed.max(outcome);
    }
    assumed
}

/// The worst outcome over the components and the outcomes of the noise.
fn worst<R: Scalar + Enclosure>(
    evaluator: &Evaluator<R>,
    relation: &Relation,
    is_tied: impl Fn(Place) -> bool,
) -> Outcome {
    let outcome = |(place, left, right)| match evaluator.holds(relation, left, right) {
        Some(true) => Outcome::Held,
        Some(false) => Outcome::Failed,
        None if is_tied(place) => Outcome::Tied,
        None => Outcome::Undecided,
    };
    evaluator.pairs(relation.left, relation.right).map(outcome).max().unwrap_or(Outcome::Held)
}

impl<R: Scalar + Enclosure> Evaluator<'_, R> {
    /// Whether a relation holds for a pair of its entries, if that is certain.
    pub(crate) fn holds(&self, relation: &Relation, left: &R, right: &R) -> Option<bool> {
        let are_same =
            || self.are_same(relation.left, relation.right).then(|| !relation.comparison.is_strict());
        relation.comparison.decide(left, right).or_else(are_same)
    }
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

/// The binary logarithms of the least and the greatest value computed, apart from those that may be zero. A number
/// in the claim also counts with its last digit, since 1 + 1e-200 has been added up by now.
fn magnitude_range(evaluator: &Evaluator<Exact>) -> (f64, f64) {
    let program = evaluator.program();
    let values = (0..program.nodes.len()).flat_map(|id| evaluator.values(NodeId(id)));
    let values = values
        .filter(|value| value.sign().is_some_and(Ordering::is_ne))
        .map(|value| log2(&value.abs().lower()));
    let digits = program.constants.iter().flat_map(|constant| {
        let [numerator, denominator] =
            [constant.exact().numer(), constant.exact().denom()].map(|part| part.bits() as f64);
        [1.0 - denominator, numerator - denominator]
    });
    // These two add a term such as exp(−2|a|) to one, which no node shows.
    let saturating = program.nodes.iter().filter(|node| matches!(node.op, Op::Tanh | Op::ExpM1));
    let hidden = saturating
        .flat_map(|node| evaluator.values(node.operands[0]))
        .map(|a| -2.0 * LOG2_E * a.to_f64().abs());
    values
        .chain(digits)
        .chain(hidden)
        .fold((0.0, 0.0), |(least, greatest), size| (size.min(least), size.max(greatest)))
}

/// The binary logarithm of an exact value that is not negative, whatever its size.
fn log2(value: &Exact) -> f64 {
    value.to_interval().ends().map_or(f64::NAN, |(_, high)| {
        let (mantissa, exponent) = high.to_f64_exp();
        mantissa.log2() + exponent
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
