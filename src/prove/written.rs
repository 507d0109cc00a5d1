//! A proof in words, for the terminal and for JSON.

use std::fmt;

use serde::Serialize;

use super::certificate::{Argument, Term};
use super::check::Theorem;
use super::fact::{Fact, Pairing};
use super::model::{Form, Goal, Map, Model, Part, Premise, Scope, Sense, Side, Source, Value};
use super::spelling::{Spelling, grouped};
use crate::language::{Need, NodeId, Op, Relation, assignments};

/// Of several horizons, the last is shown whose proof has at most this many facts.
const SHORT: usize = 16;

/// The proof in one scope.
#[derive(Debug, Serialize)]
pub(super) struct Written {
    /// The settings that it covers.
    scope: String,
    /// Every horizon that was proved, and the one that is shown.
    horizons: Vec<String>,
    shown: String,
    /// The points that the claim does not name.
    points: Vec<String>,
    sums: Vec<Sum>,
}

/// One goal in one case.
#[derive(Debug, Serialize)]
struct Sum {
    comparison: String,
    /// What the terms sum to.
    total: &'static str,
    /// The hypotheses of the case.
    when: Vec<String>,
    terms: Vec<Line>,
}

#[derive(Debug, Serialize)]
struct Line {
    fact: String,
    at: Vec<String>,
    multiplier: String,
    /// Whether it is the fact's expectation that enters.
    averaged: bool,
}

pub(super) fn comparison(relation: &Relation) -> String {
    let [left, right] =
        relation.texts.each_ref().map(|side| side.split_whitespace().collect::<Vec<_>>().join(" "));
    let counters =
        if relation.counters.is_empty() { String::new() } else { format!(", for {}", relation.counters) };
    format!("{left} {} {right}{counters}", relation.comparison)
}

fn horizon(theorem: &Theorem) -> String {
    assignments(theorem.model().program.horizon.iter().map(|(name, value)| (name, *value)))
}

fn facts(argument: &Argument) -> usize {
    match argument {
        Argument::Sum(combination) => combination.terms.len(),
        Argument::Cases(_, cases) => cases.iter().map(facts).sum(),
    }
}

fn scope(Scope { euclidean, free, unregularised, strongly_convex }: Scope) -> String {
    let geometry = match (euclidean, strongly_convex) {
        (true, _) => "the Euclidean geometry",
        (false, true) => "every strongly convex omega",
        (false, false) => "every convex omega",
    };
    let domain = if free { "the free domain" } else { "every domain" };
    format!("{geometry}, {domain} and {}", if unregularised { "r = 0" } else { "every regulariser" })
}

impl Written {
    /// The theorems, of which there is at least one, have one scope.
    pub(super) fn new(theorems: &[Theorem]) -> Self {
        let is_short =
            |theorem: &&Theorem| theorem.certificate().arguments.iter().map(facts).sum::<usize>() <= SHORT;
        let shown = theorems.iter().take(3).rfind(is_short).unwrap_or(&theorems[0]);
        let (model, mut sums) = (shown.model(), Vec::new());
        let writer = Writer { model, spelling: Spelling::new(model) };
        for (goal, argument) in model.goals.iter().zip(&shown.certificate().arguments) {
            writer.sums(goal, argument, &model.premises, &mut sums);
        }
        let is_derived = |theorem: &Theorem| theorem.model().program.needs.contains(&Need::EuclideanNorm);
        let norm =
            if !model.scope.euclidean && theorems.iter().any(is_derived) { ", in the l2 norm" } else { "" };
        let horizons = theorems.iter().map(horizon).filter(|horizon| !horizon.is_empty()).collect();
        Self {
            scope: scope(model.scope) + norm,
            horizons,
            shown: horizon(shown),
            points: writer.spelling.legend,
            sums,
        }
    }
}

struct Writer<'a> {
    model: &'a Model,
    spelling: Spelling<'a>,
}

impl Writer<'_> {
    fn sums(&self, goal: &Goal, argument: &Argument, premises: &[Premise], sums: &mut Vec<Sum>) {
        let combination = match argument {
            Argument::Sum(combination) => combination,
            Argument::Cases(split, cases) => {
                for (case, hypothesis) in cases.iter().zip(split.hypotheses(self.model).into_iter().flatten())
                {
                    self.sums(goal, case, &[premises, &[hypothesis]].concat(), sums);
                }
                return;
            }
        };
        let total = match goal.part {
            _ if combination.is_absurd => "the case cannot arise, for zero",
            Part::Difference => "the slack",
            Part::Converse => "the slack the other way",
            Part::Sign => "the larger side",
            Part::Squares => "the slack between the squares",
            Part::Distance => "minus the squared distance of the sides",
        };
        let line = |Term { fact, is_averaged, multiplier, .. }: &Term| {
            let (fact, at) = self.fact(fact, premises)?;
            Some(Line { fact, at, multiplier: self.spelling.ratio(multiplier), averaged: *is_averaged })
        };
        sums.push(Sum {
            comparison: comparison(&self.model.program.conclusions[goal.conclusion]),
            total,
            when: premises[self.model.premises.len()..].iter().map(|case| self.premise(case)).collect(),
            terms: combination.terms.iter().filter_map(line).collect(),
        });
    }

    fn premise(&self, Premise { form, sense, source }: &Premise) -> String {
        let assumption = |index: usize| comparison(&self.model.program.assumptions[index]);
        let relation = match sense {
            Sense::Nonnegative => ">=",
            Sense::Positive => ">",
            Sense::Zero => "==",
            Sense::Nonzero => "!=",
        };
        match *source {
            Source::Assumption(index) => assumption(index),
            Source::AssumptionSquared(index) => format!("{}, squared", assumption(index)),
            _ => self
                .extreme(form, *sense)
                .unwrap_or_else(|| format!("{} {relation} 0", self.spelling.form(form))),
        }
    }

    /// A comparison of a `min`, a `max` or an `abs` with one of its operands.
    fn extreme(&self, form: &Form, sense: Sense) -> Option<String> {
        let program = &self.model.program;
        let meanings = self.model.premises.iter().filter(|known| known.form == *form);
        let node = meanings
            .into_iter()
            .find_map(|known| if let Source::Meaning(node) = known.source { Some(node) } else { None })?;
        let value = |id: NodeId| {
            if let Value::Scalar(form) = &self.model.values[id.0] { Some(form.clone()) } else { None }
        };
        let (op, own) = (program[node].op, value(node)?);
        let (other, relation) = match op {
            Op::Min => (form.clone() + own, "<="),
            Op::Max | Op::Abs => (own - form.clone(), ">="),
            _ => return None,
        };
        let (operands, text) = (&program[node].operands, |id: NodeId| self.spelling.node(id));
        let operand = operands.iter().find(|&&id| value(id).as_ref() == Some(&other));
        let operand = operand.map_or_else(|| format!("-{}", grouped(text(operands[0]))), |&id| text(id));
        Some(format!("{} {} {operand}", text(node), if sense == Sense::Zero { "==" } else { relation }))
    }

    /// The name of a fact, and where it is taken. The multiples of a scalar equation are mere algebra.
    fn fact(&self, fact: &Fact, premises: &[Premise]) -> Option<(String, Vec<String>)> {
        let (model, spelling) = (self.model, &self.spelling);
        let (point, vector) = (|id: &_| spelling.point(*id), |vector: &_| spelling.vector(vector));
        let sample = |index: &usize| point(&model.samples[*index].point);
        let of = |name: &str, index: &usize| format!("{name} of {}", spelling.map(model.samples[*index].map));
        let plain = |name: &str, at| (name.to_owned(), at);
        Some(match fact {
            Fact::One => plain("left over", Vec::new()),
            Fact::Premise(index) if premises[*index].source == Source::Case => plain("this case", Vec::new()),
            Fact::Premise(index) => {
                let is_assumed =
                    matches!(premises[*index].source, Source::Assumption(_) | Source::AssumptionSquared(_));
                plain(
                    if is_assumed { "assumption" } else { "by definition" },
                    vec![self.premise(&premises[*index])],
                )
            }
            Fact::Multiple { .. } => return None,
            Fact::Orthogonal { equation, with } => {
                let assumption = comparison(&model.program.assumptions[model.equations[*equation].0]);
                plain("assumption, paired", vec![assumption, spelling.basis(*with)])
            }
            Fact::Divergence(u, v) => plain("D >= 0", vec![point(u), point(v)]),
            Fact::StrongConvexity(u, v) => plain("strong convexity", vec![point(u), point(v)]),
            Fact::Upper(u, v) => plain("A.1, upper half", vec![point(u), point(v)]),
            Fact::Lower(u, v) => plain("A.1, lower half", vec![point(u), point(v)]),
            Fact::Curvature(u, v) => plain("mu-convexity", vec![point(u), point(v)]),
            Fact::Optimality { step, at } => {
                plain("three-point", vec![point(&model.steps[*step].to), point(at)])
            }
            Fact::Jensen(at) => plain("convexity of r", vec![point(at)]),
            Fact::Minimum { minimiser, at } => {
                let map = model.minimisers[*minimiser].0;
                (
                    format!("minimum of {}", if map == Map::Objective { "Phi" } else { spelling.map(map) }),
                    vec![point(at)],
                )
            }
            Fact::Stationarity { at, .. } => plain("stationarity of argmin", vec![point(at)]),
            Fact::Class { inequality, u, v } => {
                let name = model.class(model.samples[*u].map)?.inequalities()[*inequality].name;
                (of(name, u), vec![sample(u), sample(v)])
            }
            Fact::Descent { u, v, .. } => (of("smoothness", u), vec![sample(u), sample(v)]),
            Fact::BoundedSlope { sample: at, .. } => (of("bounded slope", at), vec![sample(at)]),
            Fact::Gap { sample: at, .. } => (of("descent to the minimum", at), vec![sample(at)]),
            Fact::Square(side, of) => plain("square", vec![spelling.norm(*side, of)]),
            Fact::Young { pairing, weight } => {
                let (name, u, v) = match pairing {
                    Pairing::Dual { w, v } => ("Young", vector(w), vector(v)),
                    Pairing::Sum { side, u, v } => {
                        ("squared triangle", spelling.norm(*side, u), spelling.norm(*side, v))
                    }
                };
                plain(name, vec![u, v, format!("weight {}", spelling.ratio(weight))])
            }
            Fact::Holder { w, v } => {
                plain("Holder", vec![spelling.norm(Side::Dual, w), spelling.norm(Side::Primal, v)])
            }
            Fact::Triangle { side, u, v } => {
                plain("triangle", vec![spelling.norm(*side, u), spelling.norm(*side, v)])
            }
        })
    }
}

impl fmt::Display for Written {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "Proof for {}.", self.scope)?;
        if let [first, .., last] = &self.horizons[..] {
            let (count, shown) = (self.horizons.len(), &self.shown);
            writeln!(
                formatter,
                "Each of {count} horizons has its own, from {first} to {last}. This is {shown}."
            )?;
        }
        self.points.iter().try_for_each(|point| writeln!(formatter, "Let {point}."))?;
        for (index, Sum { comparison, total, when, terms }) in self.sums.iter().enumerate() {
            if index == 0 || self.sums[index - 1].comparison != *comparison {
                writeln!(formatter, "{comparison}")?;
            }
            let when = if when.is_empty() { String::new() } else { format!("when {}, ", when.join(" and ")) };
            writeln!(
                formatter,
                "  {when}{total} is {}",
                if terms.is_empty() { "zero" } else { "the sum of" }
            )?;
            let name =
                |line: &Line| if line.averaged { format!("E of {}", line.fact) } else { line.fact.clone() };
            let multiplier = |line: &Line| grouped(line.multiplier.clone());
            let width = |text: &dyn Fn(&Line) -> String| {
                terms.iter().map(|line| text(line).chars().count()).max().unwrap_or(0).min(40)
            };
            let (first, second) = (width(&multiplier), width(&name));
            for line in terms {
                let text = format!(
                    "    {:>first$} * {:second$}  {}",
                    multiplier(line),
                    name(line),
                    line.at.join("; ")
                );
                writeln!(formatter, "{}", text.trim_end())?;
            }
        }
        Ok(())
    }
}
