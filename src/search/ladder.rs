//! The horizons that a search visits, and one setting's search space at each.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use rand::SeedableRng;

use super::sorts::Dice;
use super::space::{Brief, SearchSpace};
use crate::claim::{Claim, ClaimError, Horizons};
use crate::geometry::Setting;
use crate::language::Program;
use crate::problem::Random;

/// About how many nodes the [`sampled_programs`] have together.
const SAMPLED_NODES: usize = 100_000;

/// At most about `limit` of the horizons, the shortest first: all of them, or else the first, the last and a
/// sample that is denser among the short ones.
pub(super) fn rungs(horizons: &Horizons, limit: usize, seed: u64) -> Vec<Vec<i64>> {
    let mut rungs: BTreeSet<Vec<i64>> = [horizons.first(), horizons.last()].into();
    if horizons.count() <= limit as u64 {
        rungs.extend(horizons.all());
    } else {
        let mut random = Random::seed_from_u64(seed);
        for _ in 2..limit {
            let ranges = horizons.0.iter().map(|(_, range)| range);
            let count = |first: &i64, last: &i64| last.abs_diff(*first) as usize + 1;
            let value =
                ranges.map(|own| own.start() + place(count(own.start(), own.end()), &mut random) as i64);
            rungs.insert(value.collect());
        }
    }
    let mut rungs = Vec::from_iter(rungs);
    rungs.sort_by_key(|horizon| horizon.iter().sum::<i64>());
    rungs
}

/// The programs at every horizon, or if they are many and long at a sample. No one of them need have all the
/// variables and operations, since a sum may be empty at the first horizon and at the last.
pub(super) fn sampled_programs(claim: &Claim) -> Result<Vec<Arc<Program>>, ClaimError> {
    let horizons = claim.horizons();
    let nodes = claim.program(&horizons.last())?.nodes.len().max(claim.first_program().nodes.len());
    let rungs = rungs(horizons, (SAMPLED_NODES / nodes.max(1)).clamp(4, 256), 0);
    Ok(rungs.iter().filter_map(|horizon| claim.program(horizon).ok()).collect())
}

/// One of `count` places: half the time uniform, and otherwise with a uniform logarithm.
fn place(count: usize, random: &mut Random) -> usize {
    if random.chance(0.5) {
        return random.below(count);
    }
    (random.decades(0.0, (count as f64 + 1.0).log10()) as usize).clamp(1, count) - 1
}

/// The search spaces of one setting, each built when it is first visited.
pub(super) struct Ladder<'a> {
    /// The space at the fullest horizon, or at the first if the given values fit only that.
    pub home: Arc<SearchSpace<'a>>,
    built: Mutex<HashMap<Vec<i64>, Option<Arc<SearchSpace<'a>>>>>,
}

impl<'a> Ladder<'a> {
    pub(super) fn new(brief: &'a Brief<'a>, setting: &'a Setting) -> Result<Self, ClaimError> {
        let horizons = brief.claim.horizons();
        let home = SearchSpace::new(brief, setting, brief.fullest.clone())
            .or_else(|error| SearchSpace::new(brief, setting, horizons.first()).map_err(|_| error))?;
        Ok(Self { home: Arc::new(home), built: Mutex::default() })
    }

    /// `None` if the claim or its given values do not fit that horizon.
    pub(super) fn at(&self, horizon: &[i64]) -> Option<Arc<SearchSpace<'a>>> {
        if horizon == self.home.horizon {
            return Some(self.home.clone());
        }
        let built = || self.built.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(space) = built().get(horizon) {
            return space.clone();
        }
        let space = SearchSpace::new(self.home.brief, self.home.setting, horizon.to_vec()).ok().map(Arc::new);
        built().entry(horizon.to_vec()).or_insert(space).clone()
    }

    /// A space at random: at one of the shortest horizons, unless it `may_be_long`.
    pub(super) fn draw(&self, may_be_long: bool, random: &mut Random) -> Arc<SearchSpace<'a>> {
        let rungs = &self.home.brief.rungs;
        let rung = match may_be_long {
            // A bound that fails at some horizon mostly fails at every later one.
            true if random.chance(0.35) => rungs.len() - 1,
            true => place(rungs.len(), random),
            false => random.below(rungs.len().min(SHORT_RUNGS)),
        };
        self.at(&rungs[rung]).unwrap_or_else(|| self.home.clone())
    }
}

/// This many of the first rungs count as short.
pub(super) const SHORT_RUNGS: usize = 4;
