//! The summands of a relation, against which the search measures its slack.

use std::collections::HashMap;

use crate::claim::evaluate::{Evaluator, Place};
use crate::claim::scalar::Scalar;
use crate::language::{Node, NodeId, Op, Operator, Program, Relation};
use crate::number::{Real, vector};

/// A summand of an expression, up to its sign: a product of nodes, each with an exponent.
pub(super) type Term = Vec<(NodeId, i32)>;

/// Multiplying out stops at this many terms.
const MAX_TERMS: usize = 16;

/// Whether the operands' size is a fair measure of the result's, as in `norm(a - b) == 0`.
pub(super) fn keeps_magnitude(op: Op) -> bool {
    op.is_norm()
        || matches!(
            op,
            Op::Abs | Op::Sum | Op::Dot | Op::Index(_) | Op::Least | Op::Greatest | Op::Expectation
        )
}

/// The summands of each node of some relations, once products are multiplied out.
pub(super) struct Summands(HashMap<NodeId, Vec<Term>>);

impl Summands {
    /// Those of both sides.
    pub(super) fn of(&self, relation: &Relation) -> Vec<Term> {
        [self.0[&relation.left].as_slice(), &self.0[&relation.right]].concat()
    }

    /// `opens` names the further operations to look inside, as if they were sums of their operands.
    pub(super) fn new(program: &Program, relations: &[Relation], opens: fn(Op) -> bool) -> Self {
        let raised = |terms: &[Term], power: i32| -> Vec<Term> {
            terms
                .iter()
                .map(|term| term.iter().map(|&(id, own)| (id, own.saturating_mul(power))).collect())
                .collect()
        };
        let product = |left: &[Term], right: &[Term]| -> Vec<Term> {
            left.iter().flat_map(|a| right.iter().map(move |b| [a.as_slice(), b].concat())).collect()
        };
        let mut terms: HashMap<NodeId, Vec<Term>> = HashMap::new();
        for id in program.schedule_of(relations) {
            let Node { op, operands, .. } = &program[id];
            let of = |operand: usize| terms[&operands[operand]].as_slice();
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
            terms
                .insert(id, if expanded.is_empty() || !is_bearable { vec![vec![(id, 1)]] } else { expanded });
        }
        Self(terms)
    }
}

impl<R: Scalar> Evaluator<'_, R> {
    /// The magnitude of a term at `place`. A factor that has no such place counts with its largest entry.
    pub(super) fn size<S: Real>(&self, term: &Term, place: Place, magnitude: impl Fn(&R) -> S) -> S {
        let factor = |&(id, exponent): &(NodeId, i32)| {
            let is_settled = self.program()[id].randomness.stage <= place.scenario.stage;
            let values = if is_settled { self.at(id, &place.scenario) } else { self.values(id) };
            let size = match place.entry.filter(|_| is_settled).and_then(|entry| values.get(entry)) {
                Some(value) => magnitude(value),
                None => vector::max(values.iter().map(&magnitude)),
            };
            if exponent == 1 { size } else { size.powi(exponent) }
        };
        term.iter().map(factor).reduce(|product, factor| product * factor).unwrap_or_else(S::one)
    }
}
