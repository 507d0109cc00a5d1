//! The lines of a Coq proof, and the names that they introduce.

use super::equation::{Equation, Signed, predicate};
use crate::language::Shape;
use crate::prove::coq::term::Term;
use crate::prove::model::Sense;

/// Terms call the outcome of the noise `w`. If the claim takes no expectation, that is one outcome throughout.
/// Otherwise each lemma that mentions it is about every outcome.
#[derive(Debug, Default)]
pub(super) struct Script {
    pub text: String,
    averages: bool,
    names: usize,
    depth: usize,
}

fn mentions_outcome(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|word| word == "w")
}

impl Script {
    pub(super) fn new(averages: bool) -> Self {
        Self { averages, depth: 1, ..Self::default() }
    }

    pub(super) fn line(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("  ", self.depth).chain([line, "\n"]));
    }

    /// Starts the proof of the first goal, in which names are local.
    pub(super) fn open(&mut self) {
        self.line("{");
        self.depth += 1;
    }

    pub(super) fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    pub(super) fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// A name for `body`.
    pub(super) fn pose(&mut self, stem: &str, body: &Term, is_random: bool) -> Term {
        let name = self.fresh(stem);
        let (binder, argument) = if is_random { (" (w : nat)", " w") } else { ("", "") };
        self.line(&format!("pose ({name}{binder} := {} : {}).", body.argument(), body.sort()));
        Term::apply(&(name + argument), &[], body.shape())
    }

    /// Starts a lemma: its statement, the tactic that brings the outcome into scope, and its proof once it has one.
    pub(super) fn announce(&mut self, proposition: &str) -> [String; 3] {
        let name = self.fresh("H");
        if self.averages && mentions_outcome(proposition) {
            return [
                format!("assert ({name} : forall w : nat, {proposition})"),
                "intro w; ".to_owned(),
                format!("({name} w)"),
            ];
        }
        let outcome = if self.averages { "pose (w := O); " } else { "" };
        [format!("assert ({name} : {proposition})"), outcome.to_owned(), name]
    }

    /// Proves a lemma, and gives the term that cites it.
    pub(super) fn assert(&mut self, proposition: &str, tactic: &str) -> String {
        let [assertion, outcome, citation] = self.announce(proposition);
        let outcome = if mentions_outcome(proposition) || mentions_outcome(tactic) { &*outcome } else { "" };
        self.line(&format!("{assertion} by ({outcome}{tactic})."));
        citation
    }

    /// A proof that two terms are the same rational function, given that inner products are bilinear.
    pub(super) fn identity(&mut self, left: &Term, right: &Term) -> Equation {
        let proof = (left != right).then(|| self.assert(&equality(left, right), decide(left, right)));
        Equation { written: left.clone(), term: right.clone(), proof }
    }

    /// `equation`, with its right side rearranged into `term`.
    pub(super) fn rearrange(&mut self, equation: Equation, term: Term) -> Equation {
        if equation.written == term {
            return term.into();
        }
        // A proof that is cited by name does not grow with the terms that are built on it.
        if equation.term == term && equation.proof.as_ref().is_none_or(|proof| proof.len() < 16) {
            return equation;
        }
        let (middle, decision) = (equation.term.argument(), decide(&equation.term, &term));
        let tactic = match &equation.proof {
            None if equation.written == equation.term => decision.to_owned(),
            None => format!("unfold_to {middle}; {decision}"),
            Some(proof) => format!("refine (@eq_trans _ _ {middle} _ {proof} _); {decision}"),
        };
        Equation { proof: Some(self.assert(&equality(&equation.written, &term), &tactic)), term, ..equation }
    }

    /// The same, as a lemma of its own.
    pub(super) fn name(&mut self, signed: Signed) -> Signed {
        let proposition = format!("{} {}", predicate(signed.sense), signed.term.argument());
        Signed { proof: self.assert(&proposition, &format!("exact {}", signed.proof)), ..signed }
    }

    /// That `term` has `sense`, by the first of `reasons` of which it is a rearrangement.
    pub(super) fn conclude(&mut self, term: Term, sense: Sense, reasons: Vec<Signed>) -> Option<Signed> {
        let tactics: Vec<String> = (reasons.into_iter().filter_map(|reason| reason.implies(sense)))
            .map(|reason| rearranged(&reason, &term))
            .collect();
        let tactic = match &tactics[..] {
            [] => return None,
            [only] => only.clone(),
            _ => format!("first [{}]", tactics.join(" | ")),
        };
        Some(Signed {
            proof: self.assert(&format!("{} {}", predicate(sense), term.argument()), &tactic),
            term,
            sense,
        })
    }
}

/// The tactic that shows that `term` has the sign of `reason`, of which it is a rearrangement.
fn rearranged(reason: &Signed, term: &Term) -> String {
    let (predicate, decision) = (predicate(reason.sense), decide(&reason.term, term));
    format!("refine (@transport {predicate} {} _ _ {}); {decision}", reason.term.argument(), reason.proof)
}

fn equality(left: &Term, right: &Term) -> String {
    format!("{} = {} :> {}", left.argument(), right.argument(), left.sort())
}

fn decide(left: &Term, right: &Term) -> &'static str {
    match left.shape() {
        _ if left == right => "reflexivity",
        Shape::Vector => "same_vector",
        Shape::Scalar => "same_scalar",
    }
}
