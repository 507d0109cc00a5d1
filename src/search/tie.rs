//! Strict comparisons whose sides seem equal.

use super::space::SearchSpace;
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::language::{NodeId, Op, Relation};
use crate::number::{Enclosure, Exact, Real};

/// Whether the assumptions hold and the sides of a `<` or `>` agree to 10⁻³⁰⁰, although every value is within
/// 10^±30. They are then all but certainly equal, which would break the claim, and no enclosure can show it.
pub(super) fn is_strict_tie(space: &SearchSpace, inputs: &Inputs<Exact>) -> bool {
    let program = &space.program;
    if !program.conclusions.iter().any(|relation| relation.comparison.is_strict()) {
        return false;
    }
    let (inputs, mut evaluator) =
        (inputs.map(|value| value.with_precision(2048)), Evaluator::new(program, None));
    let nodes: Vec<NodeId> = (0..program.nodes.len()).map(NodeId).collect();
    if evaluator.run(&nodes, &inputs).is_err() {
        return false;
    }
    let is_moderate = |value: &Exact| {
        value.sign().is_none_or(|sign| sign.is_eq() || value.to_f64().abs().log10().abs() < 30.0)
    };
    let holds = |own: &Relation| {
        evaluator.pairs(own.left, own.right).all(|(_, a, b)| evaluator.holds(own, a, b) == Some(true))
    };
    let is_tied = |own: &Relation| {
        let mut pairs = evaluator.pairs(own.left, own.right);
        pairs.any(|(_, a, b)| {
            evaluator.holds(own, a, b).is_none() && (a.clone() - b).width().to_f64() < 1e-300
        })
    };
    // These two hide an exponential, which no node shows.
    let saturating = program.nodes.iter().filter(|node| matches!(node.op, Op::Tanh | Op::ExpM1));
    saturating.flat_map(|node| evaluator.values(node.operands[0])).all(|value| value.to_f64().abs() < 30.0)
        && nodes.iter().flat_map(|&id| evaluator.values(id)).all(is_moderate)
        && program.assumptions.iter().all(holds)
        && program.conclusions.iter().filter(|own| own.comparison.is_strict()).any(is_tied)
}
