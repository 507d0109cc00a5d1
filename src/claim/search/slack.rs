//! The relative slack of an inequality, which is what a climb lowers.

use super::arena::{Arena, Inequality, slowdown};
use super::climb::Score;
use super::draft::Draft;
use super::knob::is_valid;
use super::repair;
use crate::claim::evaluate::{Evaluator, Scalar};
use crate::claim::inputs::Inputs;
use crate::claim::language::Op;
use crate::number::{Enclosure, Exact, Interval64, Real};

/// What the slack is relative to.
///
/// Most inequalities have worthless ties, at x = y or where one term swamps the rest. Against the right
/// term the slack stays large there, and vanishes only where the constant is sharp. Which term that is
/// cannot be known, so climbs take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Gauge {
    AllTerms,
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
        let program = &arena.claim.program;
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
        if arena.has_free_ell() || arena.has_free_mu() {
            let is_hinged = inputs.objective.hinge.is_some();
            self.work += 100
                + if is_hinged { 500 + 80 * inputs.dim.pow(2) } else { 25 * inputs.objective.matrix.len() }
                    as u64;
        }
        self.plain.reset();
        if !is_valid(&inputs, &arena.claim.program) {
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
            let value = slack(&mut self.plain, &inputs, inequality, goal.gauge, |&gap| gap);
            if value.is_none_or(|value| value > bound.value) {
                return Score::WORST;
            }
        }
        self.enclosed(&inputs, goal, bits, Ends::Upper)
            .map_or(Score::WORST, |value| Score { violation, value })
    }

    /// One end of the relative slack, if it is defined.
    pub(super) fn enclosed(&mut self, inputs: &Inputs<f64>, goal: Goal, bits: u32, end: Ends) -> Option<f64> {
        fn on<R: Scalar + Enclosure>(
            evaluator: &mut Evaluator<R>,
            inputs: Inputs<R>,
            arena: &Arena,
            goal: Goal,
            end: Ends,
        ) -> Option<f64> {
            evaluator.reset();
            let inputs = inputs.settled(&arena.claim.program);
            let pick = |gap: &R| if end == Ends::Upper { gap.bounds().1 } else { gap.bounds().0 };
            slack(evaluator, &inputs, &arena.inequalities[goal.inequality], goal.gauge, pick)
        }
        let arena = self.arena;
        self.work += slowdown(bits) * arena.work(&arena.inequalities[goal.inequality].schedule, inputs);
        self.work += slowdown(bits) * arena.overhead(inputs) / 2;
        if bits == 0 {
            return on(&mut self.quick, inputs.map(|&value| Interval64::from_f64(value)), arena, goal, end);
        }
        let lift =
            |&value: &f64| Exact::from(crate::number::MpfrInterval::from_f64(value).with_precision(bits));
        on(&mut self.precise, inputs.map(lift), arena, goal, end)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    Lower,
    Upper,
}

/// The least of (high − low)/gauge over the components and the outcomes.
fn slack<R: Scalar>(
    evaluator: &mut Evaluator<R>,
    inputs: &Inputs<R>,
    inequality: &Inequality,
    gauge: Gauge,
    end: impl Fn(&R) -> f64,
) -> Option<f64> {
    evaluator.run(&inequality.schedule, inputs, &inputs.objective).ok()?;
    let relative = evaluator.pairs(inequality.low, inequality.high).map(|(place, low, high)| {
        let sizes = inequality.terms.iter().map(|term| evaluator.size(term, place));
        let scale = match gauge {
            Gauge::AllTerms => sizes.sum(),
            Gauge::LeastTerm => sizes.filter(|&size| size > 0.0).fold(f64::MAX, f64::min),
            Gauge::Term(index) => evaluator.size(&inequality.terms[index], place),
            Gauge::Absolute => 1.0,
        };
        match end(&(high.clone() - low)) {
            gap if scale.is_normal() && scale < f64::MAX => (gap / scale).clamp(f64::MIN, f64::MAX),
            gap if gap < 0.0 => -1.0,
            _ => f64::MAX,
        }
    });
    relative.reduce(f64::min).filter(|value| !value.is_nan())
}
