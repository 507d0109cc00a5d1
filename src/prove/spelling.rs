//! Writes the parts of a model in the language of claims, by the names that the claim gives them.

use rug::Rational;

use super::algebra::{Linear, Polynomial, Ratio};
use super::model::{Atom, Basis, Form, Map, Model, PointId, Side, Symbol, Vector};
use crate::language::{NodeId, Op, Operator};

/// A point whose expression is longer gets a name of its own.
const MAX_INLINE: usize = 32;

/// How deep the expression of a node is written out.
const MAX_DEPTH: usize = 6;

pub(super) struct Spelling<'a> {
    model: &'a Model,
    points: Vec<String>,
    /// The names that it made up, as `P1 = step(x, g, eta)`.
    pub legend: Vec<String>,
}

impl<'a> Spelling<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        let mut spelling = Self { model, points: Vec::new(), legend: Vec::new() };
        for (index, point) in model.points.iter().enumerate() {
            let text = spelling.name_of(&point.vector).unwrap_or_else(|| {
                let text = spelling.definition(PointId(index));
                if text.len() <= MAX_INLINE {
                    return text;
                }
                let name = format!("P{}", spelling.legend.len() + 1);
                spelling.legend.push(format!("{name} = {text}"));
                name
            });
            spelling.points.push(text);
        }
        spelling
    }

    /// The name of a variable, or else of an entry of `let`, that has this value.
    fn name_of(&self, vector: &Vector) -> Option<String> {
        let program = &self.model.program;
        let variables = program.nodes.iter().enumerate().filter_map(|(id, node)| match node.op {
            Op::Variable(slot) => Some((&program.variables[slot].name, id)),
            _ => None,
        });
        let mut names = variables.chain(program.names.iter().map(|(name, id)| (name, id.0)));
        names.find(|(_, id)| self.model.values[*id].as_vector() == Some(vector)).map(|(name, _)| name.clone())
    }

    fn definition(&self, id: PointId) -> String {
        let (model, vector) = (self.model, &self.model.points[id.0].vector);
        let is_call = |node: &usize| {
            matches!(model.program.nodes[*node].op, Op::Resolvent(_))
                && model.values[*node].as_vector() == Some(vector)
        };
        match model.steps.iter().find(|step| step.to == id && step.from < id) {
            Some(step) if step.is_prox => {
                format!(
                    "prox({}, {})",
                    self.point(step.from),
                    self.ratio(&Ratio::from(1).over(&step.eta).unwrap_or_default())
                )
            }
            Some(step) => format!(
                "step({}, {}, {})",
                self.point(step.from),
                self.vector(&step.direction),
                self.ratio(&step.eta)
            ),
            None => (0..model.values.len())
                .find(is_call)
                .map_or_else(|| self.vector(vector), |node| self.node(NodeId(node))),
        }
    }

    pub(super) fn point(&self, id: PointId) -> String {
        self.points.get(id.0).cloned().unwrap_or_else(|| "..".to_owned())
    }

    pub(super) fn map(&self, map: Map) -> &str {
        match map {
            Map::Objective => "F",
            Map::Regulariser => "r",
            Map::Omega => "omega",
            Map::Declared(function) => &self.model.program.functions[function.0].name,
        }
    }

    pub(super) fn vector(&self, vector: &Vector) -> String {
        let points = || self.model.points.iter().zip(&self.points);
        let difference = || {
            points().find_map(|(u, first)| {
                let rest = u.vector.clone() - vector.clone();
                let (_, second) = points().find(|(v, _)| v.vector == rest)?;
                Some(format!("{first} - {}", grouped(second.clone())))
            })
        };
        (self
            .name_of(vector)
            .or_else(|| points().find(|(point, _)| point.vector == *vector).map(|(_, name)| name.clone())))
        .or_else(|| (vector.terms().len() > 1).then(difference)?)
        .unwrap_or_else(|| self.combination(vector, |basis| self.basis(*basis)))
    }

    pub(super) fn basis(&self, basis: Basis) -> String {
        match basis {
            Basis::Node(node) if self.model.errors.contains(&node) => {
                format!("error({})", self.node(node))
            }
            Basis::Node(node) => self.node(node),
            Basis::Point(point) => self.point(point),
            Basis::Mirror(point) => format!("grad_omega({})", self.point(point)),
            Basis::Gradient(point) => format!("grad({})", self.point(point)),
            Basis::Slope(sample) => {
                let sample = &self.model.samples[sample];
                let (name, at) = (self.map(sample.map), self.point(sample.point));
                let is_operator =
                    matches!(sample.map, Map::Declared(f) if self.model.program.functions[f.0].is_operator());
                if is_operator { format!("{name}({at})") } else { format!("grad({name}, {at})") }
            }
        }
    }

    pub(super) fn norm(&self, side: Side, vector: &Vector) -> String {
        format!("{}norm({})", if side == Side::Dual { "dual_" } else { "" }, self.vector(vector))
    }

    fn atom(&self, atom: &Atom) -> String {
        match atom {
            Atom::One => "1".to_owned(),
            Atom::Value(map, point) => format!("{}({})", self.map(*map), self.point(*point)),
            Atom::Dot(u, v) => format!("dot({}, {})", self.basis(*u), self.basis(*v)),
            Atom::SquaredNorm(side, vector) => format!("{}^2", self.norm(*side, vector)),
            Atom::Node(node) if self.model.errors.contains(node) => {
                format!("error({})", self.node(*node))
            }
            Atom::Node(node) => grouped(self.node(*node)),
            Atom::Mean(atom) => format!("E({})", self.atom(atom)),
        }
    }

    pub(super) fn form(&self, form: &Form) -> String {
        form.as_scalar()
            .map_or_else(|| self.combination(form, |atom| self.atom(atom)), |value| self.ratio(&value))
    }

    pub(super) fn node(&self, id: NodeId) -> String {
        self.nested(id, MAX_DEPTH)
    }

    fn nested(&self, id: NodeId, depth: usize) -> String {
        let (program, node) = (&self.model.program, &self.model.program[id]);
        if let Op::Variable(slot) = node.op {
            return program.variables[slot].name.clone();
        }
        if let Some((name, _)) =
            program.names.iter().find(|(_, named)| *named == id && program.constant(id).is_none())
        {
            return name.clone();
        }
        let Some(depth) = depth.checked_sub(1) else { return "..".to_owned() };
        let operand = |k: usize| self.nested(node.operands[k], depth);
        let name = |function| self.map(Map::Declared(function));
        match node.op {
            Op::Constant(slot) => program.constants[slot].to_string(),
            Op::Negate => format!("-{}", grouped(operand(0))),
            Op::Binary(Operator::Add) => format!("{} + {}", operand(0), operand(1)),
            Op::Binary(Operator::Subtract) => format!("{} - {}", operand(0), grouped(operand(1))),
            Op::Binary(Operator::Multiply) => format!("{}*{}", grouped(operand(0)), grouped(operand(1))),
            Op::Binary(Operator::Divide) => format!("{}/{}", grouped(operand(0)), tight(operand(1))),
            Op::Binary(Operator::Power) => format!("{}^{}", tight(operand(0)), tight(operand(1))),
            Op::SquaredNorm => format!("norm({})^2", operand(0)),
            Op::SquaredDualNorm => format!("dual_norm({})^2", operand(0)),
            Op::Index(index) => format!("{}[{index}]", tight(operand(0))),
            Op::Value(function) => format!("{}({})", name(function), operand(0)),
            Op::Slope(function) => format!("grad({}, {})", name(function), operand(0)),
            Op::Resolvent(function) if !program.functions[function.0].is_operator() => {
                let eta = self.model.values[node.operands[1].0].as_scalar();
                let rho = eta.and_then(|eta| Ratio::from(1).over(&eta)).filter(|_| depth == MAX_DEPTH - 1);
                let rho = rho.map_or_else(|| format!("1/{}", tight(operand(1))), |rho| self.ratio(&rho));
                format!("prox({}, {}, {rho})", name(function), operand(0))
            }
            Op::Resolvent(function) => {
                format!("resolvent({}, {}, {})", name(function), operand(0), operand(1))
            }
            Op::Minimiser(function) => format!("argmin({})", name(function)),
            Op::Argmin | Op::Fill => operand(0),
            Op::Composite => format!("{} + {}", operand(0), operand(1)),
            Op::Proximal => format!("{}, {}", operand(0), operand(1)),
            Op::Envelope | Op::GradientMapping => {
                format!("{}({}, {})", node.op.name().unwrap_or_default(), operand(0), operand(2))
            }
            op if node.operands.is_empty() => op.name().unwrap_or("i").to_owned(),
            op => format!(
                "{}({})",
                op.name().unwrap_or("E"),
                (0..node.operands.len()).map(operand).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    fn symbol(&self, symbol: usize) -> String {
        match &self.model.symbols[symbol] {
            Symbol::Ell => "ell".to_owned(),
            Symbol::Mu => "mu".to_owned(),
            Symbol::Node(node) => tight(self.node(*node)),
            Symbol::Length(side, vector) => self.norm(*side, vector),
        }
    }

    fn combination<K: Ord + Clone>(&self, terms: &Linear<K>, name: impl Fn(&K) -> String) -> String {
        sum(terms.terms().map(|(key, value)| match (self.ratio(value), name(key)) {
            (value, key) if key == "1" => value,
            (value, key) if value == "1" || value == "-1" => {
                format!("{}{}", &value[..value.len() - 1], grouped(key))
            }
            (value, key) => format!("{}*{}", grouped(value), grouped(key)),
        }))
    }

    /// With its positive terms first.
    fn polynomial(&self, value: &Polynomial) -> String {
        let mut terms: Vec<_> = value.terms().rev().collect();
        terms.sort_by_key(|(_, coefficient)| coefficient.is_negative());
        sum(terms.into_iter().map(|(powers, coefficient)| {
            let symbols = powers
                .iter()
                .enumerate()
                .rev()
                .flat_map(|(symbol, &power)| vec![self.symbol(symbol); power as usize]);
            product(coefficient, symbols.collect())
        }))
    }

    pub(super) fn ratio(&self, value: &Ratio) -> String {
        let (content, [above, below]) = factored(value);
        if let ([alone], true) = (&above[..], below.is_empty() && content == 1) {
            return self.polynomial(alone);
        }
        let written = |factors: &[Polynomial]| {
            let mut texts: Vec<String> =
                factors.iter().map(|factor| grouped(self.polynomial(factor))).collect();
            texts.sort_by_key(|text| (text.starts_with('('), text.clone()));
            texts
        };
        let (numerator, denominator) = content.into_numer_denom();
        match (product(&numerator.into(), written(&above)), product(&denominator.into(), written(&below))) {
            (above, below) if below == "1" => above,
            (above, below) if below.contains('*') => format!("{above}/{}", tight(below)),
            (above, below) => format!("{above}/{below}"),
        }
    }
}

/// A number and the factors above and below it, each of which has the sign that saves a minus in front.
pub(super) fn factored(value: &Ratio) -> (Rational, [Vec<Polynomial>; 2]) {
    let ((mut content, mut above), (_, mut below)) =
        (value.numerator().factors(), value.denominator().factors());
    let is_mixed = |factor: &&mut Polynomial| factor.terms().any(|(_, value)| value.is_negative());
    for factor in above.iter_mut().chain(&mut below).filter(is_mixed) {
        // ℓ and μ come first among the symbols, and last in 1 − ηℓ and ρ − ℓ.
        (*factor, content) = (-&*factor, -content);
    }
    if content.is_negative()
        && let Some(factor) = above
            .iter_mut()
            .chain(&mut below)
            .find(|factor| factor.terms().any(|(_, value)| value.is_negative()))
    {
        (*factor, content) = (-&*factor, -content);
    }
    (content, [above, below])
}

/// Equal factors follow each other.
fn product(number: &Rational, factors: Vec<String>) -> String {
    let power = |equal: &[String]| {
        if equal.len() > 1 { format!("{}^{}", equal[0], equal.len()) } else { equal[0].clone() }
    };
    let powers = factors.chunk_by(|a, b| a == b).map(power).collect::<Vec<_>>().join("*");
    match number.to_string().as_str() {
        number if powers.is_empty() => number.to_owned(),
        "1" => powers,
        "-1" => format!("-{powers}"),
        number => format!("{number}*{powers}"),
    }
}

fn sum(terms: impl Iterator<Item = String>) -> String {
    let joined = terms.reduce(|sum, term| match term.strip_prefix('-') {
        Some(rest) => format!("{sum} - {rest}"),
        None => format!("{sum} + {term}"),
    });
    joined.unwrap_or_else(|| "0".to_owned())
}

/// In brackets if it is a sum.
pub(super) fn grouped(text: String) -> String {
    bracketed(text, " ")
}

/// In brackets if it has any operator.
fn tight(text: String) -> String {
    bracketed(text, " */^-")
}

fn bracketed(text: String, operators: &str) -> String {
    let mut depth = 0;
    let is_outside = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0 && operators.contains(c)
    };
    if text.chars().any(is_outside) { format!("({text})") } else { text }
}
