//! Turns assumptions into premises, and conclusions into goals.

use super::{Form, Goal, Model, Part, Sense, Side, Source, Vector};
use crate::language::{Comparison, NodeId, Op, Operator, Relation};
use crate::prove::Obstacle;
use crate::prove::algebra::Ratio;

impl Model {
    /// An assumption that is about entries one by one is left out, which only makes the theorem stronger.
    pub(super) fn read_assumptions(&mut self) {
        for (index, relation) in self.program.clone().assumptions.iter().enumerate() {
            let sense = match relation.comparison {
                Comparison::AtMost | Comparison::AtLeast => Sense::Nonnegative,
                Comparison::Less | Comparison::Greater => Sense::Positive,
                Comparison::Equal => Sense::Zero,
            };
            let (low, high) = relation.low_and_high();
            if let Some((low, high)) = self.form(low).zip(self.form(high)) {
                if let Some(squares) = self.squares(relation) {
                    self.know(high.clone(), Sense::Nonnegative, Source::AssumptionSign(index));
                    self.know(squares, sense, Source::AssumptionSquared(index));
                }
                self.know(high - low, sense, Source::Assumption(index));
            } else if let Some(difference) = self.vector_equation(relation) {
                self.0.equations.push((index, difference));
            }
        }
    }

    pub(super) fn read_conclusions(&mut self) -> Result<(), Obstacle> {
        for (conclusion, relation) in self.program.clone().conclusions.iter().enumerate() {
            let (low, high) = relation.low_and_high();
            let parts = if let Some((low, high)) = self.form(low).zip(self.form(high)) {
                match self.squares(relation) {
                    _ if relation.comparison == Comparison::Equal => {
                        vec![(Part::Difference, high.clone() - low.clone()), (Part::Converse, low - high)]
                    }
                    Some(squares) => vec![(Part::Sign, high), (Part::Squares, squares)],
                    None => vec![(Part::Difference, high - low)],
                }
            } else {
                let entries = || Obstacle::Unknown("the entries of a vector".to_owned());
                vec![(
                    Part::Distance,
                    -self.squared_norm(Side::Primal, &self.vector_equation(relation).ok_or_else(entries)?),
                )]
            };
            self.0.goals.extend(parts.into_iter().map(|(part, form)| Goal {
                form,
                is_strict: relation.comparison.is_strict() && part != Part::Sign,
                conclusion,
                part,
            }));
        }
        Ok(())
    }

    /// Right minus left, if the relation says that two vectors are equal.
    fn vector_equation(&self, relation: &Relation) -> Option<Vector> {
        let difference = self.vector(relation.right)? - self.vector(relation.left)?;
        (relation.comparison == Comparison::Equal).then_some(difference)
    }

    /// Whether a node is a norm, or the root of something with atoms: it is not negative, and its square is linear.
    fn is_length(&self, id: NodeId) -> bool {
        let node = &self.program[id];
        let has_atoms = || self.form(node.operands[0]).is_some_and(|square| square.as_scalar().is_none());
        matches!(node.op, Op::Norm | Op::DualNorm) || (node.op == Op::Sqrt && has_atoms())
    }

    /// The square of the high side minus that of the low side, if the low side is a length.
    fn squares(&self, relation: &Relation) -> Option<Form> {
        let (low, high) = relation.low_and_high();
        self.is_length(low).then(|| Some(self.square(high)? - self.square(low)?))?
    }

    /// The square of a scalar node, with the atoms of each norm in the place of its symbol's square.
    fn square(&self, id: NodeId) -> Option<Form> {
        let (op, operands) = (self.program[id].op, &self.program[id].operands[..]);
        let plain = |id: NodeId| Some(self.form(id)?.as_scalar()?.squared());
        let scaled = |id: NodeId, factor: Option<Ratio>| {
            Some(self.square(id).filter(|square| square.as_scalar().is_none())? * &factor?)
        };
        let linear = match (op, operands) {
            (Op::Norm, &[of]) => Some(self.squared_norm(Side::Primal, &self.vector(of)?)),
            (Op::DualNorm, &[of]) => Some(self.squared_norm(Side::Dual, &self.vector(of)?)),
            (Op::Sqrt, &[of]) => self.form(of),
            (Op::Binary(Operator::Multiply), &[a, b]) => scaled(b, plain(a)).or_else(|| scaled(a, plain(b))),
            (Op::Binary(Operator::Divide), &[a, b]) => {
                scaled(a, plain(b).and_then(|below| Ratio::from(1).over(&below)))
            }
            _ => None,
        };
        linear.or_else(|| plain(id).map(Form::from))
    }
}
