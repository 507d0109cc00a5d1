//! Proves that each node of the program has the value that the model gives it.

use super::equation::{Equation, Signed};
use super::{Replay, Result, unsupported};
use crate::language::Shape::{self, Scalar};
use crate::language::{NodeId, Op, Operator};
use crate::prove::algebra::Ratio;
use crate::prove::coq::nodes::{function, variable};
use crate::prove::coq::statement::of_sort;
use crate::prove::coq::term::Term;
use crate::prove::model::{Atom, Basis, Form, Map, PointId, Sense, Side, Symbol, Value, Vector};

/// The characters beyond which a shared value is collected once, and not at each use.
const LONG: usize = 200;

impl Replay<'_> {
    pub(super) fn read_nodes(&mut self) -> Result<()> {
        for id in (0..self.model.program.nodes.len()).map(NodeId) {
            let equation = self.translate(id)?.written_as(self.statement.nodes[id].clone());
            let is_long = self.statement.nodes.is_shared(id) && equation.term.len() > LONG;
            self.values.push(equation);
            if is_long {
                self.settled(id)?;
            }
        }
        Ok(())
    }

    pub(super) fn node(&self, id: NodeId) -> Equation {
        self.values[id.0].clone()
    }

    /// A node, with its value written just as the model has it.
    pub(super) fn settled(&mut self, id: NodeId) -> Result<Equation> {
        let term = match &self.model.values[id.0] {
            Value::Scalar(form) => self.form(form)?,
            Value::Vector(vector) => self.vector(vector)?,
            Value::Proximal(_) | Value::Unread => return Ok(self.node(id)),
        };
        let settled = self.script.rearrange(self.values[id.0].clone(), term);
        self.values[id.0] = settled.clone();
        Ok(settled)
    }

    pub(super) fn form_of(&self, id: NodeId) -> Result<Form> {
        if let Value::Scalar(form) = &self.model.values[id.0] {
            Ok(form.clone())
        } else {
            unsupported("this scalar")
        }
    }

    /// A node as a vector, for which the scalar zero may stand.
    pub(super) fn vector_of(&self, id: NodeId) -> (Equation, Vector) {
        match &self.model.values[id.0] {
            Value::Vector(vector) => (self.node(id), vector.clone()),
            _ => (Equation::congruent(&[self.node(id)], |zero| zero[0].clone().filled()), Vector::default()),
        }
    }

    /// The symbol that stands for a node, if one does.
    pub(super) fn symbol_of(&self, id: NodeId) -> Option<Ratio> {
        self.model.symbols.iter().position(|symbol| *symbol == Symbol::Node(id)).map(Ratio::symbol)
    }

    /// A scalar node as a rational function of the symbols.
    pub(super) fn coefficient(&mut self, id: NodeId) -> Result<(Equation, Ratio)> {
        match (self.form_of(id)?.as_scalar(), self.symbol_of(id)) {
            (Some(ratio), _) => Ok((self.settled(id)?, ratio)),
            (None, Some(symbol)) => {
                Ok((Equation::from(self.ratio(&symbol)?).written_as(self.node(id).written), symbol))
            }
            (None, None) => unsupported("this coefficient"),
        }
    }

    /// A node as a point.
    pub(super) fn point_of(&mut self, id: NodeId) -> Result<(Equation, PointId)> {
        let Some(point) = self.model.find_point(&self.vector_of(id).1) else {
            return unsupported("this point");
        };
        Ok((Equation { term: self.point(point)?, ..self.settled(id)? }, point))
    }

    /// A scalar of the statement, with the number that `set` gives it.
    fn fixed(&mut self, name: &str, value: Option<&Ratio>) -> Result<Equation> {
        let Some(value) = value else { return unsupported("this constant") };
        let (written, term) = (Term::name(name, Scalar), self.ratio(value)?);
        Ok(Equation { proof: (written != term).then(|| format!("Fixed_{name}")), written, term })
    }

    pub(super) fn ell(&mut self) -> Result<Equation> {
        self.fixed("ell", self.model.ell.as_ref())
    }

    pub(super) fn mu(&mut self) -> Result<Equation> {
        self.fixed("mu", self.model.mu.as_ref())
    }

    /// The hypothesis that a node is defined.
    pub(super) fn defined(&self, id: NodeId) -> Result<String> {
        let hypothesis = self.statement.nodes.condition(id).and_then(|text| self.statement.hypothesis(&text));
        hypothesis.map_or_else(|| unsupported("this condition"), Ok)
    }

    /// The sign that `id` needs of its argument `operand`: by that argument's form, or else by hypothesis.
    pub(super) fn required(&mut self, id: NodeId, operand: NodeId, sense: Sense) -> Result<(Sense, String)> {
        if !self.statement.nodes.is_positive(operand) {
            return Ok((sense, self.defined(id)?));
        }
        let text = format!("0 < {}", self.statement.nodes[operand]);
        Ok((
            Sense::Positive,
            self.statement.hypothesis(&text).unwrap_or_else(|| self.script.assert(&text, "positive")),
        ))
    }

    /// The argument `operand` of `id`, which may then divide.
    pub(super) fn divisor(
        &mut self,
        id: NodeId,
        operand: NodeId,
        sense: Sense,
    ) -> Result<(Equation, Signed)> {
        let (equation, value) = self.coefficient(operand)?;
        let (sense, proof) = match value.as_number().filter(|number| number.is_positive()) {
            Some(number) if equation.proof.is_none() => (Sense::Positive, Signed::number(number).proof),
            _ => self.required(id, operand, sense)?,
        };
        let sign = equation.clone().has(sense, &proof);
        self.may_divide_by(&value, &sign);
        Ok((equation, sign))
    }

    fn translate(&mut self, id: NodeId) -> Result<Equation> {
        let (model, nodes) = (self.model, &self.statement.nodes);
        let (op, given) = (model.program[id].op, model.program.arguments(id));
        if model.values[id.0] == Value::Unread {
            return Ok(nodes[id].clone().into());
        }
        if model.opaque.contains(&id) {
            return Ok(self.opaque(id).into());
        }
        // The node's own operation, on operands in any form.
        let same = |operands: &[Equation]| {
            Equation::congruent(operands, |terms| {
                let mut terms = terms.iter().cloned();
                nodes.spell(id, |operand| terms.next().unwrap_or_else(|| nodes[operand].clone()))
            })
        };
        let plain: Vec<Equation> = given.iter().map(|&operand| self.node(operand)).collect();
        let side = if matches!(op, Op::Norm | Op::SquaredNorm) { Side::Primal } else { Side::Dual };
        Ok(match op {
            Op::Variable(slot) if model.program[id].shape == Scalar => {
                self.fixed(&variable(&model.program, slot), self.form_of(id)?.as_scalar().as_ref())?
            }
            Op::Ell => self.ell()?,
            Op::Mu => self.mu()?,
            Op::Constant(_)
            | Op::Variable(_)
            | Op::Negate
            | Op::Binary(Operator::Add | Operator::Subtract)
            | Op::Fill
            | Op::Dot => same(&plain),
            Op::Composite => {
                let parts = &model.program[id].operands;
                self.node(parts[0]) + self.node(parts[1])
            }
            Op::Binary(Operator::Multiply) => {
                let is_plain = self.form_of(given[1]).is_ok_and(|form| form.as_scalar().is_some());
                let is_second = is_plain || !self.form_of(given[0]).is_ok_and(|form| model.is_certain(&form));
                let (place, mut operands) = (usize::from(is_second), plain);
                operands[place] = self.coefficient(given[place])?.0;
                same(&operands)
            }
            Op::Binary(Operator::Divide) => {
                let (divisor, sign) = self.divisor(id, given[1], Sense::Nonzero)?;
                let reciprocal = self.reciprocal(given[1], sign)?;
                let is_coefficient = model.values[id.0].as_scalar().is_some();
                let dividend = if is_coefficient { self.coefficient(given[0])?.0 } else { plain[0].clone() };
                same(&[dividend.clone(), divisor]).then(Equation::from(dividend.term) * reciprocal)
            }
            Op::Coin => same(&[self.coefficient(given[0])?.0, plain[1].clone(), plain[2].clone()]),
            Op::Binary(Operator::Power) => match nodes.whole_exponent(id) {
                Some(exponent) if exponent == 1.into() => {
                    plain[0].clone().after(nodes[id].clone(), "pow_1 _")
                }
                Some(exponent) if exponent > 0.into() || exponent == 0.into() => {
                    same(&[self.coefficient(given[0])?.0])
                }
                Some(exponent) => {
                    let (base, sign) = self.divisor(id, given[0], Sense::Nonzero)?;
                    let (reciprocal, exponent) = (self.reciprocal(given[0], sign)?, -exponent);
                    let lemma = format!("power_of_reciprocal {exponent} {}", reciprocal.proof());
                    let power = same(&[base]);
                    power
                        .clone()
                        .then(Equation::from(reciprocal.term.power(exponent)).after(power.term, &lemma))
                }
                None if self.symbol_of(id).is_some() => self.opaque(id).into(),
                None => return unsupported("an exponent that is a whole number only by cancellation"),
            },
            Op::Sqrt if self.symbol_of(id).is_none() => {
                let root = self
                    .form_of(id)?
                    .as_scalar()
                    .and_then(|root| root.as_number().cloned())
                    .unwrap_or_default();
                let root = Signed::number(&root);
                let square = self.script.rearrange(plain[0].clone(), root.term.power(2));
                let lemma = format!("root_of_square (signed_weakly {}) {}", root.proof, square.proof());
                Equation::from(root.term).after(nodes[id].clone(), &lemma)
            }
            Op::Abs | Op::Min | Op::Max | Op::Sqrt | Op::Exp | Op::Log | Op::Minimiser(_) => {
                if let (Op::Minimiser(function), Some(point)) =
                    (op, model.find_point(&Vector::of(Basis::Node(id))))
                {
                    self.known.minimisers.insert((Map::Declared(function), point), id);
                }
                self.opaque(id).into()
            }
            Op::SquaredNorm | Op::SquaredDualNorm => {
                self.squared_norm(side, plain[0].clone(), &self.vector_of(given[0]).1)?
            }
            Op::Norm | Op::DualNorm => self.length(side, plain[0].clone(), &self.vector_of(given[0]).1)?,
            Op::Expectation if model.program[id].shape == Scalar => {
                self.mean(plain[0].clone(), &self.form_of(given[0])?)?
            }
            Op::Expectation => self.mean_vector(plain[0].clone(), &self.vector_of(given[0]).1)?,

            Op::Objective
            | Op::Gradient
            | Op::Regulariser
            | Op::Omega
            | Op::GradOmega
            | Op::Value(_)
            | Op::Slope(_) => {
                let (at, point) = self.point_of(given[0])?;
                same(&[at]).then(self.evaluate(id, point)?)
            }
            Op::Divergence => {
                let ((first, u), (second, v)) = (self.point_of(given[0])?, self.point_of(given[1])?);
                same(&[first, second]).then(self.divergence(u, v)?)
            }
            Op::Step => {
                let ((at, from), direction) = (self.point_of(given[0])?, self.vector_of(given[1]).1);
                let (eta, size) = self.coefficient(given[2])?;
                let (sense, proof) = self.required(id, given[2], Sense::Nonnegative)?;
                let proof = if sense == Sense::Positive { format!("(or_introl {proof})") } else { proof };
                let step = self.step(
                    from,
                    &direction,
                    &size,
                    format!("(@transport is_step_size _ _ {} {proof})", eta.proof()),
                )?;
                same(&[at, self.settled(given[1])?, eta]).then(self.end_of(step)?)
            }
            Op::Envelope | Op::GradientMapping => {
                let ((at, x), (rho, sign)) =
                    (self.point_of(given[0])?, self.divisor(id, given[1], Sense::Positive)?);
                same(&[at, rho]).then(self.measure(id, x, sign)?)
            }
            Op::Proximal => {
                if let Value::Proximal(step) = model.values[id.0] {
                    let margin = self.margin(id)?;
                    self.allow_prox(step, margin)?;
                }
                nodes[id].clone().into()
            }
            Op::ProxPoint | Op::Moreau => {
                let Value::Proximal(step) = model.values[model.program[id].operands[0].0] else {
                    return unsupported("this prox point");
                };
                let ((at, from), rho) = (self.point_of(given[0])?, self.coefficient(given[1])?.0);
                let (to, prox) = (model.steps[step].to, same(&[at.clone(), rho.clone()]));
                if op == Op::ProxPoint {
                    return Ok(prox.then(self.end_of(step)?));
                }
                let function = Term::apply("proximal", &[at.term, rho.term.clone()], Scalar).to_string();
                let value = self.composite(to)? + Equation::from(rho.term) * self.divergence(to, from)?;
                prox.then(Equation::apply(&function, &[self.landing(step)?], Scalar)).then(value)
            }
            Op::Argmin => {
                let point = self.point_of(given[0])?.1;
                self.known.minimisers.insert((Map::Objective, point), id);
                plain[0].clone()
            }
            Op::Resolvent(f) => {
                let slope = self.yosida(Map::Declared(f), id);
                plain[0].clone() - self.coefficient(given[1])?.0 * slope.into()
            }
            Op::Dimension
            | Op::ExpM1
            | Op::Log1p
            | Op::Tanh
            | Op::Least
            | Op::Greatest
            | Op::Index(_)
            | Op::Unit
            | Op::Sum
            | Op::Drawn(_)
            | Op::Average(_)
            | Op::Settled
            | Op::Member(_) => {
                return unsupported("what the prover knows of this operation");
            }
        })
    }

    /// `/ operand`, given that it is not zero.
    pub(super) fn reciprocal(&mut self, operand: NodeId, sign: Signed) -> Result<Equation> {
        let value = Ratio::from(1).over(&self.coefficient(operand)?.1).unwrap_or_default();
        let (written, term) =
            (Term::apply("Rinv", std::slice::from_ref(&sign.term), Scalar), self.ratio(&value)?);
        let inverse = self.script.identity(&(sign.term * term.clone()), &Term::number(1));
        Ok(Equation::from(term).after(written, &format!("reciprocal {}", inverse.proof())))
    }

    /// ρ − ℓ at a prox point.
    pub(super) fn margin(&mut self, id: NodeId) -> Result<Signed> {
        let margin = self.coefficient(self.model.program[id].operands[1])?.0 - self.ell()?;
        Ok(margin.has(Sense::Positive, &format!("lt_difference {}", self.defined(id)?)))
    }

    /// What a node that has one point for its argument is there.
    fn evaluate(&mut self, id: NodeId, point: PointId) -> Result<Equation> {
        match self.model.program[id].op {
            Op::Objective => self.value(Map::Objective, point),
            Op::Regulariser => self.value(Map::Regulariser, point),
            Op::Omega => self.value(Map::Omega, point),
            Op::Value(function) => self.value(Map::Declared(function), point),
            Op::GradOmega => self.mirror(point),
            Op::Slope(f) => {
                let (model, value) = (self.model, self.model.values[id.0].as_vector());
                let written =
                    Term::apply(&format!("slope {}", function(f)), &[self.point(point)?], Shape::Vector);
                let sample = model.samples.iter().position(|own| {
                    own.map == Map::Declared(f) && own.point == point && Some(&own.slope) == value
                });
                let Some(sample) = sample else { return unsupported("this slope") };
                let (term, proof) = self.slope(sample)?;
                let proof = (written != term).then(|| format!("(Single_{} _ _ {proof})", function(f)));
                Ok(Equation { written, term, proof })
            }
            _ => self.gradient(point),
        }
    }

    /// The place of a step among the model's, given the proof that `eta` is a step size.
    fn step(&mut self, from: PointId, direction: &Vector, eta: &Ratio, size: String) -> Result<usize> {
        let mut steps = self.model.steps.iter().enumerate();
        match steps.find(|(_, step)| step.from == from && step.direction == *direction && step.eta == *eta) {
            Some((index, step)) if !step.is_prox => {
                self.known.sizes.entry(index).or_insert(size);
                Ok(index)
            }
            _ => unsupported("a step that is a prox point"),
        }
    }

    /// A step's formula as a combination of the basis.
    fn end_of(&mut self, step: usize) -> Result<Equation> {
        Ok(self.landing(step)?.then(self.position(self.model.steps[step].to)?))
    }

    /// `bfbe` or `bgm` at `x`, for a ρ that is positive.
    fn measure(&mut self, id: NodeId, x: PointId, positive: Signed) -> Result<Equation> {
        let (rho, operand) = (positive.term.clone(), self.model.program[id].operands[2]);
        let value = Ratio::from(1).over(&self.coefficient(operand)?.1).unwrap_or_default();
        let eta = Equation::number(1) * self.reciprocal(operand, positive.clone())?;
        let eta = {
            let term = self.ratio(&value)?;
            self.script.rearrange(eta, term)
        };
        let size = format!(
            "(@transport is_step_size _ _ {} (inverse_is_step_size {}))",
            eta.proof(),
            positive.proof
        );
        let step = self.step(x, &self.model.points[x.0].gradient, &value, size)?;
        let forward =
            Equation::apply("step", &[self.point(x)?.into(), self.gradient(x)?, eta], Shape::Vector);
        let (forward, next) = (forward.then(self.landing(step)?), self.model.steps[step].to);
        let (at, rho) = ([self.point(x)?, rho.clone()], Equation::from(rho));
        let (function, value) = if self.model.program[id].op == Op::Envelope {
            let slope = self.gradient(x)?.dot(self.difference(next, x)?);
            let model =
                slope + rho.clone() * self.divergence(next, x)? + self.value(Map::Regulariser, next)?;
            ("bfbe_at", Equation::number(-2) * rho * (model - self.value(Map::Regulariser, x)?))
        } else {
            ("bgm_at", rho.squared() * (self.divergence(next, x)? + self.divergence(x, next)?))
        };
        Ok(Equation::apply(&Term::apply(function, &at, Scalar).to_string(), &[forward], Scalar).then(value))
    }

    /// The slot of the variable that `basis` is, if that is noise and the claim takes expectations.
    fn noise(&self, basis: Basis) -> Option<usize> {
        let Basis::Node(id) = basis else { return None };
        if let (Op::Variable(slot), true) = (self.model.program[id].op, self.is_random(id)) {
            Some(slot)
        } else {
            None
        }
    }

    /// The mean of a combination, from the coefficient and the term of each part, with that term's mean.
    fn mean_of_parts(&mut self, parts: &[(Ratio, Term, Equation)]) -> Result<(Term, Term, String)> {
        let (left, right) = parts.split_at(parts.len() / 2);
        Ok(match parts {
            [] => (Term::number(0), Term::number(0), "(E_const space 0)".to_owned()),
            [(coefficient, term, mean)] => {
                let coefficient = self.ratio(coefficient)?;
                let proof = format!("(mean_multiple {} {})", coefficient.argument(), mean.proof());
                (coefficient.clone() * term.clone(), coefficient * mean.term.clone(), proof)
            }
            _ => {
                let (left, right) = (self.mean_of_parts(left)?, self.mean_of_parts(right)?);
                (left.0 + right.0, left.1 + right.1, format!("(mean_sum {} {})", left.2, right.2))
            }
        })
    }

    /// `E` of `random`, whose value is `form`.
    pub(super) fn mean(&mut self, random: Equation, form: &Form) -> Result<Equation> {
        let expectation = |term: &Term| Term::apply("E space", &[term.bound("w")], Scalar);
        let mut parts = Vec::new();
        for (atom, coefficient) in form.terms() {
            let (term, is_dropped) = (self.atom(atom)?, self.model.mean(&Form::of(atom.clone())).is_zero());
            let mean = match *atom {
                Atom::Dot(u, v) if is_dropped => {
                    let is_first = self.model.stage(v) < self.model.stage(u);
                    let (noise, other) = if is_first { (u, v) } else { (v, u) };
                    let Some(slot) = self.noise(noise) else { return unsupported("this expectation") };
                    let lemma = if is_first { "mean_centred" } else { "mean_centred_second" };
                    let tactic = format!(
                        "refine ({lemma} {} {} _); determined",
                        self.basis(other)?.bound("w"),
                        of_sort(slot)
                    );
                    let proof = self.script.assert(&format!("{} = 0", expectation(&term)), &tactic);
                    Equation::number(0).after(expectation(&term), &proof)
                }
                _ if self.model.is_random(atom) => expectation(&term).into(),
                _ => Equation::from(term.clone())
                    .after(expectation(&term), &format!("E_const space {}", term.argument())),
            };
            parts.push((coefficient.clone(), term, mean));
        }
        let (sum, term, proof) = self.mean_of_parts(&parts)?;
        let random = self.script.rearrange(random, sum);
        let (written, lemma) =
            (expectation(&random.written), format!("mean_congruent (fun w : nat => {})", random.proof()));
        Ok(Equation { written: written.clone(), term, proof: Some(proof) }.after(written, &lemma))
    }

    /// Likewise for a vector, which is noise apart from what is certain.
    fn mean_vector(&mut self, random: Equation, vector: &Vector) -> Result<Equation> {
        let mut parts = Vec::new();
        for (&basis, coefficient) in vector.terms() {
            let entry = self.basis(basis)?.entry();
            let (mean, lemma) = match self.noise(basis) {
                Some(slot) => (Term::number(0), format!("mean_noise {} i", of_sort(slot))),
                None => (entry.clone(), format!("E_const space {}", entry.argument())),
            };
            parts.push((coefficient.clone(), entry.clone(), Equation::from(mean).after(entry, &lemma)));
        }
        let (sum, term, proof) = self.mean_of_parts(&parts)?;
        let random = self.script.rearrange(random, sum.filled());
        let lemma = format!("mean_entries (fun w : nat => {}) (fun i : nat => {proof})", random.proof());
        Ok(Equation::from(term.filled()).after(random.written, &lemma))
    }
}
