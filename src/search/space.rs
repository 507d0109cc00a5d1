//! One claim in one setting at one horizon: what is given, what is free, and what an evaluation costs.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use super::Search;
use super::feasibility::Condition;
use super::ladder::{rungs, sampled_programs};
use super::terms::{Summands, Term};
use super::unknown::Unknown;
use crate::claim::inputs::Inputs;
use crate::claim::{Case, Claim, ClaimError, Datum, MAX_DIM, Part, Shape, fit};
use crate::geometry::Setting;
use crate::language::{Comparison, Node, NodeId, Op, Operator, Program, Relation};
use crate::number::{Constant, Enclosure, Exact, Real};

/// The largest dimension that a search reaches by itself, and the largest that it takes from the user.
const OPEN_DIM: usize = 1024;
const MAX_SEARCH_DIM: usize = 10_000;

/// The precision at which a case is made exact.
pub(super) const EXACT_BITS: u32 = 256;

/// The work of writing out one node of a program.
pub(super) const NODE_WORK: u64 = 2000;

/// What all the search spaces of one search share.
pub(super) struct Brief<'a> {
    pub claim: &'a Claim,
    pub search: &'a Search,
    pub dim: Option<usize>,
    /// The values that the user fixed. Without an F, an ℓ or μ among them says which objectives to search.
    pub given: Case,
    /// The horizons to visit, the shortest first.
    pub rungs: Vec<Vec<i64>>,
    /// The one among them at which the claim has the most to choose.
    pub fullest: Vec<i64>,
}

impl<'a> Brief<'a> {
    /// The dimension and the tree of noise that the search chooses keep the values of a program within this many
    /// numbers, so that no one case costs much of the work.
    fn max_values(&self) -> usize {
        (self.search.effort * f64::from(1 << 18)).clamp(f64::from(1 << 15), f64::from(1 << 21)) as usize
    }

    pub(super) fn new(claim: &'a Claim, dim: Option<usize>, search: &'a Search) -> Result<Self, ClaimError> {
        let (programs, mut given) = (sampled_programs(claim)?, claim.spec().set.clone());
        programs.iter().try_for_each(|program| fit::dimension(program, &given).map(drop))?;
        let fullness = |own: &&Arc<Program>| {
            (own.functions.len(), own.uses(Op::uses_objective), own.variables.len(), own.nodes.len())
        };
        let program = programs.iter().max_by_key(fullness).unwrap_or(claim.first_program());
        let constants = fixed_constants(claim.first_program());
        for (part, value) in fixed_constants(program).into_iter().filter(|own| constants.contains(own)) {
            if !given.binds_objective(program) && !part.is_in(program, &given) {
                given.insert(part.key(program), value);
            }
        }
        // Without variables a horizon is one case, and most of the work can go into writing programs out.
        let share = if program.variables.is_empty() { 1.0 } else { 0.1 };
        let limit = share * search.work() / (NODE_WORK * program.nodes.len().max(100) as u64) as f64;
        let mut rungs = rungs(claim.horizons(), limit.max(16.0) as usize, search.seed);
        let fullest: Vec<i64> = program.horizon.iter().map(|&(_, value)| value).collect();
        if !rungs.contains(&fullest) {
            rungs.push(fullest.clone());
        }
        Ok(Self { claim, search, dim, given, rungs, fullest })
    }
}

/// The ℓ and μ that assumptions such as `ell == 25` fix.
fn fixed_constants(program: &Program) -> Vec<(Part, Datum)> {
    let fixed = |(side, other): (NodeId, NodeId)| {
        let value = program.constant(other)?;
        let part = match program[side].op {
            Op::Ell if value.is_positive() => Part::Ell,
            Op::Mu => Part::Mu,
            _ => return None,
        };
        Some((part, Datum::Number(value.clone())))
    };
    let equalities = program.assumptions.iter().filter(|relation| relation.comparison == Comparison::Equal);
    equalities.flat_map(|own| [(own.left, own.right), (own.right, own.left)]).filter_map(fixed).collect()
}

/// What one link of the claim asserts, as `low <= high`. An equality asserts two.
pub(super) struct Inequality {
    pub link: usize,
    /// One, or one for each round of an `all`.
    pub members: Vec<Member>,
    pub schedule: Vec<NodeId>,
}

pub(super) struct Member {
    pub low: NodeId,
    pub high: NodeId,
    pub terms: Vec<Term>,
    pub has_zero_side: bool,
}

pub(super) struct SearchSpace<'a> {
    pub brief: &'a Brief<'a>,
    pub setting: &'a Setting,
    pub horizon: Vec<i64>,
    pub program: Arc<Program>,
    /// The program on which climbs run. It takes `argmin(Phi)` on trust, which floats could never confirm.
    pub trusting: Arc<Program>,
    pub schedule: Vec<NodeId>,
    /// The given values by position, and rounded.
    pub exact_given: Inputs<Exact>,
    pub rounded_given: Inputs<f64>,
    pub unknowns: Vec<Unknown>,
    pub free: Freedom,
    /// The slot of `argmin(Phi)`.
    pub minimiser: Option<usize>,
    /// Where it seems to be, if F is given.
    pub given_minimiser: OnceLock<Vec<Constant>>,
    /// The lengths that one row of a vector may have; only a product of simplices has several rows.
    pub widths: RangeInclusive<usize>,
    pub inequalities: Vec<Inequality>,
    pub conditions: Vec<Condition>,
    /// Magnitudes at which something may happen: the claim's literals, and the setting's parameters.
    pub landmarks: Vec<f64>,
}

/// What the search chooses besides the variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub(super) struct Freedom {
    pub objective: bool,
    pub ell: bool,
    pub mu: bool,
}

impl<'a> SearchSpace<'a> {
    /// Fails if the given values or the dimension do not fit the setting.
    pub(super) fn new(
        brief: &'a Brief<'a>,
        setting: &'a Setting,
        horizon: Vec<i64>,
    ) -> Result<Self, ClaimError> {
        let (program, given) = (brief.claim.program(&horizon)?, &brief.given);
        fit::check_differentiable(&program, setting, given)?;
        let widths =
            widths(brief, &program, setting, fit::check_given(&program, setting, given)?.or(brief.dim))?;
        let dim = widths.start() * setting.domain().rows();
        let exact_given =
            Inputs::read(&program, setting, given, dim, Exact::one().with_precision(EXACT_BITS));
        if given.binds_objective(&program)
            && (Part::Ell.is_in(&program, given) || exact_given.table.is_none())
        {
            exact_given.certify(&program, given)?;
        }
        let is_formula = exact_given.table.is_none();
        let free = Freedom {
            objective: program.uses(Op::uses_objective) && !given.binds_objective(&program),
            ell: is_formula && program.uses_ell() && !Part::Ell.is_in(&program, given),
            mu: is_formula && program.uses(|op| op == Op::Mu) && !Part::Mu.is_in(&program, given),
        };
        let ends = program.variables.iter().flat_map(|own| [&own.bounds.low, &own.bounds.high]).flatten();
        let regulariser = setting.regulariser();
        let landmarks = (program.constants.iter().chain([regulariser.l1(), regulariser.l2()]))
            .chain(ends.map(|end| &end.value))
            .map(|constant| constant.nearest().abs())
            .chain([1.0, 2.0])
            .filter(|value| value.is_normal())
            .collect();
        let minimiser = program.nodes.iter().find(|node| node.op == Op::Argmin).map(|node| node.operands[0]);
        Ok(Self {
            brief,
            setting,
            horizon,
            trusting: if minimiser.is_some() { Arc::new(trusting(&program)) } else { program.clone() },
            schedule: program.schedule_of(&program.conclusions),
            rounded_given: exact_given.map(Exact::to_f64),
            exact_given,
            unknowns: Unknown::all(&program, given),
            free,
            minimiser: minimiser.and_then(|id| slot_of(&program, id)),
            given_minimiser: OnceLock::new(),
            widths,
            inequalities: inequalities(&program),
            conditions: Condition::all(&program, given, free),
            landmarks,
            program,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.setting.domain().rows()
    }

    /// The length of the longest sequence; one if there is none.
    pub(super) fn span(&self) -> usize {
        self.unknowns.iter().map(|unknown| unknown.slots.len()).max().unwrap_or(1)
    }

    pub(super) fn is_free(&self, slot: usize) -> bool {
        self.rounded_given.variables[slot].is_empty()
    }

    /// Whether the claim declares a function that no given table fixes.
    pub(super) fn has_free_function(&self) -> bool {
        self.program.functions.iter().any(|function| !self.brief.given.binds(&function.name))
    }

    /// Whether there is only one case.
    pub(super) fn is_pinned(&self) -> bool {
        self.unknowns.is_empty()
            && self.free == Freedom::default()
            && !self.has_free_function()
            && self.widths.start() == self.widths.end()
    }

    /// The most outcomes that the noise may have in dimension `dim`.
    pub(super) fn max_outcomes(&self, dim: usize) -> usize {
        let axes = self.program.nodes.iter().map(axes).max().unwrap_or(0);
        self.brief.max_values() / dim.saturating_pow(axes).saturating_mul(self.program.nodes.len()).max(1)
    }

    /// The work of evaluating `nodes` in `f64`. The weights make a unit about a nanosecond, but no clock
    /// is ever read, so that a search does the same on every machine.
    pub(super) fn work<'n, R>(&self, nodes: impl IntoIterator<Item = &'n NodeId>, inputs: &Inputs<R>) -> u64 {
        let (program, dim) = (&*self.program, inputs.dim as u64);
        let omega =
            if self.setting.geometry().is_half_squared_distance() { 30 + 4 * dim } else { 80 + 30 * dim };
        let objective =
            omega * (1 + inputs.objective.ridges.len() as u64) + inputs.objective.matrix.len() as u64;
        let step = 3 * omega;
        let work = |&id: &NodeId| {
            let node = &program[id];
            let is_wide = node.operands.iter().any(|&operand| program[operand].shape == Shape::Vector);
            let entries = if is_wide || node.shape == Shape::Vector { dim } else { 1 };
            let once = match node.op {
                Op::Exp | Op::ExpM1 | Op::Log | Op::Log1p | Op::Tanh | Op::Binary(Operator::Power) => {
                    20 * entries
                }
                Op::Omega | Op::GradOmega | Op::Divergence => omega,
                Op::Objective | Op::Gradient => objective,
                Op::Step => step,
                Op::Envelope | Op::GradientMapping => step + 2 * omega,
                Op::Proximal => 12 * (step + objective),
                Op::Average(_) => 40 * dim,
                _ => 2 * entries,
            };
            (20 + once)
                * inputs.outcomes(node.randomness.stage) as u64
                * dim.pow(node.randomness.draws.count_ones())
        };
        nodes.into_iter().map(work).sum()
    }

    /// The work of building or copying `inputs`.
    pub(super) fn overhead<R>(&self, inputs: &Inputs<R>) -> u64 {
        let numbers: usize = inputs.variables.iter().map(Vec::len).sum();
        (100 + 60 * inputs.variables.len() + 6 * (numbers + inputs.dim + inputs.objective.matrix.len()))
            as u64
    }
}

/// How many times the work of `f64` an evaluation takes at `bits`, where 0 stands for `f64` intervals.
pub(super) fn slowdown(bits: u32) -> u64 {
    let words = u64::from(bits / EXACT_BITS);
    if bits == 0 { 4 } else { 80 + 20 * words + 8 * words * words }
}

pub(super) fn slot_of(program: &Program, id: NodeId) -> Option<usize> {
    if let Op::Variable(slot) = program[id].op { Some(slot) } else { None }
}

/// A node holds the dimension to this power of numbers, at each outcome of the noise.
fn axes(node: &Node) -> u32 {
    node.randomness.draws.count_ones() + u32::from(node.shape == Shape::Vector)
}

fn widths(
    brief: &Brief,
    program: &Program,
    setting: &Setting,
    dim: Option<usize>,
) -> Result<RangeInclusive<usize>, ClaimError> {
    let (rows, axes) = (setting.domain().rows(), program.nodes.iter().map(axes).max().unwrap_or(0));
    let least = program.least_dim().div_ceil(rows);
    let widths = match dim {
        Some(dim) => fit::check_dim(program, setting, dim).map(|()| dim / rows..=dim / rows)?,
        None if axes == 0 && !program.uses(|op| op == Op::Dimension) => 1..=1,
        None => {
            let room = (brief.max_values() / program.nodes.len()) as f64;
            least..=least.max((room.powf(1.0 / f64::from(axes.max(1))) as usize).clamp(4, OPEN_DIM) / rows)
        }
    };
    match widths.start().saturating_mul(rows) {
        dim if dim > MAX_SEARCH_DIM => Err(ClaimError::TooManyDimensions { dim, limit: MAX_SEARCH_DIM }),
        dim if dim.saturating_pow(axes) > MAX_DIM => Err(ClaimError::TooManyOutcomes { dim, limit: MAX_DIM }),
        _ => Ok(widths),
    }
}

fn trusting(program: &Program) -> Program {
    let mut program = program.clone();
    program.nodes.iter_mut().filter(|node| node.op == Op::Argmin).for_each(|node| node.op = Op::Settled);
    program
}

fn inequalities(program: &Program) -> Vec<Inequality> {
    let is_zero = |id: NodeId| program.constant(id).is_some_and(|value| value.is_zero());
    let summands = Summands::new(program, &program.conclusions, |_| false);
    let links = program.conclusions.iter().map(|relation| relation.link + 1).max().unwrap_or(0);
    let mut inequalities = Vec::new();
    for link in 0..links {
        let relations: Vec<Relation> =
            program.conclusions.iter().filter(|own| own.link == link).cloned().collect();
        let is_equality = relations.iter().any(|relation| relation.comparison == Comparison::Equal);
        for is_reversed in [false].into_iter().chain(is_equality.then_some(true)) {
            let member = |relation: &Relation| {
                let (low, high) = relation.low_and_high();
                let (low, high) = if is_reversed { (high, low) } else { (low, high) };
                Member {
                    low,
                    high,
                    terms: summands.of(relation),
                    has_zero_side: is_zero(low) || is_zero(high),
                }
            };
            let members = relations.iter().map(member).collect();
            inequalities.push(Inequality { link, members, schedule: program.schedule_of(&relations) });
        }
    }
    inequalities
}
