//! A certificate as sums of named inequalities, each written out.

use super::Block;
use super::math::Math;
use super::statement::Formulas;
use crate::language::{NodeId, Op};
use crate::prove::algebra::{Linear, Polynomial, Ratio};
use crate::prove::certificate::{Argument, Term};
use crate::prove::check::Theorem;
use crate::prove::fact::{Fact, Pairing};
use crate::prove::model::{
    Atom, Basis, Form, Goal, Map, Model, Part, PointId, Premise, Sense, Side, Source, Step, Symbol, Vector,
};

struct Writer<'a> {
    model: &'a Model,
    formulas: &'a Formulas<'a>,
    points: Vec<Math>,
    blocks: Vec<Block>,
}

pub(super) fn proof(theorem: &Theorem, formulas: &Formulas) -> Vec<Block> {
    let model = theorem.model();
    let mut writer = Writer { model, formulas, points: Vec::new(), blocks: Vec::new() };
    writer.name_points();
    for (goal, argument) in model.goals.iter().zip(&theorem.certificate().arguments) {
        writer.argue(goal, argument, &model.premises);
    }
    let noise = if model.averages { " Centred noise drops out of its pairings with the past." } else { "" };
    writer.blocks.push(Block::Words(format!(
        "Each sum is an identity once the definitions are expanded. Each bracket is nonnegative for the reason beside \
         it, and so is its multiplier, unless the bracket is zero.{noise}"
    )));
    writer.blocks
}

fn sum(terms: impl Iterator<Item = Math>) -> Math {
    terms.reduce(|sum, term| sum + term).unwrap_or_else(|| Math::number(0))
}

impl Writer<'_> {
    /// The shortest formula of the statement that has this value.
    fn written(&self, vector: &Vector) -> Option<Math> {
        let is_minimiser = |id: usize| matches!(self.model.program.nodes[id].op, Op::Variable(slot) if self.model.program.variables[slot].name.starts_with("argmin("));
        let nodes = self.model.values.iter().zip(&self.formulas.of).enumerate();
        let equal = nodes.filter(|(id, (value, _))| value.as_vector() == Some(vector) && !is_minimiser(*id));
        equal.map(|(_, (_, formula))| formula).min_by_key(|formula| formula.len()).cloned()
    }

    fn name_points(&mut self) {
        const SHORT: usize = 32;
        let model = self.model;
        self.points =
            (1..=model.points.len()).map(|index| Math::atom(format!("\\mathsf{{p}}_{{{index}}}"))).collect();
        let mut legend = Vec::new();
        for (index, point) in model.points.iter().enumerate() {
            let step = model.steps.iter().find(|step| step.to == PointId(index) && step.from < step.to);
            let formula = self.written(&point.vector).unwrap_or_else(|| match step {
                Some(Step { from, eta, is_prox: true, .. }) => Math::operator(
                    "prox",
                    &[self.point(*from), self.ratio(&Ratio::from(1).over(eta).unwrap_or_default())],
                ),
                Some(Step { from, direction, eta, .. }) => {
                    Math::operator("step", &[self.point(*from), self.vector(direction), self.ratio(eta)])
                }
                None => self.combination(&point.vector, |basis| self.basis(*basis)),
            });
            if formula.len() <= SHORT {
                self.points[index] = formula;
            } else {
                legend.push(Block::Formula(format!("{} = {formula}", self.points[index])));
            }
        }
        self.blocks.extend(
            (!legend.is_empty())
                .then(|| Block::Words("Name the points".to_owned()))
                .into_iter()
                .chain(legend),
        );
    }

    fn point(&self, id: PointId) -> Math {
        self.points[id.0].clone()
    }

    fn node(&self, id: NodeId) -> Math {
        self.formulas.of[id.0].clone()
    }

    fn basis(&self, basis: Basis) -> Math {
        match basis {
            Basis::Node(id) => self
                .model
                .find_point(&Vector::of(basis))
                .map_or_else(|| self.node(id), |point| self.point(point)),
            Basis::Point(point) => self.point(point),
            Basis::Mirror(point) => Math::call("\\nabla\\omega", &[self.point(point)]),
            Basis::Gradient(point) => Math::call("\\nabla F", &[self.point(point)]),
            Basis::Slope(index) => self.slope(index),
        }
    }

    /// The slope of a sample. Primes tell apart the subgradients at one point.
    fn slope(&self, index: usize) -> Math {
        let sample = &self.model.samples[index];
        let Map::Declared(function) = sample.map else { return self.vector(&sample.slope) };
        if sample.slope.is_zero() {
            return Math::number(0);
        }
        let earlier = self.model.samples[..index]
            .iter()
            .filter(|own| own.map == sample.map && own.point == sample.point);
        Math::atom(format!(
            "{}{}",
            self.formulas.slope(function, self.point(sample.point)),
            "'".repeat(earlier.count())
        ))
    }

    fn vector(&self, vector: &Vector) -> Math {
        let points = || (0..self.points.len()).map(PointId);
        let difference = || {
            let rest =
                |u: PointId| self.model.find_point(&(self.model.points[u.0].vector.clone() - vector.clone()));
            points()
                .find_map(|u| Some(self.point(u) - self.point(rest(u)?)))
                .filter(|_| vector.terms().len() > 1)
        };
        let point = self.model.find_point(vector).map(|point| self.point(point));
        point.or_else(difference).unwrap_or_else(|| self.combination(vector, |basis| self.basis(*basis)))
    }

    fn norm(&self, side: Side, vector: &Vector) -> Math {
        self.vector(vector).norm(side == Side::Dual)
    }

    fn value(&self, map: Map, at: PointId) -> Math {
        let name = match map {
            Map::Objective => Math::atom("F"),
            Map::Regulariser => Math::atom("r"),
            Map::Omega => Math::atom("\\omega"),
            Map::Declared(function) => self.formulas.function(function),
        };
        Math::call(name, &[self.point(at)])
    }

    fn atom(&self, atom: &Atom) -> Math {
        match atom {
            Atom::One => Math::number(1),
            Atom::Value(map, at) => self.value(*map, *at),
            Atom::Dot(u, v) => self.basis(*u).dot(self.basis(*v)),
            Atom::SquaredNorm(side, vector) => self.norm(*side, vector).squared(),
            Atom::Node(id) => self.node(*id),
            Atom::Mean(random) => Math::between("\\mathbb{E}[", &[self.atom(random)], "]"),
        }
    }

    fn combination<K: Ord + Clone>(&self, terms: &Linear<K>, key: impl Fn(&K) -> Math) -> Math {
        let term = |(own, coefficient)| match key(own) {
            one if one == Math::number(1) => self.ratio(coefficient),
            other => self.ratio(coefficient) * other,
        };
        sum(terms.terms().map(term))
    }

    fn form(&self, form: &Form) -> Math {
        self.combination(form, |atom| self.atom(atom))
    }

    /// With its positive terms first.
    fn polynomial(&self, polynomial: &Polynomial) -> Math {
        let symbol = |index: usize| match &self.model.symbols[index] {
            Symbol::Ell => Math::atom("\\ell"),
            Symbol::Mu => Math::atom("\\mu"),
            Symbol::Node(id) => self.node(*id),
            Symbol::Length(side, vector) => self.norm(*side, vector),
        };
        let mut terms: Vec<_> = polynomial.terms().rev().collect();
        terms.sort_by_key(|(_, coefficient)| coefficient.is_negative());
        sum(terms.into_iter().map(|(powers, coefficient)| {
            let factors = powers.iter().enumerate().rev().filter(|(_, power)| **power > 0);
            let factors = factors.map(|(index, &power)| {
                if power == 1 { symbol(index) } else { symbol(index).power(&Math::number(power)) }
            });
            factors.fold(Math::number(coefficient), |product, factor| product * factor)
        }))
    }

    fn ratio(&self, ratio: &Ratio) -> Math {
        let (content, [above, below]) = crate::prove::spelling::factored(ratio);
        let product = |number, factors: Vec<Polynomial>| {
            let power = |equal: &[Polynomial]| match (self.polynomial(&equal[0]), equal.len()) {
                (factor, 1) => factor,
                (factor, count) => factor.power(&Math::number(count)),
            };
            factors
                .chunk_by(|a, b| a == b)
                .map(power)
                .fold(Math::number(number), |product, factor| product * factor)
        };
        product(content.numer(), above) / product(content.denom(), below)
    }

    fn argue(&mut self, goal: &Goal, argument: &Argument, premises: &[Premise]) {
        let combination = match argument {
            Argument::Sum(combination) => combination,
            Argument::Cases(split, cases) => {
                for (case, hypothesis) in cases.iter().zip(split.hypotheses(self.model).into_iter().flatten())
                {
                    self.argue(goal, case, &[premises, &[hypothesis]].concat());
                }
                return;
            }
        };
        let case = |Premise { form, sense, .. }: &Premise| {
            let relation = match sense {
                Sense::Nonnegative => "\\ge",
                Sense::Positive => ">",
                Sense::Zero => "=",
                Sense::Nonzero => "\\ne",
            };
            format!("${} {relation} 0$", self.form(form))
        };
        let cases: Vec<String> = premises[self.model.premises.len()..].iter().map(case).collect();
        let (low, high) = self.model.program.conclusions[goal.conclusion].low_and_high();
        let (low, high) = (self.node(low), self.node(high));
        let subject = match goal.part {
            _ if combination.is_absurd => Math::number(0),
            Part::Difference => high - low,
            Part::Converse => low - high,
            Part::Sign => high,
            Part::Squares => high.squared() - low.squared(),
            Part::Distance => -(high - low).norm(false).squared(),
        };
        let words = match (cases.is_empty(), combination.is_absurd) {
            (true, false) => "We have".to_owned(),
            (true, true) => "The assumptions cannot hold, since".to_owned(),
            (false, false) => format!("Where {},", cases.join(" and ")),
            (false, true) => format!("It cannot be that {}, since", cases.join(" and ")),
        };
        let line = |(index, Term { fact, is_averaged, multiplier, .. }): (usize, &Term)| {
            let (bracket, reason) = self.fact(fact, premises);
            let bracket = Math::between(
                if *is_averaged { "\\mathbb{E}\\bigl[" } else { "\\bigl[" },
                &[bracket],
                "\\bigr]",
            );
            let (lead, term) = (if index == 0 { '=' } else { '+' }, self.ratio(multiplier) * bracket);
            Block::Formula(format!("{{}} {lead} {term} \\quad\\allowbreak \\text{{({reason})}}"))
        };
        let lines: Vec<Block> = combination.terms.iter().enumerate().map(line).collect();
        let subject = format!("{subject}{}", if lines.is_empty() { " = 0" } else { "" });
        self.blocks.extend([Block::Words(words), Block::Formula(subject)].into_iter().chain(lines));
    }

    /// What a fact says is nonnegative, or zero, and why.
    fn fact(&self, fact: &Fact, premises: &[Premise]) -> (Math, &'static str) {
        let (model, half) = (self.model, |formula: Math| Math::number("1/2") * formula);
        let divergence = |u: &PointId, v: &PointId| Math::call("D", &[self.point(*u), self.point(*v)]);
        let apart = |u: &PointId, v: &PointId| self.point(*u) - self.point(*v);
        let remainder = |map, u: &PointId, v: &PointId, slope: Math| {
            self.value(map, *u) - self.value(map, *v) - slope.dot(apart(u, v))
        };
        let gradient = |at: &PointId| Math::call("\\nabla F", &[self.point(*at)]);
        let curved = |u, v| remainder(Map::Objective, u, v, gradient(v));
        let penalised = |formula: Math, weight: Math, u: &PointId, v: &PointId| {
            let penalty = || weight * (self.value(Map::Regulariser, *u) - self.value(Map::Regulariser, *v));
            if model.scope.unregularised { formula } else { formula + penalty() }
        };
        let expanded =
            || self.form(&fact.statement(model, premises).map(|(form, _)| form).unwrap_or_default());
        let (ell, mu) = (Math::atom("\\ell"), Math::atom("\\mu"));
        match fact {
            Fact::One => (Math::number(1), "left over"),
            Fact::Premise(index) => match premises[*index].source {
                Source::Assumption(assumption) => {
                    let (low, high) = model.program.assumptions[assumption].low_and_high();
                    (self.node(high) - self.node(low), "assumed")
                }
                Source::AssumptionSign(_) | Source::AssumptionSquared(_) | Source::Bound(_) => {
                    (expanded(), "assumed")
                }
                Source::Case => (expanded(), "in this case"),
                Source::Curvature | Source::Defined(_) | Source::Meaning(_) | Source::Length(_) => {
                    (expanded(), "by definition")
                }
            },
            Fact::Multiple { premise, atom } => {
                (self.form(&premises[*premise].form) * self.atom(atom), "zero")
            }
            Fact::Orthogonal { equation, with } => {
                (self.vector(&model.equations[*equation].1).dot(self.basis(*with)), "zero, as assumed")
            }

            Fact::Divergence(u, v) => (divergence(u, v), "convexity"),
            Fact::StrongConvexity(u, v) => {
                (divergence(u, v) - half(apart(u, v).norm(false).squared()), "strong convexity")
            }
            Fact::Upper(u, v) => (ell * divergence(u, v) - curved(u, v), "relative smoothness"),
            Fact::Lower(u, v) => (curved(u, v) + ell * divergence(u, v), "relative smoothness"),
            Fact::Curvature(u, v) => (curved(u, v) - mu * divergence(u, v), "relative convexity"),
            Fact::Optimality { step, at } => {
                let Step { from, direction, eta, to, .. } = &model.steps[*step];
                let distances = divergence(at, from) - divergence(at, to) - divergence(to, from);
                (
                    penalised(
                        distances + self.ratio(eta) * self.vector(direction).dot(apart(at, to)),
                        self.ratio(eta),
                        at,
                        to,
                    ),
                    "three-point",
                )
            }
            Fact::Jensen(_) => (expanded(), "Jensen"),
            Fact::Minimum { .. } => (expanded(), "minimum"),
            Fact::Stationarity { minimiser, at } => {
                let best = &model.minimisers[*minimiser].1;
                (penalised(gradient(best).dot(apart(at, best)), Math::number(1), at, best), "stationarity")
            }

            Fact::Class { inequality, u, v } => {
                let (first, second) = (&model.samples[*u], &model.samples[*v]);
                let Some(pair) = model
                    .class(first.map)
                    .and_then(|class| class.inequalities().into_iter().nth(*inequality))
                else {
                    return (expanded(), "class");
                };
                let (dx, dg) = (apart(&first.point, &second.point), self.slope(*u) - self.slope(*v));
                let terms = [
                    (&pair.remainder, remainder(first.map, &first.point, &second.point, self.slope(*v))),
                    (&pair.xx, dx.clone().norm(false).squared()),
                    (&pair.xg, dg.clone().dot(dx)),
                    (&pair.gg, dg.norm(false).squared()),
                ];
                let terms = terms.into_iter().filter(|(coefficient, _)| !coefficient.is_zero());
                (sum(terms.map(|(coefficient, term)| self.ratio(coefficient) * term)), pair.name)
            }
            Fact::Descent { property, u, v } => {
                let (first, second) = (&model.samples[*u], &model.samples[*v]);
                let l = model
                    .class(first.map)
                    .map(|class| &class.properties[*property].1 * &Ratio::half())
                    .unwrap_or_default();
                let square = self.ratio(&l) * apart(&first.point, &second.point).norm(false).squared();
                (square - remainder(first.map, &first.point, &second.point, self.slope(*v)), "smoothness")
            }
            Fact::BoundedSlope { .. } => (expanded(), "bounded subgradients"),
            Fact::Gap { .. } => (expanded(), "descent to the minimum"),

            Fact::Square(side, vector) => (self.norm(*side, vector).squared(), "a square"),
            Fact::Young { pairing, weight } => {
                let (a, b, c) = match pairing {
                    Pairing::Dual { w, v } => (
                        self.norm(Side::Dual, w),
                        self.norm(Side::Primal, v),
                        self.vector(w).dot(self.vector(v)),
                    ),
                    Pairing::Sum { side, u, v } => {
                        let [a, b, both] =
                            [u, v, &(u.clone() + v.clone())].map(|vector| self.norm(*side, vector));
                        (a.clone(), b.clone(), half(both.squared() - a.squared() - b.squared()))
                    }
                };
                let first = self.ratio(&(weight.squared() * Ratio::half())) * a.squared();
                (first + half(b.squared()) + self.ratio(&-weight) * c, "Young")
            }
            Fact::Holder { w, v } => (
                self.norm(Side::Dual, w) * self.norm(Side::Primal, v) - self.vector(w).dot(self.vector(v)),
                "dual norms",
            ),
            Fact::Triangle { side, u, v } => (
                self.norm(*side, u) + self.norm(*side, v) - self.norm(*side, &(u.clone() + v.clone())),
                "triangle",
            ),
        }
    }
}
