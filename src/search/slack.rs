//! The relative slack of an inequality, which is what a climb lowers.

use std::sync::Arc;

use super::candidate::Candidate;
use super::climb::Score;
use super::feasibility;
use super::repair::is_valid;
use super::space::{Inequality, Member, SearchSpace, slowdown};
use crate::claim::Doubt;
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::scalar::Scalar;
use crate::language::{NodeId, Op};
use crate::number::{Enclosure, Exact, Interval64, MpfrInterval, Real, vector};

/// The precision of the big floats that stand in where `f64` lacks the range.
const WIDE_BITS: u32 = 128;

/// What the slack is relative to.
///
/// Most inequalities have worthless ties, at x = y or where one term swamps the rest. Against the right
/// term the slack stays large there, and vanishes only where the constant is sharp. Which term that is
/// cannot be known, so climbs take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gauge {
    /// Both sides together, or all the terms if one side is a literal zero.
    Sides,
    LeastTerm,
    Term(usize),
    Absolute,
}

/// What a climb lowers. Its places are counted round and round, so that it means something at every horizon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Goal {
    /// Its place in [`SearchSpace::inequalities`].
    pub inequality: usize,
    /// One of its members, counted from the last, or else the tightest. That one may be a tie that hides the rest.
    pub member: Option<usize>,
    pub gauge: Gauge,
}

impl Goal {
    pub(super) fn sides(inequality: usize) -> Self {
        Self { inequality, member: None, gauge: Gauge::Sides }
    }
}

/// The lower and the upper end of an enclosure.
type Ends = (f64, f64);

/// Scores candidates, and counts the work that it takes.
pub(super) struct Scorer<'a> {
    pub space: Arc<SearchSpace<'a>>,
    plain: Evaluator<'static, f64>,
    quick: Evaluator<'static, Interval64>,
    precise: Evaluator<'static, Exact>,
    /// In `f64` the prox point costs as much as its enclosure.
    screens: bool,
    pub work: u64,
    /// The part of the work spent where a value left the range of `f64`, and the limit to which that may grow.
    pub wide_work: u64,
    pub wide_limit: u64,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(space: Arc<SearchSpace<'a>>) -> Self {
        let program = &space.trusting;
        Self {
            plain: Evaluator::new(program, None),
            quick: Evaluator::new(program, None),
            precise: Evaluator::new(program, None),
            screens: !program.uses(|op| op == Op::Proximal),
            work: 0,
            wide_work: 0,
            wide_limit: u64::MAX,
            space,
        }
    }

    /// Goes on counting in another space.
    pub(super) fn move_to(&mut self, space: Arc<SearchSpace<'a>>) {
        if !Arc::ptr_eq(&self.space, &space) {
            let Self { work, wide_work, wide_limit, .. } = *self;
            *self = Self {
                work: work + 30 * space.program.nodes.len() as u64,
                wide_work,
                wide_limit,
                ..Self::new(space)
            };
        }
    }

    /// Whether the work has reached `deadline`, or the search is cancelled.
    pub(super) fn is_past(&self, deadline: u64) -> bool {
        self.work >= deadline || self.space.brief.search.is_cancelled()
    }

    /// The candidate's case, brought to meet the assumptions, and by how much it still misses them.
    pub(super) fn inputs(&mut self, candidate: &Candidate) -> (Inputs<f64>, f64) {
        let space = &*self.space;
        let mut inputs = candidate.decode(space);
        self.work += 3 * space.overhead(&inputs) + space.curvature_work(&inputs);
        self.plain.reset();
        if !is_valid(&inputs, &space.program) {
            return (inputs, f64::INFINITY);
        }
        let mut violation =
            feasibility::meet(space, &mut self.plain, &mut inputs, candidate.choices, &mut self.work);
        if violation == f64::INFINITY && self.wide_work < self.wide_limit {
            let mut work = space.overhead(&inputs);
            self.precise.reset();
            violation = feasibility::violation(space, &mut self.precise, &big(&inputs, WIDE_BITS), &mut work);
            self.work += work * slowdown(WIDE_BITS);
            self.wide_work += work * slowdown(WIDE_BITS);
        }
        (inputs, violation)
    }

    /// The candidate's score, from the upper end of the slack's enclosure at `bits` (0 for `f64` intervals), so
    /// that rounding error never looks like progress. Plain `f64` first screens out what is above `bound`, and big
    /// floats take over where an intermediate value overflows or underflows.
    pub(super) fn score(&mut self, candidate: &Candidate, goal: Goal, bits: u32, bound: Score) -> Score {
        let (inputs, violation) = self.inputs(candidate);
        let space = self.space.clone();
        let Some(inequality) = space.inequality(goal).filter(|_| violation == 0.0) else {
            return Score { violation, value: f64::INFINITY };
        };
        let may_widen = bits == 0 && self.wide_work < self.wide_limit;
        let is_lost = |ends: Result<Ends, Doubt>| !ends.is_ok_and(|(_, upper)| upper < f64::MAX);
        if bits == 0 && self.screens && bound.value.is_finite() {
            self.work += space.work(&inequality.schedule, &inputs);
            let ends = slack(&mut self.plain, &inputs, inequality, goal);
            if !(ends.is_ok_and(|(_, value)| value <= bound.value) || (may_widen && is_lost(ends))) {
                return Score::WORST;
            }
        }
        let (before, mut ends) = (self.work, self.enclosed(&inputs, goal, bits));
        if may_widen && is_lost(ends) {
            if ends == Err(Doubt::Undecided) || self.has_underflowed(&inequality.schedule) {
                ends = self.enclosed(&inputs, goal, WIDE_BITS);
            }
            self.wide_work += self.work - before;
        }
        ends.map_or(Score::WORST, |(_, value)| Score { violation, value })
    }

    fn has_underflowed(&self, nodes: &[NodeId]) -> bool {
        let mut values = nodes.iter().flat_map(|&id| self.quick.values(id));
        values.any(|value| !value.is_zero() && value.abs().bounds().1 < f64::MIN_POSITIVE)
    }

    /// The ends of the relative slack.
    pub(super) fn enclosed(&mut self, inputs: &Inputs<f64>, goal: Goal, bits: u32) -> Result<Ends, Doubt> {
        let space = &*self.space;
        let inequality = space.inequality(goal).ok_or(Doubt::Undefined)?;
        self.work += slowdown(bits) * (space.work(&inequality.schedule, inputs) + space.overhead(inputs) / 2);
        if bits == 0 {
            self.quick.reset();
            let inputs = inputs.map(|&value| Interval64::from_f64(value)).settled(&space.program);
            return slack(&mut self.quick, &inputs, inequality, goal);
        }
        self.precise.reset();
        slack(&mut self.precise, &big(inputs, bits).settled(&space.program), inequality, goal)
    }
}

impl SearchSpace<'_> {
    /// `None` at a horizon at which the claim says nothing.
    fn inequality(&self, goal: Goal) -> Option<&Inequality> {
        self.inequalities.get(goal.inequality.checked_rem(self.inequalities.len())?)
    }
}

fn big(inputs: &Inputs<f64>, bits: u32) -> Inputs<Exact> {
    inputs.map(|&value| Exact::from(MpfrInterval::from_f64(value).with_precision(bits)))
}

/// A number type in which slack can be measured.
trait Gauged: Scalar {
    /// A type with the range for its magnitudes.
    type Size: Real;

    fn size(&self) -> Self::Size;

    /// The ends of `self` over `scale`, or of `self` alone as an error if `scale` is of no use.
    fn over(&self, scale: &Self::Size) -> Result<Ends, Ends>;
}

fn over_float((lower, upper): Ends, scale: f64) -> Result<Ends, Ends> {
    if scale.is_normal() { Ok((lower / scale, upper / scale)) } else { Err((lower, upper)) }
}

impl Gauged for f64 {
    type Size = f64;

    fn size(&self) -> f64 {
        f64::abs(*self)
    }

    fn over(&self, scale: &f64) -> Result<Ends, Ends> {
        over_float((*self, *self), *scale)
    }
}

impl Gauged for Interval64 {
    type Size = f64;

    fn size(&self) -> f64 {
        self.to_f64().abs()
    }

    fn over(&self, scale: &f64) -> Result<Ends, Ends> {
        over_float(self.bounds(), *scale)
    }
}

impl Gauged for Exact {
    type Size = Self;

    fn size(&self) -> Self {
        self.midpoint().abs()
    }

    fn over(&self, scale: &Self) -> Result<Ends, Ends> {
        // A failure too small for a float is a failure all the same.
        let cap = if (-self.clone()).is_positive() { -f64::MIN_POSITIVE } else { f64::INFINITY };
        let ends = |value: Self| (value.bounds().0.min(cap), value.bounds().1.min(cap));
        if scale.is_positive() { Ok(ends(self.clone() / scale)) } else { Err(ends(self.clone())) }
    }
}

/// The ends of the least of (high − low)/gauge over the members, the components and the outcomes.
fn slack<R: Gauged>(
    evaluator: &mut Evaluator<R>,
    inputs: &Inputs<R>,
    Inequality { members, schedule, .. }: &Inequality,
    goal: Goal,
) -> Result<Ends, Doubt> {
    evaluator.run(schedule, inputs)?;
    let evaluator = &*evaluator;
    let chosen = goal.member.map(|member| members.len() - 1 - member % members.len());
    let members = chosen.map_or(&members[..], |member| &members[member..=member]);
    let pairs =
        members.iter().flat_map(|own| evaluator.pairs(own.low, own.high).map(move |pair| (own, pair)));
    let relative = pairs.map(|(Member { terms, has_zero_side, .. }, (place, low, high))| {
        let size = |term| evaluator.size(term, place, R::size);
        let scale = match goal.gauge {
            Gauge::Sides if *has_zero_side => vector::sum(terms.iter().map(size)),
            Gauge::Sides => low.size() + high.size(),
            Gauge::LeastTerm => vector::min(terms.iter().map(size).filter(Real::is_positive)),
            Gauge::Term(index) => size(&terms[index % terms.len()]),
            Gauge::Absolute => Real::one(),
        };
        let (within_range, by_sign) =
            (|end: f64| end.clamp(f64::MIN, f64::MAX), |end| if end < 0.0 { -1.0 } else { f64::MAX });
        match (high.clone() - low).over(&scale) {
            Ok((lower, upper)) => (within_range(lower), within_range(upper)),
            Err((lower, upper)) => (by_sign(lower), by_sign(upper)),
        }
    });
    let least = relative.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)));
    least.filter(|(_, upper)| !upper.is_nan()).ok_or(Doubt::Undecided)
}
