//! Terms that come with Coq proofs: that one equals another, and that one has a sign.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::language::Shape::{self, Scalar};
use crate::prove::coq::term::Term;
use crate::prove::model::Sense;

/// A term as a statement or a lemma writes it, and the same in the atoms of the model.
#[derive(Clone, Debug)]
pub(super) struct Equation {
    pub written: Term,
    pub term: Term,
    /// `None` if unfolding shows it.
    pub proof: Option<String>,
}

impl From<Term> for Equation {
    fn from(term: Term) -> Self {
        Self { written: term.clone(), term, proof: None }
    }
}

impl Equation {
    pub(super) fn number(value: i32) -> Self {
        Term::number(value).into()
    }

    /// One operation on equal operands, of which there are at most three.
    pub(super) fn congruent(operands: &[Self], operation: impl Fn(&[Term]) -> Term) -> Self {
        let on =
            |side: fn(&Self) -> &Term| operation(&operands.iter().map(side).cloned().collect::<Vec<_>>());
        let proof = operands.iter().any(|operand| operand.proof.is_some()).then(|| {
            let hole =
                |(index, operand): (usize, &Self)| Term::name(format!("a{index}"), operand.term.shape());
            let holes: Vec<Term> = operands.iter().enumerate().map(hole).collect();
            let binders: String = holes.iter().map(|hole| format!(" ({hole} : {})", hole.sort())).collect();
            let proofs: String = operands.iter().map(|operand| format!(" {}", operand.proof())).collect();
            let count = if holes.len() > 1 { holes.len().to_string() } else { String::new() };
            format!("(f_equal{count} (fun{binders} => {}){proofs})", operation(&holes))
        });
        Self { written: on(|operand| &operand.written), term: on(|operand| &operand.term), proof }
    }

    pub(super) fn apply(function: &str, operands: &[Self], shape: Shape) -> Self {
        Self::congruent(operands, |terms| Term::apply(function, terms, shape))
    }

    pub(super) fn dot(self, other: Self) -> Self {
        Self::apply("dot dim", &[self, other], Scalar)
    }

    pub(super) fn squared(self) -> Self {
        Self::congruent(&[self], |base| base[0].power(2))
    }

    pub(super) fn half(self) -> Self {
        self / Self::number(2)
    }

    pub(super) fn proof(&self) -> String {
        self.proof
            .clone()
            .unwrap_or_else(|| format!("(@eq_refl {} {})", self.term.sort(), self.term.argument()))
    }

    /// The same, for a left side that unfolds to this one's.
    pub(super) fn written_as(self, written: Term) -> Self {
        Self { written, ..self }
    }

    /// The same, for a left side that `lemma` shows to equal this one's.
    pub(super) fn after(self, written: Term, lemma: &str) -> Self {
        Self { written, term: self.term.clone(), proof: Some(format!("({lemma})")) }.then(self)
    }

    /// `next` starts where this ends.
    pub(super) fn then(self, next: Self) -> Self {
        let proof = match (self.proof, next.proof) {
            (Some(first), Some(second)) => Some(format!("(eq_trans {first} {second})")),
            (first, second) => first.or(second),
        };
        Self { written: self.written, term: next.term, proof }
    }

    /// The sign of the right side, where `lemma` gives that of the left.
    pub(super) fn has(self, sense: Sense, lemma: &str) -> Signed {
        let proof = match self.proof {
            Some(equal) => format!("(@transport {} _ _ {equal} ({lemma}))", predicate(sense)),
            None => format!("({lemma})"),
        };
        Signed { term: self.term, sense, proof }
    }
}

macro_rules! by_congruence {
    ($($operation:ident $method:ident),*) => {$(
        impl $operation for Equation {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::congruent(&[self, other], |sides| sides[0].clone().$method(sides[1].clone()))
            }
        }
    )*};
}
by_congruence!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Equation {
    type Output = Self;

    fn neg(self) -> Self {
        Self::congruent(&[self], |operand| -operand[0].clone())
    }
}

/// A term with a proof of how it compares with zero.
#[derive(Clone, Debug)]
pub(super) struct Signed {
    pub term: Term,
    pub sense: Sense,
    pub proof: String,
}

/// The property of a real that `sense` is.
pub(super) fn predicate(sense: Sense) -> &'static str {
    match sense {
        Sense::Nonnegative => "(signed false)",
        Sense::Positive => "(signed true)",
        Sense::Zero => "is_zero",
        Sense::Nonzero => "is_nonzero",
    }
}

impl Signed {
    pub(super) fn square(root: &Term) -> Self {
        Self {
            term: root.power(2),
            sense: Sense::Nonnegative,
            proof: format!("(signed_square {})", root.argument()),
        }
    }

    /// What it implies in the way of `sense`, if anything.
    pub(super) fn implies(self, sense: Sense) -> Option<Self> {
        let lemma = match (self.sense, sense) {
            _ if self.sense == sense => return Some(self),
            (Sense::Positive, Sense::Nonnegative) => "@signed_weakly true _",
            (Sense::Zero, Sense::Nonnegative) => "signed_zero",
            (Sense::Positive, Sense::Nonzero) => "positive_nonzero",
            _ => return None,
        };
        Some(Self { proof: format!("({lemma} {})", self.proof), sense, ..self })
    }

    /// Any multiple of a term that is zero.
    pub(super) fn multiple(self, factor: Term) -> Self {
        let proof = format!("(zero_multiple {} {})", factor.argument(), self.proof);
        Self { term: factor * self.term, proof, ..self }
    }

    /// The sum of terms that are zero or more. A balanced tree keeps the types of its parts short.
    pub(super) fn sum(terms: &[Self]) -> Self {
        Self::fold(terms, 0, &|a, b| {
            let sense = if b.sense == Sense::Positive { b.sense } else { a.sense };
            Self { proof: format!("(signed_sum {} {})", a.proof, b.proof), term: a.term + b.term, sense }
        })
    }

    pub(super) fn product(factors: &[Self]) -> Self {
        Self::fold(factors, 1, &|a, b| {
            let sense = if b.sense == Sense::Positive { a.sense } else { b.sense };
            Self { proof: format!("(signed_product {} {})", a.proof, b.proof), term: a.term * b.term, sense }
        })
    }

    fn fold(parts: &[Self], unit: i32, join: &impl Fn(Self, Self) -> Self) -> Self {
        match parts {
            [] => Self::number(&unit.into()),
            [only] => only
                .clone()
                .implies(Sense::Nonnegative)
                .filter(|_| only.sense == Sense::Zero)
                .unwrap_or_else(|| only.clone()),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                join(Self::fold(left, unit, join), Self::fold(right, unit, join))
            }
        }
    }

    /// A number that is not negative.
    pub(super) fn number(value: &rug::Rational) -> Self {
        let (sense, proof) = match (value.numer(), value.denom()) {
            _ if value.is_zero() => (Sense::Nonnegative, "(signed_zero (eq_refl 0))".to_owned()),
            (whole, _) if value.is_integer() => (Sense::Positive, format!("(signed_integer {whole})")),
            (above, below) => (Sense::Positive, format!("(signed_fraction {above} {below})")),
        };
        Self { term: Term::number(value), sense, proof }
    }
}
