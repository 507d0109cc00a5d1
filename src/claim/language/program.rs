//! A claim as a list of operations, in which names are resolved and each subexpression stands once.

use super::syntax::{Comparison, Operator};
use super::{Shape, Variable};
use crate::number::Constant;

/// A node's place in [`Program::nodes`]. Operands come before their users.
pub(crate) type NodeId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    /// An entry of [`Program::constants`].
    Constant(usize),
    /// An entry of [`Program::variables`].
    Variable(usize),
    Dimension,
    Ell,
    Mu,
    Negate,
    Binary(Operator),
    Index(usize),
    Abs,
    Sqrt,
    Exp,
    Log,
    Min,
    Max,
    Least,
    Greatest,
    Sum,
    Dot,
    Norm,
    DualNorm,
    /// `norm(v)^2`, which stays rational where the norm does not.
    SquaredNorm,
    SquaredDualNorm,
    Expectation,
    Objective,
    Gradient,
    Regulariser,
    /// Φ, from F and r.
    Composite,
    Omega,
    GradOmega,
    Divergence,
    /// A point moved exactly into the domain.
    Settled,
    Step,
    /// From x, the gradient and ρ.
    Envelope,
    GradientMapping,
    /// The prox point followed by the Moreau envelope, which one computation gives.
    Proximal,
    ProxPoint,
    Moreau,
}

impl Op {
    /// The shape of the result, given the widest among the operands.
    pub(super) fn shape(self, operands: Shape) -> Shape {
        use Op::*;
        match self {
            Negate | Binary(_) | Abs | Sqrt | Exp | Log | Min | Max | Expectation => operands,
            Gradient | GradOmega | Settled | Step | Proximal | ProxPoint => Shape::Vector,
            _ => Shape::Scalar,
        }
    }

    /// Whether the result may depend on ω.
    pub(crate) fn uses_omega(self) -> bool {
        matches!(self, Op::Omega | Op::GradOmega | Op::Divergence | Op::Step) || self.uses_objective()
    }

    /// Whether the operands' size is a fair measure of the result's, as in `norm(a - b) == 0`.
    pub(crate) fn keeps_magnitude(self) -> bool {
        self.is_norm()
            || matches!(
                self,
                Op::Abs | Op::Sum | Op::Dot | Op::Index(_) | Op::Least | Op::Greatest | Op::Expectation
            )
    }

    pub(crate) fn is_norm(self) -> bool {
        matches!(self, Op::Norm | Op::DualNorm | Op::SquaredNorm | Op::SquaredDualNorm)
    }

    pub(crate) fn uses_regulariser(self) -> bool {
        matches!(self, Op::Regulariser | Op::Step | Op::Envelope | Op::GradientMapping | Op::Proximal)
    }

    pub(crate) fn uses_objective(self) -> bool {
        matches!(self, Op::Objective | Op::Gradient | Op::Proximal | Op::Ell | Op::Mu)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub operands: Vec<NodeId>,
    pub shape: Shape,
    /// Whether it has a value for each outcome of the noise.
    pub is_random: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub nodes: Vec<Node>,
    pub constants: Vec<Constant>,
    pub variables: Vec<Variable>,
}

/// One link of a chain.
#[derive(Clone, Debug)]
pub(crate) struct Relation {
    pub left: NodeId,
    pub comparison: Comparison,
    pub right: NodeId,
    /// The two sides as written.
    pub texts: [String; 2],
}

impl Relation {
    /// The side that should be the lower, and the other.
    pub(crate) fn low_and_high(&self) -> (NodeId, NodeId) {
        let is_reversed = matches!(self.comparison, Comparison::AtLeast | Comparison::Greater);
        if is_reversed { (self.right, self.left) } else { (self.left, self.right) }
    }
}

/// A summand of an expression, up to its sign: a product of nodes, each with an exponent.
pub(crate) type Term = Vec<(NodeId, i32)>;

/// Multiplying out stops at this many terms.
const MAX_TERMS: usize = 16;

impl Program {
    pub(crate) fn uses(&self, test: impl Fn(Op) -> bool) -> bool {
        self.nodes.iter().any(|node| test(node.op))
    }

    /// Whether a case must have an ℓ: the prox point rests on one too.
    pub(crate) fn uses_ell(&self) -> bool {
        self.uses(|op| matches!(op, Op::Ell | Op::Proximal))
    }

    /// The nodes that `roots` need, in an order of evaluation.
    pub(crate) fn schedule(&self, roots: &[NodeId]) -> Vec<NodeId> {
        let mut needed = vec![false; self.nodes.len()];
        roots.iter().for_each(|&root| needed[root] = true);
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if needed[id] {
                node.operands.iter().for_each(|&operand| needed[operand] = true);
            }
        }
        (0..needed.len()).filter(|&id| needed[id]).collect()
    }

    /// The summands of both sides once products are multiplied out. `opens` names the further operations to
    /// look inside, as if they were sums of their operands.
    pub(crate) fn terms(&self, relation: &Relation, opens: fn(Op) -> bool) -> Vec<Term> {
        let raised = |terms: &[Term], power: i32| -> Vec<Term> {
            terms
                .iter()
                .map(|term| term.iter().map(|&(id, own)| (id, own.saturating_mul(power))).collect())
                .collect()
        };
        let product = |left: &[Term], right: &[Term]| -> Vec<Term> {
            left.iter().flat_map(|a| right.iter().map(move |b| [a.as_slice(), b].concat())).collect()
        };
        let mut terms: Vec<Vec<Term>> = vec![Vec::new(); self.nodes.len()];
        for id in self.schedule(&[relation.left, relation.right]) {
            let Node { op, operands, .. } = &self.nodes[id];
            let of = |operand: usize| terms[operands[operand]].as_slice();
            let expanded = match op {
                Op::Binary(Operator::Multiply) => product(of(0), of(1)),
                Op::Binary(Operator::Divide) => product(of(0), &[vec![(operands[1], -1)]]),
                Op::Binary(Operator::Add | Operator::Subtract) => [of(0), of(1)].concat(),
                Op::Negate => of(0).to_vec(),
                _ if !opens(*op) => Vec::new(),
                Op::Dot => product(of(0), of(1)),
                Op::SquaredNorm | Op::SquaredDualNorm => raised(of(0), 2),
                _ => (0..operands.len()).flat_map(of).cloned().collect(),
            };
            let is_bearable =
                expanded.len() <= MAX_TERMS && expanded.iter().all(|term| term.len() <= MAX_TERMS);
            terms[id] = if expanded.is_empty() || !is_bearable { vec![vec![(id, 1)]] } else { expanded };
        }
        [terms[relation.left].as_slice(), &terms[relation.right]].concat()
    }
}
