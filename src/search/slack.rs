//! The relative slack of an inequality, which is what a climb lowers.

use super::arena::{Arena, Inequality, slowdown};
use super::climb::Score;
use super::draft::Draft;
use super::knob::is_valid;
use super::repair;
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::scalar::Scalar;
use crate::language::Op;
use crate::number::{Enclosure, Exact, Interval64, MpfrInterval, Real};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Goal {
    /// Its place in [`Arena::inequalities`].
    pub inequality: usize,
    pub gauge: Gauge,
}

/// Scores drafts, and counts the work that it takes.
pub(super) struct Meter<'a> {
    arena: &'a Arena<'a>,
    plain: Evaluator<'a, f64>,
    quick: Evaluator<'a, Interval64>,
    precise: Evaluator<'a, Exact>,
    /// In `f64` the prox point costs as much as its enclosure.
    screens: bool,
    pub work: u64,
}

impl<'a> Meter<'a> {
    pub(super) fn new(arena: &'a Arena<'a>) -> Self {
        let program = &arena.program;
        Self {
            arena,
            plain: Evaluator::new(program, None),
            quick: Evaluator::new(program, None),
            precise: Evaluator::new(program, None),
            screens: !program.uses(|op| op == Op::Proximal),
            work: 0,
        }
    }

    /// The draft's case, brought to meet the assumptions, and by how much it still misses them.
    pub(super) fn inputs(&mut self, draft: &Draft) -> (Inputs<f64>, f64) {
        let arena = self.arena;
        let mut inputs = draft.decode(arena);
        self.work += 3 * arena.overhead(&inputs);
        let bounds = u64::from(arena.has_free_ell()) + u64::from(arena.has_free_mu());
        let entries = if inputs.objective.hinge.is_some() {
            8 + 3 * inputs.dim.pow(2)
        } else {
            inputs.objective.matrix.len()
        };
        self.work += bounds * (200 + 40 * entries as u64);
        self.plain.reset();
        if !is_valid(&inputs, &arena.program) {
            return (inputs, f64::INFINITY);
        }
        let violation = repair::meet(arena, &mut self.plain, &mut inputs, draft.variant, &mut self.work);
        (inputs, violation)
    }

    /// The draft's score, from the upper end of the slack's enclosure at `bits` (0 for `f64` intervals), so
    /// that rounding error never looks like progress. Plain `f64` first screens out what is above `bound`.
    pub(super) fn score(&mut self, draft: &Draft, goal: Goal, bits: u32, bound: Score) -> Score {
        let (inputs, violation) = self.inputs(draft);
        if violation > 0.0 {
            return Score { violation, value: f64::INFINITY };
        }
        let inequality = &self.arena.inequalities[goal.inequality];
        if bits == 0 && self.screens && bound.value.is_finite() {
            self.work += self.arena.work(&inequality.schedule, &inputs);
            let value = slack(&mut self.plain, &inputs, inequality, goal.gauge, |&gap| (gap, gap));
            if value.is_none_or(|(_, value)| value > bound.value) {
                return Score::WORST;
            }
        }
        self.enclosed(&inputs, goal, bits).map_or(Score::WORST, |(_, value)| Score { violation, value })
    }

    /// The lower and upper end of the relative slack, if it is defined.
    pub(super) fn enclosed(&mut self, inputs: &Inputs<f64>, goal: Goal, bits: u32) -> Option<(f64, f64)> {
        fn on<R: Scalar + Enclosure>(
            evaluator: &mut Evaluator<R>,
            inputs: Inputs<R>,
            arena: &Arena,
            goal: Goal,
        ) -> Option<(f64, f64)> {
            evaluator.reset();
            let inputs = inputs.settled(&arena.program);
            slack(evaluator, &inputs, &arena.inequalities[goal.inequality], goal.gauge, R::bounds)
        }
        let arena = self.arena;
        let once =
            arena.work(&arena.inequalities[goal.inequality].schedule, inputs) + arena.overhead(inputs) / 2;
        self.work += slowdown(bits) * once;
        if bits == 0 {
            return on(&mut self.quick, inputs.map(|&value| Interval64::from_f64(value)), arena, goal);
        }
        let lift = |&value: &f64| Exact::from(MpfrInterval::from_f64(value).with_precision(bits));
        on(&mut self.precise, inputs.map(lift), arena, goal)
    }
}

/// The ends of the least of (high − low)/gauge over the components and the outcomes.
fn slack<R: Scalar>(
    evaluator: &mut Evaluator<R>,
    inputs: &Inputs<R>,
    inequality: &Inequality,
    gauge: Gauge,
    ends: impl Fn(&R) -> (f64, f64),
) -> Option<(f64, f64)> {
    evaluator.run(&inequality.schedule, inputs).ok()?;
    let relative = evaluator.pairs(inequality.low, inequality.high).map(|(place, low, high)| {
        let sizes = inequality.terms.iter().map(|term| evaluator.size(term, place));
        let scale = match gauge {
            Gauge::Sides if inequality.has_zero_side => sizes.sum(),
            Gauge::Sides => low.to_f64().abs() + high.to_f64().abs(),
            Gauge::LeastTerm => sizes.filter(|&size| size > 0.0).fold(f64::MAX, f64::min),
            Gauge::Term(index) => evaluator.size(&inequality.terms[index], place),
            Gauge::Absolute => 1.0,
        };
        let relative = |gap: f64| match gap {
            _ if scale.is_normal() && scale < f64::MAX => (gap / scale).clamp(f64::MIN, f64::MAX),
            ..0.0 => -1.0,
            _ => f64::MAX,
        };
        let (lower, upper) = ends(&(high.clone() - low));
        (relative(lower), relative(upper))
    });
    relative.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).filter(|(_, upper)| !upper.is_nan())
}
