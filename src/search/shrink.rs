//! Makes a case fit for people: moderate magnitudes, few terms and simple rationals.

use std::cell::Cell;

use super::candidate::Candidate;
use super::climb::{Climb, Landscape, Score};
use super::feasibility::Choices;
use super::findings::{Closest, Judged};
use super::simpler::{TOLERANCES, length, simpler};
use super::slack::{Goal, Scorer};
use super::space::SearchSpace;
use super::worker::{ROUTINE, Slack, THOROUGH, Worker};
use crate::claim::Outcome;
use crate::claim::inputs::Inputs;
use crate::claim::judge::Patience;
use crate::number::{Constant, Exact, Real, vector};

/// How often the simplest moves are gone through, and how many numbers of a case are also changed one by one.
const PASSES: usize = 4;
const SINGLE_NUMBERS: usize = 64;

/// A failure by this part of the sides is plain to see.
const DEEP_ENOUGH: f64 = -0.1;

/// How unwieldy a candidate's numbers are, among the candidates whose slack is below `limit`.
struct Plainness<'a, 'b> {
    scorer: &'a mut Scorer<'b>,
    goal: Goal,
    limit: f64,
    deadline: u64,
}

impl Landscape for Plainness<'_, '_> {
    fn score(&mut self, candidate: &Candidate, bound: Score) -> Score {
        let (inputs, _) = self.scorer.inputs(candidate);
        let weight = |value: &f64| if *value == 0.0 { 0.0 } else { 1.0 + value.abs().log10().abs() };
        let score = Score {
            violation: 0.0,
            value: inputs.numbers().map(weight).sum::<f64>() + candidate.genes() as f64,
        };
        let limit = Score { violation: 0.0, value: self.limit };
        if score <= bound && self.scorer.score(candidate, self.goal, 0, limit) <= limit {
            score
        } else {
            Score::WORST
        }
    }

    fn is_done(&self, _best: Score) -> bool {
        self.scorer.is_past(self.deadline)
    }
}

impl Worker<'_> {
    /// A simpler case that fails too, in no higher dimension.
    pub(super) fn shrink_failure(&mut self, failure: &Judged, budget: u64) -> Inputs<Exact> {
        let patience = Patience { ties: if self.is_deep(failure) { THOROUGH.ties } else { 0 }, ..THOROUGH };
        // A failure that is first made deeper leaves room to tidy and to round in.
        let tidied = self.deepen(&failure.candidate, budget / 6).map(|(candidate, goal, score)| {
            self.tidy(candidate, goal, f64::max(score.value, DEEP_ENOUGH) / 3.0, budget / 3)
        });
        self.shrink(&failure.inputs, tidied, patience, budget * 4, |_, outcome, _| outcome == Outcome::Failed)
    }

    /// A simpler case that is tested too, and about as tight.
    pub(super) fn shrink_closest(&mut self, closest: &Closest, budget: u64) -> Inputs<Exact> {
        let (inequality, limit) = (closest.inequality, closest.slack * 1.001 + 1e-7);
        let is_tight = |worker: &mut Self, outcome, inputs: &Inputs<Exact>| {
            let slack = worker.slack(&inputs.map(Exact::to_f64), inequality);
            outcome <= Outcome::Tied && slack.is_some_and(|slack| slack <= limit)
        };
        let goal = Goal::sides(inequality);
        let tidied =
            self.tidy(closest.judged.candidate.clone(), goal, limit.midpoint(closest.slack), budget / 2);
        self.shrink(&closest.judged.inputs, Some(tidied), ROUTINE, budget / 2, is_tight)
    }

    /// A simpler case that `is_alike` in having no value or no verdict.
    pub(super) fn shrink_doubtful(
        &mut self,
        judged: &Judged,
        budget: u64,
        is_alike: impl Fn(&SearchSpace, Outcome, &Inputs<Exact>) -> bool,
    ) -> Inputs<Exact> {
        let is_wanted =
            |_: &mut Self, outcome, inputs: &Inputs<Exact>| is_alike(&judged.space, outcome, inputs);
        let budget = if judged.space.is_pinned() { 0 } else { budget };
        self.simplify(judged.inputs.clone(), ROUTINE, budget, is_wanted)
    }

    /// The simpler of what `inputs` and the `tidied` candidate round to, while `is_wanted` holds.
    fn shrink(
        &mut self,
        inputs: &Inputs<Exact>,
        tidied: Option<Candidate>,
        patience: Patience,
        budget: u64,
        is_wanted: impl Fn(&mut Self, Outcome, &Inputs<Exact>) -> bool,
    ) -> Inputs<Exact> {
        let plain = self.simplify(inputs.clone(), patience, budget / 2, &is_wanted);
        let judged = tidied.and_then(|candidate| {
            let lifted = self.space().lift(&self.scorer.inputs(&candidate).0);
            self.judge_inputs(lifted, candidate.choices, patience)
        });
        let Some((_, start)) = judged.filter(|(outcome, inputs)| is_wanted(self, *outcome, inputs)) else {
            return plain;
        };
        let tidy = self.simplify(start, patience, budget / 2, &is_wanted);
        if (tidy.dim, self.length(&tidy)) <= (plain.dim, self.length(&plain)) { tidy } else { plain }
    }

    /// Whether the failure hides inside a tie until the precision is high.
    fn is_deep(&mut self, failure: &Judged) -> bool {
        let judged =
            self.judge_inputs(failure.inputs.clone(), Choices::PLAIN, Patience { ties: 0, ..THOROUGH });
        judged.is_none_or(|(outcome, _)| outcome != Outcome::Failed)
    }

    /// Climbs on from a failure, if `f64` intervals can see it.
    fn deepen(&mut self, candidate: &Candidate, budget: u64) -> Option<(Candidate, Goal, Score)> {
        let (space, widths) = (&self.space(), *self.space().widths.start()..=candidate.width());
        let (goal, score) = (0..space.inequalities.len())
            .map(Goal::sides)
            .map(|goal| (goal, self.scorer.score(candidate, goal, 0, Score::WORST)))
            .find(|(_, score)| score.is_below(0.0))?;
        let (deadline, random) = (self.scorer.work + budget, &mut self.random);
        let landscape = Slack { scorer: &mut self.scorer, goal, bits: 0, enough: DEEP_ENOUGH, deadline };
        let mut climb = Climb { space, widths, landscape, random, candidate: candidate.clone(), score };
        climb.run(8, f64::MIN);
        Some((climb.candidate, goal, climb.score))
    }

    /// Seeks moderate numbers and zeros among the candidates whose slack is at most `limit`.
    fn tidy(&mut self, candidate: Candidate, goal: Goal, limit: f64, budget: u64) -> Candidate {
        let (space, widths) = (&self.space(), *self.space().widths.start()..=candidate.width());
        let (deadline, random) = (self.scorer.work + budget, &mut self.random);
        let mut landscape = Plainness { scorer: &mut self.scorer, goal, limit, deadline };
        let score = landscape.score(&candidate, Score::WORST);
        let mut climb = Climb { space, widths, landscape, random, candidate, score };
        climb.run(40, f64::MIN);
        climb.candidate
    }

    /// Makes the case shorter to write while `is_wanted` still holds: by rounding all numbers at once, and then by
    /// dropping whole parts, by changing each magnitude wherever it occurs, and by changing each number alone.
    fn simplify(
        &mut self,
        inputs: Inputs<Exact>,
        patience: Patience,
        budget: u64,
        is_wanted: impl Fn(&mut Self, Outcome, &Inputs<Exact>) -> bool,
    ) -> Inputs<Exact> {
        let (space, deadline) = (self.space(), self.scorer.work + budget);
        let (mut shortest, mut best) = (self.length(&inputs), inputs);
        // It moves to the first of the proposals that is shorter and wanted.
        let mut offer = |worker: &mut Self,
                         best: &mut Inputs<Exact>,
                         proposals: &mut dyn Iterator<Item = Inputs<Exact>>| {
            while let Some(proposal) = (!worker.scorer.is_past(deadline)).then(|| proposals.next()).flatten()
            {
                let Some(proposal) = space.complete(proposal, Choices::PLAIN, &mut worker.scorer.work) else {
                    continue;
                };
                let length = worker.length(&proposal);
                let judged =
                    (length < shortest).then(|| worker.judge_inputs(proposal, Choices::PLAIN, patience));
                if let Some((_, inputs)) =
                    judged.flatten().filter(|(outcome, own)| is_wanted(worker, *outcome, own))
                {
                    (*best, shortest) = (inputs, length);
                    return true;
                }
            }
            false
        };
        for _ in 0..PASSES {
            let start = best.clone();
            let mut has_moved =
                offer(self, &mut best, &mut TOLERANCES.iter().map(|&within| space.round(&start, within)));
            let start = best.clone();
            has_moved |= offer(
                self,
                &mut best,
                &mut extreme_decades(&start).map(|decade| in_other_units(&space, &start, decade)),
            );
            for part in 0..WHOLE_TERMS + best.variables.len() {
                let start = (!self.scorer.is_past(deadline)).then(|| best.clone());
                let proposals = start.into_iter().flat_map(|start| plainer_parts(start, part));
                has_moved |= offer(self, &mut best, &mut proposals.map(|own| space.rewrite(&own, |_| None)));
            }
            for magnitude in magnitudes(&best) {
                let Some(start) = (!self.scorer.is_past(deadline)).then(|| best.clone()) else { return best };
                let replaced = |target: Constant| {
                    space.rewrite(&start, |value| {
                        let old = value.to_f64();
                        (old.abs() == magnitude).then(|| value.constant(&target) * old.signum())
                    })
                };
                has_moved |= offer(self, &mut best, &mut simpler(magnitude).into_iter().map(replaced));
            }
            for place in 0..best.numbers().count().min(SINGLE_NUMBERS) {
                let Some(start) = (!self.scorer.is_past(deadline)).then(|| best.clone()) else { return best };
                let changes: [fn(&Exact) -> Exact; 3] =
                    [|own| own.clone() * 0.0, |own| own.clone() * 0.0 + 1.0, Exact::abs];
                let changed = |change: fn(&Exact) -> Exact| {
                    let (seen, is_new) = (Cell::new(0), Cell::new(false));
                    let proposal = space.rewrite(&start, |value| {
                        let new = (seen.replace(seen.get() + 1) == place).then(|| change(value))?;
                        is_new.set(signed_length(&new) < signed_length(value));
                        Some(new)
                    });
                    is_new.get().then_some(proposal)
                };
                has_moved |= offer(self, &mut best, &mut changes.into_iter().filter_map(changed));
            }
            if !has_moved {
                break;
            }
        }
        best
    }

    /// How long the numbers are to write, with zero and then one the shortest.
    fn length(&mut self, inputs: &Inputs<Exact>) -> usize {
        self.scorer.work += 3000 * inputs.numbers().filter(|value| !value.is_zero()).count() as u64;
        inputs.numbers().map(signed_length).sum()
    }
}

/// A minus sign counts for less than a digit.
fn signed_length(value: &Exact) -> usize {
    value.as_rational().map_or(0, |value| 2 * length(value) + usize::from(*value < 0))
}

/// The distinct magnitudes of a case but zero, the longest to write first.
fn magnitudes(inputs: &Inputs<Exact>) -> Vec<f64> {
    let mut values: Vec<(f64, &Exact)> =
        inputs.numbers().map(|value| (value.to_f64().abs(), value)).collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    values.dedup_by_key(|(magnitude, _)| *magnitude);
    values.sort_by_cached_key(|(_, value)| std::cmp::Reverse(signed_length(value)));
    values.into_iter().map(|(magnitude, _)| magnitude).filter(|&magnitude| magnitude > 0.0).collect()
}

/// The powers of ten of the least and the greatest magnitude, where these are far from one.
fn extreme_decades(inputs: &Inputs<Exact>) -> impl Iterator<Item = i32> + use<> {
    let decades =
        || inputs.numbers().map(|value| value.to_f64().abs().log10()).filter(|decade| decade.is_finite());
    let ends = [vector::min(decades()), vector::max(decades())].map(|decade| decade.round() as i32);
    // The extreme one may be the square of the unit.
    ends.into_iter().flat_map(|decade| [decade, decade / 2]).filter(|decade| decade.abs() > 2)
}

/// The case with 10^`decade` as a unit: each number is divided by the power of it that is nearest in size. A claim
/// that is homogeneous does not notice.
fn in_other_units(space: &SearchSpace, inputs: &Inputs<Exact>, decade: i32) -> Inputs<Exact> {
    space.rewrite(inputs, |value| {
        let power = Some((value.to_f64().abs().log10() / f64::from(decade)).round())
            .filter(|power| power.is_finite())?;
        Some(value.clone() * (inputs.unit.clone() * 10.0).powi(-decade * power as i32))
    })
}

/// The parts of F that [`plainer_parts`] counts before the variables.
const WHOLE_TERMS: usize = 6;

/// The case without one term of F, or with one variable at zero or with no minus sign.
fn plainer_parts(mut inputs: Inputs<Exact>, part: usize) -> Vec<Inputs<Exact>> {
    let (objective, zero) = (&mut inputs.objective, inputs.unit.clone() * 0.0);
    match part {
        0 => objective.hinge = None,
        1 => objective.hinge.iter_mut().for_each(|hinge| hinge.kinks.truncate(1)),
        2 => _ = objective.ridges.pop(),
        3 => objective.matrix.clear(),
        4 => objective.omega_weight = zero,
        5 => objective.linear.fill(zero),
        _ => {
            let mut unsigned = inputs.clone();
            unsigned.variables[part - WHOLE_TERMS].iter_mut().for_each(|value| *value = value.abs());
            inputs.variables[part - WHOLE_TERMS].fill(zero);
            return vec![inputs, unsigned];
        }
    }
    vec![inputs]
}
