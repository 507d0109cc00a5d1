//! Meets assumptions by construction: a case that misses one is moved onto its boundary.
//!
//! Each assumption has knobs, the one-parameter changes of a case that may affect it. During a climb a knob
//! is set by the secant method; before a case is judged, it is set again in rationals.

use super::arena::Arena;
use super::knob::Knob;
use super::terms::{Term, keeps_magnitude, terms};
use crate::claim::Case;
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::scalar::Scalar;
use crate::language::Comparison;
use crate::language::{NodeId, Op, Program, Relation};
use crate::number::{Exact, Real};

/// Meeting one assumption may break another, so all are gone through this many times.
const PASSES: usize = 3;

/// The relative error that rounding may leave in an assumption until the case is made exact.
const ROUNDING: f64 = 1e-14;

/// One link of an assumption, as `low <= high`, `low < high` or `low == high`.
pub(super) struct Condition {
    low: NodeId,
    comparison: Comparison,
    high: NodeId,
    schedule: Vec<NodeId>,
    terms: Vec<Term>,
    /// The entry that it reads by index, if any.
    entry: Option<usize>,
    knobs: Vec<Knob>,
}

impl Condition {
    pub(super) fn all(program: &Program, given: &Case) -> Vec<Self> {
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
                terms: terms(program, relation, keeps_magnitude),
                entry: schedule.iter().rev().find_map(index),
                knobs: Knob::all(program, relation, schedule, given),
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
        let smaller = self.low.abs().min(&self.high.abs()).to_f64();
        let relative = self.room().to_f64().abs() / if smaller > 0.0 { smaller } else { 1.0 };
        f64::max(relative.ln_1p(), f64::MIN_POSITIVE).min(1e3)
    }
}

/// A number type in which conditions can be met.
pub(super) trait Solve: Scalar {
    /// How many knobs to try for one condition.
    const ATTEMPTS: usize;

    fn is_met(comparison: Comparison, low: &Self, high: &Self, size: f64) -> bool;

    /// Whether the value can stand in a case.
    fn is_definite(&self) -> bool;

    /// Turns a knob from 1, where the condition has the gap `start`. The last value probed is the answer.
    fn solve(
        start: &Gap<Self>,
        knob: Knob,
        variant: usize,
        probe: &mut dyn FnMut(&Self) -> Option<Gap<Self>>,
    );
}

/// Moves `inputs` to meet the assumptions as far as it can, and gives the violation that is left. The
/// evaluator must hold no other case, and is left holding this one.
pub(super) fn meet<R: Solve>(
    arena: &Arena,
    evaluator: &mut Evaluator<R>,
    inputs: &mut Inputs<R>,
    variant: usize,
    work: &mut u64,
) -> f64 {
    let mut mender = Mender { arena, evaluator, work };
    for pass in 0.. {
        let (mut violation, mut has_moved) = (0.0, false);
        for condition in &arena.conditions {
            let Some(gap) = mender.gap(condition, inputs) else { return f64::INFINITY };
            if !gap.is_met {
                violation += gap.violation();
                has_moved |= pass < PASSES && mender.mend(condition, &gap, inputs, variant + pass);
            }
        }
        if !has_moved {
            return violation;
        }
    }
    unreachable!("the last pass moves nothing")
}

struct Mender<'a, 'b, R> {
    arena: &'a Arena<'a>,
    evaluator: &'a mut Evaluator<'b, R>,
    work: &'a mut u64,
}

impl<R: Solve> Mender<'_, '_, R> {
    fn gap(&mut self, condition: &Condition, inputs: &Inputs<R>) -> Option<Gap<R>> {
        let &Condition { low, comparison, high, .. } = condition;
        *self.work += self.arena.work(&condition.schedule, inputs) + 2 * self.arena.overhead(inputs);
        self.evaluator.run(&condition.schedule, inputs).ok()?;
        let gaps = self.evaluator.pairs(low, high).map(|(place, low, high)| {
            let size =
                condition.terms.iter().map(|term| self.evaluator.size(term, place)).fold(0.0, f64::max);
            let is_met = R::is_met(comparison, low, high, size);
            Gap { low: low.clone(), high: high.clone(), comparison, size, entry: place.entry, is_met }
        });
        let room = |gap: &Gap<R>| {
            if comparison == Comparison::Equal { -gap.room().abs() } else { gap.room() }.to_f64()
        };
        gaps.min_by(|a, b| a.is_met.cmp(&b.is_met).then(room(a).total_cmp(&room(b))))
    }

    /// Tries knobs until one meets the condition: the clamps first, and each sort in an order that `variant` picks.
    fn mend(&mut self, condition: &Condition, gap: &Gap<R>, inputs: &mut Inputs<R>, variant: usize) -> bool {
        let (clamps, others) = condition.knobs.split_at(condition.knobs.partition_point(Knob::is_clamp));
        let rotated =
            |knobs: &[Knob]| (0..knobs.len()).map(|i| knobs[(i + variant) % knobs.len()]).collect::<Vec<_>>();
        let sides = [condition.low, condition.high].map(|side| self.evaluator.values(side).to_vec());
        let entry = gap.entry.or(condition.entry).unwrap_or(variant / 8 % inputs.dim);
        let mut mended = None;
        for knob in rotated(clamps).into_iter().chain(rotated(others)).take(R::ATTEMPTS) {
            let mut probe = |value: &R| {
                mended = None;
                let turned = knob.turn(&self.arena.program, inputs, &sides, entry, value)?;
                self.evaluator.reset();
                let gap = self.gap(condition, &turned)?;
                mended = gap.is_met.then_some(turned);
                Some(gap)
            };
            if knob.has_parameter() {
                R::solve(gap, knob, variant, &mut probe);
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

    /// The secant method. On a scale between positive sides it runs on logarithms, where a power law is a line.
    fn solve(start: &Gap<f64>, knob: Knob, variant: usize, probe: &mut dyn FnMut(&f64) -> Option<Gap<f64>>) {
        let margin = match start.comparison {
            Comparison::Less => 0.3 * 0.03_f64.powi((variant / 64 % 4) as i32),
            Comparison::Equal => 0.0,
            _ => ROUNDING,
        };
        let is_logarithmic = knob.is_scale() && start.low > 0.0 && start.high > 0.0;
        let residual = |gap: &Gap<f64>| {
            if is_logarithmic { (gap.high / gap.low).ln() - margin } else { gap.room() - margin * start.size }
        };
        let tolerance = 1e-9 * if is_logarithmic { 1.0 } else { start.size };
        let (mut last, mut last_residual, mut at) = (0.0, residual(start), knob.first_step());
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

    /// Interpolates by (a + bu)/(1 + cu), which lands exactly on the boundary of conditions such as
    /// `eta*ell <= 1/2` and `1/s + 1/t == 1`. Failing that, it oversteps into an inequality.
    fn solve(
        start: &Gap<Self>,
        knob: Knob,
        _variant: usize,
        probe: &mut dyn FnMut(&Self) -> Option<Gap<Self>>,
    ) {
        let step = knob.first_step() * 2_f64.powi(-20);
        let mut room_at = |offset: f64| probe(&Self::from_f64(1.0 + offset)).map(|gap| gap.room());
        let (r0, Some(r1), Some(r2)) = (start.room(), room_at(step), room_at(2.0 * step)) else { return };
        let (first, second) = (r1.clone() - &r0, r2.clone() - &r0);
        let root = r0.clone() * (r1.clone() - &r2) * (2.0 * step) / (r2 * &first * 2.0 - r1 * second);
        if probe(&(root + 1.0)).is_some_and(|gap| gap.is_met) || start.comparison == Comparison::Equal {
            return;
        }
        let slope = first.to_f64() / step;
        probe(&(Self::from_f64((ROUNDING * start.size - 1.5 * r0.to_f64()) / slope) + 1.0));
    }
}
