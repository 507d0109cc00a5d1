//! Runs a program on any number type, at every outcome of its noise and its draws.

use std::sync::Arc;

use super::class::{Class, Interpolant};
use super::inputs::Inputs;
use super::scalar::{Scalar, are_equal, are_nonnegative, is_at_most_zero};
use super::semantics::{Doubt, apply, apply_checked, broadcast, has_meaning};
use crate::geometry::Kernels;
use crate::language::{FunctionId, MAX_DRAWS, Node, NodeId, Op, Operator, Program, Randomness, Shape};
use crate::number::vector;

/// How many pairs of nodes are compared to show that two values are the same.
const SAMENESS_STEPS: usize = 64;

/// One way in which the random choices fall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scenario {
    pub stage: usize,
    /// Among those of that stage.
    pub outcome: usize,
    drawn: [usize; MAX_DRAWS as usize],
}

/// One number among those that a relation compares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Place {
    pub scenario: Scenario,
    /// Unless both sides are scalars.
    pub entry: Option<usize>,
}

/// The values of a program's nodes at one case. It keeps its memory from case to case.
pub(crate) struct Evaluator<'k, R> {
    program: Arc<Program>,
    /// With kernels it is plain floating point: infinities and NaN spread, and nothing stops it.
    kernels: Option<&'k mut Kernels>,
    /// A random node lists its scenarios one after another. Empty until computed.
    values: Vec<Vec<R>>,
    pending: Vec<NodeId>,
    /// Of the case: its dimension, and the number of outcomes of each stage from 0.
    dim: usize,
    outcomes: Vec<usize>,
}

impl<'k, R: Scalar> Evaluator<'k, R> {
    pub(crate) fn new(program: &Arc<Program>, kernels: Option<&'k mut Kernels>) -> Self {
        let values = vec![Vec::new(); program.nodes.len()];
        Self { program: program.clone(), kernels, values, pending: Vec::new(), dim: 0, outcomes: Vec::new() }
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    /// Forgets the last case.
    pub(crate) fn reset(&mut self) {
        self.values.iter_mut().for_each(Vec::clear);
    }

    /// Computes `roots`, and what they need, where there is no value yet.
    pub(crate) fn run(&mut self, roots: &[NodeId], inputs: &Inputs<R>) -> Result<(), Doubt> {
        self.dim = inputs.dim;
        self.outcomes.clear();
        self.outcomes.extend((0..=inputs.probabilities.len()).map(|stage| inputs.outcomes(stage)));
        self.pending.clear();
        self.pending.extend(roots.iter().rev());
        while let Some(&id) = self.pending.last() {
            if self.values[id.0].is_empty() {
                if let Some(&operand) =
                    self.program[id].operands.iter().find(|id| self.values[id.0].is_empty())
                {
                    self.pending.push(operand);
                    continue;
                }
                let (mut result, mut kernels) = (std::mem::take(&mut self.values[id.0]), self.kernels.take());
                let computed = self.compute(id, inputs, kernels.as_deref_mut(), &mut result);
                self.kernels = kernels;
                computed?;
                self.values[id.0] = result;
            }
            self.pending.pop();
        }
        Ok(())
    }

    /// Gives a node its values, in place of computing them.
    pub(crate) fn assign(&mut self, id: NodeId, values: Vec<R>) {
        self.values[id.0] = values;
    }

    /// The node that had no value, after [`run`](Self::run) has failed.
    pub(crate) fn culprit(&self) -> Option<NodeId> {
        self.pending.last().copied()
    }

    /// All that a node holds; nothing until it is computed.
    pub(crate) fn values(&self, id: NodeId) -> &[R] {
        &self.values[id.0]
    }

    /// The value of a node in a scenario, which must settle all that it depends on.
    #[inline]
    pub(crate) fn at(&self, id: NodeId, scenario: &Scenario) -> &[R] {
        let (values, randomness) = (&self.values[id.0], self.program[id].randomness);
        if randomness.is_certain() {
            return values;
        }
        let outcome = scenario.outcome / (self.outcomes[scenario.stage] / self.outcomes[randomness.stage]);
        let index = levels(randomness).fold(outcome, |index, level| index * self.dim + scenario.drawn[level]);
        let width = values.len() / self.count(randomness);
        &values[index * width..][..width]
    }

    /// The entries of two nodes side by side, in every component and outcome, each with its place.
    pub(crate) fn pairs(&self, left: NodeId, right: NodeId) -> impl Iterator<Item = (Place, &R, &R)> {
        let [a, b] = [left, right].map(|side| &self.program[side]);
        let is_vector = a.shape.max(b.shape) == Shape::Vector;
        self.scenarios(a.randomness.with(b.randomness)).flat_map(move |scenario| {
            let pairs = broadcast(self.at(left, &scenario), self.at(right, &scenario)).enumerate();
            pairs.map(move |(entry, (a, b))| (Place { scenario, entry: is_vector.then_some(entry) }, a, b))
        })
    }

    /// Whether two computed nodes are certainly equal, as the same operations on equal numbers are. Their
    /// enclosures alone cannot show it.
    pub(crate) fn are_same(&self, left: NodeId, right: NodeId) -> bool {
        let mut pending = vec![(left, right)];
        for _ in 0..SAMENESS_STEPS {
            let Some((left, right)) = pending.pop() else { return true };
            let [a, b] = [left, right].map(|side| &self.program[side]);
            let is_alike = (a.shape, a.randomness) == (b.shape, b.randomness);
            let equal = is_alike.then(|| are_equal(self.values(left), self.values(right)));
            match equal {
                _ if left == right => {}
                Some(Some(true)) => {}
                Some(None) if a.op == b.op => {
                    pending.extend(a.operands.iter().copied().zip(b.operands.iter().copied()))
                }
                _ => return false,
            }
        }
        false
    }

    fn count(&self, randomness: Randomness) -> usize {
        self.outcomes[randomness.stage] * self.dim.pow(randomness.draws.count_ones())
    }

    /// Each scenario that a value of this randomness tells apart, in the order of its values.
    pub(crate) fn scenarios(&self, randomness: Randomness) -> impl Iterator<Item = Scenario> + use<R> {
        let dim = self.dim;
        (0..self.count(randomness)).map(move |index| {
            let mut scenario = Scenario { stage: randomness.stage, outcome: index, ..Scenario::default() };
            for level in levels(randomness).rev() {
                (scenario.outcome, scenario.drawn[level]) = (scenario.outcome / dim, scenario.outcome % dim);
            }
            scenario
        })
    }

    fn compute(
        &self,
        id: NodeId,
        inputs: &Inputs<R>,
        mut kernels: Option<&mut Kernels>,
        result: &mut Vec<R>,
    ) -> Result<(), Doubt> {
        let (node, is_plain) = (&self.program[id], kernels.is_some());
        match node.op {
            Op::Constant(slot) => result.push(inputs.unit.constant(&self.program.constants[slot])),
            Op::Variable(slot) => result.extend_from_slice(&inputs.variables[slot]),
            Op::Drawn(_) => result.extend((0..self.dim).map(|index| inputs.unit.clone() * index as f64)),
            Op::Expectation => {
                let (operand, last) = (node.operands[0], self.program[node.operands[0]].randomness.stage);
                let means = inputs.mean_before(last, self.values(operand));
                *result = (1..last).rev().fold(means, |means, stage| inputs.mean_before(stage, &means));
            }
            Op::Average(level) => self.average(node, level.into(), result)?,
            Op::Member(f) | Op::Value(f) | Op::Slope(f) | Op::Resolvent(f) | Op::Minimiser(f) => {
                self.tabulated(node, &self.interpolant(f, inputs), result)?;
            }
            op => {
                for scenario in self.scenarios(node.randomness) {
                    let operand =
                        |index: usize| node.operands.get(index).map_or(&[][..], |&id| self.at(id, &scenario));
                    let operands = [operand(0), operand(1), operand(2)];
                    let Some(kernels) = &mut kernels else {
                        apply_checked(op, operands, inputs, result)?;
                        continue;
                    };
                    let start = result.len();
                    // The kernels take only points of the domain, and positive step sizes.
                    match R::tuned(kernels, op, operands) {
                        Some(values) => result.extend(values),
                        None => apply(op, operands, inputs, result),
                    }
                    if !has_meaning(op, operands, inputs) {
                        result[start..].fill(R::undefined());
                    }
                }
                let is_blurred = |value: &R| !value.is_zero() && !value.abs().is_positive();
                if R::IS_ENCLOSURE
                    && matches!(op, Op::Binary(Operator::Subtract) | Op::Divergence)
                    && result.iter().any(is_blurred)
                    && self.are_same(node.operands[0], node.operands[1])
                {
                    result.fill(inputs.unit.clone() * 0.0);
                }
                return Ok(());
            }
        }
        Doubt::unless((is_plain || result.iter().all(R::is_defined)).then_some(true))
    }

    fn average(&self, node: &Node, level: usize, result: &mut Vec<R>) -> Result<(), Doubt> {
        for mut scenario in self.scenarios(node.randomness) {
            let weights = self.at(node.operands[0], &scenario);
            let total = vector::sum(weights.iter().cloned());
            Doubt::unless(are_nonnegative(weights.iter().cloned()).map(|holds| holds && !total.is_zero()))?;
            let mut mean = vec![R::zero(); self.at(node.operands[1], &scenario).len()];
            for (index, weight) in weights.iter().enumerate() {
                scenario.drawn[level] = index;
                mean = vector::add_scaled(&mean, weight, self.at(node.operands[1], &scenario));
            }
            result.extend(mean.into_iter().map(|entry| entry / &total));
        }
        Ok(())
    }

    fn interpolant<'a>(&self, FunctionId(function): FunctionId, inputs: &'a Inputs<R>) -> Interpolant<'a, R> {
        let stated = self.program.functions[function].properties.iter();
        let properties = stated.map(|&(property, id)| (property, self.values(id)[0].clone())).collect();
        Interpolant {
            table: &inputs.functions[function],
            class: Class { properties, one: inputs.unit.clone() },
        }
    }

    /// An operation of a declared function.
    fn tabulated(&self, node: &Node, function: &Interpolant<R>, result: &mut Vec<R>) -> Result<(), Doubt> {
        Doubt::unless((!function.table.0.is_empty()).then_some(true))?;
        for scenario in self.scenarios(node.randomness) {
            let operand = |index: usize| self.at(node.operands[index], &scenario);
            match node.op {
                Op::Value(_) => result.push(function.value(operand(0))),
                Op::Slope(_) => result.extend(function.slope(operand(0))),
                Op::Resolvent(_) => {
                    let eta = &operand(1)[0];
                    Doubt::unless(are_nonnegative([eta.clone()]))?;
                    Doubt::unless(Some(!is_at_most_zero(&function.resolvent_modulus(eta))))?;
                    result.extend(function.resolvent(operand(0), eta));
                }
                Op::Minimiser(_) => {
                    result.extend_from_slice(&function.minimiser().ok_or(Doubt::Undecided)?.point)
                }
                _ => {
                    Doubt::unless(if R::IS_ENCLOSURE { function.exists() } else { Some(true) })?;
                    result.push(R::one());
                }
            }
        }
        Ok(())
    }
}

/// The levels of the drawn indices, from the outermost.
fn levels(randomness: Randomness) -> impl DoubleEndedIterator<Item = usize> {
    (0..usize::from(MAX_DRAWS)).filter(move |level| randomness.draws >> level & 1 == 1)
}
