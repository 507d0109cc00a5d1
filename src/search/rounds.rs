//! The course of a search, from its first workers to its report.
//!
//! The work comes in rounds of growing size. In each, every setting that still stands gets some workers, who
//! share nothing until the round ends, so the result does not depend on the number of threads.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use super::climb::Score;
use super::findings::{Findings, Incumbent, Judged};
use super::ladder::Ladder;
use super::report::{Report, SearchedObjectives};
use super::slack::{Gauge, Goal};
use super::space::{Brief, SearchSpace};
use super::table::{self, Tabulated};
use super::tie::is_strict_tie;
use super::worker::Worker;
use crate::claim::{ClaimError, Doubtful, Example, Outcome, Verdict};
use crate::problem::Random;

/// Each round's share of the work.
const ROUNDS: [f64; 7] = [0.01, 0.04, 0.1, 0.15, 0.2, 0.25, 0.25];

/// Once the claim is refuted, this many rounds decide in which settings it survives.
const ROUNDS_FOR_SURVIVORS: usize = 5;

/// A formula reads better than a table, so it gets this many rounds first.
const ROUNDS_BEFORE_TABLES: usize = 3;

/// The workers of a round, unless there are more settings or the effort calls for more.
const WORKERS: f64 = 8.0;

pub(super) struct Rounds<'r, 'a> {
    brief: &'a Brief<'a>,
    /// One of each for every setting.
    ladders: &'r [Ladder<'a>],
    found: Vec<Findings<'a>>,
    seeds: Random,
}

impl<'r, 'a> Rounds<'r, 'a> {
    pub(super) fn new(brief: &'a Brief<'a>, ladders: &'r [Ladder<'a>]) -> Self {
        let seeds = Random::seed_from_u64(brief.search.seed);
        Self { brief, ladders, found: vec![Findings::default(); ladders.len()], seeds }
    }

    pub(super) fn run(mut self) -> Result<Report, ClaimError> {
        if self.ladders.iter().all(|ladder| ladder.home.is_pinned()) {
            self.replay()?;
        } else if self.ladders[0].home.has_free_function() {
            self.tabulate();
        } else {
            self.climb();
            self.reconsider();
        }
        let mut report = self.summary();
        report.witness = self.witness().or_else(|| self.table_witness());
        if report.witness.is_none() {
            report.tightest = self.tightest();
            self.show_doubts(&mut report);
        }
        Ok(report)
    }

    fn share(&self, part: f64) -> u64 {
        (self.brief.search.work() * part).max(1.0) as u64
    }

    /// Judges the one case of each setting at each horizon, up to the first that fails.
    fn replay(&mut self) -> Result<(), ClaimError> {
        for (ladder, found) in self.ladders.iter().zip(&mut self.found) {
            let spaces = self.brief.rungs.iter().filter_map(|rung| ladder.at(rung));
            for space in spaces.filter(|space| space.is_pinned()) {
                found.merge(Worker::new(&space, 0).replay()?);
                if found.failure.is_some() || self.brief.search.is_cancelled() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn climb(&mut self) {
        let mut allowed = vec![0; self.found.len()];
        for (round, part) in ROUNDS.into_iter().enumerate() {
            if round == ROUNDS_BEFORE_TABLES {
                self.tabulate();
            }
            let standing: Vec<usize> =
                (0..self.found.len()).filter(|&index| self.found[index].tally.failed == 0).collect();
            if standing.len() < self.found.len() && round >= ROUNDS_FOR_SURVIVORS {
                break;
            }
            let weights: Vec<f64> = standing.iter().map(|&index| self.weight(index)).collect();
            let workers = WORKERS * self.brief.search.effort.sqrt().clamp(0.25, 32.0);
            let mut tasks = Vec::new();
            for (&index, weight) in standing.iter().zip(&weights) {
                let portion = weight / weights.iter().sum::<f64>();
                // A worker judges some cases whatever its budget. Where those are costly, the setting sits a round out.
                allowed[index] += self.share(part * portion);
                if self.found[index].work > 2 * allowed[index] {
                    continue;
                }
                let count = (portion * workers).ceil();
                let budget = self.share(part * portion / count);
                tasks.extend((0..count as usize).map(|_| (index, budget, self.seeds.next_u64())));
            }
            let found: Vec<Findings> = (tasks.par_iter().with_max_len(1))
                .map(|&(index, budget, seed)| {
                    let (ladder, incumbents) = (&self.ladders[index], self.incumbents(index, seed));
                    Worker::new(&ladder.home, seed).explore(Some(ladder), &incumbents, usize::MAX, budget)
                })
                .collect();
            tasks.iter().zip(found).for_each(|(&(index, ..), found)| self.found[index].merge(found));
        }
    }

    /// Searches tables in the Euclidean settings that still stand. The first gets as much work as all the others.
    fn tabulate(&mut self) {
        let (Brief { claim, search, dim, .. }, seed) = (self.brief, self.seeds.next_u64());
        let all = self.ladders.iter().map(|ladder| ladder.home.setting).zip(&mut self.found);
        let open: Vec<_> = all
            .filter(|(setting, found)| found.tally.failed == 0 && table::applies(claim, setting))
            .collect();
        let others = open.len().saturating_sub(1) as f64;
        open.into_par_iter().with_max_len(1).enumerate().for_each(|(place, (setting, found))| {
            let effort = search.effort / if place == 0 { 1.0 } else { others };
            let Tabulated { failure, horizons, tally, max_dim, .. } =
                table::search(claim, setting, *dim, seed.wrapping_add(place as u64), effort, &search.cancel);
            found.merge(Findings { tally, max_dim, horizons, table_failure: failure, ..Findings::default() });
        });
    }

    /// A geometry with many settings gets more work than one with few, but less for each. Its first setting,
    /// the natural one, gets most: what fails anywhere tends to fail there.
    fn weight(&self, index: usize) -> f64 {
        let family = |index: usize| {
            self.ladders[index].home.setting.geometry().name().split(':').next().map(str::to_owned)
        };
        let siblings: Vec<usize> =
            (0..self.ladders.len()).filter(|&other| family(other) == family(index)).collect();
        (if siblings[0] == index { 4.0 } else { 1.0 }) / (siblings.len() as f64).sqrt()
    }

    /// The setting's own incumbents, and those of one other whose candidates have as many rows.
    fn incumbents(&self, index: usize, seed: u64) -> Vec<&Incumbent<'a>> {
        let other = (seed % self.found.len() as u64) as usize;
        let fits = other != index && self.ladders[other].home.rows() == self.ladders[index].home.rows();
        self.found[index]
            .incumbents
            .iter()
            .chain(self.found[other].incumbents.iter().filter(|_| fits))
            .collect()
    }

    /// Before a search is called inconclusive, the undecided cases that were kept get the highest precision.
    fn reconsider(&mut self) {
        if self.summary().verdict() != Verdict::Inconclusive {
            return;
        }
        // That precision is slow, so with many settings each gets one case.
        let each = if self.found.len() > 4 { 1 } else { usize::MAX };
        self.found.par_iter_mut().for_each(|found| {
            for judged in std::mem::take(&mut found.undecided).into_iter().take(each) {
                if !self.brief.search.is_cancelled() {
                    found.tally.undecided -= 1;
                    found.merge(Worker::new(&judged.space, 0).reconsider(judged));
                }
            }
        });
    }

    /// The report without its cases.
    fn summary(&self) -> Report {
        let spaces = || self.ladders.iter().map(|ladder| &*ladder.home);
        let horizons: BTreeSet<&Vec<i64>> = self.found.iter().flat_map(|found| &found.horizons).collect();
        let declared = self.brief.claim.horizons();
        Report {
            settings: spaces()
                .zip(&self.found)
                .map(|(space, found)| (space.setting.clone(), found.tally))
                .collect(),
            max_dim: self.found.iter().map(|found| found.max_dim).max().unwrap_or(0),
            family: SearchedObjectives::of(spaces()),
            is_identity: self.ladders[0].home.program.has_equality(),
            horizons: (declared.count() > 1).then(|| (horizons.len() as u64, declared.count())),
            ..Report::default()
        }
    }

    /// The first setting is the plainest, so it gives the witness unless another has a smaller one.
    fn witness(&mut self) -> Option<Example> {
        let failures = self.found.iter().zip(self.ladders);
        let mut failures: Vec<_> =
            failures.filter_map(|(found, ladder)| Some((found.failure.clone()?, ladder))).collect();
        let smallest =
            (0..failures.len()).min_by_key(|&index| failures[index].0.size()).filter(|&index| index > 0);
        let smallest = smallest.map(|index| failures.swap_remove(index));
        let lowered = failures.into_iter().take(1).chain(smallest).map(|(failure, ladder)| {
            let failure = self.lower_horizon(ladder, failure);
            self.lower_dimension(failure)
        });
        let mut failure = lowered.min_by_key(Judged::size)?;
        if !failure.space.is_pinned() {
            failure.inputs =
                Worker::new(&failure.space, self.seeds.next_u64()).shrink_failure(&failure, self.share(0.1));
        }
        Example::new(self.brief.claim, failure.space.setting, failure.case(), None)
    }

    fn table_witness(&self) -> Option<Example> {
        let mut all = self.ladders.iter().zip(&self.found);
        all.find_map(|(ladder, found)| {
            Example::new(self.brief.claim, ladder.home.setting, found.table_failure.clone()?, None)
        })
    }

    /// Bisects for the least value of each integer at which a short search, led by the failure, finds another.
    fn lower_horizon(&mut self, ladder: &Ladder<'a>, mut failure: Judged<'a>) -> Judged<'a> {
        for (place, mut least) in self.brief.claim.horizons().first().into_iter().enumerate() {
            while least < failure.space.horizon[place] {
                let mut horizon = failure.space.horizon.clone();
                // Short horizons are cheap to try, and the likeliest.
                let span = horizon[place] - least;
                horizon[place] = least + if span > 16 { span / 3 } else { span / 2 };
                match ladder.at(&horizon).and_then(|space| self.fail_again(&failure, &space, usize::MAX)) {
                    Some(lower) => failure = lower,
                    None => least = horizon[place] + 1,
                }
            }
        }
        failure
    }

    /// The same for the dimension.
    fn lower_dimension(&mut self, mut failure: Judged<'a>) -> Judged<'a> {
        let mut least = *failure.space.widths.start();
        while least < failure.candidate.width() {
            let width = ((least * (failure.candidate.width() - 1)) as f64).sqrt() as usize;
            match self.fail_again(&failure, &failure.space, width) {
                Some(lower) => failure = lower,
                None => least = width + 1,
            }
        }
        failure
    }

    fn fail_again(
        &mut self,
        failure: &Judged<'a>,
        space: &Arc<SearchSpace<'a>>,
        max_width: usize,
    ) -> Option<Judged<'a>> {
        if space.is_pinned() {
            return Worker::new(space, 0).replay().ok()?.failure;
        }
        let goals = (0..space.inequalities.len()).map(Goal::sides);
        let incumbents: Vec<Incumbent> = goals
            .flat_map(|goal| [goal, Goal { member: Some(0), gauge: Gauge::LeastTerm, ..goal }])
            .map(|goal| Incumbent {
                space: failure.space.clone(),
                candidate: failure.candidate.clone(),
                goal,
                score: Score::WORST,
            })
            .collect();
        let (incumbents, seeds): (Vec<&Incumbent>, _) =
            (incumbents.iter().collect(), [(); 4].map(|()| self.seeds.next_u64()));
        let explore = |&seed: &u64| {
            Worker::new(space, seed).explore(None, &incumbents, max_width, self.share(0.02)).failure
        };
        seeds.par_iter().find_map_first(explore)
    }

    /// For each link of the claim, the tested case that came closest to breaking it.
    fn tightest(&mut self) -> Vec<Example> {
        let links = self.ladders[0].home.inequalities.last().map_or(0, |last| last.link + 1);
        let (seed, budget) = (self.seeds.next_u64(), self.share(0.06 / links as f64));
        let of_link = |link: usize| {
            let all = self.found.iter().flat_map(|found| &found.closest);
            let of_link = all.filter(|own| own.judged.space.inequalities[own.inequality].link == link);
            let closest = of_link.min_by_key(|closest| closest.rank())?;
            let space = &closest.judged.space;
            let case = match space.is_pinned() {
                true => closest.judged.case(),
                false => space.case(&Worker::new(space, seed).shrink_closest(closest, budget)),
            };
            Example::new(self.brief.claim, space.setting, case, Some(link))
        };
        (0..links).into_par_iter().filter_map(of_link).collect()
    }

    /// Adds a case of each kind that was not decided.
    fn show_doubts(&self, report: &mut Report) {
        let shown = |judged: &Judged<'a>, outcome: Outcome, is_tie: bool| {
            let inputs = Worker::new(&judged.space, 0).shrink_doubtful(
                judged,
                self.share(0.01),
                |space, own, inputs| own == outcome && (!is_tie || is_strict_tie(space, inputs)),
            );
            Doubtful::new(self.brief.claim, judged.space.setting, judged.space.case(&inputs))
        };
        let found = || self.found.iter();
        let ties = found().filter_map(|found| found.strict_tie.as_ref());
        report.tied_in = ties.clone().map(|judged| judged.space.setting.clone()).collect();
        let undefined =
            found().filter_map(|found| found.undefined.as_ref()).min_by_key(|judged| judged.size());
        report.undefined = undefined.and_then(|judged| shown(judged, Outcome::Undefined, false));
        let undecided = found().flat_map(|found| &found.undecided);
        report.undecided = match ties.min_by_key(|judged| judged.size()) {
            Some(tie) => shown(tie, Outcome::Undecided, true),
            None => undecided
                .min_by_key(|judged| judged.size())
                .and_then(|own| shown(own, Outcome::Undecided, false)),
        };
    }
}
