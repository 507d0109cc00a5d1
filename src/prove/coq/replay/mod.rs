//! From a certificate to a Coq proof. None of this is trusted: Coq checks what it writes.
//!
//! The proof first shows that each node of the statement equals its value in the model. Each sum of facts is then
//! a tree of lemmas about signs, and one identity for `field`. Nothing is left for Coq to find.

mod algebra;
mod equation;
mod facts;
mod points;
mod premises;
mod script;
mod values;

use std::collections::BTreeMap;

use equation::{Equation, Signed, predicate};
use script::Script;

use super::Untranslatable;
use super::statement::Statement;
use super::term::Term;
use crate::language::NodeId;
use crate::language::Shape::Scalar;
use crate::prove::algebra::{Polynomial, Ratio};
use crate::prove::certificate::{Argument, Combination, Split};
use crate::prove::check::Theorem;
use crate::prove::model::{Form, Goal, Map, Model, Part, PointId, Premise, Sense, Side};

type Result<T> = std::result::Result<T, Untranslatable>;

fn unsupported<T>(what: &str) -> Result<T> {
    Err(Untranslatable(what.to_owned()))
}

/// What the context of the proof holds so far. A case starts from a copy, since its lemmas end with it.
#[derive(Clone, Default)]
struct Context {
    symbols: BTreeMap<usize, Term>,
    opaque: BTreeMap<NodeId, Term>,
    ratios: BTreeMap<Ratio, Term>,
    /// Values that are not zero, and those of their factors for which that is a hypothesis.
    divisors: Vec<(Ratio, Signed)>,
    factors: Vec<Polynomial>,
    signs: BTreeMap<Ratio, Signed>,
    premises: BTreeMap<usize, Signed>,
    points: BTreeMap<PointId, Term>,
    mirrors: BTreeMap<PointId, Equation>,
    /// The node that says of a point that it is a minimiser.
    minimisers: BTreeMap<(Map, PointId), NodeId>,
    /// For each step, the proofs that its size is allowed, of where it ends, and of its first-order condition.
    sizes: BTreeMap<usize, String>,
    landings: BTreeMap<usize, Equation>,
    moves: BTreeMap<usize, String>,
    classes: BTreeMap<(Map, usize), ([Term; 4], String)>,
}

struct Replay<'a> {
    model: &'a Model,
    statement: &'a Statement<'a>,
    script: Script,
    /// One for each node.
    values: Vec<Equation>,
    /// The model's, and then the hypotheses of the open cases.
    premises: Vec<Premise>,
    known: Context,
}

/// The tactics that prove `statement`.
pub(super) fn proof(statement: &Statement, theorem: &Theorem) -> Result<String> {
    let model = theorem.model();
    if !model.irrationals.is_empty() {
        return unsupported("a proof that encloses irrational constants");
    }
    let mut replay = Replay {
        model,
        statement,
        script: Script::new(model.averages),
        values: Vec::new(),
        premises: model.premises.clone(),
        known: Context::default(),
    };
    let outcome = if statement.is_random() { "intro w." } else { "pose (w := O)." };
    replay.script.line(&format!("intros {}.", statement.names()));
    if !model.averages {
        replay.script.line(outcome);
    }
    replay.read_nodes()?;
    replay.meet_obligations(theorem)?;
    let mut goals = Vec::new();
    for (goal, argument) in model.goals.iter().zip(&theorem.certificate().arguments) {
        goals.push(replay.goal(goal, argument)?);
    }
    let conclusions = (0..model.program.conclusions.len()).map(|index| replay.conclusion(index, &goals));
    let conclusions = conclusions.collect::<Result<Vec<_>>>()?;
    let all = conclusions.into_iter().rev().reduce(|rest, first| format!("(conj {first} {rest})"));
    if model.averages {
        replay.script.line(outcome);
    }
    replay.script.line(&format!("exact {}.", all.as_deref().unwrap_or("I")));
    Ok(replay.script.text)
}

impl Replay<'_> {
    /// The weights of convex combinations, and the steps and prox points that the claim does not name.
    fn meet_obligations(&mut self, theorem: &Theorem) -> Result<()> {
        let model = self.model;
        for sign in &theorem.certificate().obligations {
            self.signed(sign)?;
        }
        for (index, step) in model.steps.iter().enumerate() {
            if self.known.sizes.contains_key(&index) {
                continue;
            }
            if let Some((rho, ell)) =
                Ratio::from(1).over(&step.eta).zip(model.ell.as_ref()).filter(|_| step.is_prox)
            {
                let margin = self.obliged(&(&rho - ell))?;
                self.allow_prox(index, margin)?;
            } else {
                let positive = self.obliged(&step.eta)?.proof;
                self.known.sizes.insert(index, format!("(or_introl {positive})"));
            }
        }
        Ok(())
    }

    /// Runs `prove` in a block of its own.
    fn locally(&mut self, prove: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outside = (self.known.clone(), self.values.clone(), self.premises.len());
        self.script.open();
        prove(self)?;
        self.script.close();
        (self.known, self.values) = (outside.0, outside.1);
        self.premises.truncate(outside.2);
        Ok(())
    }

    /// What a goal is about, as the statement writes it.
    fn subject(&mut self, goal: &Goal) -> Result<Equation> {
        let relation = &self.model.program.conclusions[goal.conclusion];
        let (low, high) = relation.low_and_high();
        Ok(match goal.part {
            Part::Difference => self.node(high) - self.node(low),
            Part::Converse => self.node(low) - self.node(high),
            Part::Sign => self.node(high),
            Part::Squares => self.squares(relation)?,
            Part::Distance => {
                let ((left, u), (right, v)) = (self.vector_of(low), self.vector_of(high));
                -self.squared_norm(Side::Primal, right - left, &(v - u))?
            }
        })
    }

    /// The proof that a goal's subject has its sign.
    fn goal(&mut self, goal: &Goal, argument: &Argument) -> Result<String> {
        let subject = self.subject(goal)?;
        let sense = if goal.is_strict { Sense::Positive } else { Sense::Nonnegative };
        let [assertion, outcome, citation] =
            self.script.announce(&format!("{} {}", predicate(sense), subject.written.argument()));
        self.script.line(&format!("{assertion}."));
        let term = subject.term.argument();
        let entry = match subject.proof {
            Some(proof) => format!("{outcome}refine (@signed_back _ _ {term} {proof} _)"),
            None => format!("{outcome}change ({} {term})", predicate(sense)),
        };
        let target = Target { entry, sense };
        self.locally(|replay| replay.argue(argument, &target))?;
        Ok(citation)
    }

    /// The proof of a conclusion, from those of all goals.
    fn conclusion(&mut self, index: usize, proofs: &[String]) -> Result<String> {
        let own = self.model.goals.iter().zip(proofs).filter(|(goal, _)| goal.conclusion == index);
        let (parts, proofs): (Vec<Part>, Vec<&str>) =
            own.map(|(goal, proof)| (goal.part, proof.as_str())).unzip();
        let relation = &self.model.program.conclusions[index];
        let lemma = match (&parts[..], relation.comparison.is_strict()) {
            ([Part::Difference], false) => "le_of_difference".to_owned(),
            ([Part::Difference], true) => "lt_of_difference".to_owned(),
            ([Part::Difference, Part::Converse], _) => "eq_of_differences".to_owned(),
            ([Part::Sign, Part::Squares], false) => "le_of_square_difference".to_owned(),
            ([Part::Sign, Part::Squares], true) => "lt_of_square_difference".to_owned(),
            ([Part::Distance], _) => {
                let sides = [relation.left, relation.right].map(|side| self.vector_of(side).0.written);
                Term::apply("entries_of_distance", &sides, Scalar).to_string()
            }
            _ => return unsupported("this conclusion"),
        };
        Ok(self
            .script
            .assert(&self.statement.relation(relation), &format!("exact ({lemma} {})", proofs.join(" "))))
    }

    fn argue(&mut self, argument: &Argument, target: &Target) -> Result<()> {
        let (split, cases) = match argument {
            Argument::Sum(combination) => return self.combine(combination, target),
            Argument::Cases(split, cases) => (split, cases),
        };
        let Some(hypotheses) = split.hypotheses(self.model) else { return unsupported("these cases") };
        let (terms, lemma) = match split {
            Split::Sign(value) => {
                let value = self.polynomial(value)?;
                ([value.clone(), -value.clone()], format!("sign_cases {}", value.argument()))
            }
            Split::Zero(value) => {
                let value = self.polynomial(value)?;
                ([value.clone(), value.clone()], format!("zero_cases {}", value.argument()))
            }
            Split::Choice(index) => {
                let ([first, second], lemma) = self.gaps(self.model.choices[*index].node);
                (
                    [first.term.clone(), second.term.clone()],
                    format!("gap_cases {lemma} {} {}", first.proof(), second.proof()),
                )
            }
        };
        let either = terms
            .iter()
            .zip(&hypotheses)
            .map(|(term, case)| format!("{} {}", predicate(case.sense), term.argument()));
        let either =
            self.script.assert(&either.collect::<Vec<_>>().join(" \\/ "), &format!("exact ({lemma})"));
        let name = self.script.fresh("Case");
        // Neither case is random, so any outcome serves.
        self.script.line(&format!("destruct {} as [{name}|{name}].", either.replace(" w)", " O)")));
        for ((case, hypothesis), term) in cases.iter().zip(hypotheses).zip(terms) {
            self.locally(|replay| {
                let reason = Signed { term, sense: hypothesis.sense, proof: name.clone() };
                let term = replay.form(&hypothesis.form)?;
                let Some(premise) = replay.script.conclude(term, reason.sense, vec![reason]) else {
                    return unsupported("this case");
                };
                replay.premises.push(hypothesis);
                replay.learn(replay.premises.len() - 1, &premise);
                replay.argue(case, target)
            })?;
        }
        Ok(())
    }

    fn combine(&mut self, combination: &Combination, target: &Target) -> Result<()> {
        for divisor in &combination.divisors {
            self.signed(divisor)?;
        }
        let (mut plain, mut averaged, mut random) = (Vec::new(), Vec::new(), Form::default());
        for term in &combination.terms {
            let weight = term.sign.as_ref().map(|sign| self.signed(sign)).transpose()?;
            let fact = self.fact(&term.fact)?;
            let fact = self.script.name(fact);
            let product = match weight {
                Some(_) if term.multiplier == 1.into() => fact,
                Some(weight) if fact.sense != Sense::Zero => Signed::product(&[weight, fact]),
                _ => fact.multiple(self.ratio(&term.multiplier)?),
            };
            if term.is_averaged {
                let Some((form, _)) = term.fact.statement(self.model, &self.premises) else {
                    return unsupported("this fact");
                };
                random.add_multiple(&term.multiplier, &form);
            }
            if term.is_averaged && self.model.averages { &mut averaged } else { &mut plain }.push(product);
        }
        if !averaged.is_empty() {
            let sum = Signed::sum(&averaged);
            let lemma = format!("mean_signed (fun w : nat => {})", sum.proof);
            plain.push(self.mean(sum.term.into(), &random)?.has(sum.sense, &lemma));
        }
        let sum = Signed::sum(&plain);
        let tactic = if combination.is_absurd {
            format!("refine (signed_absurd _ {} _)", sum.proof)
        } else {
            let Some(sum) = sum.implies(target.sense) else { return unsupported("this strict inequality") };
            format!("refine (@transport {} _ _ _ {})", predicate(sum.sense), sum.proof)
        };
        self.script.line(&format!("{}; {tactic}; same_scalar.", target.entry));
        Ok(())
    }
}

/// The goal of an argument.
struct Target {
    /// The tactics that turn Coq's goal into the sign of a form in the model's atoms.
    entry: String,
    sense: Sense,
}
