//! The meaning of a claim at one horizon: typed operations, in which names are resolved, sums and recurrences
//! are written out, and each subexpression stands once.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Index;

use super::{Function, Op, Shape, Sort, Variable};
use crate::number::Constant;

/// A node's place in [`Program::nodes`]. Operands come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub usize);

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub op: Op,
    pub operands: Vec<NodeId>,
    pub shape: Shape,
    pub randomness: Randomness,
}

/// The random choices on which a value depends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Randomness {
    /// The latest [stage](Variable::stage) of noise, or 0 for none. It may depend on all earlier ones too.
    pub stage: usize,
    /// Bit k is set if it depends on [`Op::Drawn`] of level k.
    pub draws: u8,
}

impl Randomness {
    pub(crate) fn is_certain(self) -> bool {
        self == Self::default()
    }

    pub(crate) fn with(self, other: Self) -> Self {
        Self { stage: self.stage.max(other.stage), draws: self.draws | other.draws }
    }
}

/// `<= >= < > ==`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    AtMost,
    AtLeast,
    Less,
    Greater,
    Equal,
}

impl Comparison {
    /// Whether equal sides fail it.
    pub(crate) fn is_strict(self) -> bool {
        matches!(self, Self::Less | Self::Greater)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::AtMost => "<=",
            Self::AtLeast => ">=",
            Self::Less => "<",
            Self::Greater => ">",
            Self::Equal => "==",
        })
    }
}

/// One comparison, about every entry of a vector and every outcome of the noise.
#[derive(Clone, Debug)]
pub(crate) struct Relation {
    pub left: NodeId,
    pub comparison: Comparison,
    pub right: NodeId,
    /// Which link of the written chain it comes from; `all` makes many relations of one link.
    pub link: usize,
    /// The two sides as written.
    pub texts: [String; 2],
    /// The counters of the `all` around it, as in `k = 3`; otherwise empty.
    pub counters: String,
}

impl Relation {
    /// The side that should be the lower, and the other.
    pub(crate) fn low_and_high(&self) -> (NodeId, NodeId) {
        let is_reversed = matches!(self.comparison, Comparison::AtLeast | Comparison::Greater);
        if is_reversed { (self.right, self.left) } else { (self.left, self.right) }
    }
}

/// What a setting must be for a program to have a meaning in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    /// It declares a function or an operator.
    EuclideanGeometry,
    /// It differentiates a norm.
    EuclideanNorm,
    /// It says `argmin(F)` for `argmin(Phi)`.
    NoRegulariser,
}

/// For all values of the variables, the functions and F: if the assumptions hold and every node is defined, then
/// the conclusions hold. Every node, constant, variable and function in it is used.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub nodes: Vec<Node>,
    pub constants: Vec<Constant>,
    /// In the order of their first use.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub assumptions: Vec<Relation>,
    pub conclusions: Vec<Relation>,
    /// The value of each declared integer, which the nodes hold as a constant.
    pub horizon: Vec<(String, i64)>,
    /// The values that `let` names, such as `next` or `p(3)`. They are for display alone.
    pub names: Vec<(String, NodeId)>,
    pub needs: BTreeSet<Need>,
    /// Every name of `vars`, used or not. A case cannot bind anything else by one of these.
    pub declared: BTreeSet<String>,
}

impl Index<NodeId> for Program {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.0]
    }
}

impl Program {
    pub(crate) fn uses(&self, test: impl Fn(Op) -> bool) -> bool {
        self.nodes.iter().any(|node| test(node.op))
    }

    /// Whether a case must have an ℓ: the prox point rests on one too.
    pub(crate) fn uses_ell(&self) -> bool {
        self.uses(|op| matches!(op, Op::Ell | Op::Proximal))
    }

    pub(crate) fn has(&self, sort: Sort) -> bool {
        self.variables.iter().any(|variable| variable.sort == sort)
    }

    /// Whether a conclusion is an `==`.
    pub(crate) fn has_equality(&self) -> bool {
        self.conclusions.iter().any(|relation| relation.comparison == Comparison::Equal)
    }

    /// For each node, whether it depends on scalars alone.
    pub(crate) fn scalar_nodes(&self) -> Vec<bool> {
        let mut are_scalar = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let is_own = node.shape == Shape::Scalar
                && !matches!(node.op, Op::Dimension | Op::Member(_) | Op::Drawn(_));
            are_scalar.push(is_own && node.operands.iter().all(|operand| are_scalar[operand.0]));
        }
        are_scalar
    }

    /// The levels of the tree of noise.
    pub(crate) fn stages(&self) -> usize {
        self.variables.iter().map(|variable| variable.stage).max().unwrap_or(0)
    }

    /// The value of a node that is a number. Rational arithmetic on numbers is already carried out.
    pub(crate) fn constant(&self, id: NodeId) -> Option<&Constant> {
        if let Op::Constant(slot) = self[id].op { Some(&self.constants[slot]) } else { None }
    }

    /// The least dimension in which every index exists.
    pub(crate) fn least_dim(&self) -> usize {
        let index = |node: &Node| {
            if let Op::Index(index) = node.op {
                return Some(index);
            }
            let operand = node.operands.first().filter(|_| node.op == Op::Unit)?;
            Some(self.constant(*operand)?.nearest() as usize)
        };
        self.nodes.iter().filter_map(index).max().map_or(1, |index| index + 1)
    }

    /// The nodes that `roots` need, in an order of evaluation.
    pub(crate) fn schedule(&self, roots: &[NodeId]) -> Vec<NodeId> {
        let (mut pending, mut schedule): (BTreeSet<NodeId>, _) =
            (roots.iter().copied().collect(), Vec::new());
        while let Some(id) = pending.pop_last() {
            pending.extend(&self[id].operands);
            schedule.push(id);
        }
        schedule.reverse();
        schedule
    }

    /// The nodes that the sides of `relations` need.
    pub(crate) fn schedule_of(&self, relations: &[Relation]) -> Vec<NodeId> {
        self.schedule(
            &relations.iter().flat_map(|relation| [relation.left, relation.right]).collect::<Vec<_>>(),
        )
    }
}
