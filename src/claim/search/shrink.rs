//! Makes a case fit for people: moderate magnitudes, few terms and simple rationals.

use super::climb::{Climb, Landscape, Score};
use super::draft::Draft;
use super::scout::{Closest, Failure, Scout, Slack, THOROUGH};
use super::simplest::simplest;
use super::slack::{Gauge, Goal, Meter};
use crate::claim::Outcome;
use crate::claim::inputs::Inputs;
use crate::claim::judge::Patience;
use crate::number::{Constant, Exact, Real};

/// The relative distances within which simple numbers are sought, the boldest first.
const TOLERANCES: [f64; 12] = [0.5, 0.2, 0.05, 1e-2, 2e-3, 3e-4, 1e-5, 1e-6, 1e-8, 1e-10, 1e-13, 3e-16];

/// How unwieldy a draft's numbers are, among the drafts whose slack is below `limit`.
struct Plainness<'a, 'b> {
    meter: &'a mut Meter<'b>,
    goal: Goal,
    limit: f64,
    deadline: u64,
}

impl Landscape for Plainness<'_, '_> {
    fn score(&mut self, draft: &Draft, bound: Score) -> Score {
        let (inputs, _) = self.meter.inputs(draft);
        let weight = |value: &f64| if *value == 0.0 { 0.0 } else { 1.0 + value.abs().log10().abs() };
        let score =
            Score { violation: 0.0, value: inputs.numbers().map(weight).sum::<f64>() + draft.genes() as f64 };
        let limit = Score { violation: 0.0, value: self.limit };
        if score <= bound && self.meter.score(draft, self.goal, 0, limit) <= limit {
            score
        } else {
            Score::WORST
        }
    }

    fn is_done(&self, _best: Score) -> bool {
        self.meter.work >= self.deadline
    }
}

impl Scout<'_> {
    /// A simpler case that fails too, in no higher dimension.
    pub(super) fn shrink_failure(&mut self, failure: &Failure, budget: u64) -> Inputs<Exact> {
        let fails = |_: &mut Self, outcome, _: &Inputs<Exact>| outcome == Outcome::Failed;
        let patience = Patience { ties: if self.is_deep(failure) { THOROUGH.ties } else { 0 }, ..THOROUGH };
        let tidied = self.tidy(&failure.draft, budget / 2).and_then(|draft| {
            let inputs = self.arena.lift(&self.meter.inputs(&draft).0);
            self.judge_inputs(inputs, draft.variant, patience)
                .filter(|(outcome, _)| *outcome == Outcome::Failed)
        });
        let starts = tidied.map(|(_, inputs)| inputs).into_iter().chain([failure.inputs.clone()]);
        let simplified: Vec<_> =
            starts.map(|inputs| self.simplify(inputs, patience, budget / 4, fails)).collect();
        simplified
            .into_iter()
            .min_by_key(|inputs| (inputs.dim, self.length(inputs)))
            .unwrap_or_else(|| failure.inputs.clone())
    }

    /// A simpler case that is tested too, and about as tight.
    pub(super) fn shrink_closest(&mut self, closest: &Closest, budget: u64) -> Inputs<Exact> {
        let is_tight = |scout: &mut Self, outcome, inputs: &Inputs<Exact>| {
            let limit = closest.slack * 1.0001 + 1e-7;
            outcome <= Outcome::Tied
                && scout
                    .slack(&inputs.map(Exact::to_f64), closest.inequality)
                    .is_some_and(|slack| slack <= limit)
        };
        self.simplify(closest.inputs.clone(), Patience { ties: 0, cap: 512 }, budget, is_tight)
    }

    /// Whether the failure hides inside a tie until the precision is high.
    fn is_deep(&mut self, failure: &Failure) -> bool {
        let judged = self.judge_inputs(failure.inputs.clone(), 0, Patience { ties: 0, ..THOROUGH });
        judged.is_none_or(|(outcome, _)| outcome != Outcome::Failed)
    }

    /// Deepens the failure, then gives most of that depth back for moderate numbers and for zeros. What is
    /// left is the room to round in.
    fn tidy(&mut self, draft: &Draft, budget: u64) -> Option<Draft> {
        let (arena, widths) = (self.arena, *self.arena.widths.start()..=draft.width());
        let (goal, score) = (0..arena.inequalities.len())
            .map(|inequality| Goal { inequality, gauge: Gauge::Sides })
            .map(|goal| (goal, self.meter.score(draft, goal, 0, Score::WORST)))
            .find(|(_, score)| score.is_below(0.0))?;
        let (deadline, random) = (self.meter.work + budget / 3, &mut self.random);
        let landscape = Slack { meter: &mut self.meter, goal, bits: 0, enough: -0.1, deadline };
        let mut deepen =
            Climb { arena, widths: widths.clone(), landscape, random, draft: draft.clone(), score };
        deepen.run(8, f64::MIN);
        let (draft, limit) = (deepen.draft, f64::max(deepen.score.value, -0.1) / 3.0);
        let deadline = self.meter.work + 2 * budget / 3;
        let landscape = Plainness { meter: &mut self.meter, goal, limit, deadline };
        let mut tidy = Climb { arena, widths, landscape, random, draft: draft.clone(), score: Score::WORST };
        tidy.offer(draft);
        tidy.run(40, f64::MIN);
        Some(tidy.draft)
    }

    /// Rounds all numbers at once, then each magnitude by itself, while the case gets shorter to write and
    /// `is_wanted` still holds.
    fn simplify(
        &mut self,
        mut best: Inputs<Exact>,
        patience: Patience,
        budget: u64,
        is_wanted: impl Fn(&mut Self, Outcome, &Inputs<Exact>) -> bool,
    ) -> Inputs<Exact> {
        let (arena, deadline) = (self.arena, self.meter.work + budget);
        let mut shortest = self.length(&best);
        let mut improves = |scout: &mut Self, best: &mut Inputs<Exact>, candidate: Inputs<Exact>| {
            let Some(candidate) = arena.complete(candidate, 0, &mut scout.meter.work) else { return false };
            let length = scout.length(&candidate);
            let judged = (length < shortest).then(|| scout.judge_inputs(candidate, 0, patience)).flatten();
            let wanted = judged.filter(|(outcome, inputs)| is_wanted(scout, *outcome, inputs));
            wanted.map(|(_, inputs)| (*best, shortest) = (inputs, length)).is_some()
        };
        let start = best.clone();
        for tolerance in TOLERANCES {
            if improves(self, &mut best, arena.round(&start, tolerance)) || self.meter.work >= deadline {
                break;
            }
        }
        for _ in 0..3 {
            let mut magnitudes: Vec<f64> = best.numbers().map(|value| value.to_f64().abs()).collect();
            magnitudes.sort_by(f64::total_cmp);
            magnitudes.dedup();
            for magnitude in magnitudes.into_iter().filter(|&magnitude| magnitude > 0.0) {
                for target in simpler(magnitude) {
                    let replace = |value: &Exact| {
                        let old = value.to_f64();
                        (old.abs() == magnitude).then(|| value.constant(&target) * old.signum())
                    };
                    let candidate = arena.rewrite(&best, replace);
                    if self.meter.work >= deadline || improves(self, &mut best, candidate) {
                        break;
                    }
                }
                if self.meter.work >= deadline {
                    return best;
                }
            }
        }
        best
    }

    /// How long the numbers are to write, with zero and then one the shortest.
    fn length(&mut self, inputs: &Inputs<Exact>) -> usize {
        let length = |value: &Exact| match value.as_rational().map(rug::Rational::as_abs) {
            Some(value) if *value == 1 => 1,
            Some(value) if *value != 0 => {
                let text = Constant::from(&*value).to_string();
                2 * text.len() + 3 * usize::from(text.contains('/') && *value.denom() > 9)
            }
            _ => 0,
        };
        self.meter.work += 3000 * inputs.numbers().filter(|value| !value.is_zero()).count() as u64;
        inputs.numbers().map(length).sum()
    }
}

/// What might stand for a magnitude, the boldest first: a plain value, a milder power of ten, fewer digits.
fn simpler(magnitude: f64) -> Vec<Constant> {
    let plain = [0.0, 1.0, magnitude.round(), magnitude.ceil(), 0.5];
    let milder = [0.02, 0.1, 0.3, 0.6].map(|part| 10_f64.powf((magnitude.log10() * part).trunc()));
    // A value just beside it may be on the right side of a boundary where the nearest simple one is not.
    let shorter = TOLERANCES.into_iter().flat_map(|tolerance| {
        [0.0, -1.0, 1.0].map(|side| (magnitude * (1.0 + side * tolerance), tolerance / (1.0 + side * side)))
    });
    let mut targets = Vec::new();
    for (value, tolerance) in plain.into_iter().chain(milder).map(|value| (value, 1e-15)).chain(shorter) {
        let target = simplest(value, tolerance).filter(|target| !targets.contains(target));
        targets.extend(target);
    }
    targets
}
