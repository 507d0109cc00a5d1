//! One share of a search: climbs from fresh and from promising starts, until its work is spent.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::candidate::Candidate;
use super::climb::{Climb, Landscape, Score};
use super::feasibility::Choices;
use super::findings::{Closest, Findings, Incumbent, Judged, TIE, keep_smaller};
use super::ladder::{Ladder, SHORT_RUNGS};
use super::slack::{Gauge, Goal, Scorer};
use super::sorts::Dice;
use super::space::{EXACT_BITS, SearchSpace, slowdown};
use super::tie::is_strict_tie;
use crate::claim::inputs::Inputs;
use crate::claim::judge::Patience;
use crate::claim::{ClaimError, Doubt, Judge, Outcome};
use crate::language::Op;
use crate::number::{Exact, MAX_PRECISION, Real};
use crate::problem::Random;

/// How far the precision rises for a routine case, and for one that is likely to fail.
pub(super) const ROUTINE: Patience = Patience { ties: 0, cap: 4096 };
pub(super) const THOROUGH: Patience = Patience { ties: 2048, cap: MAX_PRECISION };

/// The iteration for a prox point lengthens with the precision, so a case with one that is not known to fail gets
/// little, and past this width less.
const NARROW: usize = 8;

/// The slack of one goal, until it is certainly negative.
pub(super) struct Slack<'a, 'b> {
    pub scorer: &'a mut Scorer<'b>,
    pub goal: Goal,
    pub bits: u32,
    pub enough: f64,
    /// The work of the scorer at which to stop.
    pub deadline: u64,
}

impl Landscape for Slack<'_, '_> {
    fn score(&mut self, candidate: &Candidate, bound: Score) -> Score {
        self.scorer.score(candidate, self.goal, self.bits, bound)
    }

    fn is_done(&self, best: Score) -> bool {
        best.is_below(self.enough) || self.scorer.is_past(self.deadline)
    }
}

pub(super) struct Worker<'a> {
    pub scorer: Scorer<'a>,
    pub random: Random,
    pub found: Findings<'a>,
    judge: Judge<'a>,
    /// The parts of the scorer's work that went into judging cases, into climbing on big floats, and into long
    /// horizons. Each is kept to a share, since each could swallow all.
    judging_work: u64,
    precise_work: u64,
    long_work: u64,
}

impl<'a> Worker<'a> {
    pub(super) fn new(space: &Arc<SearchSpace<'a>>, seed: u64) -> Self {
        Self {
            scorer: Scorer::new(space.clone()),
            random: Random::seed_from_u64(seed),
            found: Findings::default(),
            judge: Judge::new(space.brief.claim, space.setting),
            judging_work: 0,
            precise_work: 0,
            long_work: 0,
        }
    }

    pub(super) fn space(&self) -> Arc<SearchSpace<'a>> {
        self.scorer.space.clone()
    }

    /// Searches rows of up to `max_width` entries until a case fails or `budget` is spent: at the horizons of
    /// `ladder`, or without one at its own.
    pub(super) fn explore(
        mut self,
        ladder: Option<&Ladder<'a>>,
        incumbents: &[&Incumbent<'a>],
        max_width: usize,
        budget: u64,
    ) -> Findings<'a> {
        while self.found.failure.is_none() && !self.scorer.is_past(budget) {
            let incumbent = incumbents.choose(&mut self.random).copied().filter(|_| self.random.chance(0.3));
            if let Some(ladder) = ladder.filter(|ladder| ladder.home.brief.rungs.len() > 1) {
                let own = incumbent
                    .filter(|_| self.random.chance(0.5))
                    .and_then(|own| ladder.at(&own.space.horizon));
                let may_be_long = self.long_work * 4 <= self.scorer.work * 3;
                self.scorer.move_to(own.unwrap_or_else(|| ladder.draw(may_be_long, &mut self.random)));
            }
            let (space, before) = (self.space(), self.scorer.work);
            let least = *space.widths.start();
            self.attempt(incumbent, least..=max_width.clamp(least, *space.widths.end()), budget);
            if !space.brief.rungs.iter().take(SHORT_RUNGS).any(|rung| *rung == space.horizon) {
                self.long_work += self.scorer.work - before;
            }
        }
        Findings { work: self.scorer.work, ..self.found }
    }

    /// One climb, from a fresh start or from an incumbent, and the judging of its ends.
    fn attempt(&mut self, incumbent: Option<&Incumbent<'a>>, allowed: RangeInclusive<usize>, budget: u64) {
        // A climb may cross the edge of the range of `f64` either all the way or not at all.
        let Scorer { work, wide_work, .. } = self.scorer;
        self.scorer.wide_limit = if wide_work * 10 <= work { wide_work + budget / 8 } else { 0 };
        // A climb that likes high dimensions gets slow there, so most may not go.
        let (least, most) = (*allowed.start(), *allowed.end());
        let cap = self.random.pick(&[3, 8, 8, 16, 48, 48, 160, most]).max(2 * least).min(most);
        let start = match incumbent {
            Some(incumbent) => self.resumed_start(incumbent, allowed),
            None => self.fresh_start(cap, budget),
        };
        if self.judging_work * 10 <= self.scorer.work {
            self.test(&start.candidate);
        }
        let widths = least..=start.candidate.width().max(cap);
        let mut end = self.climb(start, &widths, 0, budget);
        if self.precise_work * 8 <= self.scorer.work && self.is_blurred(&end) {
            let (before, bits) = (self.scorer.work, self.random.pick(&[1, 1, 1, 5]) * EXACT_BITS);
            end = self.climb(end, &widths, bits, budget.min(before + budget / 5));
            self.precise_work += self.scorer.work - before;
        }
        if end.score.is_below(0.0) {
            self.judge_candidate(&end.candidate, 0.0, THOROUGH);
        } else if self.judging_work * 5 <= self.scorer.work || self.is_closest(&end) {
            self.test(&end.candidate);
        }
        if end.score < Score::WORST && (self.found.failure.is_some() || !end.score.is_below(0.0)) {
            self.found.note_incumbent(end);
        }
    }

    fn goal(&mut self) -> Goal {
        let inequalities = &self.scorer.space.inequalities;
        let inequality = self.random.below(inequalities.len().max(1));
        let Some(members) = inequalities.get(inequality).map(|own| &own.members) else {
            return Goal::sides(0);
        };
        let any = self.random.below(members.len());
        let member = self.random.pick(&[None, Some(0), Some(0), Some(any)]).filter(|_| members.len() > 1);
        let gauge = match self.random.below(16) {
            0 => Gauge::Absolute,
            1..4 => Gauge::Sides,
            4..8 => Gauge::LeastTerm,
            _ => Gauge::Term(self.random.below(members[any].terms.len())),
        };
        Goal { inequality, member, gauge }
    }

    /// The best of a few samples.
    fn fresh_start(&mut self, max_width: usize, deadline: u64) -> Incumbent<'a> {
        let (space, goal) = (self.space(), self.goal());
        let candidate = Candidate::sample(&space, max_width, &mut self.random);
        let mut best = (self.scorer.score(&candidate, goal, 0, Score::WORST), candidate);
        // Climbs shun undefined cases, but the user should hear that there are some.
        if best.0 == Score::WORST
            && self.found.undefined.is_none()
            && self.judging_work * 10 <= self.scorer.work
        {
            let (before, (inputs, _)) = (self.scorer.work, self.scorer.inputs(&best.1));
            if self.scorer.enclosed(&inputs, goal, 0) == Err(Doubt::Undefined) {
                self.judge_candidate(&best.1, 0.0, ROUTINE);
            }
            self.judging_work += self.scorer.work - before;
        }
        let samples = self.random.pick(&[0, 3, 10, 40]);
        for attempt in 0..40 {
            if best.0.is_below(0.0)
                || self.scorer.is_past(deadline)
                || (attempt >= samples && best.0.is_below(f64::MAX))
            {
                break;
            }
            let candidate = Candidate::sample(&space, max_width, &mut self.random);
            let score = self.scorer.score(&candidate, goal, 0, best.0);
            if score < best.0 {
                best = (score, candidate);
            }
        }
        Incumbent { space, candidate: best.1, goal, score: best.0 }
    }

    /// An earlier end, perhaps of another setting or horizon: as it is, after a few jumps, or with another goal.
    fn resumed_start(&mut self, incumbent: &Incumbent<'a>, widths: RangeInclusive<usize>) -> Incumbent<'a> {
        let space = self.space();
        let mut candidate = incumbent.candidate.moved(&incumbent.space, &space, &mut self.random);
        candidate.fit(&space, &widths, &mut self.random);
        for _ in 0..self.random.pick(&[0, 0, 1, 2, 4]) {
            candidate.jump(&space, &widths, &mut self.random);
        }
        let goal = if self.random.chance(0.25) { self.goal() } else { incumbent.goal };
        Incumbent { score: self.scorer.score(&candidate, goal, 0, Score::WORST), space, candidate, goal }
    }

    fn climb(
        &mut self,
        start: Incumbent<'a>,
        widths: &RangeInclusive<usize>,
        bits: u32,
        deadline: u64,
    ) -> Incumbent<'a> {
        let Incumbent { space, candidate, goal, score } = start;
        let score = if bits == 0 { score } else { self.scorer.score(&candidate, goal, bits, Score::WORST) };
        let floor = if bits == 0 { self.random.pick(&[1e-5, 1e-7, 1e-10, 1e-14]) } else { 1e-40 };
        let patience = self.random.pick(&[1, 2, 2, 4]);
        let landscape = Slack { scorer: &mut self.scorer, goal, bits, enough: 0.0, deadline };
        let mut climb = Climb {
            space: &space,
            widths: widths.clone(),
            landscape,
            random: &mut self.random,
            candidate,
            score,
        };
        climb.run(patience, floor);
        let Climb { candidate, score, .. } = climb;
        Incumbent { space, candidate, goal, score }
    }

    /// Whether cancellation, not the inequality, may be what stopped a climb.
    fn is_blurred(&mut self, end: &Incumbent) -> bool {
        let (inputs, violation) = self.scorer.inputs(&end.candidate);
        let ends = self.scorer.enclosed(&inputs, end.goal, 0).ok();
        violation == 0.0 && ends.is_none_or(|(lower, upper)| upper > 1e-13 && lower < 0.9 * upper)
    }

    /// Whether the end of a climb is clearly tighter than any case tested so far.
    fn is_closest(&mut self, end: &Incumbent) -> bool {
        let known = self.found.closest.iter().find(|closest| closest.inequality == end.goal.inequality);
        let limit = known.map_or(f64::MAX, |closest| 0.9 * closest.slack - TIE);
        let (inputs, violation) = self.scorer.inputs(&end.candidate);
        violation == 0.0 && self.slack(&inputs, end.goal.inequality).is_some_and(|slack| slack < limit)
    }

    /// Judges a candidate that is not known to fail. Rounding may land it on an exact tie, which breaks `<`.
    fn test(&mut self, candidate: &Candidate) {
        let (space, before) = (self.space(), self.scorer.work);
        let patience = if self.random.chance(0.02) { THOROUGH } else { ROUTINE };
        let prox_bits = if candidate.width() <= NARROW { 2 * EXACT_BITS } else { EXACT_BITS };
        let cap = if space.program.uses(|op| op == Op::Proximal) { prox_bits } else { MAX_PRECISION };
        let capped = |patience: Patience| Patience { cap: patience.cap.min(cap), ..patience };
        self.judge_candidate(candidate, 0.0, capped(patience));
        if space.program.conclusions.iter().any(|own| own.comparison.is_strict())
            || !space.conditions.is_empty()
        {
            let tolerance = self.random.pick(&[0.2, 1e-2, 1e-3, 1e-5, 1e-7]);
            self.judge_candidate(candidate, tolerance, capped(ROUTINE));
        }
        self.judging_work += self.scorer.work - before;
    }

    fn judge_candidate(&mut self, candidate: &Candidate, tolerance: f64, patience: Patience) {
        if self.found.failure.is_some() {
            return;
        }
        let space = self.space();
        let lifted = space.lift(&self.scorer.inputs(candidate).0);
        let lifted = if tolerance > 0.0 { space.round(&lifted, tolerance) } else { lifted };
        if let Some((outcome, inputs)) = self.judge_inputs(lifted, candidate.choices, patience) {
            self.record(outcome, Judged { space, candidate: candidate.clone(), inputs });
        }
    }

    /// Judges the one case of a space in which nothing is free: at the highest precision, if it is the only one.
    pub(super) fn replay(mut self) -> Result<Findings<'a>, ClaimError> {
        let space = self.space();
        let candidate = Candidate::sample(&space, *space.widths.end(), &mut self.random);
        let judged = Judged { inputs: space.exact_given.clone().settled(&space.program), space, candidate };
        self.judge.patience = if judged.space.brief.rungs.len() == 1 { Patience::FULL } else { ROUTINE };
        let outcome = self.judge.judge(&judged.case())?;
        if outcome <= Outcome::Tied {
            for inequality in 0..judged.space.inequalities.len() {
                self.found.note_closest(Closest { inequality, slack: f64::MAX, judged: judged.clone() });
            }
        }
        self.record(outcome, judged);
        Ok(self.found)
    }

    /// Judges once more, at the highest precision, a case that was left undecided.
    pub(super) fn reconsider(mut self, judged: Judged<'a>) -> Findings<'a> {
        self.judge.patience = Patience { ties: 0, ..Patience::FULL };
        let outcome = self.judge.judge(&judged.case()).unwrap_or(Outcome::Undecided);
        self.record(outcome, judged);
        self.found
    }

    fn record(&mut self, outcome: Outcome, judged: Judged<'a>) {
        self.found.tally.record(outcome);
        match outcome {
            Outcome::Failed => self.found.failure = Some(judged),
            Outcome::Held | Outcome::Tied => {
                self.found.max_dim = self.found.max_dim.max(judged.inputs.dim);
                self.found.horizons.insert(judged.space.horizon.clone());
                let floats = judged.inputs.map(Exact::to_f64);
                for inequality in 0..judged.space.inequalities.len() {
                    if let Some(slack) = self.slack(&floats, inequality) {
                        self.found.note_closest(Closest { inequality, slack, judged: judged.clone() });
                    }
                }
            }
            Outcome::Undefined => keep_smaller(&mut self.found.undefined, Some(judged)),
            Outcome::Undecided => {
                if self.found.strict_tie.is_none() && is_strict_tie(&judged.space, &judged.inputs) {
                    self.found.strict_tie = Some(judged.clone());
                }
                self.found.note_undecided(judged);
            }
            Outcome::Excluded => {}
        }
    }

    /// The slack relative to the sides, unless they vanish or cancellation blurs it.
    pub(super) fn slack(&mut self, inputs: &Inputs<f64>, inequality: usize) -> Option<f64> {
        let (lower, upper) = self.scorer.enclosed(inputs, Goal::sides(inequality), 0).ok()?;
        (upper - lower < 1e-7 && upper < f64::MAX).then_some(upper.max(0.0))
    }

    /// Completes `inputs` to a case, and judges it.
    pub(super) fn judge_inputs(
        &mut self,
        inputs: Inputs<Exact>,
        choices: Choices,
        patience: Patience,
    ) -> Option<(Outcome, Inputs<Exact>)> {
        let space = self.space();
        let inputs = space.complete(inputs, choices, &mut self.scorer.work)?;
        self.judge.patience = patience;
        let outcome = self.judge.judge(&space.case(&inputs)).ok()?;
        let once = space.work(&space.schedule, &inputs) + space.overhead(&inputs);
        self.scorer.work += 2 * once * slowdown(self.judge.last_precision);
        Some((outcome, inputs))
    }
}
