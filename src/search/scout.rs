//! One share of a search: climbs from fresh and from promising starts, until its work is spent.

use std::ops::RangeInclusive;

use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::arena::{Arena, EXACT_BITS, slowdown};
use super::climb::{Climb, Landscape, Score};
use super::draft::Draft;
use super::sample::Dice;
use super::slack::{Gauge, Goal, Meter};
use crate::claim::inputs::Inputs;
use crate::claim::judge::Patience;
use crate::claim::{Judge, Outcome, Tally};
use crate::number::{Exact, MAX_PRECISION, Real};
use crate::problem::Random;

/// A relative slack below this is a tie, from which there is little more to gain.
const TIE: f64 = 1e-9;

/// How far the precision rises for a routine case, and for one that is likely to fail.
pub(super) const ROUTINE: Patience = Patience { ties: 0, cap: 4096 };
pub(super) const THOROUGH: Patience = Patience { ties: 2048, cap: MAX_PRECISION };

/// Where a climb ended.
#[derive(Clone, Debug)]
pub(super) struct Lead {
    pub draft: Draft,
    pub goal: Goal,
    pub score: Score,
}

/// A case that certainly fails, and the draft that it came from.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub draft: Draft,
    pub inputs: Inputs<Exact>,
}

/// The tested case that came closest to breaking one relation.
#[derive(Clone, Debug)]
pub(super) struct Closest {
    pub inequality: usize,
    pub slack: f64,
    pub draft: Draft,
    pub inputs: Inputs<Exact>,
}

impl Closest {
    /// Lower is closer. Among slacks that differ only by rounding, a low dimension wins, though not the first:
    /// a simplex is one point there.
    pub(super) fn rank(&self) -> (u64, usize) {
        ((self.slack * 1e6) as u64, self.inputs.dim.max(2))
    }
}

/// What is known of one setting.
#[derive(Clone, Debug, Default)]
pub(super) struct Knowledge {
    pub tally: Tally,
    /// The largest dimension of a tested case.
    pub max_dim: usize,
    pub failure: Option<Failure>,
    /// For each goal, the best end of a climb that is a tie and the best that is not.
    pub leads: Vec<Lead>,
    /// For each inequality.
    pub closest: Vec<Closest>,
}

impl Knowledge {
    pub(super) fn merge(&mut self, other: Self) {
        self.tally += other.tally;
        self.max_dim = self.max_dim.max(other.max_dim);
        self.failure =
            self.failure.take().into_iter().chain(other.failure).min_by_key(|failure| failure.inputs.dim);
        other.leads.into_iter().for_each(|lead| self.note_lead(lead));
        other.closest.into_iter().for_each(|closest| self.note_closest(closest));
    }

    fn note_lead(&mut self, lead: Lead) {
        let is_tie = lead.score.is_below(TIE);
        match self.leads.iter_mut().find(|old| old.goal == lead.goal && old.score.is_below(TIE) == is_tie) {
            Some(old) if is_tie || lead.score < old.score => *old = lead,
            Some(_) => {}
            None => self.leads.push(lead),
        }
    }

    fn note_closest(&mut self, closest: Closest) {
        match self.closest.iter_mut().find(|old| old.inequality == closest.inequality) {
            Some(old) if closest.rank() < old.rank() => *old = closest,
            Some(_) => {}
            None => self.closest.push(closest),
        }
    }
}

/// The slack of one goal, until it is certainly negative.
pub(super) struct Slack<'a, 'b> {
    pub meter: &'a mut Meter<'b>,
    pub goal: Goal,
    pub bits: u32,
    pub enough: f64,
    /// The reading of the meter at which to stop.
    pub deadline: u64,
}

impl Landscape for Slack<'_, '_> {
    fn score(&mut self, draft: &Draft, bound: Score) -> Score {
        self.meter.score(draft, self.goal, self.bits, bound)
    }

    fn is_done(&self, best: Score) -> bool {
        best.is_below(self.enough) || self.meter.work >= self.deadline
    }
}

pub(super) struct Scout<'a> {
    pub arena: &'a Arena<'a>,
    pub meter: Meter<'a>,
    pub random: Random,
    pub found: Knowledge,
    judge: Judge<'a>,
    /// The parts of the meter's work that went into judging cases and into climbing on big floats.
    judging_work: u64,
    precise_work: u64,
}

impl<'a> Scout<'a> {
    pub(super) fn new(arena: &'a Arena<'a>, seed: u64) -> Self {
        Self {
            arena,
            meter: Meter::new(arena),
            random: Random::seed_from_u64(seed),
            found: Knowledge::default(),
            judge: Judge::new(arena.claim, &arena.setting),
            judging_work: 0,
            precise_work: 0,
        }
    }

    /// Searches rows of up to `max_width` entries until a case fails or `budget` is spent.
    pub(super) fn explore(mut self, leads: &[&Lead], max_width: usize, budget: u64) -> Knowledge {
        let least = *self.arena.widths.start();
        while self.found.failure.is_none() && self.meter.work < budget {
            // A climb that likes high dimensions gets slow there, so most may not go.
            let cap = self.random.pick(&[3, 8, 8, 16, 48, 48, 160, max_width]).max(2 * least);
            let widths = least..=cap.min(max_width);
            let lead = leads.choose(&mut self.random).filter(|_| self.random.chance(0.3));
            let start = match lead {
                Some(lead) => self.resumed_start(lead, least..=max_width),
                None => self.fresh_start(&widths, budget),
            };
            if self.judging_work * 10 <= self.meter.work {
                self.test(&start.draft);
            }
            let widths = least..=start.draft.width().max(*widths.end());
            let mut end = self.climb(start, &widths, 0, budget);
            if self.precise_work * 8 <= self.meter.work && self.is_blurred(&end) {
                let (before, bits) = (self.meter.work, self.random.pick(&[1, 1, 1, 5]) * EXACT_BITS);
                end = self.climb(end, &widths, bits, budget.min(before + budget / 5));
                self.precise_work += self.meter.work - before;
            }
            if end.score.is_below(0.0) {
                self.judge_draft(&end.draft, 0.0, THOROUGH);
            } else if self.judging_work * 5 <= self.meter.work || self.is_closest(&end) {
                self.test(&end.draft);
            }
            if end.score < Score::WORST && (self.found.failure.is_some() || !end.score.is_below(0.0)) {
                self.found.note_lead(end);
            }
        }
        self.found
    }

    fn goal(&mut self) -> Goal {
        let inequality = self.random.below(self.arena.inequalities.len());
        let terms = self.arena.inequalities[inequality].terms.len();
        let gauge = match self.random.below(16) {
            0 => Gauge::Absolute,
            1..4 => Gauge::Sides,
            4..8 => Gauge::LeastTerm,
            _ => Gauge::Term(self.random.below(terms)),
        };
        Goal { inequality, gauge }
    }

    /// The best of a few samples.
    fn fresh_start(&mut self, widths: &RangeInclusive<usize>, deadline: u64) -> Lead {
        let (goal, draft) = (self.goal(), Draft::sample(self.arena, *widths.end(), &mut self.random));
        let mut best = Lead { score: self.meter.score(&draft, goal, 0, Score::WORST), draft, goal };
        let samples = self.random.pick(&[0, 3, 10, 40]);
        for attempt in 0..40 {
            if best.score.is_below(0.0)
                || self.meter.work >= deadline
                || (attempt >= samples && best.score.is_below(f64::MAX))
            {
                break;
            }
            let draft = Draft::sample(self.arena, *widths.end(), &mut self.random);
            let score = self.meter.score(&draft, goal, 0, best.score);
            if score < best.score {
                best = Lead { draft, goal, score };
            }
        }
        best
    }

    /// An earlier end, perhaps of another setting: as it is, after a few jumps, or with another goal.
    fn resumed_start(&mut self, lead: &Lead, widths: RangeInclusive<usize>) -> Lead {
        let mut draft = lead.draft.clone();
        draft.fit(&widths, &mut self.random);
        for _ in 0..self.random.pick(&[0, 0, 1, 2, 4]) {
            draft.jump(self.arena, &widths, &mut self.random);
        }
        let goal = if self.random.chance(0.25) { self.goal() } else { lead.goal };
        Lead { score: self.meter.score(&draft, goal, 0, Score::WORST), draft, goal }
    }

    fn climb(&mut self, start: Lead, widths: &RangeInclusive<usize>, bits: u32, deadline: u64) -> Lead {
        let Lead { draft, goal, score } = start;
        let score = if bits == 0 { score } else { self.meter.score(&draft, goal, bits, Score::WORST) };
        let floor = if bits == 0 { self.random.pick(&[1e-5, 1e-7, 1e-10, 1e-14]) } else { 1e-40 };
        let patience = self.random.pick(&[1, 2, 2, 4]);
        let landscape = Slack { meter: &mut self.meter, goal, bits, enough: 0.0, deadline };
        let (arena, widths, random) = (self.arena, widths.clone(), &mut self.random);
        let mut climb = Climb { arena, widths, landscape, random, draft, score };
        climb.run(patience, floor);
        Lead { draft: climb.draft, goal, score: climb.score }
    }

    /// Whether cancellation, not the inequality, may be what stopped a climb.
    fn is_blurred(&mut self, end: &Lead) -> bool {
        let (inputs, violation) = self.meter.inputs(&end.draft);
        let ends = self.meter.enclosed(&inputs, end.goal, 0);
        violation == 0.0 && ends.is_none_or(|(lower, upper)| upper > 1e-13 && lower < 0.9 * upper)
    }

    /// Whether the end of a climb is clearly tighter than any case tested so far.
    fn is_closest(&mut self, end: &Lead) -> bool {
        let known = self.found.closest.iter().find(|closest| closest.inequality == end.goal.inequality);
        let limit = known.map_or(f64::MAX, |closest| 0.9 * closest.slack - TIE);
        let (inputs, violation) = self.meter.inputs(&end.draft);
        violation == 0.0 && self.slack(&inputs, end.goal.inequality).is_some_and(|slack| slack < limit)
    }

    /// Judges a draft that is not known to fail. Rounding may land it on an exact tie, which breaks `<`.
    fn test(&mut self, draft: &Draft) {
        let before = self.meter.work;
        let is_strict = self.arena.program.conclusions.iter().any(|relation| relation.comparison.is_strict());
        let patience = if self.random.chance(0.02) { THOROUGH } else { ROUTINE };
        self.judge_draft(draft, 0.0, patience);
        if is_strict || !self.arena.conditions.is_empty() {
            let tolerance = self.random.pick(&[0.2, 1e-2, 1e-3, 1e-5, 1e-7]);
            self.judge_draft(draft, tolerance, ROUTINE);
        }
        self.judging_work += self.meter.work - before;
    }

    fn judge_draft(&mut self, draft: &Draft, tolerance: f64, patience: Patience) {
        if self.found.failure.is_some() {
            return;
        }
        let (floats, _) = self.meter.inputs(draft);
        let lifted = self.arena.lift(&floats);
        let lifted = if tolerance > 0.0 { self.arena.round(&lifted, tolerance) } else { lifted };
        let Some((outcome, inputs)) = self.judge_inputs(lifted, draft.variant, patience) else { return };
        self.found.tally.record(outcome);
        match outcome {
            Outcome::Failed => self.found.failure = Some(Failure { draft: draft.clone(), inputs }),
            Outcome::Held | Outcome::Tied => {
                self.found.max_dim = self.found.max_dim.max(inputs.dim);
                for inequality in 0..self.arena.inequalities.len() {
                    if let Some(slack) = self.slack(&inputs.map(Exact::to_f64), inequality) {
                        self.found.note_closest(Closest {
                            inequality,
                            slack,
                            draft: draft.clone(),
                            inputs: inputs.clone(),
                        });
                    }
                }
            }
            _ => {}
        }
    }

    /// The slack relative to the sides, unless they vanish or cancellation blurs it.
    pub(super) fn slack(&mut self, inputs: &Inputs<f64>, inequality: usize) -> Option<f64> {
        let (lower, upper) = self.meter.enclosed(inputs, Goal { inequality, gauge: Gauge::Sides }, 0)?;
        (upper - lower < 1e-7 && upper < f64::MAX).then_some(upper.max(0.0))
    }

    /// Completes `inputs` to a case, and judges it.
    pub(super) fn judge_inputs(
        &mut self,
        inputs: Inputs<Exact>,
        variant: usize,
        patience: Patience,
    ) -> Option<(Outcome, Inputs<Exact>)> {
        let inputs = self.arena.complete(inputs, variant, &mut self.meter.work)?;
        self.judge.patience = patience;
        let outcome = self.judge.judge(&self.arena.case(&inputs)).ok()?;
        let once = self.arena.work(&self.arena.schedule, &inputs) + self.arena.overhead(&inputs);
        self.meter.work += 2 * once * slowdown(self.judge.last_precision);
        Some((outcome, inputs))
    }
}
