//! What a program says, in words and formulas.

use std::collections::HashMap;

use super::Block;
use super::math::Math;
use crate::language::{
    Bounds, Comparison, FunctionId, NodeId, Op, Operator, Program, Property, Relation, Shape, Sort,
};

/// The characters of a formula that is written out wherever it is used, and of one that is used once.
const SHORT: usize = 80;
const LONG: usize = 4000;

/// The formula of each node. What `let` names keeps its name, and what is long gets one.
pub(super) struct Formulas<'a> {
    pub program: &'a Program,
    pub of: Vec<Math>,
    definitions: Vec<String>,
}

pub(super) fn sign(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::AtMost => "\\le",
        Comparison::AtLeast => "\\ge",
        Comparison::Less => "<",
        Comparison::Greater => ">",
        Comparison::Equal => "=",
    }
}

fn interval(Bounds { low, high }: &Bounds) -> String {
    let low = low
        .as_ref()
        .map(|end| format!("{}{}", if end.is_closed { '[' } else { '(' }, Math::number(&end.value)));
    let high = high
        .as_ref()
        .map(|end| format!("{}{}", Math::number(&end.value), if end.is_closed { ']' } else { ')' }));
    format!("{}, {}", low.as_deref().unwrap_or("(-\\infty"), high.as_deref().unwrap_or("\\infty)"))
}

impl<'a> Formulas<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let uses = program.mentions();
        let names: HashMap<NodeId, &str> =
            program.names.iter().rev().map(|(name, id)| (*id, &**name)).collect();
        let mut formulas = Self { program, of: Vec::new(), definitions: Vec::new() };
        for (id, node) in (0..).map(NodeId).zip(&program.nodes) {
            let body = formulas.spell(id);
            let is_long = uses[id.0] > 0 && body.len() > if uses[id.0] > 1 { SHORT } else { LONG };
            let name = match names.get(&id) {
                _ if node.operands.is_empty() || node.randomness.draws != 0 && !is_long => None,
                Some(name) => Some(Math::name(name)),
                None => is_long
                    .then(|| Math::atom(format!("\\mathsf{{T}}_{{{}}}", formulas.definitions.len() + 1))),
            };
            formulas.definitions.extend(name.iter().map(|name| format!("{name} = {body}")));
            formulas.of.push(name.unwrap_or(body));
        }
        formulas
    }

    pub(super) fn function(&self, FunctionId(slot): FunctionId) -> Math {
        Math::name(&self.program.functions[slot].name)
    }

    /// A subgradient, or an operator's value.
    pub(super) fn slope(&self, function: FunctionId, at: Math) -> Math {
        let nabla = if self.program.functions[function.0].is_operator() { "" } else { "\\nabla " };
        Math::call(format!("{nabla}{}", self.function(function)), &[at])
    }

    fn spell(&self, id: NodeId) -> Math {
        let (program, arguments) = (self.program, self.program.arguments(id));
        let given: Vec<Math> = arguments.iter().map(|argument| self.of[argument.0].clone()).collect();
        let (at, call) = (|index: usize| given[index].clone(), |function: &str| Math::call(function, &given));
        let (operator, one) = (|name: &str| Math::operator(name, &given), || Math::number(1));
        match program[id].op {
            Op::Constant(slot) => Math::number(&program.constants[slot]),
            Op::Variable(slot) => Math::name(&program.variables[slot].name),
            Op::Dimension => Math::atom("d"),
            Op::Ell => Math::atom("\\ell"),
            Op::Mu => Math::atom("\\mu"),

            Op::Negate => -at(0),
            Op::Binary(Operator::Add) => at(0) + at(1),
            Op::Binary(Operator::Subtract) => at(0) - at(1),
            Op::Binary(Operator::Multiply)
                if arguments.iter().all(|&factor| program[factor].shape == Shape::Vector) =>
            {
                at(0).entrywise(&at(1))
            }
            Op::Binary(Operator::Multiply) => at(0) * at(1),
            Op::Binary(Operator::Divide) => at(0) / at(1),
            Op::Binary(Operator::Power) => at(0).power(&at(1)),
            Op::Abs => Math::between("\\lvert ", &given, "\\rvert"),
            Op::Sqrt => at(0).root(),
            Op::Exp => call("\\exp"),
            Op::ExpM1 => call("\\exp") - one(),
            Op::Log => call("\\ln"),
            Op::Log1p => Math::call("\\ln", &[one() + at(0)]),
            Op::Tanh => call("\\tanh"),
            Op::Least | Op::Min => call("\\min"),
            Op::Greatest | Op::Max => call("\\max"),

            Op::Index(index) => at(0).entry(index),
            Op::Unit => Math::atom(format!("\\mathbf{{e}}_{{{}}}", at(0))),
            Op::Fill => at(0) * Math::atom("\\mathbf{1}"),
            Op::Sum => Math::atom("\\mathbf{1}").dot(at(0)),
            Op::Dot => at(0).dot(at(1)),
            op @ (Op::Norm | Op::DualNorm) => at(0).norm(op == Op::DualNorm),
            op @ (Op::SquaredNorm | Op::SquaredDualNorm) => at(0).norm(op == Op::SquaredDualNorm).squared(),

            Op::Expectation => Math::between("\\mathbb{E}[", &given, "]"),
            Op::Coin => at(0) * at(1) + (one() - at(0)) * at(2),
            Op::Drawn(level) => Math::atom(format!("\\mathsf{{i}}_{level}")),
            Op::Average(level) => Math::between(
                &format!("\\mathbb{{E}}_{{\\mathsf{{i}}_{level} \\sim {}}}[", at(0)),
                &given[1..],
                "]",
            ),

            Op::Objective => call("F"),
            Op::Gradient => call("\\nabla F"),
            Op::Regulariser => call("r"),
            Op::Composite => call("\\Phi"),
            Op::Omega => call("\\omega"),
            Op::GradOmega => call("\\nabla\\omega"),
            Op::Divergence => call("D"),
            Op::Settled => at(0),
            Op::Step => operator("step"),
            Op::Envelope => operator("bfbe"),
            Op::GradientMapping => operator("bgm"),
            Op::Proximal | Op::ProxPoint => operator("prox"),
            Op::Moreau => operator("moreau"),
            Op::Argmin => Math::operator("argmin", &[Math::atom("\\Phi")]),

            Op::Member(f) => self.function(f),
            Op::Value(f) => Math::call(self.function(f), &given),
            Op::Slope(f) => self.slope(f, at(0)),
            Op::Resolvent(f) => Math::operator("resolvent", &[self.function(f), at(0), at(1)]),
            Op::Minimiser(f) => Math::operator("argmin", &[self.function(f)]),
        }
    }

    pub(super) fn relation(&self, relation: &Relation) -> String {
        format!("{} {} {}", self.of[relation.left.0], sign(relation.comparison), self.of[relation.right.0])
    }

    /// What the names range over.
    fn declarations(&self) -> Vec<String> {
        let program = self.program;
        let is_minimiser = |slot| {
            program
                .nodes
                .iter()
                .any(|node| node.op == Op::Argmin && program[node.operands[0]].op == Op::Variable(slot))
        };
        let mut groups: Vec<(String, Vec<Math>)> = Vec::new();
        for (_, variable) in program.variables.iter().enumerate().filter(|(slot, _)| !is_minimiser(*slot)) {
            let range = match variable.sort {
                Sort::Point => " \\in X$".to_owned(),
                Sort::Vector => " \\in \\mathbb{R}^d$".to_owned(),
                Sort::Scalar => format!(" \\in {}$", interval(&variable.bounds)),
                Sort::Noise if program.stages() == 1 => "$ centred, of finite support".to_owned(),
                Sort::Noise => format!(
                    "$ of finite support, drawn at stage {} and centred given the past",
                    variable.stage
                ),
            };
            match groups.iter_mut().find(|(own, _)| *own == range) {
                Some((_, names)) => names.push(Math::name(&variable.name)),
                None => groups.push((range, vec![Math::name(&variable.name)])),
            }
        }
        let mut phrases: Vec<String> =
            groups.iter().map(|(range, names)| Math::between("$", names, range).to_string()).collect();
        for (id, function) in (0..).map(FunctionId).zip(&program.functions) {
            let property = |&(property, parameter): &(Property, NodeId)| {
                let value = &self.of[parameter.0];
                match property {
                    Property::Convex => format!("convex with modulus ${value}$"),
                    Property::Smooth => format!("smooth with constant ${value}$"),
                    Property::BoundedSlope => format!("with subgradients of norm at most ${value}$"),
                    Property::Monotone => format!("monotone with modulus ${value}$"),
                    Property::Lipschitz => format!("Lipschitz with constant ${value}$"),
                    Property::Cocoercive => format!("cocoercive with constant ${value}$"),
                }
            };
            let properties: Vec<String> = function.properties.iter().map(property).collect();
            phrases.push(format!("${}$ {}", self.function(id), properties.join(" and ")));
        }
        phrases
    }

    /// The statement, given the further hypotheses `fixed`.
    pub(super) fn statement(&self, fixed: Vec<String>) -> Vec<Block> {
        let (program, mut blocks) = (self.program, Vec::new());
        let mut section = |words: &str, formulas: Vec<String>| {
            if !formulas.is_empty() {
                blocks.push(Block::Words(words.to_owned()));
                blocks.extend(formulas.into_iter().map(Block::Formula));
            }
        };
        let relations = |relations: &[Relation]| {
            relations.iter().map(|relation| self.relation(relation)).collect::<Vec<_>>()
        };
        section("Write", self.definitions.clone());
        section("Assume", [fixed, relations(&program.assumptions)].concat());
        section("Then, wherever all terms are defined,", relations(&program.conclusions));
        let declarations = self.declarations();
        let take = (!declarations.is_empty())
            .then(|| Block::Words(format!("Take any {}.", declarations.join("; "))));
        take.into_iter().chain(blocks).collect()
    }
}
