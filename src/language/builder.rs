//! Adds nodes to a program, so that equal subexpressions stand once and arithmetic on numbers is carried out.

use std::collections::{BTreeSet, HashMap};

use super::{Node, NodeId, Op, Operator, Program, Randomness, Relation, Shape, Variable};
use crate::number::{Constant, GmpFraction, Real};

/// A longer result is left to the evaluator, which can enclose it instead.
const MAX_FOLDED_BITS: u64 = 1 << 14;

#[derive(Default)]
pub(super) struct Builder {
    /// It may hold unused nodes, and its stages of noise are only in the right order, until it is finished.
    pub program: Program,
    known_nodes: HashMap<(Op, Vec<NodeId>), NodeId>,
    known_constants: HashMap<rug::Rational, NodeId>,
    /// The value of each of the program's constants.
    values: Vec<GmpFraction>,
}

impl Builder {
    pub(super) fn constant(&mut self, value: &Constant) -> NodeId {
        let value = GmpFraction::zero().constant(value);
        self.rational(value).expect("a constant is rational")
    }

    pub(super) fn integer(&mut self, value: i64) -> NodeId {
        self.rational(GmpFraction::from_f64(value as f64)).expect("an integer is rational")
    }

    /// The value of a node that is a number.
    pub(super) fn value(&self, id: NodeId) -> Option<&GmpFraction> {
        if let Op::Constant(slot) = self.program[id].op { Some(&self.values[slot]) } else { None }
    }

    /// The value of a node that is an integer within the range of indices.
    pub(super) fn as_integer(&self, id: NodeId) -> Option<i64> {
        self.value(id)?.value().filter(|value| value.is_integer())?.numer().to_i32().map(i64::from)
    }

    pub(super) fn shape(&self, id: NodeId) -> Shape {
        self.program[id].shape
    }

    /// A new variable.
    pub(super) fn variable(&mut self, variable: Variable) -> NodeId {
        let (op, shape) = (Op::Variable(self.program.variables.len()), variable.sort.shape());
        let randomness = Randomness { stage: variable.stage, draws: 0 };
        self.program.variables.push(variable);
        self.push(Node { op, operands: Vec::new(), shape, randomness })
    }

    pub(super) fn binary(&mut self, operator: Operator, left: NodeId, right: NodeId) -> NodeId {
        self.node(Op::Binary(operator), &[left, right])
    }

    /// The node of `op`, whose operands must have the right shapes.
    pub(super) fn node(&mut self, op: Op, operands: &[NodeId]) -> NodeId {
        let key = (op, operands.to_vec());
        if let Some(&id) = self.known_nodes.get(&key) {
            return id;
        }
        let id = self.simplified(op, operands).unwrap_or_else(|| {
            let inputs = || operands.iter().map(|&operand| &self.program[operand]);
            let mut shape = op.shape(inputs().map(|node| node.shape).max().unwrap_or(Shape::Scalar));
            let mut randomness = inputs().fold(Randomness::default(), |all, node| all.with(node.randomness));
            if op == Op::Expectation {
                randomness.stage = 0;
            } else if let Op::Drawn(level) = op {
                randomness.draws = 1 << level;
            } else if let Op::Average(level) = op {
                randomness.draws &= !(1 << level);
                shape = self.shape(operands[1]);
            }
            self.push(Node { op, operands: operands.to_vec(), shape, randomness })
        });
        self.known_nodes.insert(key, id);
        id
    }

    /// `root` with `new` in the place of `old`.
    pub(super) fn substitute(&mut self, root: NodeId, old: NodeId, new: NodeId) -> NodeId {
        let mut replaced = HashMap::from([(old, new)]);
        for id in self.program.schedule(&[root]) {
            let Node { op, operands, .. } = self.program[id].clone();
            if operands.iter().any(|operand| replaced.contains_key(operand)) {
                let operands: Vec<NodeId> =
                    operands.iter().map(|id| *replaced.get(id).unwrap_or(id)).collect();
                replaced.insert(id, self.node(op, &operands));
            }
        }
        replaced.get(&root).copied().unwrap_or(root)
    }

    /// The program without what its relations and `roots` do not use. `roots` is updated.
    pub(super) fn finish(self, roots: &mut [NodeId]) -> Program {
        let mut old = self.program;
        let relations = old.assumptions.iter().chain(&old.conclusions);
        let parameters = old.functions.iter().flat_map(|function| &function.properties).map(|&(_, id)| id);
        let sides = relations.flat_map(|relation| [relation.left, relation.right]);
        let used = old.schedule(&sides.chain(parameters).chain(roots.iter().copied()).collect::<Vec<_>>());
        let renumbered = |id: &mut NodeId| used.binary_search(id).map(|place| id.0 = place).is_ok();
        let stages: BTreeSet<usize> = used.iter().map(|&id| old[id].randomness.stage).chain([0]).collect();
        let stages: Vec<usize> = stages.into_iter().collect();
        let (mut nodes, mut constants, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        for &id in &used {
            let mut node = old[id].clone();
            node.operands.iter_mut().for_each(|operand| _ = renumbered(operand));
            node.randomness.stage = stages.partition_point(|&stage| stage < node.randomness.stage);
            if let Op::Constant(slot) = &mut node.op {
                constants.push(old.constants[*slot].clone());
                *slot = constants.len() - 1;
            } else if let Op::Variable(slot) = &mut node.op {
                variables.push(Variable { stage: node.randomness.stage, ..old.variables[*slot].clone() });
                *slot = variables.len() - 1;
            }
            nodes.push(node);
        }
        let relations = old.assumptions.iter_mut().chain(&mut old.conclusions);
        let sides = relations.flat_map(|Relation { left, right, .. }| [left, right]);
        let parameters =
            old.functions.iter_mut().flat_map(|function| &mut function.properties).map(|(_, id)| id);
        sides.chain(parameters).chain(roots).for_each(|id| _ = renumbered(id));
        old.names.retain_mut(|(_, id)| renumbered(id));
        Program { nodes, constants, variables, ..old }
    }

    fn push(&mut self, node: Node) -> NodeId {
        self.program.nodes.push(node);
        NodeId(self.program.nodes.len() - 1)
    }

    fn rational(&mut self, value: GmpFraction) -> Option<NodeId> {
        let exact = value.value()?.clone();
        if let Some(&id) = self.known_constants.get(&exact) {
            return Some(id);
        }
        let (op, randomness) = (Op::Constant(self.values.len()), Randomness::default());
        let id = self.push(Node { op, operands: Vec::new(), shape: Shape::Scalar, randomness });
        self.program.constants.push(Constant::from(&exact));
        self.values.push(value);
        self.known_constants.insert(exact, id);
        Some(id)
    }

    /// Another node that has the same value, and is defined at the same cases.
    fn simplified(&mut self, op: Op, operands: &[NodeId]) -> Option<NodeId> {
        let first = self.program[*operands.first()?].clone();
        let is_square = op == Op::Binary(Operator::Power) && self.as_integer(operands[1]) == Some(2);
        match (op, first.op) {
            (Op::Expectation, _) if first.randomness.stage == 0 => Some(operands[0]),
            (_, Op::Norm) if is_square => Some(self.node(Op::SquaredNorm, &first.operands)),
            (_, Op::DualNorm) if is_square => Some(self.node(Op::SquaredDualNorm, &first.operands)),
            _ => self.folded(op, operands).and_then(|value| self.rational(value)),
        }
    }

    fn folded(&self, op: Op, operands: &[NodeId]) -> Option<GmpFraction> {
        let values: Vec<&GmpFraction> = operands.iter().map(|&id| self.value(id)).collect::<Option<_>>()?;
        let value = match (op, values.as_slice()) {
            (Op::Binary(Operator::Power), [a, b])
                if b.to_f64().abs() * bits(a) as f64 > MAX_FOLDED_BITS as f64 =>
            {
                None?
            }
            (Op::Binary(operator), [a, b]) => operator.apply(*a, b),
            (Op::Negate, [a]) => -(*a).clone(),
            (Op::Abs, [a]) => a.abs(),
            (Op::Min, [a, b]) => Real::min(*a, b),
            (Op::Max, [a, b]) => Real::max(*a, b),
            _ => None?,
        };
        (op == Op::Negate || bits(&value) <= MAX_FOLDED_BITS).then_some(value)
    }
}

/// The length of the longer of numerator and denominator.
fn bits(value: &GmpFraction) -> u64 {
    value
        .value()
        .map_or(0, |value| value.numer().significant_bits().max(value.denom().significant_bits()).into())
}
