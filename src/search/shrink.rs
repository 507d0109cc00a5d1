//! Makes a case fit for people: moderate magnitudes, few terms and simple rationals.

use super::climb::{Climb, Landscape, Score};
use super::draft::Draft;
use super::scout::{Closest, Failure, Lead, ROUTINE, Scout, Slack, THOROUGH};
use super::simplest::simplest;
use super::slack::{Gauge, Goal, Meter};
use crate::claim::Outcome;
use crate::claim::inputs::Inputs;
use crate::claim::judge::Patience;
use crate::number::{Constant, Exact, Real};

/// The relative distances within which simple numbers are sought, the boldest first.
const TOLERANCES: [f64; 12] = [0.5, 0.2, 0.05, 1e-2, 2e-3, 3e-4, 1e-5, 1e-6, 1e-8, 1e-10, 1e-13, 3e-16];

/// A failure by this part of the sides is plain to see.
const DEEP_ENOUGH: f64 = -0.1;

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
        let patience = Patience { ties: if self.is_deep(failure) { THOROUGH.ties } else { 0 }, ..THOROUGH };
        // A failure that is first made deeper leaves room to tidy and to round in.
        let tidied = self.deepen(&failure.draft, budget / 6).map(|Lead { draft, goal, score }| {
            self.tidy(draft, goal, f64::max(score.value, DEEP_ENOUGH) / 3.0, budget / 3)
        });
        self.shrink(&failure.inputs, tidied, patience, budget / 2, |_, outcome, _| outcome == Outcome::Failed)
    }

    /// A simpler case that is tested too, and about as tight.
    pub(super) fn shrink_closest(&mut self, closest: &Closest, budget: u64) -> Inputs<Exact> {
        let (inequality, limit) = (closest.inequality, closest.slack * 1.001 + 1e-7);
        let is_tight = |scout: &mut Self, outcome, inputs: &Inputs<Exact>| {
            let slack = scout.slack(&inputs.map(Exact::to_f64), inequality);
            outcome <= Outcome::Tied && slack.is_some_and(|slack| slack <= limit)
        };
        let goal = Goal { inequality, gauge: Gauge::Sides };
        let tidied = self.tidy(closest.draft.clone(), goal, limit.midpoint(closest.slack), budget / 2);
        self.shrink(&closest.inputs, Some(tidied), ROUTINE, budget / 2, is_tight)
    }

    /// The simpler of what `inputs` and the `tidied` draft round to, while `is_wanted` holds.
    fn shrink(
        &mut self,
        inputs: &Inputs<Exact>,
        tidied: Option<Draft>,
        patience: Patience,
        budget: u64,
        is_wanted: impl Fn(&mut Self, Outcome, &Inputs<Exact>) -> bool,
    ) -> Inputs<Exact> {
        let plain = self.simplify(inputs.clone(), patience, budget / 2, &is_wanted);
        let judged = tidied.and_then(|draft| {
            let lifted = self.arena.lift(&self.meter.inputs(&draft).0);
            self.judge_inputs(lifted, draft.variant, patience)
        });
        let Some((_, start)) = judged.filter(|(outcome, inputs)| is_wanted(self, *outcome, inputs)) else {
            return plain;
        };
        let tidy = self.simplify(start, patience, budget / 2, &is_wanted);
        if (tidy.dim, self.length(&tidy)) <= (plain.dim, self.length(&plain)) { tidy } else { plain }
    }

    /// Whether the failure hides inside a tie until the precision is high.
    fn is_deep(&mut self, failure: &Failure) -> bool {
        let judged = self.judge_inputs(failure.inputs.clone(), 0, Patience { ties: 0, ..THOROUGH });
        judged.is_none_or(|(outcome, _)| outcome != Outcome::Failed)
    }

    /// Climbs on from a failure, if `f64` intervals can see it.
    fn deepen(&mut self, draft: &Draft, budget: u64) -> Option<Lead> {
        let (arena, widths) = (self.arena, *self.arena.widths.start()..=draft.width());
        let (goal, score) = (0..arena.inequalities.len())
            .map(|inequality| Goal { inequality, gauge: Gauge::Sides })
            .map(|goal| (goal, self.meter.score(draft, goal, 0, Score::WORST)))
            .find(|(_, score)| score.is_below(0.0))?;
        let (deadline, random) = (self.meter.work + budget, &mut self.random);
        let landscape = Slack { meter: &mut self.meter, goal, bits: 0, enough: DEEP_ENOUGH, deadline };
        let mut climb = Climb { arena, widths, landscape, random, draft: draft.clone(), score };
        climb.run(8, f64::MIN);
        Some(Lead { draft: climb.draft, goal, score: climb.score })
    }

    /// Seeks moderate numbers and zeros among the drafts whose slack is at most `limit`.
    fn tidy(&mut self, draft: Draft, goal: Goal, limit: f64, budget: u64) -> Draft {
        let (arena, widths) = (self.arena, *self.arena.widths.start()..=draft.width());
        let (deadline, random) = (self.meter.work + budget, &mut self.random);
        let mut landscape = Plainness { meter: &mut self.meter, goal, limit, deadline };
        let score = landscape.score(&draft, Score::WORST);
        let mut climb = Climb { arena, widths, landscape, random, draft, score };
        climb.run(40, f64::MIN);
        climb.draft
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
            if improves(self, &mut best, arena.round(&start, tolerance)) {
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
