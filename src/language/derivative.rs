//! Derivatives of a claim's own functions, by the chain rule in reverse mode. A derivative is more nodes of the
//! same program, and it is undefined at a kink of `abs`, `min`, `max` or a norm.

use std::collections::{BTreeMap, BTreeSet};

use super::Operator::{Add, Divide, Multiply, Power, Subtract};
use super::builder::Builder;
use super::{Need, Node, NodeId, Op, Shape};

/// The operation that has no derivative in the language.
pub(super) struct NoDerivative(pub Op);

impl Builder {
    /// The derivative of the scalar `root` by `variable`, in the shape of the variable.
    pub(super) fn derivative(&mut self, root: NodeId, variable: NodeId) -> Result<NodeId, NoDerivative> {
        let mut varying = BTreeSet::from([variable]);
        for id in self.program.schedule(&[root]) {
            if self.program[id].operands.iter().any(|operand| varying.contains(operand)) {
                varying.insert(id);
            }
        }
        // The derivative of `root` by each node that is still to be passed on.
        let mut adjoints = BTreeMap::from([(root, self.integer(1))]);
        while let Some((id, adjoint)) = adjoints.pop_last() {
            if id == variable {
                return Ok(adjoint);
            }
            let Node { op, operands, .. } = self.program[id].clone();
            for (place, &operand) in operands.iter().enumerate().filter(|(_, id)| varying.contains(id)) {
                let (target, part) = match op {
                    // A mean cannot pass on a factor that is itself random, so its inside is done apart.
                    Op::Expectation | Op::Average(_) => {
                        (variable, self.through_mean(id, place, adjoint, variable)?)
                    }
                    _ => (operand, self.partial(id, place, adjoint).ok_or(NoDerivative(op))?),
                };
                let part = self.shaped_like(part, target);
                let total = adjoints.get(&target).map_or(part, |&earlier| self.binary(Add, earlier, part));
                adjoints.insert(target, total);
            }
        }
        let zero = self.integer(0);
        Ok(self.shaped_like(zero, variable))
    }

    fn through_mean(
        &mut self,
        mean: NodeId,
        place: usize,
        adjoint: NodeId,
        variable: NodeId,
    ) -> Result<NodeId, NoDerivative> {
        let Node { op, mut operands, shape, .. } = self.program[mean].clone();
        if shape == Shape::Vector || place + 1 < operands.len() {
            return Err(NoDerivative(Op::Expectation));
        }
        operands[place] = self.derivative(operands[place], variable)?;
        let inner = self.node(op, &operands);
        Ok(self.times(adjoint, inner))
    }

    /// `adjoint` times the derivative of a node by its operand at `place`.
    fn partial(&mut self, id: NodeId, place: usize, adjoint: NodeId) -> Option<NodeId> {
        let Node { op, operands, .. } = self.program[id].clone();
        let (own, other) = (operands[place], operands[operands.len() - 1 - place]);
        let [zero, one, two, minus_one] = [0, 1, 2, -1].map(|value| self.integer(value));
        let factor = match (op, place) {
            (Op::Binary(Add) | Op::Composite | Op::Sum | Op::Fill, _) | (Op::Binary(Subtract), 0) => one,
            (Op::Negate | Op::Binary(Subtract), _) => minus_one,
            (Op::Binary(Multiply) | Op::Dot, _) => other,
            (Op::Binary(Divide), 0) => self.binary(Divide, one, other),
            (Op::Binary(Divide), _) => {
                let quotient = self.binary(Divide, id, own);
                self.node(Op::Negate, &[quotient])
            }
            (Op::Binary(Power), 0) => {
                let lower = self.binary(Subtract, other, one);
                let power = if lower == one { own } else { self.binary(Power, own, lower) };
                self.times(other, power)
            }
            (Op::Binary(Power), _) => {
                let logarithm = self.node(Op::Log, &[other]);
                self.times(id, logarithm)
            }
            (Op::Abs, _) => self.binary(Divide, own, id),
            (Op::Sqrt, _) => {
                let twice = self.times(two, id);
                self.binary(Divide, one, twice)
            }
            (Op::Exp, _) => id,
            (Op::ExpM1, _) => self.node(Op::Exp, &[own]),
            // The maximum leaves the derivative undefined wherever the logarithm is.
            (Op::Log | Op::Log1p, _) => {
                let argument = if op == Op::Log { own } else { self.binary(Add, one, own) };
                let argument = self.node(Op::Max, &[argument, zero]);
                self.binary(Divide, one, argument)
            }
            (Op::Tanh, _) => {
                let square = self.binary(Power, id, two);
                self.binary(Subtract, one, square)
            }
            // One where the result is this operand, and zero where it is the other.
            (Op::Min | Op::Max, _) => {
                let [taken, gap] = [id, own].map(|side| self.binary(Subtract, side, other));
                self.binary(Divide, taken, gap)
            }
            (Op::Index(index), _) => {
                let index = self.integer(index as i64);
                self.node(Op::Unit, &[index])
            }
            (Op::Norm | Op::DualNorm | Op::SquaredNorm | Op::SquaredDualNorm, _) => {
                self.program.needs.insert(Need::EuclideanNorm);
                if matches!(op, Op::Norm | Op::DualNorm) {
                    self.binary(Divide, own, id)
                } else {
                    self.times(two, own)
                }
            }
            (Op::Coin, 0) => self.binary(Subtract, operands[1], operands[2]),
            (Op::Coin, 1) => operands[0],
            (Op::Coin, _) => self.binary(Subtract, one, operands[0]),
            (Op::Objective, _) => self.node(Op::Gradient, &operands),
            (Op::Omega, _) => self.node(Op::GradOmega, &operands),
            (Op::Divergence, 0) => {
                let [at_point, at_anchor] = [own, other].map(|point| self.node(Op::GradOmega, &[point]));
                self.binary(Subtract, at_point, at_anchor)
            }
            (Op::Value(function), 0) => self.node(Op::Slope(function), &operands),
            (
                Op::Constant(_)
                | Op::Variable(_)
                | Op::Dimension
                | Op::Ell
                | Op::Mu
                | Op::Drawn(_)
                | Op::Unit,
                _,
            )
            | (
                Op::Least | Op::Greatest | Op::Expectation | Op::Average(_) | Op::Regulariser | Op::Settled,
                _,
            )
            | (
                Op::Gradient | Op::GradOmega | Op::Divergence | Op::Step | Op::Envelope | Op::GradientMapping,
                _,
            )
            | (Op::Proximal | Op::ProxPoint | Op::Moreau | Op::Argmin | Op::Member(_) | Op::Value(_), _)
            | (Op::Slope(_) | Op::Resolvent(_) | Op::Minimiser(_), _) => return None,
        };
        Some(self.times(adjoint, factor))
    }

    /// A scalar stands beside every entry of a vector, so it collects the derivatives of them all.
    fn shaped_like(&mut self, part: NodeId, model: NodeId) -> NodeId {
        match (self.shape(part), self.shape(model)) {
            (Shape::Scalar, Shape::Vector) => self.node(Op::Fill, &[part]),
            (Shape::Vector, Shape::Scalar) => self.node(Op::Sum, &[part]),
            (Shape::Scalar, Shape::Scalar) | (Shape::Vector, Shape::Vector) => part,
        }
    }

    fn times(&mut self, left: NodeId, right: NodeId) -> NodeId {
        match [left, right].map(|id| self.as_integer(id) == Some(1)) {
            [true, _] => right,
            [_, true] => left,
            _ => self.binary(Multiply, left, right),
        }
    }
}
