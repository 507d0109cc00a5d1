//! Irrational constants, such as Nesterov's momentum, read as a short decimal and a small unknown error.
//!
//! If c lies within r of m, then c·v = m·v + r·e for a vector e with ‖e‖ ≤ ‖v‖. So every coefficient stays rational,
//! however many roots are nested. This gives up the algebra of the roots, and with it any bound that has no slack.

use rug::Rational;

use super::{Atom, Basis, Form, Model, Premise, Sense, Side, Source, Value, Vector};
use crate::language::{NodeId, Op, Operator, Shape};
use crate::number::{Elementary, Enclosure, Exact, Real};
use crate::prove::algebra::Ratio;
use crate::sdp::rounded;

const DIGITS: i32 = 11;
const BITS: u32 = 256;

/// The value of a scalar node: a function of the symbols, times a constant that may be irrational.
#[derive(Clone, Debug)]
pub(crate) struct Multiple {
    factor: Ratio,
    constant: Exact,
}

impl Multiple {
    /// The middle and the radius of an interval that certainly holds the constant.
    fn interval(&self) -> Option<[Ratio; 2]> {
        let middle = rounded(&self.constant.nearby_rational()?, DIGITS);
        let radius = rounded(&(middle.clone().abs() * Rational::from((1, 10_i64.pow(DIGITS as u32 - 1)))), 1);
        let error = (self.constant.clone() - Exact::new(middle.clone(), BITS)).abs();
        (radius > 0 && error.is_at_most(&Exact::new(radius.clone(), BITS)))
            .then(|| [middle.into(), radius.into()])
    }
}

impl Model {
    fn multiple(&self, id: NodeId) -> Option<Multiple> {
        let plain = || {
            let factor = self.values[id.0].as_scalar()?;
            Some(match factor.as_number() {
                Some(number) => Multiple { constant: Exact::new(number.clone(), BITS), factor: 1.into() },
                None => Multiple { factor, constant: Exact::one() },
            })
        };
        self.irrationals.get(&id).cloned().or_else(plain)
    }

    /// The value of a node that makes or uses an irrational constant. `None` leaves it to the usual translation.
    pub(super) fn enclose(&mut self, id: NodeId) -> Option<Value> {
        let node = self.program[id].clone();
        if let Some(multiple) = self.combined(id).filter(|_| node.shape == Shape::Scalar) {
            if let Some(number) = multiple.constant.as_rational() {
                return Some(Value::Scalar((multiple.factor * number.clone().into()).into()));
            }
            let value = self.times_size(id, &multiple, Form::of(Atom::One))?;
            self.0.irrationals.insert(id, multiple);
            return Some(Value::Scalar(value));
        }
        let irrational = |id: &NodeId| self.irrationals.get(id).cloned();
        let (multiple, other) = match (node.op, &node.operands[..]) {
            (Op::Binary(Operator::Multiply), [a, b]) => {
                irrational(a).zip(Some(*b)).or(irrational(b).zip(Some(*a)))?
            }
            (Op::Binary(Operator::Divide), [a, b]) => {
                let Multiple { factor, constant } = irrational(b)?;
                (Multiple { factor: Ratio::from(1).over(&factor)?, constant: constant.recip() }, *a)
            }
            // Without a regulariser, a step depends on η and g through their product alone.
            (Op::Step, [from, direction, eta]) if self.scope.unregularised => {
                let Multiple { factor, constant } =
                    irrational(eta).filter(|eta| eta.constant.is_positive())?;
                let (from, direction) = (self.vector(*from)?, self.vector(*direction)?);
                let direction = self.times_vector(id, &Multiple { factor: 1.into(), constant }, direction)?;
                self.know(factor.clone(), Sense::Nonnegative, Source::Defined(id));
                let from = self.point(&from);
                let step = self.step(from, direction, factor);
                return Some(Value::Vector(self.points[self.steps[step].to.0].vector.clone()));
            }
            _ => return None,
        };
        if node.shape == Shape::Vector {
            return self.times_vector(id, &multiple, self.vector(other)?).map(Value::Vector);
        }
        let (factor, square) = self.as_square(other)?;
        self.times_size(id, &Multiple { factor: factor * multiple.factor, ..multiple }, square)
            .map(Value::Scalar)
    }

    /// A scalar operation on multiples, if it makes or uses an irrational one, and gives a multiple again.
    fn combined(&self, id: NodeId) -> Option<Multiple> {
        let node = &self.program[id];
        let is_rational = matches!(
            node.op,
            Op::Negate
                | Op::Binary(Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide)
        );
        if is_rational && !node.operands.iter().any(|operand| self.irrationals.contains_key(operand)) {
            return None;
        }
        let operands: Vec<Multiple> =
            node.operands.iter().map(|&operand| self.multiple(operand)).collect::<Option<_>>()?;
        let factor = match (node.op, &operands[..]) {
            (Op::Negate, [a]) => a.factor.clone(),
            (Op::Binary(Operator::Multiply), [a, b]) => &a.factor * &b.factor,
            (Op::Binary(Operator::Divide), [a, b]) => a.factor.over(&b.factor)?,
            _ => operands.iter().all(|operand| operand.factor == 1.into()).then(|| 1.into())?,
        };
        let constant = match (node.op, &operands[..]) {
            (Op::Negate, [a]) => -a.constant.clone(),
            (Op::Binary(operator), [a, b]) => operator.apply(&a.constant, &b.constant),
            (Op::Sqrt, [a]) => a.constant.sqrt(),
            (Op::Exp, [a]) => a.constant.exp(),
            (Op::Log, [a]) => a.constant.ln(),
            (Op::Abs, [a]) => a.constant.abs(),
            (Op::Min, [a, b]) => Real::min(&a.constant, &b.constant),
            (Op::Max, [a, b]) => Real::max(&a.constant, &b.constant),
            _ => return None,
        };
        constant.is_known().then_some(Multiple { factor, constant })
    }

    /// A node as a function of the symbols times a squared norm.
    fn as_square(&self, id: NodeId) -> Option<(Ratio, Form)> {
        let scaled = |square: &NodeId, factor: Option<Ratio>| {
            let factor = factor?;
            self.as_square(*square).map(|(own, square)| (own * factor, square))
        };
        let plain = |id: &NodeId| self.values[id.0].as_scalar();
        match (self.program[id].op, &self.program[id].operands[..]) {
            (Op::SquaredNorm | Op::SquaredDualNorm, _) => Some((1.into(), self.form(id)?)),
            (Op::Binary(Operator::Multiply), [a, b]) => scaled(a, plain(b)).or_else(|| scaled(b, plain(a))),
            (Op::Binary(Operator::Divide), [a, b]) => {
                scaled(a, plain(b).and_then(|below| Ratio::from(1).over(&below)))
            }
            _ => None,
        }
    }

    fn bound_error(&mut self, id: NodeId, bound: Form) {
        self.0.errors.insert(id);
        self.know(bound, Sense::Nonnegative, Source::Meaning(id));
    }

    /// The node whose error a premise bounds, if it does.
    pub(crate) fn error_of(&self, premise: &Premise) -> Option<NodeId> {
        if let Source::Meaning(id) = premise.source { self.errors.contains(&id).then_some(id) } else { None }
    }

    /// The multiple of a form that is never negative. The error is an atom of this node, of at most that size.
    fn times_size(&mut self, id: NodeId, multiple: &Multiple, size: Form) -> Option<Form> {
        let ([middle, radius], error) = (multiple.interval()?, Form::of(Atom::Node(id)));
        for bound in [size.clone() - error.clone(), size.clone() + error.clone()] {
            self.bound_error(id, bound);
        }
        Some((size * &middle + error * &radius) * &multiple.factor)
    }

    /// Likewise, of a vector.
    fn times_vector(&mut self, id: NodeId, multiple: &Multiple, vector: Vector) -> Option<Vector> {
        let ([middle, radius], error) = (multiple.interval()?, Vector::of(Basis::Node(id)));
        if vector.is_zero() {
            return Some(vector);
        }
        let bound = self.squared_norm(Side::Primal, &vector) - self.squared_norm(Side::Primal, &error);
        self.bound_error(id, bound);
        Some((vector * &middle + error * &radius) * &multiple.factor)
    }
}
