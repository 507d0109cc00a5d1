//! Proves the premises of the model from the hypotheses of the statement, and signs from the premises.

use super::algebra::norm;
use super::equation::{Equation, Signed};
use super::{Replay, Result, unsupported};
use crate::language::Shape::Scalar;
use crate::language::{Comparison, NodeId, Op, Operator, Relation};
use crate::prove::algebra::Ratio;
use crate::prove::certificate::Sign;
use crate::prove::coq::nodes::sole_modulus;
use crate::prove::coq::statement::{bounds, inequality};
use crate::prove::coq::term::Term;
use crate::prove::model::Sense::{self, Nonnegative, Nonzero, Positive, Zero};
use crate::prove::model::{Premise, Side, Source, Symbol};

/// How the difference of a comparison's sides compares with zero, and the lemma that says so.
fn difference(comparison: Comparison) -> (Sense, &'static str) {
    match comparison {
        Comparison::AtMost | Comparison::AtLeast => (Nonnegative, "le_difference"),
        Comparison::Less | Comparison::Greater => (Positive, "lt_difference"),
        Comparison::Equal => (Zero, "eq_difference"),
    }
}

impl Replay<'_> {
    /// A premise of the model, or the hypothesis of a case.
    pub(super) fn premise(&mut self, index: usize) -> Result<Signed> {
        if let Some(known) = self.known.premises.get(&index) {
            return Ok(known.clone());
        }
        let Premise { form, sense, source } = &self.model.premises[index];
        let (reasons, term) = (self.reasons(*source)?, self.form(form)?);
        let Some(premise) = self.script.conclude(term, *sense, reasons) else {
            return unsupported("this premise");
        };
        self.learn(index, &premise);
        Ok(premise)
    }

    pub(super) fn learn(&mut self, index: usize, premise: &Signed) {
        if let Some(value) = self.premises[index].form.as_scalar() {
            self.may_divide_by(&value, premise);
        }
        self.known.premises.insert(index, premise.clone());
    }

    /// The hypothesis that an assumption is.
    pub(super) fn assumption(&self, index: usize) -> Result<String> {
        let text = self.statement.assumption(&self.model.program.assumptions[index]);
        self.statement.hypothesis(&text).map_or_else(|| unsupported("this assumption"), Ok)
    }

    /// The few things that a source says. Its premise is one of them.
    fn reasons(&mut self, source: Source) -> Result<Vec<Signed>> {
        let program = &self.model.program;
        Ok(match source {
            Source::Assumption(index) | Source::AssumptionSign(index) | Source::AssumptionSquared(index) => {
                let relation = &program.assumptions[index];
                let ((low, high), (sense, lemma)) =
                    (relation.low_and_high(), difference(relation.comparison));
                let hypothesis = format!("({lemma} {})", self.assumption(index)?);
                let length = if program[low].op == Op::Sqrt {
                    "(sqrt_pos _)".to_owned()
                } else {
                    format!("(seminorm_nonneg _ _ {})", norm(Self::side_of(program[low].op))[1])
                };
                let weak = if sense == Zero { "signed_zero" } else { "signed_weakly" };
                vec![match source {
                    Source::AssumptionSign(_) => self
                        .node(high)
                        .has(Nonnegative, &format!("above_length ({weak} {hypothesis}) {length}")),
                    Source::AssumptionSquared(_) if sense == Zero => {
                        self.squares(relation)?.has(Zero, &format!("equal_squares {hypothesis}"))
                    }
                    Source::AssumptionSquared(_) => {
                        self.squares(relation)?.has(sense, &format!("ordered_squares {hypothesis} {length}"))
                    }
                    _ => (self.node(high) - self.node(low)).has(sense, &hypothesis),
                }]
            }
            Source::Bound(id) => {
                let Op::Variable(slot) = program[id].op else { return Ok(Vec::new()) };
                let side = |term: &Term| {
                    if *term == self.node(id).written { self.node(id) } else { term.clone().into() }
                };
                let reason = |(sides, is_strict): ([Term; 2], bool)| {
                    let (sense, lemma) =
                        difference(if is_strict { Comparison::Less } else { Comparison::AtMost });
                    let hypothesis = self.statement.hypothesis(&inequality(&sides, is_strict))?;
                    Some((side(&sides[1]) - side(&sides[0])).has(sense, &format!("{lemma} {hypothesis}")))
                };
                bounds(program, slot).into_iter().flatten().filter_map(reason).collect()
            }
            Source::Curvature => {
                let mut reasons = vec![self.ell()?.has(Positive, "ell_pos")];
                if self.model.mu.is_some() {
                    reasons
                        .push((self.ell()? - self.mu()?).has(Nonnegative, "le_difference (proj1 Modulus)"));
                }
                reasons
            }
            Source::Defined(id) => self.conditions(id)?,
            Source::Meaning(id) => self.meanings(id)?,
            Source::Length(index) => {
                let Symbol::Length(side, vector) = &self.model.symbols[index] else { return Ok(Vec::new()) };
                let (side, length, of) =
                    (self.side(*side), Equation::from(self.symbol(index)?), self.vector(vector)?);
                let nonnegative = format!("seminorm_nonneg _ {} {}", of.argument(), norm(side)[1]);
                let square = self.squared_norm(side, of.into(), vector)?;
                vec![length.clone().has(Nonnegative, &nonnegative), same_value(length.squared(), square)]
            }
            Source::Case => Vec::new(),
        })
    }

    fn side_of(op: Op) -> Side {
        if op == Op::Norm { Side::Primal } else { Side::Dual }
    }

    /// What a node needs in order to be defined.
    fn conditions(&mut self, id: NodeId) -> Result<Vec<Signed>> {
        let (op, given) = (self.model.program[id].op, self.model.program.arguments(id));
        Ok(match op {
            Op::Binary(Operator::Divide) => vec![self.divisor(id, given[1], Nonzero)?.1],
            Op::Binary(Operator::Power) if self.statement.nodes.whole_exponent(id).is_some() => {
                vec![self.divisor(id, given[0], Nonzero)?.1]
            }
            Op::Binary(Operator::Power) => {
                let base = self.coefficient(given[0])?.0;
                let root = self.root(id)?;
                let mut reasons = vec![base.clone().has(Nonnegative, &format!("root_base {root}"))];
                if self.model.program.constant(given[1]).is_some_and(|exponent| exponent.is_negative()) {
                    reasons.push(base.has(Nonzero, &format!("root_base_nonzero {root} ltac:(clear; lra)")));
                }
                reasons
            }
            Op::Envelope | Op::GradientMapping => vec![self.divisor(id, given[1], Positive)?.1],
            Op::Log => vec![self.divisor(id, given[0], Positive)?.1],
            Op::Sqrt => {
                let (sense, proof) = self.required(id, given[0], Nonnegative)?;
                vec![self.node(given[0]).has(sense, &proof)]
            }
            Op::Step => {
                let (sense, proof) = self.required(id, given[2], Nonnegative)?;
                let proof = if sense == Positive { proof } else { format!("step_size_sign {proof}") };
                vec![self.coefficient(given[2])?.0.has(sense, &proof)]
            }
            Op::Proximal => vec![self.margin(id)?],
            Op::Resolvent(function) => {
                let (eta, defined) = (self.coefficient(given[1])?.0, self.defined(id)?);
                let mut reasons = vec![eta.clone().has(Nonnegative, &format!("proj1 {defined}"))];
                if let Some(modulus) = sole_modulus(&self.model.program, function) {
                    let margin = Equation::number(1) + eta * self.coefficient(modulus)?.0;
                    reasons.push(margin.has(Positive, &format!("proj1 (proj2 {defined})")));
                }
                reasons
            }
            Op::Coin => {
                let (heads, range) = (self.coefficient(given[0])?.0, self.defined(id)?);
                let tails = (Equation::number(1) - heads.clone())
                    .has(Nonnegative, &format!("le_difference (proj2 {range})"));
                vec![heads.has(Nonnegative, &format!("proj1 {range}")), tails]
            }
            _ => Vec::new(),
        })
    }

    /// The proof of `is_root` for a power whose exponent is a fraction.
    fn root(&mut self, id: NodeId) -> Result<String> {
        let (nodes, operands) = (&self.statement.nodes, &self.model.program[id].operands);
        let Some(exponent) = self.model.program.constant(operands[1]) else {
            return unsupported("this exponent");
        };
        let (sense, proof) = self.required(id, operands[0], Nonnegative)?;
        let proof = if sense == Positive { format!("(positive_has_power _ {proof})") } else { proof };
        let (base, floor) = (nodes[operands[0]].argument(), exponent.exact().floor());
        Ok(format!("(fraction_is_root {base} {} ({floor}) {proof} ltac:(clear; lra))", nodes[operands[1]]))
    }

    /// The two differences of which a `min`, `max` or `abs` makes one zero, and the lemma that says both are not
    /// negative.
    pub(super) fn gaps(&mut self, id: NodeId) -> ([Equation; 2], String) {
        let (op, given) = (self.model.program[id].op, &self.model.program[id].operands);
        let first = self.node(given[0]);
        let options = [first.clone(), if op == Op::Abs { -first } else { self.node(given[1]) }];
        let written: Vec<Term> = given.iter().map(|&operand| self.node(operand).written).collect();
        let lemma =
            Term::apply(&format!("{}_gaps", op.name().unwrap_or_default()), &written, Scalar).argument();
        (
            options.map(|option| if op == Op::Min { option - self.node(id) } else { self.node(id) - option }),
            lemma,
        )
    }

    /// What holds of a node by the meaning of its operation.
    fn meanings(&mut self, id: NodeId) -> Result<Vec<Signed>> {
        let (op, given) = (self.model.program[id].op, self.model.program.arguments(id));
        let (value, one) = (self.node(id), || Equation::number(1));
        let mut reasons = Vec::new();
        if self.symbol_of(id).is_some() && self.form_of(id)?.as_scalar().is_none() {
            let symbol = self.coefficient(id)?.0;
            reasons.push(same_value(symbol.clone(), value.clone()));
            let sign = match op {
                Op::SquaredNorm | Op::SquaredDualNorm => Some("pow2_ge_0 _".to_owned()),
                Op::Divergence if self.model.scope.euclidean => {
                    Some("euclidean_D_nonneg Euclid _ _".to_owned())
                }
                Op::Divergence => {
                    let ((first, u), (second, v)) = (self.point_of(given[0])?, self.point_of(given[1])?);
                    let same = Equation::apply("D", &[first, second], Scalar).proof();
                    Some(format!(
                        "@signed_back false _ _ {same} (divergence_fact {} {})",
                        self.inside(u)?,
                        self.inside(v)?
                    ))
                }
                _ => None,
            };
            reasons.extend(sign.map(|sign| symbol.has(Nonnegative, &sign)));
        }
        match op {
            Op::Abs | Op::Min | Op::Max => {
                let ([first, second], lemma) = self.gaps(id);
                reasons.push(first.has(Nonnegative, &format!("first_gap {lemma}")));
                reasons.push(second.has(Nonnegative, &format!("second_gap {lemma}")));
            }
            Op::Sqrt => {
                reasons.push(
                    value
                        .clone()
                        .has(Nonnegative, &format!("sqrt_pos {}", self.node(given[0]).written.argument())),
                );
                reasons.push(same_value(value.squared(), self.square(id)?.0));
                reasons.extend(self.multiples_of_roots(id)?);
            }
            Op::Exp | Op::Log => {
                let argument = self.coefficient(given[0])?.0;
                let (lemma, e, a) = match op {
                    Op::Exp => (format!("(exp_tangents {})", argument.written.argument()), value, argument),
                    _ => (
                        format!("(ln_tangents {})", self.required(id, given[0], Positive)?.1),
                        argument,
                        value,
                    ),
                };
                reasons.extend([
                    e.clone().has(Positive, &format!("proj1 {lemma}")),
                    (e.clone() - (one() + a.clone())).has(Nonnegative, &format!("proj1 (proj2 {lemma})")),
                    (one() - e * (one() - a)).has(Nonnegative, &format!("proj2 (proj2 {lemma})")),
                ]);
            }
            Op::Binary(Operator::Power) if self.statement.nodes.whole_exponent(id).is_none() => {
                let (root, base) = (self.root(id)?, self.coefficient(given[0])?.0);
                let Some(exponent) =
                    self.model.program.constant(given[1]).filter(|exponent| exponent.is_positive())
                else {
                    return unsupported("a negative fractional power");
                };
                let (above, below) = (exponent.exact().numer(), exponent.exact().denom());
                let raised =
                    |base: Equation, exponent| Equation::congruent(&[base], |base| base[0].power(exponent));
                let lemma = format!("root_power {above} {below} {root} ltac:(clear; simpl; lra)");
                reasons.push(value.clone().has(Nonnegative, &format!("root_sign {root}")));
                reasons.push((raised(value, below) - raised(base, above)).has(Zero, &lemma));
            }
            _ => {}
        }
        Ok(reasons)
    }

    /// The differences between a root and those earlier roots, rescaled, of which it is a rational multiple.
    fn multiples_of_roots(&mut self, id: NodeId) -> Result<Vec<Signed>> {
        let (model, mut reasons) = (self.model, Vec::new());
        let radicand = |root: NodeId| model.program[root].operands[0];
        let square = |root: NodeId| model.values[radicand(root).0].as_scalar();
        for other in (0..id.0).map(NodeId).filter(|&other| model.program[other].op == Op::Sqrt) {
            let quotient = square(id).zip(square(other)).and_then(|(own, other)| own.over(&other));
            let Some(quotient) =
                quotient.as_ref().and_then(Ratio::as_number).filter(|quotient| quotient.is_positive())
            else {
                continue;
            };
            let factor =
                rug::Rational::from((quotient.numer().clone().sqrt(), quotient.denom().clone().sqrt()));
            if factor.clone().square() == *quotient {
                let Signed { term: factor, proof: positive, .. } = Signed::number(&factor);
                let (own, scaled) =
                    (self.node(radicand(id)), Equation::from(factor.power(2)) * self.node(radicand(other)));
                let same = self.script.rearrange(own, scaled.term.clone());
                let lemma = format!("root_of_multiple {positive} {} {}", same.proof(), scaled.proof());
                reasons.push((self.node(id) - Equation::from(factor) * self.node(other)).has(Zero, &lemma));
            }
        }
        Ok(reasons)
    }

    /// The square of the high side of a relation minus that of its low side.
    pub(super) fn squares(&mut self, relation: &Relation) -> Result<Equation> {
        let (low, high) = relation.low_and_high();
        Ok(self.square(high)?.0 - self.square(low)?.0)
    }

    /// The square of a node as the model takes it, and whether there are atoms in that.
    fn square(&mut self, id: NodeId) -> Result<(Equation, bool)> {
        let (op, operands) = (self.model.program[id].op, &self.model.program[id].operands[..]);
        let written = self.node(id).written.power(2);
        let is_plain = |replay: &Self, id| replay.form_of(id).is_ok_and(|form| form.as_scalar().is_some());
        match (op, operands) {
            (Op::Norm | Op::DualNorm, &[of]) => {
                let (of, vector) = self.vector_of(of);
                return Ok((self.squared_norm(Self::side_of(op), of, &vector)?, !vector.is_zero()));
            }
            (Op::Sqrt, &[of]) => {
                let (sense, proof) = self.required(id, of, Nonnegative)?;
                let lemma = format!(
                    "pow2_sqrt _ {}",
                    if sense == Positive { format!("(Rlt_le _ _ {proof})") } else { proof }
                );
                return Ok((self.node(of).after(written, &lemma), !is_plain(self, of)));
            }
            (Op::Binary(operator @ (Operator::Multiply | Operator::Divide)), &[a, b]) => {
                let lemma = format!("Rpow_mult_distr {} _ 2", self.node(a).written.argument());
                if let (true, Operator::Multiply) = (is_plain(self, a), operator)
                    && let (square, true) = self.square(b)?
                {
                    return Ok(((self.settled(a)?.squared() * square).after(written, &lemma), true));
                }
                if is_plain(self, b)
                    && let (square, true) = self.square(a)?
                {
                    let factor = if operator == Operator::Multiply {
                        self.settled(b)?
                    } else {
                        let (divisor, sign) = self.divisor(id, b, Nonzero)?;
                        Equation::apply("Rinv", &[divisor], Scalar).then(self.reciprocal(b, sign)?)
                    };
                    return Ok(((square * factor.squared()).after(written, &lemma), true));
                }
            }
            _ => {}
        }
        Ok((self.settled(id)?.squared(), false))
    }

    /// A weight of a convex combination, which is a number or among the obligations.
    pub(super) fn obliged(&mut self, value: &Ratio) -> Result<Signed> {
        let known = value.as_number().map(Signed::number).or_else(|| self.known.signs.get(value).cloned());
        known.map_or_else(|| unsupported("this weight"), Ok)
    }

    /// The value of `sign`, as the model writes it, with the sign that it shows.
    pub(super) fn signed(&mut self, sign: &Sign) -> Result<Signed> {
        let Ok((value, is_positive)) = sign.evaluate(&self.premises) else { return unsupported("this sign") };
        let is_enough = |known: &Signed| known.sense == Positive || !is_positive;
        let known = value.as_number().map(Signed::number).or_else(|| self.known.signs.get(&value).cloned());
        if let Some(known) = known
            .filter(|known| is_enough(known) && !value.as_number().is_some_and(rug::Rational::is_negative))
        {
            return Ok(known);
        }
        let (reason, term) = (self.shape(sign)?, self.ratio(&value)?);
        let sense = if is_positive { Positive } else { Nonnegative };
        let signed = if reason.term == term && reason.sense == sense {
            Some(reason)
        } else {
            self.script.conclude(term, sense, vec![reason])
        };
        let Some(signed) = signed else { return unsupported("this sign") };
        self.may_divide_by(&value, &signed);
        self.known.signs.insert(value, signed.clone());
        Ok(signed)
    }

    fn value_of(&self, sign: &Sign) -> Ratio {
        sign.evaluate(&self.premises).map(|(value, _)| value).unwrap_or_default()
    }

    /// The expression that `sign` is, whose shape shows its sign.
    fn shape(&mut self, sign: &Sign) -> Result<Signed> {
        Ok(match sign {
            Sign::Number(value) => Signed::number(value),
            Sign::Premise(index) => match self.premise(*index)? {
                Signed { term, sense: Nonzero, proof } => Signed {
                    term: term.power(2),
                    sense: Positive,
                    proof: format!("(signed_nonzero {proof})"),
                },
                other => Signed::sum(&[other]),
            },
            Sign::Multiple(index, factor) => {
                Signed::sum(&[self.premise(*index)?.multiple(self.polynomial(factor)?)])
            }
            Sign::Square(root) => Signed::square(&self.polynomial(root)?),
            Sign::Sum(terms) => {
                Signed::sum(&terms.iter().map(|term| self.shape(term)).collect::<Result<Vec<_>>>()?)
            }
            Sign::Product(factors) => {
                Signed::product(&factors.iter().map(|factor| self.shape(factor)).collect::<Result<Vec<_>>>()?)
            }
            Sign::Quotient(parts) => {
                let (above, below) = (self.shape(&parts[0])?, self.signed(&parts[1])?);
                let term = self.ratio(&self.value_of(sign))?;
                let product = self.script.identity(&above.term, &(term.clone() * below.term));
                let proof = format!(
                    "(signed_quotient {} {} {} {})",
                    term.argument(),
                    above.proof,
                    below.proof,
                    product.proof()
                );
                Signed { term, sense: above.sense, proof }
            }
            Sign::Factor(parts) => {
                let (factor, multiple) = (self.signed(&parts[0])?, self.signed(&parts[1])?);
                let cofactor = self
                    .ratio(&self.value_of(&parts[1]).over(&self.value_of(&parts[0])).unwrap_or_default())?;
                let product = self.script.identity(&multiple.term, &(factor.term.clone() * cofactor.clone()));
                let proof = format!(
                    "(signed_factor {} {} {} {})",
                    cofactor.argument(),
                    factor.proof,
                    multiple.proof,
                    product.proof()
                );
                Signed { term: factor.term, sense: Positive, proof }
            }
        })
    }
}

/// The difference of two values of one term, which is zero.
fn same_value(first: Equation, second: Equation) -> Signed {
    let lemma = format!("eq_difference (eq_refl {})", second.written.argument());
    (first - second).has(Zero, &lemma)
}
