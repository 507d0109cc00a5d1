//! The Coq term of each node of a program, and the condition under which it is defined.
//!
//! A long or shared term gets a name, so the text grows no faster than the program. Every name is made here from
//! a letter and a number: none that an author chose reaches Coq.

use std::ops::Index;

use num_traits::Signed;

use super::term::Term;
use crate::language::Shape::{Scalar, Vector};
use crate::language::{FunctionId, NodeId, Op, Operator, Program, Property, Randomness, Shape, Sort};

/// The characters of a term that is written out wherever it is used, and of one that is used once.
const SHORT: usize = 24;
const LONG: usize = 160;

pub(super) struct Nodes<'a> {
    pub program: &'a Program,
    terms: Vec<Term>,
    /// What the term of a node abbreviates, if it is a name.
    bodies: Vec<Option<Term>>,
    /// Whether each is positive by its form, as a product of positive variables is.
    is_positive: Vec<bool>,
    /// How often each is an argument or a side.
    uses: Vec<usize>,
}

impl Index<NodeId> for Nodes<'_> {
    type Output = Term;

    fn index(&self, id: NodeId) -> &Term {
        &self.terms[id.0]
    }
}

/// The name of a variable, whose letter tells its sort.
pub(super) fn variable(program: &Program, slot: usize) -> String {
    let letter = match program.variables[slot].sort {
        Sort::Point => 'x',
        Sort::Vector => 'g',
        Sort::Scalar => 's',
        Sort::Noise => 'w',
    };
    format!("{letter}{slot}")
}

pub(super) fn function(FunctionId(slot): FunctionId) -> String {
    format!("f{slot}")
}

/// The outcome and the drawn indices that are free in a term.
pub(super) fn parameters(Randomness { stage, draws }: Randomness) -> Vec<String> {
    let drawn = (0..u8::BITS).filter(|level| draws >> level & 1 == 1).map(|level| format!("j{level}"));
    (stage > 0).then(|| "w".to_owned()).into_iter().chain(drawn).collect()
}

/// `proposition` at every outcome, drawn index and entry on which it depends.
pub(super) fn everywhere(randomness: Randomness, shape: Shape, proposition: &str) -> String {
    let indices = parameters(randomness).into_iter().chain((shape == Vector).then(|| "i".to_owned()));
    let binder = |index: String| match index.as_str() {
        "w" => "forall w : nat, ".to_owned(),
        _ => format!("forall {index}, ({index} < dim)%nat -> "),
    };
    let binders: String = indices.map(binder).collect();
    if binders.is_empty() { proposition.to_owned() } else { format!("({binders}{proposition})") }
}

/// The hypothesis of Claims/Language.v that says `property`.
pub(super) fn predicate(property: Property) -> &'static str {
    match property {
        Property::Convex => "is_convex",
        Property::Smooth => "is_smooth",
        Property::BoundedSlope => "has_bounded_slope",
        Property::Monotone => "is_monotone",
        Property::Lipschitz => "is_lipschitz",
        Property::Cocoercive => "is_cocoercive",
    }
}

/// The m of a function that is m-convex or m-monotone, if nothing else bounds its curvature from below. Its
/// resolvent needs 1 + ηm > 0. For any other class that is left out, which only strengthens the statement.
pub(super) fn sole_modulus(program: &Program, FunctionId(slot): FunctionId) -> Option<NodeId> {
    let properties = &program.functions[slot].properties;
    match properties.iter().filter(|(property, _)| *property != Property::BoundedSlope).collect::<Vec<_>>()[..]
    {
        [(Property::Convex | Property::Monotone, modulus)] => Some(*modulus),
        _ => None,
    }
}

impl<'a> Nodes<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let uses = program.mentions();
        let mut nodes =
            Self { program, terms: Vec::new(), bodies: Vec::new(), is_positive: Vec::new(), uses };
        for (id, node) in (0..).map(NodeId).zip(&program.nodes) {
            let body = nodes.spell(id, |operand| nodes[operand].clone());
            let limit = if nodes.is_shared(id) { SHORT } else { LONG };
            let is_named = nodes.uses[id.0] > 0 && body.len() > limit;
            let parameters: Vec<_> =
                parameters(node.randomness).iter().map(|name| Term::name(name, Scalar)).collect();
            nodes.terms.push(if is_named {
                Term::apply(&name(id), &parameters, node.shape)
            } else {
                body.clone()
            });
            nodes.bodies.push(is_named.then_some(body));
            nodes.is_positive.push(nodes.has_positive_form(id));
        }
        nodes
    }

    /// `name parameters := body`, if the node has a name.
    pub(super) fn definition(&self, id: NodeId) -> Option<String> {
        let body = self.bodies[id.0].as_ref()?;
        let parameters: String =
            parameters(self.program[id].randomness).iter().map(|name| format!(" ({name} : nat)")).collect();
        Some(format!("{}{parameters} : {} := {body}", name(id), body.sort()))
    }

    pub(super) fn is_shared(&self, id: NodeId) -> bool {
        self.uses[id.0] > 1
    }

    pub(super) fn is_positive(&self, id: NodeId) -> bool {
        self.is_positive[id.0]
    }

    fn has_positive_form(&self, id: NodeId) -> bool {
        let node = &self.program[id];
        match node.op {
            Op::Constant(slot) => self.program.constants[slot].is_positive(),
            Op::Variable(slot) => self.program.variables[slot]
                .bounds
                .low
                .as_ref()
                .is_some_and(|end| end.value.is_positive() || !(end.is_closed || end.value.is_negative())),
            Op::Binary(Operator::Add | Operator::Multiply | Operator::Divide) => {
                node.operands.iter().all(|&operand| self.is_positive(operand))
            }
            op => op == Op::Ell,
        }
    }

    /// The exponent of a power, if it is a whole number.
    pub(super) fn whole_exponent(&self, id: NodeId) -> Option<num_bigint::BigInt> {
        let exponent = self.program.constant(self.program[id].operands[1])?.exact();
        exponent.is_integer().then(|| exponent.to_integer())
    }

    /// The term of a node, given those of its [arguments](Program::arguments).
    pub(super) fn spell(&self, id: NodeId, term_of: impl FnMut(NodeId) -> Term) -> Term {
        let (program, node) = (self.program, &self.program[id]);
        let terms: Vec<Term> = program.arguments(id).into_iter().map(term_of).collect();
        let call = |function: &str| Term::apply(function, &terms, node.shape);
        let each = |function: &str| Term::entrywise(&terms, |entries| Term::apply(function, entries, Scalar));
        let term = |index: usize| terms[index].clone();
        let one = || Term::number(1);
        match node.op {
            Op::Constant(slot) => Term::number(program.constants[slot].exact()),
            Op::Variable(slot) if node.randomness.stage > 0 => call(&(variable(program, slot) + " w")),
            Op::Variable(slot) => call(&variable(program, slot)),
            Op::Dimension => call("INR dim"),
            Op::Ell => call("ell"),
            Op::Mu => call("mu"),

            Op::Negate => -term(0),
            Op::Binary(Operator::Add) => term(0) + term(1),
            Op::Binary(Operator::Subtract) => term(0) - term(1),
            Op::Binary(Operator::Multiply) => term(0) * term(1),
            Op::Binary(Operator::Divide) => term(0) / term(1),
            Op::Binary(Operator::Power) => match self.whole_exponent(id) {
                Some(exponent) if exponent.is_negative() => one() / term(0).power(-exponent),
                Some(exponent) => term(0).power(exponent),
                None => each("power"),
            },
            Op::Abs => each("Rabs"),
            Op::Sqrt => each("sqrt"),
            Op::Exp => each("exp"),
            Op::ExpM1 => each("exp") - one(),
            Op::Log => each("ln"),
            Op::Log1p => Term::entrywise(&[one() + term(0)], |sum| Term::apply("ln", sum, Scalar)),
            Op::Tanh => each("tanh"),
            Op::Least => call("least dim"),
            Op::Min => each("Rmin"),
            Op::Greatest => call("greatest dim"),
            Op::Max => each("Rmax"),

            Op::Index(index) => term(0).at(&format!("{index}%nat")),
            Op::Unit => call("basis"),
            Op::Fill => term(0).filled(),
            Op::Sum => call("sum dim"),
            Op::Dot => call("dot dim"),
            Op::Norm => call("norm"),
            Op::DualNorm => call("dual_norm"),
            Op::SquaredNorm => call("norm").power(2),
            Op::SquaredDualNorm => call("dual_norm").power(2),

            Op::Expectation => {
                Term::entrywise(&terms, |value| Term::apply("E space", &[value[0].bound("w")], Scalar))
            }
            Op::Coin => term(0) * term(1) + (one() - term(0)) * term(2),
            Op::Drawn(level) => call(&format!("INR j{level}")),
            Op::Average(level) => Term::entrywise(&terms[1..], |value| {
                Term::apply("average dim", &[term(0), value[0].bound(&format!("j{level}"))], Scalar)
            }),

            Op::Objective => call("F"),
            Op::Gradient => call("grad"),
            Op::Regulariser => call("r"),
            Op::Composite => call("Phi"),
            Op::Omega => call("omega"),
            Op::GradOmega => call("grad_omega"),
            Op::Divergence => call("D"),
            Op::Settled | Op::Argmin => term(0),
            Op::Step => call("step"),
            Op::Envelope => call("bfbe"),
            Op::GradientMapping => call("bgm"),
            Op::Proximal | Op::ProxPoint => call("prox"),
            Op::Moreau => call("moreau"),

            Op::Member(f) => call(&function(f)),
            Op::Value(f) => call(&format!("value {}", function(f))),
            Op::Slope(f) => call(&format!("slope {}", function(f))),
            Op::Resolvent(f) => call(&format!("resolvent {}", function(f))),
            Op::Minimiser(f) => call(&format!("minimiser {}", function(f))),
        }
    }

    /// What must hold for a node to be defined, unless its form shows that it does.
    ///
    /// That a vector lies where ω is defined is left out, which only strengthens the statement.
    pub(super) fn condition(&self, id: NodeId) -> Option<String> {
        let (node, arguments) = (&self.program[id], self.program.arguments(id));
        let entry = |index: usize| self[arguments[index]].entry();
        // A condition on these arguments, unless the first is positive by its form and that is enough.
        let on = |indices: &[usize], proposition: String| {
            let nodes = || indices.iter().map(|&index| &self.program[arguments[index]]);
            let randomness = nodes().fold(Randomness::default(), |all, node| all.with(node.randomness));
            Some(everywhere(randomness, nodes().map(|node| node.shape).max()?, &proposition))
        };
        let unless_positive = |indices: &[usize], proposition| {
            on(indices, proposition).filter(|_| !self.is_positive(arguments[indices[0]]))
        };
        let holds = |predicate: &str, count: usize| {
            let terms: Vec<_> = arguments[..count].iter().map(|&argument| self[argument].clone()).collect();
            Some(everywhere(node.randomness, Scalar, &Term::apply(predicate, &terms, Scalar).to_string()))
        };
        match node.op {
            Op::Binary(Operator::Divide) => unless_positive(&[1], format!("{} <> 0", entry(1))),
            Op::Binary(Operator::Power) => match self.whole_exponent(id) {
                Some(exponent) if exponent.is_negative() => {
                    unless_positive(&[0], format!("{} <> 0", entry(0)))
                }
                Some(_) => None,
                None => unless_positive(
                    &[0, 1],
                    format!("has_power {} {}", entry(0).argument(), entry(1).argument()),
                ),
            },
            Op::Sqrt => unless_positive(&[0], format!("0 <= {}", entry(0))),
            Op::Log => unless_positive(&[0], format!("0 < {}", entry(0))),
            Op::Log1p => unless_positive(&[0], format!("-1 < {}", entry(0))),
            Op::Coin => on(&[0], format!("0 <= {} <= 1", entry(0))),
            Op::Average(_) => holds("are_weights dim", 1),
            Op::Step => unless_positive(&[2], format!("is_step_size {}", entry(2).argument())),
            Op::Envelope | Op::GradientMapping => unless_positive(&[1], format!("0 < {}", entry(1))),
            Op::Proximal => on(&[1], format!("ell < {}", entry(1))),
            Op::Argmin => holds("is_argmin", 1),
            Op::Resolvent(f) => {
                let modulus =
                    sole_modulus(self.program, f).map_or("0".to_owned(), |modulus| self[modulus].argument());
                holds(&format!("has_resolvent {} {modulus}", function(f)), 2)
            }
            Op::Minimiser(f) => holds(&format!("has_minimiser {}", function(f)), 0),
            Op::Constant(_)
            | Op::Variable(_)
            | Op::Dimension
            | Op::Ell
            | Op::Mu
            | Op::Negate
            | Op::Binary(Operator::Add | Operator::Subtract | Operator::Multiply)
            | Op::Abs
            | Op::Exp
            | Op::ExpM1
            | Op::Tanh
            | Op::Least
            | Op::Min
            | Op::Greatest
            | Op::Max
            | Op::Index(_)
            | Op::Unit
            | Op::Fill
            | Op::Sum
            | Op::Dot
            | Op::Norm
            | Op::DualNorm
            | Op::SquaredNorm
            | Op::SquaredDualNorm
            | Op::Expectation
            | Op::Drawn(_)
            | Op::Objective
            | Op::Gradient
            | Op::Regulariser
            | Op::Composite
            | Op::Omega
            | Op::GradOmega
            | Op::Divergence
            | Op::Settled
            | Op::ProxPoint
            | Op::Moreau
            | Op::Member(_)
            | Op::Value(_)
            | Op::Slope(_) => None,
        }
    }
}

pub(super) fn name(NodeId(index): NodeId) -> String {
    format!("t{index}")
}
