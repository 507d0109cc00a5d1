//! Arithmetic on the values of nodes. What is not linear in the atoms, or not rational in the symbols, becomes a
//! new symbol with premises that say what it is.

use rug::Rational;

use super::translate::MAX_COEFFICIENT;
use super::{Atom, Choice, Form, Model, Sense, Side, Source, Symbol, Value, Vector};
use crate::language::{NodeId, Op, Operator, Shape};
use crate::prove::Obstacle;
use crate::prove::algebra::Ratio;

/// The highest root that a fractional power may be.
const MAX_ROOT: u32 = 8;

impl Model {
    pub(crate) fn is_certain(&self, form: &Form) -> bool {
        !form.keys().any(|atom| self.is_random(atom))
    }

    /// The value of a scalar node as a coefficient, unless it is random.
    pub(super) fn coefficient(&mut self, id: NodeId) -> Option<Ratio> {
        let form = self.form(id).filter(|form| self.is_certain(form))?;
        Some(form.as_scalar().unwrap_or_else(|| {
            let symbol = self.symbol(Symbol::Node(id));
            self.know(Form::from(symbol.clone()) - form, Sense::Zero, Source::Meaning(id));
            if matches!(self.program[id].op, Op::SquaredNorm | Op::SquaredDualNorm | Op::Divergence) {
                self.know(symbol.clone(), Sense::Nonnegative, Source::Meaning(id));
            }
            symbol
        }))
    }

    /// A sum, a product, a quotient or the mean over a coin, as a combination of its operands.
    pub(super) fn arithmetic(&mut self, id: NodeId) -> Option<Value> {
        let (node, one) = (self.program[id].clone(), Ratio::from(1));
        let terms = match (node.op, &node.operands[..]) {
            (Op::Negate, &[a]) => vec![(a, -one)],
            (Op::Binary(Operator::Add), &[a, b]) => vec![(a, one.clone()), (b, one)],
            (Op::Binary(Operator::Subtract), &[a, b]) => vec![(a, one.clone()), (b, -one)],
            (Op::Binary(Operator::Multiply), &[a, b]) => {
                let is_plain = |id| self.form(id).is_some_and(|form| form.as_scalar().is_some());
                let [a, b] = if is_plain(b) { [b, a] } else { [a, b] };
                let with = |model: &mut Self, factor, rest| Some(vec![(rest, model.coefficient(factor)?)]);
                with(self, a, b).or_else(|| with(self, b, a))?
            }
            (Op::Binary(Operator::Divide), &[a, b]) => {
                let divisor = self.coefficient(b)?;
                self.know(divisor.clone(), Sense::Nonzero, Source::Defined(id));
                // A quotient of atoms is likely to be a step size, and so a coefficient in the end.
                if self.values[b.0].as_scalar().is_none()
                    && let Some(dividend) = self.coefficient(a)
                {
                    return Some(Value::Scalar(dividend.over(&divisor)?.into()));
                }
                vec![(a, one.over(&divisor)?)]
            }
            (Op::Coin, &[t, a, b]) => {
                let heads = self.coefficient(t)?;
                let terms = vec![(a, heads.clone()), (b, one - heads)];
                for (_, chance) in &terms {
                    self.know(chance.clone(), Sense::Nonnegative, Source::Defined(id));
                }
                terms
            }
            _ => return None,
        };
        let mut terms = terms.into_iter();
        match node.shape {
            Shape::Scalar => terms
                .try_fold(Form::default(), |sum, (id, by)| Some(sum + self.form(id)? * &by))
                .map(Value::Scalar),
            Shape::Vector => terms
                .try_fold(Vector::default(), |sum, (id, by)| Some(sum + self.vector(id)? * &by))
                .map(Value::Vector),
        }
    }

    /// A power with a rational exponent. A fractional one is defined only for a base that is not negative.
    pub(super) fn power(&mut self, id: NodeId) -> Result<Option<Form>, Obstacle> {
        let operands = self.program[id].operands.clone();
        let exponent = self.form(operands[1]).and_then(|form| form.as_scalar()?.as_number().cloned());
        let root =
            exponent.as_ref().and_then(|exponent| exponent.denom().to_u32()).filter(|&root| root <= MAX_ROOT);
        let (Some(exponent), Some(root)) = (exponent, root) else { return Ok(None) };
        if exponent == 1 {
            return Ok(self.form(operands[0]));
        }
        let Some(base) = self.coefficient(operands[0]) else { return Ok(None) };
        let raised = |base: &Ratio, times: Option<u32>| {
            let times =
                times.filter(|&times| times as usize <= 64 * MAX_COEFFICIENT).ok_or(Obstacle::TooLarge)?;
            let next = |power: Ratio, _| Some(&power * base).filter(|next| next.size() <= MAX_COEFFICIENT);
            (0..times).try_fold(Ratio::from(1), next).ok_or(Obstacle::TooLarge)
        };
        let mut power = raised(&base, exponent.numer().as_abs().to_u32())?;
        if exponent.is_negative() {
            self.know(base.clone(), Sense::Nonzero, Source::Defined(id));
            power = Ratio::from(1).over(&power).ok_or(Obstacle::Vacuous)?;
        }
        if root == 1 {
            return Ok(Some(power.into()));
        }
        let value = self.symbol(Symbol::Node(id));
        self.know(base, Sense::Nonnegative, Source::Defined(id));
        self.know(value.clone(), Sense::Nonnegative, Source::Meaning(id));
        self.know(raised(&value, Some(root))? - power, Sense::Zero, Source::Meaning(id));
        Ok(Some(value.into()))
    }

    /// `abs`, `min` or `max`.
    pub(super) fn extreme(&mut self, id: NodeId) -> Option<Form> {
        let (op, operands) = (self.program[id].op, self.program[id].operands.clone());
        let first = self.form(operands[0])?;
        let options = [first.clone(), if op == Op::Abs { -first } else { self.form(operands[1])? }];
        let is_plain = options.iter().all(|option| option.as_scalar().is_some());
        let value = if is_plain { self.symbol(Symbol::Node(id)).into() } else { Form::of(Atom::Node(id)) };
        let bounds = options.map(|option| {
            let gap = if op == Op::Min { option - value.clone() } else { value.clone() - option };
            self.know(gap, Sense::Nonnegative, Source::Meaning(id))
        });
        if self.is_certain(&value) {
            self.0.choices.push(Choice { node: id, bounds });
        }
        Some(value)
    }

    /// `sqrt`, `exp` or `log`.
    pub(super) fn elementary(&mut self, id: NodeId) -> Option<Ratio> {
        let (op, operand, one) = (self.program[id].op, self.program[id].operands[0], Ratio::from(1));
        let (defined, meaning) = (Source::Defined(id), Source::Meaning(id));
        if op == Op::Sqrt {
            let square = self.form(operand).filter(|form| self.is_certain(form))?;
            if let Some(root) = square.as_scalar().and_then(|square| rational_root(square.as_number()?)) {
                return Some(root.into());
            }
            let root = self.symbol(Symbol::Node(id));
            self.know(square.clone(), Sense::Nonnegative, defined);
            self.know(root.clone(), Sense::Nonnegative, meaning);
            if let Some(multiple) = square.as_scalar().and_then(|square| self.multiple_of_a_root(&square)) {
                self.know(&root - &multiple, Sense::Zero, meaning);
            }
            self.know(Form::from(root.squared()) - square, Sense::Zero, meaning);
            return Some(root);
        }
        let argument = self.coefficient(operand)?;
        let value = self.symbol(Symbol::Node(id));
        // Both are e = exp(a), which lies above its tangent at 0; so does exp(−a), whence e(1 − a) ≤ 1.
        let (e, a) = if op == Op::Exp { (&value, &argument) } else { (&argument, &value) };
        self.know(e.clone(), Sense::Positive, if op == Op::Exp { meaning } else { defined });
        self.know(e - &(&one + a), Sense::Nonnegative, meaning);
        self.know(&one - &(e * &(&one - a)), Sense::Nonnegative, meaning);
        Some(value)
    }

    /// The root of `square` as a rational multiple of an earlier root, as √6 is 3·√(2/3).
    fn multiple_of_a_root(&self, square: &Ratio) -> Option<Ratio> {
        let mut roots = self.program.nodes.iter().zip(&self.values).filter(|(node, _)| node.op == Op::Sqrt);
        roots.find_map(|(node, root)| {
            let quotient = square.over(&self.values[node.operands[0].0].as_scalar()?)?;
            Some(root.as_scalar()? * rational_root(quotient.as_number()?)?.into())
        })
    }

    /// The norm of a vector as a coefficient, unless it is random.
    pub(super) fn new_length(&mut self, side: Side, vector: Vector) -> Option<Ratio> {
        if self.stage_of_vector(&vector) > 0 {
            return None;
        }
        Some(self.length(side, &vector).unwrap_or_else(|| {
            let (square, source) = (self.squared_norm(side, &vector), Source::Length(self.symbols.len()));
            let length = self.symbol(Symbol::Length(side, vector));
            self.know(length.clone(), Sense::Nonnegative, source);
            self.know(Form::from(length.squared()) - square, Sense::Zero, source);
            length
        }))
    }
}

fn rational_root(square: &Rational) -> Option<Rational> {
    let root = |part: &rug::Integer| part.is_perfect_square().then(|| part.clone().sqrt());
    Some((root(square.numer())?, root(square.denom())?).into())
}
