//! One claim in one setting: what is given, what is free, and what an evaluation costs.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::repair::Condition;
use super::terms::{Term, terms};
use crate::claim::inputs::Inputs;
use crate::claim::{Case, Claim, Error, Part, Shape, Sort, fit};
use crate::geometry::Setting;
use crate::language::{Comparison, Operator};
use crate::language::{NodeId, Op, Program};
use crate::number::{Enclosure, Exact, Real};

/// The largest dimension that a search reaches by itself, and the largest that it takes from the user.
pub(super) const OPEN_DIM: usize = 1024;
pub(super) const MAX_SEARCH_DIM: usize = 10_000;

/// Past this dimension a searched objective has neither a matrix nor a hinge.
pub(super) const MATRIX_DIM: usize = 64;

/// The precision at which a case is made exact.
pub(super) const EXACT_BITS: u32 = 256;

/// One inequality `low <= high` that the claim asserts. An equality asserts two.
pub(super) struct Inequality {
    pub low: NodeId,
    pub high: NodeId,
    /// Its place in [`Claim::relations`].
    pub relation: usize,
    pub schedule: Vec<NodeId>,
    pub terms: Vec<Term>,
    pub has_zero_side: bool,
}

pub(super) struct Arena<'a> {
    pub claim: &'a Claim,
    pub program: Arc<Program>,
    pub schedule: Vec<NodeId>,
    pub setting: Setting,
    /// The values that the user fixed: by name, by position, and rounded.
    pub given: &'a Case,
    pub exact_given: Inputs<Exact>,
    pub rounded_given: Inputs<f64>,
    /// The lengths that one row of a vector may have; only a product of simplices has several rows.
    pub widths: RangeInclusive<usize>,
    pub inequalities: Vec<Inequality>,
    pub conditions: Vec<Condition>,
    /// Magnitudes at which something may happen: the claim's literals, and the setting's parameters.
    pub landmarks: Vec<f64>,
}

impl<'a> Arena<'a> {
    /// Fails if the given values or the dimension do not fit the setting.
    pub(super) fn new(
        claim: &'a Claim,
        setting: Setting,
        given: &'a Case,
        dim: Option<usize>,
    ) -> Result<Self, Error> {
        let (program, rows) = (claim.first_program(), setting.domain().rows());
        if program.stages() > 1 || !program.functions.is_empty() || claim.horizons().count() > 1 {
            return Err(Error::NotApplicable(claim.spec().id.clone()));
        }
        fit::check_differentiable(program, &setting, given)?;
        let dim = fit::check_given(program, &setting, given)?.or(dim);
        let has_dim = program.uses(|op| op == Op::Dimension)
            || program.nodes.iter().any(|node| node.shape == Shape::Vector);
        let least = program.least_dim().div_ceil(rows);
        let widths = match dim {
            Some(dim) => fit::check_dim(program, &setting, dim).map(|()| dim / rows..=dim / rows)?,
            None if has_dim => least..=least.max(OPEN_DIM / rows),
            None => 1..=1,
        };
        let dim = widths.start().saturating_mul(rows);
        if dim > MAX_SEARCH_DIM {
            return Err(Error::TooManyDimensions { dim, limit: MAX_SEARCH_DIM });
        }
        let exact_given =
            Inputs::read(program, &setting, given, dim, Exact::one().with_precision(EXACT_BITS));
        exact_given.certify(program, given)?;
        let regulariser = setting.regulariser();
        let landmarks = (program.constants.iter().chain([regulariser.l1(), regulariser.l2()]))
            .map(|constant| constant.nearest())
            .chain([1.0, 2.0])
            .filter(|value| value.is_normal())
            .collect();
        Ok(Self {
            claim,
            program: program.clone(),
            schedule: program.schedule_of(&program.conclusions),
            given,
            rounded_given: exact_given.map(Exact::to_f64),
            exact_given,
            widths,
            inequalities: inequalities(program),
            conditions: Condition::all(program, given),
            landmarks,
            setting,
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.setting.domain().rows()
    }

    /// The variables that the search chooses, with their slots.
    pub(super) fn free_variables(&self) -> impl Iterator<Item = (usize, Sort)> {
        let variables = self.program.variables.iter().enumerate();
        variables
            .filter(|(_, variable)| !self.given.binds(&variable.name))
            .map(|(slot, variable)| (slot, variable.sort))
    }

    pub(super) fn has_free_objective(&self) -> bool {
        self.program.uses(Op::uses_objective) && !self.given.binds_objective(&self.program)
    }

    pub(super) fn has_free_ell(&self) -> bool {
        self.program.uses_ell() && !Part::Ell.is_in(&self.program, self.given)
    }

    pub(super) fn has_free_mu(&self) -> bool {
        self.program.uses(|op| op == Op::Mu) && !Part::Mu.is_in(&self.program, self.given)
    }

    /// Whether there is only one case.
    pub(super) fn is_pinned(&self) -> bool {
        self.free_variables().next().is_none()
            && !(self.has_free_objective() || self.has_free_ell() || self.has_free_mu())
            && self.widths.start() == self.widths.end()
    }

    /// The work of evaluating `schedule` in `f64`. The weights make a unit about a nanosecond, but no clock
    /// is ever read, so that a search does the same on every machine.
    pub(super) fn work<R>(&self, schedule: &[NodeId], inputs: &Inputs<R>) -> u64 {
        let (nodes, dim) = (&self.program.nodes, inputs.dim as u64);
        let omega =
            if self.setting.geometry().is_half_squared_distance() { 30 + 4 * dim } else { 80 + 30 * dim };
        let objective = omega + inputs.objective.matrix.len() as u64;
        let step = 3 * omega;
        let work = |&id: &NodeId| {
            let node = &nodes[id.0];
            let is_wide = node.operands.iter().any(|&operand| nodes[operand.0].shape == Shape::Vector);
            let entries = if is_wide { dim } else { 1 };
            let once = match node.op {
                Op::Exp | Op::Log | Op::Binary(Operator::Power) => 20 * entries,
                Op::Omega | Op::GradOmega | Op::Divergence => omega,
                Op::Objective | Op::Gradient => objective,
                Op::Step => step,
                Op::Envelope | Op::GradientMapping => step + 2 * omega,
                Op::Proximal => 12 * (step + objective),
                _ => 2 * entries,
            };
            (20 + once)
                * inputs.outcomes(node.randomness.stage) as u64
                * dim.pow(node.randomness.draws.count_ones())
        };
        schedule.iter().map(work).sum()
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

fn inequalities(program: &Program) -> Vec<Inequality> {
    let is_zero =
        |id: NodeId| matches!(program[id].op, Op::Constant(slot) if program.constants[slot].is_zero());
    let mut inequalities = Vec::new();
    for (index, relation) in program.conclusions.iter().enumerate() {
        let (low, high) = relation.low_and_high();
        let reverse = (relation.comparison == Comparison::Equal).then_some((high, low));
        inequalities.extend([(low, high)].into_iter().chain(reverse).map(|(low, high)| Inequality {
            low,
            high,
            relation: index,
            schedule: program.schedule(&[low, high]),
            terms: terms(program, relation, |_| false),
            has_zero_side: is_zero(low) || is_zero(high),
        }));
    }
    inequalities
}
