//! Meets assumptions by construction: a case that misses one is moved onto its boundary.
//!
//! Each assumption has repairs: the one-parameter changes of a case that may affect it. During a climb the
//! parameter is set by the secant method; before a case is judged, it is set again in rationals.

use super::repair::Repair;
use super::sorts::Dice;
use super::space::{Freedom, SearchSpace};
use super::terms::{Summands, Term, keeps_magnitude};
use super::unknown::admits;
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::scalar::Scalar;
use crate::claim::{Bounds, Case};
use crate::language::{Comparison, NodeId, Op, Program, Relation};
use crate::number::{Constant, Enclosure, Exact, Interval64, Real};
use crate::problem::{Quadratic, Random};

/// Meeting one assumption may break another, so all are gone through this many times.
const PASSES: usize = 3;

/// The relative error that rounding may leave in an assumption until the case is made exact.
const ROUNDING: f64 = 1e-14;

/// Which of the ways to meet the assumptions a candidate takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choices {
    /// The repair to try first, and the entry to shift where a condition names none; each counted round and round.
    first_repair: usize,
    entry: usize,
    /// The relative room to leave in a strict inequality.
    margin: f64,
}

impl Choices {
    pub(super) const PLAIN: Self = Self { first_repair: 0, entry: 0, margin: 0.3 };

    pub(super) fn sample(random: &mut Random) -> Self {
        let [first_repair, entry] = [(); 2].map(|()| random.below(1 << 16));
        Self { first_repair, entry, margin: random.pick(&[0.3, 1e-2, 3e-4, 1e-5]) }
    }
}

/// One link of an assumption, as `low <= high`, `low < high` or `low == high`.
pub(super) struct Condition {
    low: NodeId,
    comparison: Comparison,
    high: NodeId,
    schedule: Vec<NodeId>,
    terms: Vec<Term>,
    /// The entry that it reads by index, if any.
    entry: Option<usize>,
    repairs: Vec<Repair>,
}

impl Condition {
    pub(super) fn all(program: &Program, given: &Case, free: Freedom) -> Vec<Self> {
        let summands = Summands::new(program, &program.assumptions, keeps_magnitude);
        let condition = |relation: &Relation| {
            let schedule = &program.schedule(&[relation.left, relation.right]);
            let (low, high) = relation.low_and_high();
            let index = |&id: &NodeId| if let Op::Index(index) = program[id].op { Some(index) } else { None };
            Self {
                low,
                comparison: match relation.comparison {
                    Comparison::AtLeast => Comparison::AtMost,
                    Comparison::Greater => Comparison::Less,
                    other => other,
                },
                high,
                schedule: schedule.clone(),
                terms: summands.of(relation),
                entry: schedule.iter().rev().find_map(index),
                repairs: Repair::all(program, relation, schedule, given, free),
            }
        };
        program.assumptions.iter().map(condition).collect()
    }
}

/// A condition where it is furthest from being met.
pub(super) struct Gap<R> {
    low: R,
    high: R,
    comparison: Comparison,
    /// Of the largest term.
    size: f64,
    entry: Option<usize>,
    is_met: bool,
}

impl<R: Real> Gap<R> {
    fn room(&self) -> R {
        self.high.clone() - &self.low
    }

    /// Positive, and not to be lowered by shrinking both sides alike.
    fn violation(&self) -> f64 {
        let smaller = Some(self.low.abs().min(&self.high.abs())).filter(R::is_positive);
        let relative = (self.room() / smaller.unwrap_or_else(R::one)).to_f64().abs();
        f64::max(relative.ln_1p(), f64::MIN_POSITIVE).min(1e3)
    }
}

/// A number type in which conditions can be met.
pub(super) trait Solve: Scalar {
    /// How many repairs to try for one condition.
    const ATTEMPTS: usize;

    fn is_met(comparison: Comparison, low: &Self, high: &Self, size: f64) -> bool;

    /// Whether the value can stand in a case.
    fn is_definite(&self) -> bool;

    fn is_within(&self, bounds: &Bounds) -> bool;

    /// [`Quadratic::curvature`].
    fn curvature(objective: &Quadratic<Self>) -> (Self, Self);

    /// Moves the parameter of a repair from 1, where the condition has the gap `start`. The last value probed is the answer.
    fn solve(
        start: &Gap<Self>,
        repair: Repair,
        margin: f64,
        probe: &mut dyn FnMut(&Self) -> Option<Gap<Self>>,
    );
}

/// Moves `inputs` to meet the assumptions as far as it can, and gives the violation that is left. The
/// evaluator must hold no other case, and is left holding this one.
pub(super) fn meet<R: Solve>(
    space: &SearchSpace,
    evaluator: &mut Evaluator<R>,
    inputs: &mut Inputs<R>,
    choices: Choices,
    work: &mut u64,
) -> f64 {
    let mut mender = Mender { space, evaluator, work };
    for pass in 0.. {
        let (mut violation, mut has_moved) = (0.0, false);
        for condition in &space.conditions {
            let Some(gap) = mender.gap(condition, inputs) else { return f64::INFINITY };
            if !gap.is_met {
                violation += gap.violation();
                let choices = Choices { first_repair: choices.first_repair + pass, ..choices };
                has_moved |= pass < PASSES && mender.mend(condition, &gap, inputs, choices);
            }
        }
        if !has_moved {
            return violation;
        }
    }
    unreachable!("the last pass moves nothing")
}

/// By how much `inputs` misses the assumptions as it stands.
pub(super) fn violation<R: Solve>(
    space: &SearchSpace,
    evaluator: &mut Evaluator<R>,
    inputs: &Inputs<R>,
    work: &mut u64,
) -> f64 {
    let mut mender = Mender { space, evaluator, work };
    let gaps = space.conditions.iter().map(|condition| mender.gap(condition, inputs));
    gaps.map(|gap| gap.map_or(f64::INFINITY, |gap| if gap.is_met { 0.0 } else { gap.violation() })).sum()
}

struct Mender<'a, 'b, R> {
    space: &'a SearchSpace<'a>,
    evaluator: &'a mut Evaluator<'b, R>,
    work: &'a mut u64,
}

impl<R: Solve> Mender<'_, '_, R> {
    fn gap(&mut self, condition: &Condition, inputs: &Inputs<R>) -> Option<Gap<R>> {
        let &Condition { low, comparison, high, .. } = condition;
        let missing = condition.schedule.iter().filter(|&&id| self.evaluator.values(id).is_empty());
        *self.work += self.space.work(missing, inputs) + 200 + 20 * inputs.dim as u64;
        self.evaluator.run(&[low, high], inputs).ok()?;
        let gaps = self.evaluator.pairs(low, high).map(|(place, low, high)| {
            let size = condition
                .terms
                .iter()
                .map(|term| self.evaluator.size(term, place, |value| value.to_f64().abs()))
                .fold(0.0, f64::max);
            let is_met = R::is_met(comparison, low, high, size);
            Gap { low: low.clone(), high: high.clone(), comparison, size, entry: place.entry, is_met }
        });
        let room = |gap: &Gap<R>| {
            if comparison == Comparison::Equal { -gap.room().abs() } else { gap.room() }.to_f64()
        };
        gaps.min_by(|a, b| a.is_met.cmp(&b.is_met).then(room(a).total_cmp(&room(b))))
    }

    /// Tries repairs until one meets the condition: the clamps first, and the others from the chosen one on.
    fn mend(
        &mut self,
        condition: &Condition,
        gap: &Gap<R>,
        inputs: &mut Inputs<R>,
        choices: Choices,
    ) -> bool {
        let (clamps, others) =
            condition.repairs.split_at(condition.repairs.partition_point(Repair::is_clamp));
        let rotated = |repairs: &[Repair]| {
            (0..repairs.len())
                .map(|i| repairs[(i + choices.first_repair) % repairs.len()])
                .collect::<Vec<_>>()
        };
        let sides = [condition.low, condition.high].map(|side| self.evaluator.values(side).to_vec());
        let entry = gap.entry.or(condition.entry).unwrap_or(choices.entry % inputs.dim);
        // Each attempt evaluates the condition several times, which is slow if it has a prox point.
        let has_prox = condition.schedule.iter().any(|&id| self.evaluator.program()[id].op == Op::Proximal);
        let attempts = if has_prox { R::ATTEMPTS.min(2) } else { R::ATTEMPTS };
        let mut mended = None;
        for repair in rotated(clamps).into_iter().chain(rotated(others)).take(attempts) {
            let mut probe = |value: &R| {
                mended = None;
                *self.work += 2 * self.space.overhead(inputs);
                let repaired = repair.apply(self.space, inputs, &sides, entry, value)?;
                self.evaluator.reset();
                let gap = self.gap(condition, &repaired)?;
                mended = gap.is_met.then_some(repaired);
                Some(gap)
            };
            if repair.has_parameter() {
                R::solve(gap, repair, choices.margin, &mut probe);
            } else {
                probe(&R::one());
            }
            if mended.is_some() {
                break;
            }
        }
        self.evaluator.reset();
        mended.map(|mended| *inputs = mended).is_some()
    }
}

impl Solve for f64 {
    const ATTEMPTS: usize = 3;

    fn is_met(comparison: Comparison, low: &f64, high: &f64, size: f64) -> bool {
        match comparison {
            Comparison::Less => low < high,
            Comparison::Equal => (high - low).abs() <= ROUNDING * size,
            _ => low - high <= f64::EPSILON * high.abs(),
        }
    }

    fn is_definite(&self) -> bool {
        self.is_finite()
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        admits(bounds, *self)
    }

    fn curvature(objective: &Quadratic<f64>) -> (f64, f64) {
        let (least, most) = objective.map(|&value| Interval64::from_f64(value)).curvature();
        (least.bounds().0, most.bounds().1)
    }

    /// The secant method. On a scale between positive sides it runs on logarithms, where a power law is a line.
    fn solve(start: &Gap<f64>, repair: Repair, margin: f64, probe: &mut dyn FnMut(&f64) -> Option<Gap<f64>>) {
        let margin = match start.comparison {
            Comparison::Less => margin,
            Comparison::Equal => 0.0,
            _ => ROUNDING,
        };
        let is_logarithmic = repair.is_scale() && start.low > 0.0 && start.high > 0.0;
        let residual = |gap: &Gap<f64>| {
            if is_logarithmic { (gap.high / gap.low).ln() - margin } else { gap.room() - margin * start.size }
        };
        let tolerance = 1e-9 * if is_logarithmic { 1.0 } else { start.size };
        let (mut last, mut last_residual, mut at) = (0.0, residual(start), repair.first_step());
        for _ in 0..10 {
            let Some(gap) = probe(&if is_logarithmic { at.exp() } else { 1.0 + at }) else { return };
            let now = residual(&gap);
            let next = at - now * (at - last) / (now - last_residual);
            if !next.is_finite() || (gap.is_met && now.abs() <= tolerance) {
                return;
            }
            (last, last_residual, at) = (at, now, next);
        }
    }
}

impl Solve for Exact {
    const ATTEMPTS: usize = 12;

    fn is_met(comparison: Comparison, low: &Self, high: &Self, _size: f64) -> bool {
        comparison.decide(low, high) == Some(true)
    }

    fn is_definite(&self) -> bool {
        self.as_rational().is_some()
    }

    fn is_within(&self, bounds: &Bounds) -> bool {
        self.as_rational().is_some_and(|value| bounds.contains(Constant::from(value).exact()))
    }

    fn curvature(objective: &Quadratic<Self>) -> (Self, Self) {
        objective.curvature()
    }

    /// Interpolates the room at the parameter 1 + u by (a + bu)/(1 + cu), which lands exactly on the boundary of
    /// conditions such as `eta*ell <= 1/2` and `1/s + 1/t == 1`. Failing that, it oversteps into an inequality.
    fn solve(
        start: &Gap<Self>,
        repair: Repair,
        _margin: f64,
        probe: &mut dyn FnMut(&Self) -> Option<Gap<Self>>,
    ) {
        let step = repair.first_step() * 2_f64.powi(-20);
        let mut room_at = |offset: f64| probe(&Self::from_f64(1.0 + offset)).map(|gap| gap.room());
        let (r0, Some(r1), Some(r2)) = (start.room(), room_at(step), room_at(2.0 * step)) else { return };
        // With the rooms r₀, r₁, r₂ at u = 0, h, 2h: a = r₀, and r·(1 + cu) = r₀ + bu at the other two gives
        // b − c·r₁ = (r₁ − r₀)/h and b − c·r₂ = (r₂ − r₀)/(2h). Eliminating c, the root −a/b is
        // 2h·r₀(r₁ − r₂) / (2r₂(r₁ − r₀) − r₁(r₂ − r₀)).
        let (first, second) = (r1.clone() - &r0, r2.clone() - &r0);
        let root = r0.clone() * (r1.clone() - &r2) * (2.0 * step) / (r2 * &first * 2.0 - r1 * second);
        if probe(&(root + 1.0)).is_some_and(|gap| gap.is_met) || start.comparison == Comparison::Equal {
            return;
        }
        // A Newton step half as long again as needed, and a little more for a room of zero.
        let slope = first.to_f64() / step;
        probe(&(Self::from_f64((ROUNDING * start.size - 1.5 * r0.to_f64()) / slope) + 1.0));
    }
}
