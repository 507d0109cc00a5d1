//! The model's rational functions, vectors and forms as Coq terms.
//!
//! A denominator is written as a product of factors that each have a proof of not being zero, which is what
//! `field` asks for.

use super::equation::{Equation, Signed};
use super::{Replay, Result, unsupported};
use crate::language::Shape::{Scalar, Vector as VectorShape};
use crate::language::{NodeId, Op};
use crate::prove::algebra::{Linear, Polynomial, Ratio};
use crate::prove::coq::term::Term;
use crate::prove::model::{Atom, Form, Sense, Side, Symbol, Vector};

/// What Claims/Language.v calls a norm, and the proof that it is one.
pub(super) fn norm(side: Side) -> [&'static str; 2] {
    match side {
        Side::Primal => ["norm", "norm_laws"],
        Side::Dual => ["dual_norm", "dual_norm_laws"],
    }
}

/// A term times a coefficient that is left out if it is one.
fn scaled(coefficient: Term, term: Term) -> Term {
    if coefficient == Term::number(1) { term } else { coefficient * term }
}

impl Replay<'_> {
    pub(super) fn symbol(&mut self, index: usize) -> Result<Term> {
        if let Some(term) = self.known.symbols.get(&index) {
            return Ok(term.clone());
        }
        let term = match &self.model.symbols[index] {
            Symbol::Ell => Term::name("ell", Scalar),
            Symbol::Mu => Term::name("mu", Scalar),
            Symbol::Node(id) if self.is_random(*id) => {
                return unsupported("a coefficient in which noise cancels");
            }
            Symbol::Node(id) => self.opaque(*id),
            Symbol::Length(side, vector) => {
                let length = Term::apply(norm(self.side(*side))[0], &[self.vector(vector)?], Scalar);
                self.script.pose("c", &length, false)
            }
        };
        self.known.symbols.insert(index, term.clone());
        Ok(term)
    }

    /// In the Euclidean geometry both norms are one.
    pub(super) fn side(&self, side: Side) -> Side {
        if self.model.scope.euclidean { Side::Primal } else { side }
    }

    pub(super) fn is_random(&self, id: NodeId) -> bool {
        self.model.averages && self.model.program[id].randomness.stage > 0
    }

    /// A node under a name into which no tactic looks.
    pub(super) fn opaque(&mut self, id: NodeId) -> Term {
        let (written, is_random) = (&self.statement.nodes[id], self.is_random(id));
        if matches!(self.model.program[id].op, Op::Variable(_)) {
            return written.clone();
        }
        self.known.opaque.entry(id).or_insert_with(|| self.script.pose("c", written, is_random)).clone()
    }

    pub(super) fn polynomial(&mut self, polynomial: &Polynomial) -> Result<Term> {
        let mut sum: Option<Term> = None;
        for (powers, coefficient) in polynomial.terms().rev() {
            let is_subtracted = sum.is_some() && coefficient.is_negative();
            let mut product =
                Term::number(if is_subtracted { -coefficient.clone() } else { coefficient.clone() });
            for (index, &power) in powers.iter().enumerate().filter(|(_, power)| **power > 0) {
                let symbol = self.symbol(index)?;
                product = scaled(product, if power == 1 { symbol } else { symbol.power(power) });
            }
            sum = Some(match sum {
                Some(sum) if is_subtracted => sum - product,
                Some(sum) => sum + product,
                None => product,
            });
        }
        Ok(sum.unwrap_or_else(|| Term::number(0)))
    }

    pub(super) fn ratio(&mut self, ratio: &Ratio) -> Result<Term> {
        if let Some(term) = self.known.ratios.get(ratio) {
            return Ok(term.clone());
        }
        let (mut rest, mut below) = (ratio.denominator(), Term::number(1));
        while rest.as_number().is_none() {
            let factor = self.nonzero_factor(&rest)?;
            let Some(quotient) = rest.divided(&factor) else { return unsupported("this denominator") };
            (rest, below) = (quotient, scaled(below, self.polynomial(&factor)?));
        }
        // The denominator and its factors are primitive, so that the rest is one.
        let above = self.polynomial(&ratio.numerator())?;
        let term = if below == Term::number(1) { above } else { above / below };
        self.known.ratios.insert(ratio.clone(), term.clone());
        Ok(term)
    }

    /// Notes that a denominator may hold the factors of `value`, if `sign` shows that it is not zero.
    pub(super) fn may_divide_by(&mut self, value: &Ratio, sign: &Signed) {
        let nonzero = sign.clone().implies(Sense::Nonzero).filter(|_| value.as_number().is_none());
        self.known.divisors.extend(nonzero.map(|nonzero| (value.clone(), nonzero)));
    }

    /// A factor of `product` for which the context says `<> 0`.
    fn nonzero_factor(&mut self, product: &Polynomial) -> Result<Polynomial> {
        if let Some(factor) = self.known.factors.iter().find(|factor| product.divided(factor).is_some()) {
            return Ok(factor.clone());
        }
        let shared = self.known.divisors.iter().find_map(|(value, nonzero)| {
            let common = product.gcd(&value.numerator()).primitive().1;
            let cofactor = value.over(&common.clone().into()).filter(|_| common.as_number().is_none())?;
            Some((common, cofactor, nonzero.clone()))
        });
        let Some((factor, cofactor, nonzero)) = shared else { return unsupported("this denominator") };
        let (term, cofactor) = (self.polynomial(&factor)?, self.ratio(&cofactor)?);
        let tactic = format!(
            "refine (@factor_nonzero {} _ {} {} _); rational",
            nonzero.term.argument(),
            cofactor.argument(),
            nonzero.proof
        );
        self.script.assert(&format!("{term} <> 0"), &tactic);
        self.known.factors.push(factor.clone());
        Ok(factor)
    }

    fn combination<K: Ord + Clone>(
        &mut self,
        linear: &Linear<K>,
        key: impl Fn(&mut Self, &K) -> Result<Term>,
    ) -> Result<Option<Term>> {
        let mut sum: Option<Term> = None;
        for (own, coefficient) in linear.terms() {
            let term = scaled(self.ratio(coefficient)?, key(self, own)?);
            sum = Some(sum.into_iter().fold(term, |term, sum| sum + term));
        }
        Ok(sum)
    }

    pub(super) fn vector(&mut self, vector: &Vector) -> Result<Term> {
        let sum = self.combination(vector, |replay, basis| replay.basis(*basis))?;
        Ok(sum.unwrap_or_else(|| Term::number(0).filled()))
    }

    pub(super) fn form(&mut self, form: &Form) -> Result<Term> {
        match form.as_scalar() {
            Some(ratio) => self.ratio(&ratio),
            None => Ok(self.combination(form, Self::atom)?.unwrap_or_else(|| Term::number(0))),
        }
    }

    pub(super) fn atom(&mut self, atom: &Atom) -> Result<Term> {
        Ok(match atom {
            Atom::One => Term::number(1),
            Atom::Value(map, point) => self.value(*map, *point)?.term,
            Atom::Dot(u, v) => Term::apply("dot dim", &[self.basis(*u)?, self.basis(*v)?], Scalar),
            Atom::SquaredNorm(side, vector) => {
                Term::apply(norm(*side)[0], &[self.vector(vector)?], Scalar).power(2)
            }
            Atom::Node(id) => self.opaque(*id),
            Atom::Mean(random) => Term::apply("E space", &[self.atom(random)?.bound("w")], Scalar),
        })
    }

    /// The squared norm of `of`, whose value is `vector`.
    pub(super) fn squared_norm(&mut self, side: Side, of: Equation, vector: &Vector) -> Result<Equation> {
        let [size, laws] = norm(side);
        let written = Term::apply(size, std::slice::from_ref(&of.written), Scalar).power(2);
        if self.model.scope.euclidean {
            let lemma = format!("euclidean_squared_{size} Euclid {}", of.written.argument());
            return Ok(of.clone().dot(of).after(written, &lemma));
        }
        let (factor, primitive) =
            if vector.is_zero() { (0.into(), Vector::default()) } else { vector.primitive() };
        let (factor, primitive) = (self.ratio(&factor)?, self.vector(&primitive)?);
        let multiple = self.script.rearrange(of, factor.clone() * primitive.clone());
        let lemma = format!(
            "square_of_multiple {laws} {} {} {}",
            factor.argument(),
            primitive.argument(),
            multiple.proof()
        );
        Ok(Equation::from(factor.power(2) * Term::apply(size, &[primitive], Scalar).power(2))
            .after(written, &lemma))
    }

    /// The norm of `of`, whose value is `vector`: a number times a symbol, or zero.
    pub(super) fn length(&mut self, side: Side, of: Equation, vector: &Vector) -> Result<Equation> {
        let Some(length) = self.model.length(side, vector) else { return unsupported("this norm") };
        let (factor, unit, symbol) = match length
            .symbols()
            .first()
            .map(|&index| (index, &self.model.symbols[index]))
        {
            Some((index, Symbol::Length(_, unit))) => {
                let factor =
                    vector.terms().zip(unit.terms()).find_map(|((_, own), (_, unit))| own.over(unit));
                (
                    factor.and_then(|factor| factor.as_number().cloned()).unwrap_or_default(),
                    self.vector(unit)?,
                    self.symbol(index)?,
                )
            }
            _ => {
                let zero = Term::name("(fun _ => 0)", VectorShape);
                (rug::Rational::new(), zero.clone(), Term::apply(norm(self.side(side))[0], &[zero], Scalar))
            }
        };
        let written = Term::apply(norm(side)[0], std::slice::from_ref(&of.written), Scalar);
        let swap =
            (side != self.side(side)).then(|| format!("euclidean_dual Euclid {}", of.written.argument()));
        let multiple = self.script.rearrange(of, Term::number(&factor) * unit.clone());
        let size = Signed::number(&factor.clone().abs());
        let lemma = format!(
            "size_of_multiple {} {} {} {} (signed_weakly {}) ltac:(rational)",
            norm(self.side(side))[1],
            Term::number(&factor),
            unit.argument(),
            multiple.proof(),
            size.proof,
        );
        let length = Equation::from(size.term * symbol).after(written.clone(), &lemma);
        Ok(swap.into_iter().fold(length, |length, swap| length.after(written.clone(), &swap)))
    }
}
