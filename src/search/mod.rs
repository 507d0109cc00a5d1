//! The search for a counterexample. It may be as heuristic as it likes: only the judge gives verdicts.
//!
//! The work comes in rounds of growing size. In each, every setting that still stands gets some scouts, who
//! share nothing until the round ends, so the result does not depend on the number of threads.

mod arena;
mod chart;
mod climb;
mod draft;
mod exact;
mod knob;
mod moves;
mod repair;
mod report;
mod sample;
mod scope;
mod scout;
mod shrink;
pub(crate) mod simpler;
mod simplest;
mod slack;
pub(crate) mod sorts;
mod terms;

use std::num::NonZeroUsize;

use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use self::arena::Arena;
use self::climb::Score;
pub use self::report::Report;
use self::scout::{Failure, Knowledge, Lead, Scout};
use self::slack::{Gauge, Goal};
use crate::claim::inputs::Inputs;
use crate::claim::judge::Patience;
use crate::claim::{Claim, Error, Example, Judge, Outcome, Part, Tally, fit};
use crate::geometry::{Selection, Setting};
use crate::language::Op;
use crate::number::Exact;
use crate::problem::Random;

/// The work of a search at effort 1, in the units of [`Arena::work`].
const WORK: f64 = 3.2e9;

/// Each round's share of the work.
const ROUNDS: [f64; 7] = [0.01, 0.04, 0.1, 0.15, 0.2, 0.25, 0.25];

/// Once the claim is refuted, this many rounds decide in which settings it survives.
const ROUNDS_FOR_SURVIVORS: usize = 5;

/// The scouts of a round, unless there are more settings or the effort calls for more.
const SCOUTS: f64 = 8.0;

/// How to search.
///
/// ```
/// use mirrorcheck::claim::{Claim, Search, Verdict};
///
/// let report = Search::default().run(&Claim::parse("s + 1/s >= 2.001")?)?;
/// assert_eq!(report.verdict(), Verdict::Refuted);
/// assert_eq!(report.witness.unwrap().case.to_json()["s"], "1");
/// # Ok::<(), mirrorcheck::claim::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// Narrows the settings to which the claim applies.
    pub selection: Selection,
    /// The only dimension to search.
    pub dim: Option<NonZeroUsize>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The work, as a multiple of the default. It is counted in operations, not in seconds.
    pub effort: f64,
}

impl Default for Search {
    fn default() -> Self {
        Self { selection: Selection::default(), dim: None, seed: 0, effort: 1.0 }
    }
}

impl Search {
    /// Searches every built-in setting that the claim and the selection allow.
    pub fn run(&self, claim: &Claim) -> Result<Report, Error> {
        self.run_in(claim, &self.settings(claim)?)
    }

    /// The settings that [`run`](Self::run) searches. Of several that the claim cannot tell apart, as when it
    /// does not use r, there is only the first.
    pub fn settings(&self, claim: &Claim) -> Result<Vec<Setting>, Error> {
        scope::settings(claim, &self.selection)
    }

    /// Searches the given settings, which may have geometries of your own. Those that the claim's values or
    /// the dimension do not fit are left out; it is an error if that leaves none.
    pub fn run_in(&self, claim: &Claim, settings: &[Setting]) -> Result<Report, Error> {
        let dim = self.dim(claim)?;
        let searched = with_constants_assumed(claim)?;
        let (mut arenas, mut misfit) = (Vec::new(), None);
        for setting in settings {
            match Arena::new(&searched, setting.clone(), &searched.spec().set, dim) {
                Ok(arena) => arenas.push(arena),
                Err(error) => misfit = misfit.or(Some(error)),
            }
        }
        if arenas.is_empty() {
            return Err(misfit.unwrap_or_else(|| Error::NotApplicable(claim.spec().id.clone())));
        }
        let mut hunt =
            Hunt { arenas: &arenas, work: WORK * self.effort, seeds: Random::seed_from_u64(self.seed) };
        let mut report = if arenas.iter().all(Arena::is_pinned) { hunt.replay()? } else { hunt.search() };
        report.is_identity = claim.first_program().has_equality();
        report.family = arenas[0].has_free_objective().then_some(claim.spec().objective);
        Ok(report)
    }

    /// The dimension on which the search, the claim and its values agree, if any names one.
    fn dim(&self, claim: &Claim) -> Result<Option<usize>, Error> {
        let spec = claim.spec();
        if self.dim.zip(spec.dim).is_some_and(|(asked, own)| asked != own) {
            return Err(Error::NotApplicable(spec.id.clone()));
        }
        let dim = self.dim.or(spec.dim).map(NonZeroUsize::get);
        match dim.zip(fit::dimension(claim.first_program(), &spec.set)?) {
            Some((expected, (found, name))) if expected != found => Err(Error::Dimension {
                name: name.to_owned(),
                found,
                other: "the search".to_owned(),
                expected,
            }),
            _ => Ok(dim),
        }
    }
}

/// An ℓ or μ that is set without an objective says which objectives to search, as an assumption does.
fn with_constants_assumed(claim: &Claim) -> Result<Claim, Error> {
    let (mut spec, program) = (claim.spec().clone(), claim.first_program());
    for name in [Part::Ell, Part::Mu].map(|part| part.key(program)) {
        if !spec.set.binds_objective(program)
            && let Some(value) = spec.set.remove(name).and_then(|datum| datum.number().cloned())
            && program.uses(Op::uses_objective)
        {
            spec.assume.push(format!("{name} == {value}"));
        }
    }
    Claim::new(spec)
}

struct Hunt<'a> {
    arenas: &'a [Arena<'a>],
    work: f64,
    seeds: Random,
}

impl Hunt<'_> {
    /// Judges the one case of each setting, at the highest precision.
    fn replay(&self) -> Result<Report, Error> {
        let mut report = Report::default();
        for arena in self.arenas {
            let inputs = arena.exact_given.clone().settled(&arena.program);
            let mut judge = Judge::new(arena.claim, &arena.setting);
            judge.patience = Patience::FULL;
            let (outcome, mut tally) = (judge.judge(&arena.case(&inputs))?, Tally::default());
            tally.record(outcome);
            report.settings.push((arena.setting.clone(), tally));
            report.max_dim = report.max_dim.max(inputs.dim);
            match outcome {
                Outcome::Failed if report.witness.is_none() => report.witness = example(arena, &inputs, None),
                Outcome::Held | Outcome::Tied if report.tightest.is_empty() => {
                    let links = 0..arena.program.conclusions.len();
                    report.tightest.extend(links.filter_map(|link| example(arena, &inputs, Some(link))));
                }
                _ => {}
            }
        }
        if report.witness.is_some() {
            report.tightest.clear();
        }
        Ok(report)
    }

    fn search(&mut self) -> Report {
        let known = self.rounds();
        let failures =
            known.iter().zip(self.arenas).filter_map(|(known, arena)| Some((known.failure.clone()?, arena)));
        let mut report = Report {
            settings: known
                .iter()
                .zip(self.arenas)
                .map(|(known, arena)| (arena.setting.clone(), known.tally))
                .collect(),
            max_dim: known.iter().map(|known| known.max_dim).max().unwrap_or(0),
            ..Report::default()
        };
        // The first setting is the plainest, so it gives the witness unless another has a lower dimension.
        let mut failures: Vec<_> = failures.collect();
        let lowest =
            (0..failures.len()).min_by_key(|&index| failures[index].0.inputs.dim).filter(|&index| index > 0);
        let lowest = lowest.map(|index| failures.swap_remove(index));
        let candidates = failures.into_iter().take(1).chain(lowest);
        let lowered = candidates.map(|(failure, arena)| (self.lower_dimension(arena, failure), arena));
        match lowered.min_by_key(|(failure, _)| failure.inputs.dim) {
            Some((failure, arena)) => {
                let inputs =
                    Scout::new(arena, self.seeds.next_u64()).shrink_failure(&failure, self.share(0.1));
                report.witness = example(arena, &inputs, None);
            }
            None => report.tightest = self.tightest(&known),
        }
        report
    }

    fn share(&self, part: f64) -> u64 {
        (self.work * part).max(1.0) as u64
    }

    fn rounds(&mut self) -> Vec<Knowledge> {
        let mut known = vec![Knowledge::default(); self.arenas.len()];
        for (round, part) in ROUNDS.into_iter().enumerate() {
            let standing: Vec<usize> =
                (0..known.len()).filter(|&index| known[index].failure.is_none()).collect();
            if standing.len() < known.len() && round >= ROUNDS_FOR_SURVIVORS {
                break;
            }
            let weights: Vec<f64> = standing.iter().map(|&index| self.weight(index)).collect();
            let scouts = SCOUTS * (self.work / WORK).sqrt().clamp(0.25, 32.0);
            let mut tasks = Vec::new();
            for (&index, weight) in standing.iter().zip(&weights) {
                let portion = weight / weights.iter().sum::<f64>();
                let count = (portion * scouts).ceil();
                let budget = self.share(part * portion / count);
                tasks.extend((0..count as usize).map(|_| (index, budget, self.seeds.next_u64())));
            }
            let found: Vec<Knowledge> = (tasks.par_iter().with_max_len(1))
                .map(|&(index, budget, seed)| {
                    let arena = &self.arenas[index];
                    Scout::new(arena, seed).explore(
                        &self.leads(&known, index, seed),
                        *arena.widths.end(),
                        budget,
                    )
                })
                .collect();
            tasks.iter().zip(found).for_each(|(&(index, ..), found)| known[index].merge(found));
        }
        known
    }

    /// A geometry with many settings gets more work than one with few, but less for each. Its first setting,
    /// the natural one, gets most: what fails anywhere tends to fail there.
    fn weight(&self, index: usize) -> f64 {
        let family =
            |index: usize| self.arenas[index].setting.geometry().name().split(':').next().map(str::to_owned);
        let siblings: Vec<usize> =
            (0..self.arenas.len()).filter(|&other| family(other) == family(index)).collect();
        (if siblings[0] == index { 4.0 } else { 1.0 }) / (siblings.len() as f64).sqrt()
    }

    /// The setting's own leads, and those of one other whose drafts have the same form.
    fn leads<'k>(&self, known: &'k [Knowledge], index: usize, seed: u64) -> Vec<&'k Lead> {
        let other = (seed % known.len() as u64) as usize;
        let fits = other != index && self.arenas[other].rows() == self.arenas[index].rows();
        known[index].leads.iter().chain(known[other].leads.iter().filter(|_| fits)).collect()
    }

    /// Bisects for the lowest dimension in which a short search, led by the failure, finds another.
    fn lower_dimension(&mut self, arena: &Arena, mut failure: Failure) -> Failure {
        let mut least = *arena.widths.start();
        while least < failure.draft.width() {
            let width = ((least * (failure.draft.width() - 1)) as f64).sqrt() as usize;
            let leads: Vec<Lead> = (0..arena.inequalities.len())
                .flat_map(|inequality| {
                    [Gauge::Sides, Gauge::LeastTerm].map(|gauge| Goal { inequality, gauge })
                })
                .map(|goal| Lead { draft: failure.draft.clone(), goal, score: Score::WORST })
                .collect();
            let (leads, seeds): (Vec<&Lead>, _) =
                (leads.iter().collect(), [(); 4].map(|()| self.seeds.next_u64()));
            let explore =
                |&seed: &u64| Scout::new(arena, seed).explore(&leads, width, self.share(0.02)).failure;
            match seeds.par_iter().find_map_first(explore) {
                Some(lower) => failure = lower,
                None => least = width + 1,
            }
        }
        failure
    }

    /// For each link of the claim, the tested case that came closest to breaking it.
    fn tightest(&mut self, known: &[Knowledge]) -> Vec<Example> {
        let links = self.arenas[0].program.conclusions.len();
        let (seed, budget) = (self.seeds.next_u64(), self.share(0.06 / links as f64));
        let of_link = |link: usize| {
            let all = known
                .iter()
                .zip(self.arenas)
                .flat_map(|(known, arena)| known.closest.iter().map(move |case| (case, arena)));
            let of_link = all.filter(|(case, arena)| arena.inequalities[case.inequality].relation == link);
            let (closest, arena) = of_link.min_by_key(|(case, _)| case.rank())?;
            example(arena, &Scout::new(arena, seed).shrink_closest(closest, budget), Some(link))
        };
        (0..links).into_par_iter().filter_map(of_link).collect()
    }
}

fn example(arena: &Arena, inputs: &Inputs<Exact>, link: Option<usize>) -> Option<Example> {
    Example::new(arena.claim, &arena.setting, arena.case(inputs), link)
}
