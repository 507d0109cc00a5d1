//! Counterexamples whose functions are tables, in the Euclidean geometry.
//!
//! Where a claim is linear in the Gram matrix once its scalars are chosen, a semidefinite program finds its worst case
//! over the whole class, and the search is over the scalars alone. That case is then pressed into few dimensions by
//! least squares. Any other claim gets the least squares alone, from random starts.

mod affine;
mod candidate;
mod conditions;
mod descent;
mod scalars;
mod space;
mod start;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::{RngExt, SeedableRng};

use self::candidate::Candidate;
use self::conditions::Aim;
use self::space::{Ask, Space, tabulates_objective};
use crate::claim::{Case, Claim, Judge, Outcome, Tally, fit};
use crate::geometry::Setting;
use crate::language::{NodeId, Op, Program};
use crate::problem::Random;
use crate::prove::{Instance, Worst};

/// The work of a search at effort 1, and what one counterexample may take besides. A unit is about a nanosecond.
const WORK: f64 = 4e8;
const WITNESS_WORK: f64 = 1.5e9;

/// A claim may ask its functions about so many points, where each stage of noise doubles them.
const MAX_ROWS: usize = 400;
const MAX_STAGES: usize = 6;

/// The horizons that are searched, of a range that has more.
const MAX_HORIZONS: usize = 40;

/// What a search of tables found.
#[derive(Debug, Default)]
pub(crate) struct Tabulated {
    /// A case that certainly fails.
    pub failure: Option<Case>,

    /// The horizons at which a case held.
    pub horizons: BTreeSet<Vec<i64>>,
    pub tally: Tally,
    pub max_dim: usize,
}

/// Whether the claim has a function that may be any member of its class, and tables can stand for it.
pub(crate) fn applies(claim: &Claim, setting: &Setting) -> bool {
    let (spec, geometry) = (claim.spec(), setting.geometry());
    let is_open = |program: &Program| {
        tabulates_objective(spec, program) || program.functions.iter().any(|own| !spec.set.binds(&own.name))
    };
    geometry.is_half_squared_distance() && programs(claim).any(|own| is_open(&own))
}

/// At the first horizons, at others spread over those that might be within the limits, and at the last.
fn programs(claim: &Claim) -> impl Iterator<Item = Arc<Program>> {
    let (horizons, half) = (claim.horizons(), MAX_HORIZONS / 2);
    let count = horizons.count().min(10_000) as usize;
    let is_chosen = |index: &usize| *index < half || index.is_multiple_of((count / half).max(1));
    let spread = horizons.all().take(count).enumerate().filter(|(index, _)| is_chosen(index));
    let mut chosen: Vec<Vec<i64>> = spread.map(|(_, horizon)| horizon).chain([horizons.last()]).collect();
    chosen.dedup();
    chosen.into_iter().filter_map(|horizon| claim.program(&horizon).ok())
}

fn is_within_limits(program: &Program) -> bool {
    let asks = |op| {
        matches!(
            op,
            Op::Objective | Op::Gradient | Op::Proximal | Op::Value(_) | Op::Slope(_) | Op::Resolvent(_)
        )
    };
    let points: BTreeSet<_> =
        program.nodes.iter().filter(|node| asks(node.op)).map(|node| node.operands[0]).collect();
    let outcomes = |&point: &NodeId| {
        let randomness = program[point].randomness;
        1 << (randomness.stage + 2 * randomness.draws.count_ones() as usize)
    };
    program.stages() <= MAX_STAGES && points.iter().map(outcomes).sum::<usize>() <= MAX_ROWS
}

/// Searches tables in one setting to which they [apply](applies), in any dimension or in `dim`.
pub(crate) fn search(
    claim: &Claim,
    setting: &Setting,
    dim: Option<usize>,
    seed: u64,
    effort: f64,
    cancel: &AtomicBool,
) -> Tabulated {
    let mut tables = Tables::new(claim, setting, dim, seed);
    tables.found.failure = tables.failure(WORK * effort, cancel);
    tables.found
}

/// One horizon, with the scalars that have come closest to failing.
struct Front<'a> {
    space: Space<'a>,
    closest: Option<(f64, Case)>,
    /// Whether a semidefinite program has found that nothing fails at the only scalars that there are.
    is_settled: bool,
}

/// A search of tables under way.
pub(crate) struct Tables<'a> {
    claim: &'a Claim,
    setting: &'a Setting,
    dim: Option<usize>,
    judge: Judge<'a>,
    random: Random,
    work: f64,
    found: Tabulated,
}

impl<'a> Tables<'a> {
    pub(crate) fn new(claim: &'a Claim, setting: &'a Setting, dim: Option<usize>, seed: u64) -> Self {
        let judge = Judge::new(claim, setting).with_max_precision(512);
        Self {
            claim,
            setting,
            dim,
            judge,
            random: Random::seed_from_u64(seed),
            work: 0.0,
            found: Tabulated::default(),
        }
    }

    fn fronts(&self) -> Vec<Front<'a>> {
        let (spec, programs) = (self.claim.spec(), programs(self.claim));
        let spaces = programs.filter(|program| is_within_limits(program)).filter_map(|program| {
            fit::check_given(&program, self.setting, &spec.set).ok()?;
            Some(Space::new(spec, program, self.setting, spec.set.clone()))
        });
        spaces.map(|space| Front { space, closest: None, is_settled: false }).collect()
    }

    /// The dimensions of a case, from the least, in ever longer strides up to `most`.
    fn dims(&self, space: &Space, most: usize) -> Vec<usize> {
        let given = fit::dimension(&space.program, &space.given).ok().flatten().map(|(dim, _)| dim);
        if let Some(dim) = self.dim.or(given) {
            return vec![dim];
        }
        let rising =
            std::iter::successors(Some(1), |&dim| (dim < most).then(|| (dim + 1 + dim / 4).min(most)));
        let rising = rising.map(|dim| dim + space.program.least_dim() - 1);
        rising.map(|dim| dim.next_multiple_of(self.setting.domain().rows())).collect()
    }

    fn failure(&mut self, budget: f64, cancel: &AtomicBool) -> Option<Case> {
        let mut fronts = self.fronts();
        for round in 0.. {
            for front in fronts.iter_mut().filter(|front| round < 4 || !front.is_settled) {
                // Every horizon gets its first round, since that alone decides most claims.
                if self.work > budget * if round == 0 { 20.0 } else { 1.0 } || cancel.load(Ordering::Relaxed)
                {
                    return None;
                }
                if let Some(failure) = self.try_once(front, round) {
                    return Some(failure);
                }
            }
            if round >= 4 && fronts.iter().all(|front| front.is_settled) {
                break;
            }
        }
        None
    }

    fn try_once(&mut self, front: &mut Front<'a>, round: usize) -> Option<Case> {
        self.work += 1e5;
        let scalars = self.scalars(front, round)?;
        let instance =
            Instance { program: front.space.program.clone(), setting: self.setting.clone(), scalars };
        // The program knows little of a domain or a regulariser, so its worst case is seldom one of the claim there.
        let is_posed = !front.is_settled && (front.space.is_unconstrained() || round.is_multiple_of(16));
        let worst = is_posed.then(|| instance.worst(&mut self.work)).flatten();
        let is_decided = front.is_settled || worst.as_ref().is_some_and(|worst| !worst.margin.is_positive());
        if let Some(worst) = &worst {
            if worst.margin.is_positive()
                && let Some(failure) = self.witness(&instance, worst, true)
            {
                return Some(failure);
            }
            front.is_settled = is_decided && !front.space.has_free_scalars();
            if front.closest.as_ref().is_none_or(|(margin, _)| worst.margin.value > *margin) {
                front.closest = Some((worst.margin.value, instance.scalars.clone()));
            }
        }
        let dims = self.dims(&front.space, if is_decided { 2 } else { 4 });
        let [one, other] = [(); 2].map(|()| self.random.random_range(0..dims.len()));
        let space = Space { dim: dims[one.min(other).min(round)], ..front.space.clone() };
        if round < 4 || round.is_power_of_two() {
            let admitted = Space { given: instance.scalars.clone(), ..space.clone() };
            if let Some(failure) = self.local(&admitted, Aim::Admitted, &instance.scalars) {
                return Some(failure);
            }
        }
        let aim = Aim::Failing(self.random.random_range(0..space.program.conclusions.len().max(1)));
        let is_worthwhile = (!is_decided || round % 8 == 1) && !space.program.conclusions.is_empty();
        is_worthwhile.then(|| self.local(&space, aim, &instance.scalars))?
    }

    /// Least squares from a random start, with the scalars starting at `scalars`.
    fn local(&mut self, space: &Space<'a>, aim: Aim, scalars: &Case) -> Option<Case> {
        let mut start = start::random(scalars, space.dim, &mut self.random);
        let iterations = if aim == Aim::Admitted { 12 } else { 30 };
        self.attempt(space, aim, &mut start, 1e-2, iterations, aim != Aim::Admitted)
    }

    /// A failing case near the worst one of an instance. With `is_shown`, it has the least dimension and the shortest
    /// numbers that can be found.
    pub(crate) fn witness(&mut self, instance: &Instance, worst: &Worst, is_shown: bool) -> Option<Case> {
        let outline = worst.outline()?;
        let space =
            Space::new(self.claim.spec(), instance.program.clone(), self.setting, instance.scalars.clone());
        let mut dims = self.dims(&space, outline.rank + 1);
        if dims.len() > 1 {
            let rank = outline.rank.max(dims[0]);
            dims.retain(|&dim| dim != rank);
            dims.insert(if is_shown { dims.partition_point(|&dim| dim < rank) } else { 0 }, rank);
        }
        let (aim, begun) = (Aim::Failing(outline.conclusion), self.work);
        for dim in dims {
            for turn in 0..4 {
                // The dimension that surely suffices is tried whatever has been spent.
                let allowance = WITNESS_WORK * if turn == 0 { 1.0 } else { 0.1 };
                if self.work > begun + allowance && (turn > 0 || dim < outline.rank) {
                    break;
                }
                let mut start =
                    start::outlined(&space.program, &outline, dim, 0.3 * f64::from(turn), &mut self.random);
                let margin = worst.margin.value.clamp(1e-11, 1e-2);
                if let Some(case) =
                    self.attempt(&Space { dim, ..space.clone() }, aim, &mut start, margin, 60, is_shown)
                {
                    return Some(case);
                }
            }
        }
        None
    }

    /// Descends from `start`, rounds, and asks the judge. It gives the case if that fails.
    fn attempt(
        &mut self,
        space: &Space<'a>,
        aim: Aim,
        start: &mut dyn FnMut(Ask<f64>, &mut Random) -> Vec<f64>,
        margin: f64,
        iterations: usize,
        is_shown: bool,
    ) -> Option<Case> {
        self.work += 1e3 * space.program.nodes.len() as f64;
        let mut candidate = Candidate::new(space, aim, &mut self.random, start)?;
        if space.dim > 1 && candidate.doubtful_rows() > 2 {
            candidate =
                Candidate::new(&Space { is_affine: true, ..space.clone() }, aim, &mut self.random, start)?;
        }
        let is_met = candidate.descend(margin, iterations);
        let steps = if candidate.size() <= 150 { 10 } else { 0 };
        let roundings = [(&[1, 2, 3, 4, 6, 8, 10, 13][..], steps), (&[4, 8, 10, 12, 14], 0), (&[], 0)];
        let failure =
            roundings[usize::from(!is_shown)..].iter().filter(|_| is_met).find_map(|&(digits, steps)| {
                let case = candidate.shortened(digits, steps)?;
                let outcome = self.judge.judge(&case).ok()?;
                self.work += 2e3
                    * (candidate.size() * candidate.size() / space.dim + space.program.nodes.len()) as f64;
                self.found.tally.record(outcome);
                self.found.max_dim = self.found.max_dim.max(space.dim);
                match outcome {
                    Outcome::Failed => return Some(Some(case)),
                    Outcome::Held | Outcome::Tied => {
                        self.found
                            .horizons
                            .insert(space.program.horizon.iter().map(|(_, value)| *value).collect());
                    }
                    Outcome::Undecided | Outcome::Undefined | Outcome::Excluded => return None,
                }
                (aim == Aim::Admitted).then_some(None)
            });
        self.work += candidate.work;
        failure?
    }

    /// The instance that fails by most among each horizon at plain scalars, and `rounds` further choices of them.
    pub(crate) fn worst(&mut self, rounds: usize) -> Option<(Instance, Worst)> {
        let (mut fronts, mut worst) = (self.fronts(), None::<(Instance, Worst)>);
        let begun = self.work;
        for round in 0..=rounds {
            for front in fronts.iter_mut().rev().filter(|front| round == 0 || front.space.has_free_scalars())
            {
                let is_in_time = round == 0 || self.work < begun + WORK;
                let Some(scalars) = is_in_time.then(|| self.scalars(front, round)).flatten() else {
                    continue;
                };
                let instance =
                    Instance { program: front.space.program.clone(), setting: self.setting.clone(), scalars };
                let Some(own) = instance.worst(&mut self.work) else { continue };
                if front.closest.as_ref().is_none_or(|(margin, _)| own.margin.value > *margin) {
                    front.closest = Some((own.margin.value, instance.scalars.clone()));
                }
                if worst.as_ref().is_none_or(|(_, known)| own.margin.value > known.margin.value) {
                    worst = Some((instance, own));
                }
            }
        }
        worst
    }
}
